import { cpSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { transformSync } from 'esbuild'
import type { Breach } from './checker.js'

const ROOT = fileURLToPath(new URL('../..', import.meta.url))

export interface Sabotage {
  /** It must match exactly one place in the bundle. */
  readonly find: RegExp
  readonly replace: string
  /** What the checker must then report. */
  readonly breach: Breach
}

export const SABOTAGES = {
  'commits before settling': {
    find: /if \((receipt\d*) === void 0 \|\| \1\.remaining === 0\) (this\.close\(entry\d*\))/g,
    replace: 'if (true) $2',
    breach: 'lost',
  },
  'drops a dead letter': {
    find: /batches\.flatMap\(\(\{ letters \}\) => letters\)/g,
    replace: '$&.slice(1)',
    breach: 'lost',
  },
  'mends invalid bytes in dead letters': {
    find: /batches\.flatMap\(\(\{ letters \}\) => letters\)/g,
    replace: '$&.map((letter) => ({ ...letter, payload: letter.payload && Buffer.from(String(letter.payload)) }))',
    breach: 'wrong bytes',
  },
} as const satisfies Record<string, Sabotage>

function sabotage(chunks: string, { find, replace }: Sabotage): void {
  let places = 0
  for (const name of readdirSync(chunks)) {
    const code = readFileSync(join(chunks, name), 'utf8')
    places += code.match(find)?.length ?? 0
    writeFileSync(join(chunks, name), code.replace(find, replace))
  }
  if (places !== 1) throw new Error(`${find} matches ${places} places in the build, not one; update it`)
}

/** Copies the build into `dir`, so that a later build cannot change a run under way. Gives its entry point. */
export function freezeBuild(dir: string, damage?: Sabotage): string {
  for (const name of ['dist/cli/main.js', 'dist/chunks', 'package.json'])
    cpSync(join(ROOT, name), join(dir, name), { recursive: true })
  symlinkSync(join(ROOT, 'node_modules'), join(dir, 'node_modules'))
  if (damage !== undefined) sabotage(join(dir, 'dist/chunks'), damage)
  return join(dir, 'dist/cli/main.js')
}

/** Writes a module of this folder as JavaScript, for a process that has no TypeScript loader. */
export function compileInto(dir: string, name: string): string {
  const path = join(dir, `${name}.mjs`)
  const source = readFileSync(new URL(`${name}.ts`, import.meta.url), 'utf8')
  writeFileSync(path, transformSync(source, { loader: 'ts' }).code)
  return path
}
