import { accessSync, closeSync, constants, existsSync, mkdirSync, openSync } from 'node:fs'
import { dirname } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { type RawBuilder, type SqliteDatabase, SqliteDialect, SqliteDriver, sql } from 'kysely'
import Database from 'libsql'
import { writeError } from '../../support/append-file.js'
import { codeOf, FatalError, messageOf } from '../../support/errors.js'
import { lazy } from '../../support/lazy.js'
import { type Column, type Engine, StoreError } from './engine.js'
import { pack } from './packing.js'

const BUSY_MILLIS = 60_000
/** For the rare waits outside `whenFree`, such as while another process recovers the log. */
const BLOCKING_MILLIS = 3000
/** Longer text is quicker to pass as bytes than to escape and parse. */
const LONG_TEXT = 128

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

/** SQLite would make the file readable by all, and does not say why it cannot open one. */
function prepareFile(path: string): void {
  try {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 })
    // Only a new file: closing one that this process has open would drop SQLite's locks on it.
    if (!existsSync(path)) closeSync(openSync(path, 'a', 0o600))
    accessSync(path, constants.R_OK | constants.W_OK)
  } catch (error) {
    throw writeError(path, error)
  }
}

function explain(path: string, error: unknown): Error {
  const unusable = `cannot use the recovery store at ${path} (${messageOf(error)})`
  if (!/^SQLITE_(?:NOTADB|CORRUPT)/.test(codeOf(error) ?? '')) return new StoreError(unusable)
  return new FatalError(`${unusable}; restore it from a backup, or move it away to start a new one`)
}

async function open(path: string): Promise<Database.Database> {
  prepareFile(path)
  const database = new Database(path, { timeout: BLOCKING_MILLIS })
  await whenFree(() =>
    database.exec(`pragma journal_mode = wal; pragma synchronous = full; pragma secure_delete = on;
      pragma cache_size = -16000; pragma wal_autocheckpoint = 8000; pragma journal_size_limit = 67108864`),
  )
  return database
}

class WritingDriver extends SqliteDriver {
  constructor(private readonly database: () => Promise<Database.Database>) {
    super({ database: database as () => Promise<SqliteDatabase> })
  }

  /**
   * A deferred transaction fails when it comes to write after another process has, so this takes the lock first.
   * It uses `exec`, because libsql leaves a prepared statement running after it has found the file busy.
   */
  override async beginTransaction(_connection: unknown, settings?: { accessMode?: string }): Promise<void> {
    const database = await this.database()
    if (settings?.accessMode === 'read only') return void database.exec('begin')
    database.exec('pragma busy_timeout = 0')
    await whenFree(() => database.exec('begin immediate')).finally(() =>
      database.exec(`pragma busy_timeout = ${BLOCKING_MILLIS}`),
    )
  }
}

/** SQLite has no arrays. Each row is a short JSON list that holds its numbers, and says where to find the rest. */
function rows(columns: Record<string, Column>): RawBuilder<unknown> {
  const tuples = Object.values(columns)[0]![1].map((): (number | string | null)[] => [])
  const cells = Object.entries(columns).map(([name, column]) => {
    const width = tuples[0]?.length ?? 0
    const at = (offset: number): RawBuilder<unknown> => sql.raw(`(value ->> ${width + offset})`)
    if (column[0] === 'bigint' || (column[0] === 'text' && (column[1][0]?.length ?? 0) < LONG_TEXT)) {
      for (const [i, tuple] of tuples.entries()) tuple.push(column[1][i] ?? null)
      return sql`${at(0)} as ${sql.raw(name)}`
    }
    const { bytes, starts } = pack(column, 0)
    for (const [i, start] of starts.entries()) {
      const length = bytes.readInt32BE(start - 4)
      tuples[i]!.push(start + 1, length < 0 ? null : length)
    }
    const type = sql.raw(column[0] === 'text' ? 'text' : 'blob')
    return sql`cast(substr(${bytes}, ${at(0)}, ${at(1)}) as ${type}) as ${sql.raw(name)}`
  })
  return sql`(select ${sql.join(cells)} from json_each(${JSON.stringify(tuples)})) as given`
}

export function sqlite(path: string): Engine {
  const database = (): Promise<Database.Database> => open(path)
  const dialect = new SqliteDialect({ database: database as () => Promise<SqliteDatabase> })
  return {
    address: path,
    dialect: Object.assign(dialect, { createDriver: () => new WritingDriver(lazy(database)) }),
    ddl: {
      serial: 'integer primary key autoincrement',
      rowId: 'integer',
      bytes: 'blob',
      key: 'text',
      roomToUpdate: '',
      appendOnly: (table) =>
        ['update', 'delete'].map(
          (change) => `create trigger ${table}_no_${change} before ${change} on ${table}
            begin select raise(abort, '${table} is append-only'); end`,
        ),
    },
    forUpdate: sql``,
    skipLocked: sql``,
    rows,
    oneOf: (column, values) =>
      values.length === 1
        ? sql`${sql.ref(column)} = ${values[0]}`
        : sql`${sql.ref(column)} in (select value from json_each(${JSON.stringify(values)}))`,
    // It groups by sorting, and sorts by one key twice as fast as by several.
    groupKey: (columns) => sql.raw(columns.join(" || ' ' || ")),
    now: async () => Date.now(),
    lock: async () => {},
    along: async (_db, index) => sql.raw(`lazaret_records ${index ? `indexed by ${index}` : 'not indexed'}`),
    hasTable: async (db, name) =>
      (await sql`select 1 from sqlite_schema where name = ${name}`.execute(db)).rows.length > 0,
    checkNew: async () => {},
    async scrub(db): Promise<void> {
      await sql`pragma wal_checkpoint(truncate)`.execute(db)
    },
    isDeadlock: () => false,
    explain: (error) => explain(path, error),
  }
}
