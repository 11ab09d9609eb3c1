import { sql } from 'kysely'
import type { Filter } from '../filter.js'
import { entryOf, newMap } from '../maps.js'
import type { Db, Engine } from './engine.js'
import type { Store } from './store.js'
import type { Counted } from './tallies.js'
import { where } from './where.js'

const MINUTE = 60_000
const HOUR = 60 * MINUTE
/** Minutes are kept this long, and hours for good. */
const MINUTES_KEPT = 8 * 24 * HOUR

interface TimeRange {
  /** Epoch milliseconds. */
  since: number
  until: number
  /** The width of a bucket: whole minutes, or whole hours for anything over a week ago. */
  step: number
}

export async function addToTimeline(db: Db, engine: Engine, rows: readonly Counted[]): Promise<void> {
  const all: { span: number; bucket: number; group: string; total: number }[] = []
  for (const span of [MINUTE, HOUR]) {
    const byGroup = new Map<string, Map<number, number>>()
    for (const { group_id, failed_at } of rows) {
      const totals = entryOf(byGroup, group_id, newMap)
      const slot = Math.floor(failed_at / span)
      totals.set(slot, (totals.get(slot) ?? 0) + 1)
    }
    for (const [group, totals] of byGroup)
      for (const [slot, total] of totals) all.push({ span, bucket: slot * span, group, total })
  }
  const given = engine.rows({
    span: ['bigint', all.map(({ span }) => span)],
    bucket: ['bigint', all.map(({ bucket }) => bucket)],
    group_id: ['text', all.map(({ group }) => group)],
    total: ['bigint', all.map(({ total }) => total)],
  })
  await sql`insert into lazaret_timeline as old (span, bucket, group_id, total) select * from ${given} where true
    on conflict (span, bucket, group_id) do update set total = old.total + excluded.total`.execute(db)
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
