/**
 * Bundles the command and the library into dist/, where they share their chunks. Node spends about a millisecond on
 * each module that it loads, so unbundled, starting would cost more than most runs do.
 */
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { isBuiltin } from 'node:module'
import { join } from 'node:path'
import { build, type Metafile, type Plugin } from 'esbuild'
import { buildConsole } from './build-console.js'

/** The packages that most runs load. All others stay in node_modules. */
const BUNDLED = /^(zod(\/.*)?|pino|kysely|commander|yaml|split2|@elastic\/elasticsearch)$/
/** The client loads these as it starts, for features that lazaret does not use. */
const DEFERRED = /^(undici|apache-arrow\/.*|@opentelemetry\/core)$/

const packages: Plugin = {
  name: 'packages',
  setup(builder): void {
    builder.onResolve({ filter: /^[^./]/ }, ({ path, importer, namespace }) => {
      if (isBuiltin(path) || namespace === 'deferred') return { path, external: true }
      if (importer.includes('node_modules')) return DEFERRED.test(path) ? { path, namespace: 'deferred' } : undefined
      return BUNDLED.test(path) ? undefined : { path, external: true }
    })
    builder.onLoad({ filter: /./, namespace: 'deferred' }, ({ path }) => ({
      contents: `module.exports = new Proxy({}, { get: (_, name) => require(${JSON.stringify(path)})[name] })`,
    }))
    // esbuild drops zod's unused parts, such as its sixty locales, only from a namespace import.
    builder.onLoad({ filter: /[\\/]src[\\/].*\.ts$/ }, ({ path }) => ({
      contents: readFileSync(path, 'utf8').replace("import { z } from 'zod'", "import * as z from 'zod'"),
      loader: 'ts',
    }))
  },
}

function licences(bundles: Metafile[]): string {
  const paths = bundles.flatMap(({ inputs }) => Object.keys(inputs))
  const folders = new Set(paths.flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []))
  const texts = [...folders].sort().flatMap((folder) => {
    const files = readdirSync(folder).filter((name) => /^(licen[cs]e|notice)/i.test(name))
    return files.map(
      (name) => `# ${folder.replace(/.*node_modules\//, '')}\n\n${readFileSync(join(folder, name), 'utf8')}`,
    )
  })
  return texts.join('\n\n')
}

rmSync('dist/chunks', { recursive: true, force: true })
const { metafile } = await build({
  entryPoints: { 'cli/main': 'src/cli/main.ts', 'lib/index': 'src/index.ts' },
  outdir: 'dist',
  chunkNames: 'chunks/[name]-[hash]',
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  metafile: true,
  legalComments: 'none',
  logLevel: 'warning',
  banner: {
    js: "import { createRequire as requireFrom } from 'node:module'; const require = requireFrom(import.meta.url);",
  },
  plugins: [packages],
})
writeFileSync('dist/THIRD-PARTY-LICENSES.txt', licences([metafile, await buildConsole()]))
