import { z } from 'zod'
import { FAILURE_CLASSES, type FailureClass } from '../record/failure.js'
import { duration, strings } from '../support/options.js'

export const STATES = ['PENDING_REVIEW', 'REPLAYING', 'REPLAYED', 'DISCARDED'] as const

export type State = (typeof STATES)[number]

export const UNRESOLVED: readonly State[] = ['PENDING_REVIEW', 'REPLAYING']
export const RESOLVED: readonly State[] = ['REPLAYED', 'DISCARDED']

/** A record matches when it meets every key, and any one entry of a list. */
export interface Filter {
  ids?: readonly string[]
  eventIds?: readonly string[]
  groups?: readonly string[]
  tenants?: readonly string[]
  classes?: readonly FailureClass[]
  states?: readonly State[]
  /** When it first failed, in epoch milliseconds. `since` is included and `until` is not. */
  since?: number
  until?: number
  /** When its state last changed. */
  changedBefore?: number
  /** Leaves out the records that were imported after this one. */
  lastSeq?: number
}

const TIME_PROBLEM = 'expected a time such as 2026-09-11, 2026-09-11T08:00:00Z, or 2h for two hours ago'
const ISO_TIME = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|[+-]\d\d:?\d\d)?)?$/i

/** Times are shown in UTC, so one without a zone is read as UTC. */
function timeOf(text: string): number {
  const [, day, clock = '00:00', zone = 'Z'] = ISO_TIME.exec(text.trim()) ?? []
  if (day === undefined) return Date.now() - (duration.safeParse(text).data ?? Number.NaN)
  return new Date(day).toJSON()?.startsWith(day) ? Date.parse(`${day}T${clock}${zone.toUpperCase()}`) : Number.NaN
}

const time = z
  .union([z.int(), z.string().transform(timeOf)], { error: TIME_PROBLEM })
  .refine((millis) => !Number.isNaN(new Date(millis).getTime()), TIME_PROBLEM)

function namesFrom<Name extends string>(names: readonly Name[]): z.ZodType<Name[], string | string[]> {
  const spelled = (name: string): string =>
    name
      .trim()
      .toUpperCase()
      .replace(/^PENDING$/, 'PENDING_REVIEW')
  return strings
    .transform((given) => given.flatMap((list) => list.split(',')).map(spelled))
    .pipe(z.array(z.enum(names, `use one of ${names.join(', ')}`)))
}

/** A filter as flags and query strings spell it. */
export const filterOptions = z
  .object({
    id: strings.optional(),
    event_id: strings.optional(),
    group: strings.optional(),
    tenant: strings.optional(),
    class: namesFrom(FAILURE_CLASSES).optional(),
    state: namesFrom(STATES).optional(),
    since: time.optional(),
    until: time.optional(),
  })
  .transform(
    (given): Filter => ({
      ids: given.id,
      eventIds: given.event_id,
      groups: given.group,
      tenants: given.tenant,
      classes: given.class,
      states: given.state,
      since: given.since,
      until: given.until,
    }),
  )

export function isEverything(filter: Filter): boolean {
  return Object.values(filter).every((value) => value === undefined)
}

/** Whether only records that are not resolved can match. */
export function isUnresolved({ states }: Filter): boolean {
  return states?.every((state) => UNRESOLVED.includes(state)) ?? false
}

/** The part of `filter` that is in one of `states`. */
export function inStates(filter: Filter, states: readonly State[]): Filter {
  return { ...filter, states: states.filter((state) => filter.states?.includes(state) ?? true) }
}
