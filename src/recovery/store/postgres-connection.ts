import { readFileSync } from 'node:fs'
import {
  CompiledQuery,
  type DatabaseConnection,
  type Dialect,
  PostgresDialect,
  PostgresDriver,
  type TransactionSettings,
} from 'kysely'
import pg from 'pg'
import { ConfigError, codeOf } from '../../support/errors.js'

/** A frozen process must not hold its locks for ever. */
const IDLE_LIMIT = "set local idle_in_transaction_session_timeout = '60s'"
/** Dead-letter files are removed once their import has committed. A stricter setting is left as it is. */
const DURABLE =
  "select set_config('synchronous_commit', 'on', true) where current_setting('synchronous_commit') = 'off'"

/** Settings go with each transaction: a pooler such as PgBouncer refuses them at login, and shares out sessions. */
class Driver extends PostgresDriver {
  /** The level is always named, because a statement that follows a lock must see what the last holder committed. */
  override async beginTransaction(connection: DatabaseConnection, settings: TransactionSettings): Promise<void> {
    const { isolationLevel = 'read committed', accessMode = 'read write' } = settings
    const statements = [`begin isolation level ${isolationLevel} ${accessMode}`, IDLE_LIMIT]
    if (accessMode === 'read write') statements.push(DURABLE)
    await connection.executeQuery(CompiledQuery.raw(statements.join('; ')))
  }

  /** It fails on a lost connection, which is then discarded. Its error would hide the one that says why. */
  override rollbackTransaction(connection: Parameters<PostgresDriver['rollbackTransaction']>[0]): Promise<void> {
    return super.rollbackTransaction(connection).catch(() => {})
  }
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
  })
  // A lost connection fails the query that next uses it. Unheard, its event would end the process.
  return pool.on('error', () => {}).on('connect', (client) => client.on('error', () => {}))
}

export function postgresDialect(url: URL): Dialect {
  const config = { pool: async () => poolOf(url) }
  return Object.assign(new PostgresDialect(config), { createDriver: () => new Driver(config) })
}

export function connectionUrl(given: string, ca: string | undefined): URL {
  const url = new URL(given)
  const { searchParams } = url
  if (ca !== undefined) {
    try {
      readFileSync(ca)
    } catch (error) {
      throw new ConfigError(`cannot read ${ca} (${codeOf(error)}); give the path of a PEM file`, ['recovery', 'ca'])
    }
    searchParams.set('sslrootcert', ca)
  }
  // node-postgres checks the certificate in these modes too, but with a long warning that its next version will not.
  const isAlias = /^(?:prefer|require|verify-ca)$/.test(searchParams.get('sslmode') ?? '')
  if (ca !== undefined || (isAlias && !searchParams.has('uselibpqcompat'))) searchParams.set('sslmode', 'verify-full')
  return url
}
