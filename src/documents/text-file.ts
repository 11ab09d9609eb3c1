import { readFileSync, statSync } from 'node:fs'
import { relative } from 'node:path'
import { codeOf, UsageError } from '../support/errors.js'

/** Far above any config or pipeline, so a larger file is input that was named by mistake. */
const MAX_MEGABYTES = 64

const PROBLEMS: Record<string, string> = {
  ENOENT: 'there is no such file; check the path',
  ENOTDIR: 'there is no such file; check the path',
  EISDIR: 'this is a folder; name a file',
  EACCES: 'this account may not read it; check its permissions',
  ERR_ENCODING_INVALID_ENCODED_DATA: 'this file is not UTF-8 text; save it as UTF-8',
}

/** A path as short as it can be shown. */
export function displayPath(path: string): string {
  const near = relative('.', path)
  return near === '' || near.startsWith('..') ? path : near
}

/** Says why a file or folder could not be read. */
export function unreadable(path: string, error: unknown): UsageError {
  const code = String(codeOf(error))
  return new UsageError(`${displayPath(path)}: ${PROBLEMS[code] ?? `cannot read it (${code})`}`)
}

export function readText(path: string): string {
  try {
    if (statSync(path).size <= MAX_MEGABYTES * 2 ** 20)
      return new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(path))
  } catch (error) {
    throw unreadable(path, error)
  }
  throw new UsageError(`${displayPath(path)}: this file is over the limit of ${MAX_MEGABYTES} MB; check the path`)
}

export function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split('\n').length
}

/** A mistake at an offset in a file's text. */
export function mistakeAt(path: string, text: string, offset: number, problem: string): UsageError {
  return new UsageError(`${displayPath(path)}:${lineAt(text, offset)}: ${problem}`)
}
