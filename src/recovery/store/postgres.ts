import { PostgresDialect, type RawBuilder, sql } from 'kysely'
import pg from 'pg'
import { AuthError, codeOf, messageOf } from '../../support/errors.js'
import { type Column, type Engine, ForbiddenError, StoreError } from './engine.js'
import { pack } from './packing.js'

const LOCK_SPACE = 0x6c7a7274
const LOCKS = { schema: 1, import: 2, journal: 3, notes: 4 }

const TYPE_IDS = { text: pg.types.builtins.TEXT, bigint: pg.types.builtins.INT8, bytea: pg.types.builtins.BYTEA }

/** An array in the binary format, which costs both ends a fraction of what the escaped text does. */
function arrayOf(column: Column): Buffer {
  const [type, values] = column
  // Dimensions, whether there may be nulls, the element type, the length and the first index.
  const header = [1, 1, TYPE_IDS[type], values.length, 1]
  const { bytes } = pack(column, header.length * 4)
  for (const [i, field] of header.entries()) bytes.writeInt32BE(field, i * 4)
  return bytes
}

function poolOf(url: URL): pg.Pool {
  const types = new pg.TypeOverrides()
  types.setTypeParser(pg.types.builtins.INT8, Number)
  types.setTypeParser(pg.types.builtins.NUMERIC, Number)
  const pool = new pg.Pool({
    connectionString: url.href,
    application_name: 'lazaret',
    types,
    max: 6,
    keepAlive: true,
    connectionTimeoutMillis: 10_000,
    query_timeout: 120_000,
    // A frozen process must not hold its locks for ever.
    idle_in_transaction_session_timeout: 60_000,
  })
  // A lost connection fails the query that next uses it. Unheard, its event would end the process.
  return pool.on('error', () => {}).on('connect', (client) => client.on('error', () => {}))
}

export function postgres(given: string, ca: string | undefined): Engine {
  const url = new URL(given)
  if (ca !== undefined) {
    url.searchParams.set('sslrootcert', ca)
    url.searchParams.set('sslmode', 'verify-full')
  }
  const address = `${url.host}${url.pathname}`
  return {
    address,
    dialect: new PostgresDialect({ pool: async () => poolOf(url) }),
    ddl: {
      serial: 'bigint generated always as identity primary key',
      rowId: 'bigint',
      bytes: 'bytea',
      key: 'text collate "C"',
      // A row's new version needs no index entries if it fits on the same page.
      roomToUpdate: 'with (fillfactor = 44)',
      appendOnly: (table) => [
        `create function ${table}_refuse() returns trigger language plpgsql
           as $$ begin raise exception '${table} is append-only'; end $$`,
        `create trigger append_only before update or delete or truncate on ${table}
           for each statement execute function ${table}_refuse()`,
      ],
    },
    skipLocked: sql`for update skip locked`,
    rows(columns): RawBuilder<unknown> {
      const arrays = Object.values(columns).map((column) => sql`${arrayOf(column)}::${sql.raw(column[0])}[]`)
      return sql`unnest(${sql.join(arrays)}) as given(${sql.raw(Object.keys(columns).join())})`
    },
    oneOf: (column, values) =>
      values.length === 1 ? sql`${sql.ref(column)} = ${values[0]}` : sql`${sql.ref(column)} = any(${values})`,
    groupKey: (columns) => sql.raw(columns.join()),
    async now(db): Promise<number> {
      const query = sql<{ now: number }>`select (extract(epoch from clock_timestamp()) * 1000)::bigint as now`
      return (await query.execute(db)).rows[0]!.now
    },
    async lock(db, name): Promise<void> {
      await sql`select pg_advisory_xact_lock(${LOCK_SPACE}, ${LOCKS[name]})`.execute(db)
    },
    async along(db): Promise<RawBuilder<unknown>> {
      await sql`select set_config('enable_sort', 'off', true), set_config('jit', 'off', true)`.execute(db)
      return sql`lazaret_records`
    },
    async hasTable(db, name): Promise<boolean> {
      const query = sql`select 1 from pg_class where relname = ${name} and pg_table_is_visible(oid)`
      return (await query.execute(db)).rows.length > 0
    },
    scrub: async () => {},
    explain(error): Error {
      const code = codeOf(error) ?? ''
      const reason = code.startsWith('22') ? `SQLSTATE ${code}` : messageOf(error) || code
      if (code.startsWith('28'))
        return new AuthError(`the recovery store at ${address} refused the login (${reason}); check recovery.url`)
      if (code === '42501')
        return new ForbiddenError(`this database role may not do that (${reason}); use a role that may in recovery.url`)
      return new StoreError(`cannot use the recovery store at ${address} (${reason})`)
    },
  }
}
