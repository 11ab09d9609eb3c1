/**
 * A note in `data_dir` that its records were written under rules of their own. Commands with no config refuse such a
 * folder: the defaults would show what those rules hide, purge sooner, or move the records to another store.
 */
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join, relative } from 'node:path'
import { codeOf, LazaretError } from '../support/errors.js'

/** No records can be written there either, and a run with a dead-letter topic needs no folder. */
const UNWRITABLE = ['EROFS', 'EACCES', 'EPERM', 'ENOTDIR', 'EEXIST']

export function notePath(dataDir: string): string {
  return join(dataDir, 'config-path')
}

/**
 * The config file's path from `dataDir`, so that a copy of a project does not lead to the original. It is empty if a
 * program gave the rules, and `undefined` where the defaults apply.
 */
export function notedConfig(dataDir: string): string | undefined {
  const path = notePath(dataDir)
  try {
    return existsSync(path) ? readFileSync(path, 'utf8') : undefined
  } catch {
    return ''
  }
}

/** Call it before any record is written. `configFile` is left out where a program gives the rules. */
export function noteConfig(dataDir: string, configFile?: string): void {
  const noted = notedConfig(dataDir)
  const text = configFile === undefined ? (noted ?? '') : relative(dataDir, configFile)
  if (text === noted) return
  const path = notePath(dataDir)
  try {
    mkdirSync(dataDir, { recursive: true, mode: 0o700 })
    writeFileSync(path, text, { mode: 0o600, flush: true })
  } catch (error) {
    const code = codeOf(error) ?? ''
    if (!UNWRITABLE.includes(code))
      throw new LazaretError(`cannot write ${path} (${code}); check data_dir and its disk`)
  }
}
