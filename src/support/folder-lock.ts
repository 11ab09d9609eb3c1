import { join } from 'node:path'
import type Database from 'libsql'
import { FatalError, messageOf } from './errors.js'
import { lazyPackage } from './lazy.js'

const sqlite = lazyPackage<typeof Database>('libsql')

/**
 * Takes a lock that the system frees when the process dies, so none is ever stale. Node has no `flock`, and SQLite's
 * exclusive lock is one. Returns a function that frees it.
 */
export function lockFolder(folder: string, name: string): () => void {
  let database: Database.Database | undefined
  try {
    database = new (sqlite())(join(folder, name), { timeout: 0 })
    database.exec('PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE')
  } catch (error) {
    database?.close()
    if (/locked|busy/i.test(messageOf(error))) {
      throw new FatalError(`another lazaret run is using ${folder}; stop it, or give this run its own data_dir`)
    }
    throw new FatalError(`cannot write in ${folder}; check its owner, its permissions and the free space`)
  }
  const held = database
  return () => {
    held.exec('ROLLBACK')
    held.close()
  }
}
