import { existsSync, statSync } from 'node:fs'
import { readdir, stat } from 'node:fs/promises'
import { dirname, join, relative, resolve, sep } from 'node:path'
import { ConfigError } from '../../support/errors.js'
import { type FileFacts, factsOf } from './content.js'

export interface FoundFile extends FileFacts {
  readonly path: string
}

async function look(path: string): Promise<FoundFile[]> {
  const stats = await stat(path, { bigint: true }).catch(() => undefined)
  return stats?.isFile() ? [{ path, ...factsOf(stats) }] : []
}

async function expand(pattern: string): Promise<string[]> {
  if (statSync(pattern, { throwIfNoEntry: false })?.isDirectory()) {
    throw new ConfigError(`${pattern} is a folder; write ${join(pattern, '*')} to read the files in it`, [
      'source',
      'path',
    ])
  }
  // Whatever exists is taken literally, so brackets in real names need no escaping.
  if (existsSync(pattern) || !/[*?[{]/.test(pattern)) return [pattern]
  let folder = dirname(pattern)
  while (!existsSync(folder)) folder = dirname(folder)
  const { glob } = await import('tinyglobby')
  return glob(relative(folder, pattern).replaceAll(sep, '/'), { cwd: folder, absolute: true, expandDirectories: false })
}

/** `app.log`, `app.log.1` and `app.log-20260911.gz` are one family. */
function family(path: string): string {
  return path
    .replace(/(?<=\.[a-z]+)(?:\.\d+|[-.]\d{4}-?\d\d-?\d\d[\d-]*)?(?:\.gz)?$/i, '')
    .replace(/\d+/g, (digits) => digits.padStart(20, '0'))
}

/** The files that the patterns name, each once. They come by name, and the rotations of one log come oldest first. */
export async function discover(patterns: readonly string[], dataDir: string): Promise<FoundFile[]> {
  const own = resolve(dataDir) + sep
  const paths = (await Promise.all(patterns.map(expand)))
    .flat()
    .filter((path) => !path.startsWith(own) || patterns.includes(path))
  const found = (await Promise.all(paths.map(look))).flat().map((file) => ({ file, key: family(file.path) }))
  found.sort((a, b) =>
    a.key === b.key
      ? a.file.modifiedAt - b.file.modifiedAt || b.file.path.length - a.file.path.length
      : a.key < b.key
        ? -1
        : 1,
  )
  return [...new Map(found.map(({ file }) => [file.identity, file])).values()]
}

/** The files beside `path`, among which one that was rotated away from it would be. */
export async function neighboursOf(path: string): Promise<FoundFile[]> {
  const names = await readdir(dirname(path)).catch(() => [])
  return (await Promise.all(names.map((name) => look(join(dirname(path), name))))).flat()
}
