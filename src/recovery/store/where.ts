import { type RawBuilder, sql } from 'kysely'
import { type Filter, isUnresolved } from '../filter.js'
import type { Engine } from './engine.js'
import { columnText } from './tables.js'

/** The filter as a condition on `lazaret_records`. A partial index serves only a statement that spells out its term. */
export function whereRecords(engine: Engine, filter: Filter): RawBuilder<boolean> {
  const condition = where(engine, filter)
  return isUnresolved(filter) ? sql`${condition} and resolved = 0` : condition
}

/** The filter as a condition on any table that has the columns it names. */
export function where(engine: Engine, filter: Filter): RawBuilder<boolean> {
  const lists = {
    id: filter.ids,
    event_id: filter.eventIds,
    group_id: filter.groups,
    tenant: filter.tenants,
    failure_class: filter.classes,
  }
  const terms = Object.entries(lists).flatMap(([column, values]) =>
    values === undefined ? [] : [engine.oneOf(column, values.map(columnText))],
  )
  const states = filter.states?.map((state) => sql`state = ${sql.lit(state)}`)
  if (states !== undefined) terms.push(states.length === 0 ? sql`false` : sql`(${sql.join(states, sql` or `)})`)
  if (filter.since !== undefined) terms.push(sql`failed_at >= ${filter.since}`)
  if (filter.until !== undefined) terms.push(sql`failed_at < ${filter.until}`)
  if (filter.changedBefore !== undefined) terms.push(sql`changed_at < ${filter.changedBefore}`)
  if (filter.lastSeq !== undefined) terms.push(sql`seq <= ${filter.lastSeq}`)
  return terms.length === 0 ? sql`true` : sql`${sql.join(terms, sql` and `)}`
}
