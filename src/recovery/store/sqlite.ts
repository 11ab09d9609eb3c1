import { closeSync, mkdirSync, openSync } from 'node:fs'
import { dirname } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import {
  CompiledQuery,
  type DatabaseConnection,
  type Driver,
  type RawBuilder,
  type SqliteDatabase,
  SqliteDialect,
  SqliteDriver,
  sql,
} from 'kysely'
import Database from 'libsql'
import { codeOf, messageOf } from '../../support/errors.js'
import { type Engine, StoreError } from './engine.js'

const BUSY_MILLIS = 60_000

/** Waits for another process without blocking this one, as SQLite's own busy handler would. */
async function whenFree(attempt: () => unknown): Promise<void> {
  for (const deadline = Date.now() + BUSY_MILLIS; ; await sleep(2 + Math.random() * 8)) {
    try {
      await attempt()
      return
    } catch (error) {
      if (!codeOf(error)?.startsWith('SQLITE_BUSY') || Date.now() > deadline) throw error
    }
  }
}

async function open(path: string): Promise<SqliteDatabase> {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 })
  try {
    // Only a new file: closing one that this process has open would drop SQLite's locks on it.
    closeSync(openSync(path, 'wx', 0o600))
  } catch (error) {
    if (codeOf(error) !== 'EEXIST') throw error
  }
  const database = new Database(path, { timeout: 50 })
  await whenFree(() =>
    database.exec(`pragma journal_mode = wal; pragma synchronous = full; pragma secure_delete = on;
      pragma cache_size = -16000; pragma wal_autocheckpoint = 8000; pragma journal_size_limit = 67108864`),
  )
  return database as unknown as SqliteDatabase
}

/** A deferred transaction fails when it comes to write after another process has, so these take the lock first. */
class WritingDriver extends SqliteDriver {
  override beginTransaction(connection: DatabaseConnection, settings?: { accessMode?: string }): Promise<void> {
    const begin = CompiledQuery.raw(settings?.accessMode === 'read only' ? 'begin' : 'begin immediate')
    return whenFree(() => connection.executeQuery(begin))
  }
}

export function sqlite(path: string): Engine {
  const config = { database: () => open(path) }
  class WritingDialect extends SqliteDialect {
    override createDriver(): Driver {
      return new WritingDriver(config)
    }
  }
  return {
    address: path,
    dialect: new WritingDialect(config),
    ddl: {
      serial: 'integer primary key autoincrement',
      rowId: 'integer',
      bytes: 'blob',
      key: 'text',
      appendOnly: (table) =>
        ['update', 'delete'].map(
          (change) => `create trigger ${table}_no_${change} before ${change} on ${table}
            begin select raise(abort, '${table} is append-only'); end`,
        ),
    },
    skipLocked: sql``,
    rows(columns): RawBuilder<unknown> {
      const values = Object.values(columns).map(([type, items]) =>
        type === 'bytea' ? items.map((bytes) => bytes?.toString('hex')) : items,
      )
      const tuples = values[0]!.map((_, row) => values.map((column) => column[row]))
      const cells = Object.entries(columns).map(
        ([name, [type]], i) => `${type === 'bytea' ? 'unhex' : ''}(value ->> ${i}) as ${name}`,
      )
      return sql`(select ${sql.raw(cells.join())} from json_each(${JSON.stringify(tuples)})) as given`
    },
    oneOf: (column, values) =>
      values.length === 1
        ? sql`${sql.ref(column)} = ${values[0]}`
        : sql`${sql.ref(column)} in (select value from json_each(${JSON.stringify(values)}))`,
    now: async () => Date.now(),
    lock: async () => {},
    along: async (_db, index) => sql.raw(`lazaret_records ${index ? `indexed by ${index}` : 'not indexed'}`),
    hasTable: async (db, name) =>
      (await sql`select 1 from sqlite_schema where name = ${name}`.execute(db)).rows.length > 0,
    async scrub(db): Promise<void> {
      await sql`pragma wal_checkpoint(truncate)`.execute(db)
    },
    explain: (error) => new StoreError(`cannot use the recovery store at ${path} (${messageOf(error)})`),
  }
}
