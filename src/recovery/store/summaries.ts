import { type RawBuilder, sql } from 'kysely'
import type { FailureClass } from '../../record/failure.js'
import { type Filter, isUnresolved, type State } from '../filter.js'
import type { Db, Engine } from './engine.js'
import type { Store } from './store.js'
import type { Tables } from './tables.js'
import { BLOCK } from './tallies.js'
import { where, whereRecords } from './where.js'

export type GroupRow = Tables['lazaret_groups'] & {
  total: number
  first_at: number
  last_at: number
  tenant_count: number
  /** The largest few. */
  tenants: { name: string; count: number }[]
}

export interface StateCount {
  state: State
  failure_class: FailureClass
  total: number
  /** How many groups they are in. */
  causes: number
}

const TENANTS_SHOWN = 5

async function newestSeq(db: Db): Promise<number> {
  const { rows } = await sql<{ seq: number | null }>`select max(seq) as seq from lazaret_records`.execute(db)
  return rows[0]!.seq ?? 0
}

/** For a filter's `lastSeq`. Records are numbered in the order that they commit, so all later ones are above it. */
export function lastSeq(store: Store): Promise<number> {
  return store.read(newestSeq)
}

function needsRecords({ groups, tenants, states, classes, since, until, lastSeq, ...rest }: Filter): boolean {
  return Object.values(rest).some((value) => value !== undefined)
}

/** The part of the filter that the keys of `lazaret_tallies` can answer. */
function whereTallies(engine: Engine, { groups, tenants, states, classes }: Filter): RawBuilder<boolean> {
  const condition = where(engine, { groups, tenants, states })
  if (classes === undefined) return condition
  return sql`${condition} and group_id in (select id from lazaret_groups where ${where(engine, { classes })})`
}

/** The blocks that may hold matches, in order. `isWhole` means that the filter's bounds leave none of one out. */
async function blocksOf(db: Db, engine: Engine, filter: Filter): Promise<{ block: number; isWhole: boolean }[]> {
  const { since = Number.MIN_SAFE_INTEGER, until = Number.MAX_SAFE_INTEGER } = filter
  const isPinned = filter.lastSeq !== undefined && filter.lastSeq < (await newestSeq(db))
  const end = isPinned ? filter.lastSeq! + 1 : Number.POSITIVE_INFINITY
  const { rows } = await sql<{ block: number; earliest: number; latest: number }>`
    select block, min(first_at) as earliest, max(last_at) as latest from lazaret_tallies
    where ${whereTallies(engine, filter)} and last_at >= ${since} and first_at < ${until}
    group by block order by block`.execute(db)
  return rows
    .filter(({ block }) => block * BLOCK < end)
    .map(({ block, earliest, latest }) => ({
      block,
      isWhole: earliest >= since && latest < until && (block + 1) * BLOCK <= end,
    }))
}

/** The same filter, for a search from the newest that starts at the last block with a match. `undefined` if none has. */
export async function narrowed(store: Store, filter: Filter): Promise<Filter | undefined> {
  const last = (await store.read((db) => blocksOf(db, store.engine, filter))).at(-1)
  return (
    last && { ...filter, lastSeq: Math.min((last.block + 1) * BLOCK - 1, filter.lastSeq ?? Number.POSITIVE_INFINITY) }
  )
}

/** Counts by group, state and tenant. One of those can have several rows. */
async function tallies(db: Db, engine: Engine, filter: Filter): Promise<RawBuilder<unknown>> {
  const { since = Number.MIN_SAFE_INTEGER, until = Number.MAX_SAFE_INTEGER } = filter
  const counted = (among: RawBuilder<unknown>): RawBuilder<unknown> => sql`
    select group_id, state, tenant, count(*) as total, min(failed_at) as first_at, max(failed_at) as last_at
    from lazaret_records where ${whereRecords(engine, filter)} and ${among}
    group by ${engine.groupKey(['tenant', 'group_id', 'state'])}`
  const kept = sql`select group_id, state, tenant, total, first_at, last_at from lazaret_tallies
    where ${whereTallies(engine, filter)}`
  if (needsRecords(filter)) return sql`(${counted(sql`true`)}) as tallies`
  if ((filter.since ?? filter.until ?? filter.lastSeq) === undefined) return sql`(${kept}) as tallies`
  const whole: number[] = []
  const cut: RawBuilder<unknown>[] = []
  for (const { block, isWhole } of await blocksOf(db, engine, filter)) {
    if (isWhole) whole.push(block)
    else cut.push(counted(sql`seq >= ${block * BLOCK} and seq < ${(block + 1) * BLOCK}`))
  }
  const ofWhole = sql`${kept} and ${engine.oneOf('block', whole)} and first_at >= ${since} and last_at < ${until}`
  return sql`(${sql.join([ofWhole, ...cut], sql` union all `)}) as tallies`
}

