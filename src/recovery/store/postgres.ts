import { type RawBuilder, sql } from 'kysely'
import pg from 'pg'
import { AuthError, codeOf, FatalError, messageOf } from '../../support/errors.js'
import { type Column, type Engine, ForbiddenError, StoreError } from './engine.js'
import { pack } from './packing.js'
import { connectionUrl, postgresDialect } from './postgres-connection.js'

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

const UNTRUSTED_CERTIFICATE = /SELF_SIGNED|^UNABLE_TO_(?:VERIFY_LEAF|GET_ISSUER)/
const NEEDS_UTF8 = "create a database with ENCODING 'UTF8', and name it in recovery.url"

function explain(address: string, error: unknown): Error {
  const code = codeOf(error) ?? ''
  // The messages of class 22 quote the value.
  const reason = code.startsWith('22') ? `SQLSTATE ${code}` : messageOf(error) || code
  const unusable = `cannot use the recovery store at ${address} (${reason})`
  // node-postgres finds a missing password itself, and PgBouncer reports a wrong one as a protocol violation.
  if (reason.includes('client password must be'))
    return new AuthError(`the recovery store at ${address} asks for a password; put it in recovery.url`)
  if (code.startsWith('28') || (code === '08P01' && reason.includes('authentication failed')))
    return new AuthError(`the recovery store at ${address} refused the login (${reason}); check recovery.url`)
  if (code === '42501')
    return new ForbiddenError(
      `this database role may not do that (${reason}); use a role that may in recovery.url, or run the grants in docs/security.md again`,
    )
  if (code === 'ECONNREFUSED' || code === 'ENOTFOUND')
    return new StoreError(`${unusable}; check recovery.url, and that the server is running`)
  if (code === '3D000') return new StoreError(`${unusable}; create the database, or correct recovery.url`)
  if (code === '22P05') return new StoreError(`${unusable}, since its encoding lacks a character; ${NEEDS_UTF8}`)
  if (UNTRUSTED_CERTIFICATE.test(code)) return new StoreError(`${unusable}; name its authority in recovery.ca`)
  return new StoreError(unusable)
}

export function postgres(given: string, ca: string | undefined): Engine {
  const url = connectionUrl(given, ca)
  const address = `${url.host}${url.pathname}`
  return {
    address,
    dialect: postgresDialect(url),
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
    forUpdate: sql`for update`,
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
    async checkNew(db): Promise<void> {
      const { rows } = await sql<{ name: string }>`select current_setting('server_encoding') as name`.execute(db)
      const { name } = rows[0]!
      // Any other converts text, so one record with a character that it lacks would stop every import.
      if (name !== 'UTF8' && name !== 'SQL_ASCII')
        throw new FatalError(`the database at ${address} is in ${name}, which cannot hold all text; ${NEEDS_UTF8}`)
    },
    scrub: async () => {},
    isDeadlock: (error) => codeOf(error) === '40P01',
    explain: (error) => explain(address, error),
  }
}
