import { type RawBuilder, sql } from 'kysely'
import type { FailureClass } from '../../record/failure.js'
import type { Filter, State } from '../filter.js'
import type { Db, Engine } from './engine.js'
import { HOUR, MINUTE } from './import.js'
import { DAY } from './journal.js'
import type { Store } from './store.js'
import type { Tables } from './tables.js'
import { where, whereRecords } from './where.js'

export type GroupRow = Tables['lazaret_groups'] & {
  total: number
  first_at: number
  last_at: number
  tenant_count: number
  /** The largest few. */
  tenants: { name: string; count: number }[]
}

export interface TimeRange {
  /** Epoch milliseconds. */
  since: number
  until: number
  /** The width of a bucket: whole minutes, or whole hours for anything over a week ago. */
  step: number
}

/** Minutes are kept this long, and hours for good. */
const MINUTES_KEPT = 8 * 24 * HOUR
const TENANTS_SHOWN = 5

async function newestSeq(db: Db): Promise<number> {
  const { rows } = await sql<{ seq: number | null }>`select max(seq) as seq from lazaret_records`.execute(db)
  return rows[0]!.seq ?? 0
}

/** For a filter's `lastSeq`. Records are numbered in the order that they commit, so all later ones are above it. */
export function lastSeq(store: Store): Promise<number> {
  return store.read(newestSeq)
}

function needsRecords({ groups, tenants, states, classes, since, until, ...rest }: Filter): boolean {
  return Object.values(rest).some((value) => value !== undefined)
}

/** Less any time that leaves no record out, such as `--since 2h` an hour into an incident. The tallies can then serve. */
async function simplified(db: Db, engine: Engine, filter: Filter): Promise<Filter> {
  const { since, until } = filter
  if (since === undefined && until === undefined) return filter
  const { rows } = await sql<{ earliest: number | null; latest: number | null }>`
    select min(first_at) as earliest, max(last_at) as latest from lazaret_tallies
    where ${where(engine, { states: filter.states })}`.execute(db)
  const { earliest, latest } = rows[0]!
  if (earliest === null || latest === null) return { states: [] }
  return {
    ...filter,
    since: since !== undefined && since > earliest ? since : undefined,
    until: until !== undefined && until <= latest ? until : undefined,
  }
}

/** The whole days that the kept tallies can answer for, and the parts of the filter that need the records themselves. */
function divided(filter: Filter): { days?: [first: number, end: number]; rest: Filter[] } {
  const { since, until } = filter
  const first = Math.ceil((since ?? Number.MIN_SAFE_INTEGER) / DAY)
  const end = Math.floor((until ?? Number.MAX_SAFE_INTEGER) / DAY)
  if (needsRecords(filter) || first >= end) return { rest: [filter] }
  const rest: Filter[] = []
  if (since !== undefined) rest.push({ ...filter, until: first * DAY })
  if (until !== undefined) rest.push({ ...filter, since: end * DAY })
  return { days: [first, end], rest }
}

/** Counts by group, state and tenant. One of those can have several rows. */
async function tallies(db: Db, engine: Engine, given: Filter): Promise<RawBuilder<unknown>> {
  const excludesNone = given.lastSeq !== undefined && given.lastSeq >= (await newestSeq(db))
  const filter = await simplified(db, engine, excludesNone ? { ...given, lastSeq: undefined } : given)
  const { groups, tenants, states, classes } = filter
  const { days, rest } = divided(filter)
  const parts = rest.map(
    (
      part,
    ) => sql`select group_id, state, tenant, count(*) as total, min(failed_at) as first_at, max(failed_at) as last_at
      from lazaret_records where ${whereRecords(engine, part)} group by ${engine.groupKey(['tenant', 'group_id', 'state'])}`,
  )
  const inClass =
    classes && sql`and group_id in (select id from lazaret_groups where ${engine.oneOf('failure_class', classes)})`
  if (days !== undefined)
    parts.push(sql`select group_id, state, tenant, total, first_at, last_at from lazaret_tallies
      where day >= ${days[0]} and day < ${days[1]} and ${where(engine, { groups, tenants, states })} ${inClass ?? sql``}`)
  return sql`(${sql.join(parts, sql` union all `)}) as tallies`
}

export function countRecords(store: Store, filter: Filter): Promise<number> {
  return store.read(async (db) => {
    const query = sql<{
      total: number | null
    }>`select sum(total) as total from ${await tallies(db, store.engine, filter)}`
    return (await query.execute(db)).rows[0]!.total ?? 0
  })
}

export async function countsByStateAndClass(
  db: Db,
  engine: Engine,
  filter: Filter,
): Promise<{ state: State; failure_class: FailureClass; total: number; causes: number }[]> {
  const query = sql<{ state: State; failure_class: FailureClass; total: number; causes: number }>`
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
  return [...groups.values()]
}

/**
 * New failures in each bucket, by class or by group, whatever has become of them since. The first bucket starts at
 * `since`, rounded down to a multiple of `step`.
 */
export async function failuresOverTime(
  store: Store,
  by: 'class' | 'group',
  { since, until, step }: TimeRange,
  { groups, classes }: Pick<Filter, 'groups' | 'classes'> = {},
): Promise<{ start: number; step: number; series: Record<string, number[]> }> {
  const start = Math.floor(since / step) * step
  const key = sql.ref(by === 'class' ? 'failure_class' : 'group_id')
  const query = sql<{ name: string; slot: number; total: number }>`
    select ${key} as name, (bucket - ${sql.lit(start)}) / ${sql.lit(step)} as slot, sum(total) as total
    from lazaret_timeline join lazaret_groups on id = group_id
    where span = ${step % HOUR === 0 ? HOUR : MINUTE} and bucket >= ${start} and bucket < ${until}
      and ${where(store.engine, { groups, classes })}
    group by 1, 2`
  const series: Record<string, number[]> = {}
  for (const { name, slot, total } of (await store.read((db) => query.execute(db))).rows) {
    series[name] ??= new Array(Math.ceil((until - start) / step)).fill(0)
    series[name][slot] = total
  }
  return { start, step, series }
}

export async function trimTimeline(store: Store): Promise<void> {
  await store.write((db) =>
    db
      .deleteFrom('lazaret_timeline')
      .where('span', '=', MINUTE)
      .where('bucket', '<', Date.now() - MINUTES_KEPT)
      .execute(),
  )
}