export function countRecords(store: Store, filter: Filter): Promise<number> {
  return store.read(async (db) => {
    const counts = await tallies(db, store.engine, filter)
    const { rows } = await sql<{ total: number | null }>`select sum(total) as total from ${counts}`.execute(db)
    return rows[0]!.total ?? 0
  })
}

export async function countsByStateAndClass(db: Db, engine: Engine, filter: Filter): Promise<StateCount[]> {
  const query = sql<StateCount>`
    select state, failure_class, sum(total) as total, count(*) as causes
    from (select group_id, state, sum(total) as total from ${await tallies(db, engine, filter)} group by group_id, state) as sums
    join lazaret_groups on id = group_id group by state, failure_class`
  return (await query.execute(db)).rows
}

/** When the record that has been unresolved for longest first failed. */
export async function oldestUnresolved(db: Db): Promise<number | undefined> {
  const query = sql<{ at: number | null }>`select min(failed_at) as at from lazaret_records where resolved = 0`
  const { rows } = await query.execute(db)
  return rows[0]!.at ?? undefined
}

/** The kept times are only bounds once records have been resolved. The true ones are found by going inwards from them. */
async function withExactTimes(db: Db, engine: Engine, filter: Filter, groups: GroupRow[]): Promise<GroupRow[]> {
  const table = await engine.along(db, 'lazaret_by_age')
  const given = engine.rows({
    target: ['text', groups.map(({ id }) => id)],
    earliest: ['bigint', groups.map(({ first_at }) => first_at)],
    latest: ['bigint', groups.map(({ last_at }) => last_at)],
  })
  // The times of the filter are left out: the bounds lie within them, and SQLite would search from whichever comes first.
  const matches = sql`select failed_at from ${table} where failed_at between given.earliest and given.latest
    and group_id = given.target and ${whereRecords(engine, { ...filter, since: undefined, until: undefined })}`
  const { rows } = await sql<Pick<GroupRow, 'id' | 'first_at' | 'last_at'>>`select given.target as id,
    (${matches} order by failed_at limit 1) as first_at, (${matches} order by failed_at desc limit 1) as last_at
    from ${given}`.execute(db)
  const times = new Map(rows.map((row) => [row.id, row]))
  return groups.map((group) => ({ ...group, ...times.get(group.id) }))
}

/** The largest first. */
export async function groupRows(db: Db, engine: Engine, filter: Filter, limit: number): Promise<GroupRow[]> {
  const { rows } = await sql<GroupRow & { tenant: string | null; share: number }>`
    with shares as materialized (
      select group_id, tenant, sum(total) as share, min(first_at) as first_at, max(last_at) as last_at
      from ${await tallies(db, engine, filter)} group by group_id, tenant),
    largest as materialized (
      select group_id, sum(share) as total, min(first_at) as first_at, max(last_at) as last_at,
        count(nullif(tenant, '')) as tenant_count
      from shares group by group_id order by total desc, group_id limit ${sql.lit(limit)}),
    ranked as (
      select group_id, tenant, share, row_number() over (partition by group_id order by share desc, tenant) as rank
      from shares where tenant <> '' and group_id in (select group_id from largest))
    select lazaret_groups.*, total, first_at, last_at, tenant_count, tenant, share
    from largest join lazaret_groups on id = largest.group_id
    left join ranked on ranked.group_id = id and rank <= ${sql.lit(TENANTS_SHOWN)}
    order by total desc, id, rank`.execute(db)
  const groups = new Map<string, GroupRow>()
  for (const { tenant, share, ...row } of rows) {
    if (!groups.has(row.id)) groups.set(row.id, { ...row, tenants: [] })
    if (tenant !== null) groups.get(row.id)!.tenants.push({ name: tenant, count: share })
  }
  const found = [...groups.values()]
  return found.length > 0 && isUnresolved(filter) ? withExactTimes(db, engine, filter, found) : found
}
