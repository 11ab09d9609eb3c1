import { sql } from 'kysely'
import { FatalError, messageOf } from '../../support/errors.js'
import { type Db, type Engine, ForbiddenError, StoreError } from './engine.js'

/** Add to the end, and never change one that has been released. Times are epoch milliseconds. */
const MIGRATIONS: ((ddl: Engine['ddl']) => string[])[] = [
  ({ serial, rowId, bytes, key, roomToUpdate, appendOnly }) => [
    // No index names `state` or `holder`, so claiming a record, or giving it back, touches none.
    `create table lazaret_records (
       seq ${serial}, id ${key} not null unique, event_id text not null, state ${key} not null,
       group_id ${key} not null, tenant ${key} not null, failure_class text not null, place ${key} not null,
       size bigint not null, failed_at bigint not null, changed_at bigint not null,
       attempted_at bigint not null default 0, replay_count integer not null default 0,
       revision integer not null default 0, resolved integer not null default 0,
       holder ${key}, outcome text, diagnosis text, copy text) ${roomToUpdate}`,
    'create index lazaret_by_group on lazaret_records (group_id, seq)',
    'create index lazaret_by_event on lazaret_records (event_id)',
    'create index lazaret_by_place on lazaret_records (place, seq) where resolved = 0',
    'create index lazaret_by_age on lazaret_records (failed_at) where resolved = 0',
    `create table lazaret_evidence (
       seq ${rowId} primary key,
       metadata text not null, envelope text, payload ${bytes})`,
    `create table lazaret_revisions (
       seq bigint not null, revision integer not null, key_id text, payload ${bytes} not null,
       primary key (seq, revision))`,
    `create table lazaret_audit (
       seq ${serial}, record_id ${key}, at bigint not null, actor text not null, action text not null,
       reason text, pipeline_version text, outcome text not null)`,
    'create index lazaret_audit_by_record on lazaret_audit (record_id)',
    ...appendOnly('lazaret_audit'),
    `create table lazaret_groups (
       id ${key} primary key, site ${key} not null, failure_class text not null, code text not null,
       stage text, tag text, pipeline text, step text, last_replayed_at bigint)`,
    'create index lazaret_groups_by_site on lazaret_groups (site)',
    `create table lazaret_tallies (
       group_id ${key} not null, state ${key} not null, tenant ${key} not null, day bigint not null,
       total bigint not null, first_at bigint not null, last_at bigint not null,
       primary key (group_id, state, tenant, day)) ${roomToUpdate}`,
    `create table lazaret_timeline (
       span bigint not null, bucket bigint not null, group_id ${key} not null, total bigint not null,
       primary key (span, bucket, group_id))`,
    `create table lazaret_leases (holder ${key} primary key, actor text not null, expires_at bigint not null)`,
    `create table lazaret_writes (name ${key} primary key, note text not null)`,
    `create table lazaret_write_batches (seq ${serial}, notes text not null)`,
    `create table lazaret_positions (name ${key} primary key, reached bigint not null)`,
  ],
  // Counts by block of `seq`, in place of by day. The table is kept, so that its grants are.
  () => [
    'alter table lazaret_tallies rename column day to block',
    'delete from lazaret_tallies',
    `insert into lazaret_tallies (group_id, state, tenant, block, total, first_at, last_at)
       select group_id, state, tenant, seq / 131072, count(*), min(failed_at), max(failed_at)
       from lazaret_records group by 1, 2, 3, 4`,
  ],
]

async function versionOf(db: Db, engine: Engine): Promise<number> {
  if (!(await engine.hasTable(db, 'lazaret_version'))) return 0
  const { version } = await db.selectFrom('lazaret_version').select('version').executeTakeFirstOrThrow()
  if (version > MIGRATIONS.length)
    throw new FatalError(`the recovery store at ${engine.address} was written by a later lazaret; upgrade this one`)
  return version
}

async function upgrade(db: Db, engine: Engine): Promise<void> {
  await engine.lock(db, 'schema')
  const version = await versionOf(db, engine)
  const statements = MIGRATIONS.slice(version).flatMap((migration) => migration(engine.ddl))
  if (version === 0) {
    await engine.checkNew(db)
    statements.push('create table lazaret_version (version integer not null)', 'insert into lazaret_version values (0)')
  }
  for (const statement of statements) await sql.raw(statement).execute(db)
  await db.updateTable('lazaret_version').set({ version: MIGRATIONS.length }).execute()
}

/** A store that is up to date is only read, so roles that cannot change the schema can open it. */
export async function migrate(db: Db, engine: Engine): Promise<void> {
  try {
    const reading = db.transaction().setAccessMode('read only')
    if ((await reading.execute((trx) => versionOf(trx, engine))) < MIGRATIONS.length)
      await db.transaction().execute((trx) => upgrade(trx, engine))
  } catch (error) {
    if (!(engine.explain(error) instanceof ForbiddenError)) throw error
    throw new StoreError(
      `this role cannot set up or open the recovery store at ${engine.address} (${messageOf(error)}); run a dlq command as the database's owner, and grant this role its rights`,
    )
  }
}
