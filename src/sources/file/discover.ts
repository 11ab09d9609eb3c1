import { existsSync, type Stats, statSync } from 'node:fs'
import { stat } from 'node:fs/promises'
import { dirname, join, relative, resolve, sep } from 'node:path'
import { ConfigError, codeOf } from '../../support/errors.js'
import { type FileFacts, factsOf } from './content.js'

export interface FoundFile extends FileFacts {
  readonly path: string
  /** The name that it had, where the patterns do not match the one that it has now. */
  readonly rotatedFrom?: string
  /** The token of the content that it is known to be a copy of. */
  readonly copyOf?: string
}

export async function look(path: string): Promise<FoundFile[]> {
  const stats = await stat(path, { bigint: true }).catch(() => undefined)
  return stats?.isFile() ? [{ path, ...factsOf(stats) }] : []
}

/** What is at a configured path, if anything. One that leads through a closed folder is a mistake, and not just missing. */
export function checkPath(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false })
  } catch (error) {
    throw new ConfigError(`cannot read ${path} (${codeOf(error)}); check the path and its permissions`, ['path'])
  }
}

const GLOB = /[*?[{]/

/** Whether the pattern is a plain path with nothing at it. */
export function isMissing(pattern: string): boolean {
  return !GLOB.test(pattern) && !existsSync(pattern)
}

async function expand(pattern: string): Promise<string[]> {
  const stats = await stat(pattern).catch(() => undefined)
  if (stats?.isDirectory()) {
    throw new ConfigError(`${pattern} is a folder; write ${join(pattern, '*')} to read the files in it`, [
      'source',
      'path',
    ])
  }
  // Whatever exists is taken literally, so brackets in real names need no escaping.
  if (stats !== undefined || !GLOB.test(pattern)) return [pattern]
  let folder = dirname(pattern)
  while (!existsSync(folder)) folder = dirname(folder)
  const { glob } = await import('tinyglobby')
  return glob(relative(folder, pattern).replaceAll(sep, '/'), { cwd: folder, absolute: true, expandDirectories: false })
}

/** `app.log.1`, `app.log.2.gz` and `app.log-20260911.gz` are rotations of `app.log`. */
export function unrotated(path: string): string {
  return path.replace(/(?:\.\d{1,3}|[-.]\d{4}-?\d\d-?\d\d[\d-]*)?(?:\.gz)?$/, '')
}

/** Files with one key are read oldest first. A bare `part.1` or `day-20260911` is more likely one of a series. */
export function family(path: string): string {
  const name = unrotated(path)
  return (/\.[a-z]+$|log$|messages$/i.test(name) ? name : path).replace(/\d+/g, (digits) => digits.padStart(20, '0'))
}

export function oldestFirst(a: FoundFile, b: FoundFile): number {
  return a.modifiedAt - b.modifiedAt || b.path.length - a.path.length
}

/** The files that the patterns name, each once. They come by name, and the rotations of one log come oldest first. */
export async function discover(patterns: readonly string[], dataDir: string): Promise<FoundFile[]> {
  const own = resolve(dataDir) + sep
  const paths = (await Promise.all(patterns.map(expand)))
    .flat()
    .filter((path) => !path.startsWith(own) || patterns.includes(path))
  const found = (await Promise.all(paths.map(look))).flat().map((file) => ({ file, key: family(file.path) }))
  found.sort((a, b) => (a.key === b.key ? oldestFirst(a.file, b.file) : a.key < b.key ? -1 : 1))
  return [...new Map(found.map(({ file }) => [file.identity, file])).values()]
}
