import { SECONDS_PER_DAY } from '../languages/dates/calendar.js'
import { isFields, keysOf, type Value } from '../record/value.js'
import { textOf } from '../record/value-text.js'
import { parseNetwork } from '../support/ip-address.js'
import { type Key, type KeyType, keyOf } from './keys.js'

export interface Range {
  readonly low: Key
  readonly high: Key
  readonly holdsLow: boolean
  readonly holdsHigh: boolean
}

type Bounds = Partial<Record<'gte' | 'gt' | 'lte' | 'lt', Value>>

const WHOLE_DAY = /^\d{4}-\d\d-\d\d$/

function boundsOf(type: KeyType, value: Value): Bounds | undefined {
  if (isFields(value)) return keysOf(value).every((key) => /^[gl]te?$/.test(key)) ? value : undefined
  if (typeof value !== 'string' || keyOf(type, value) !== undefined) return { gte: value, lte: value }
  const ends = value.split(value.includes('..') ? '..' : type === 'date' ? ' - ' : /(?<=[^\s-] ?)-/)
  const [gte, lte] = ends.map((end) => end.trim() || undefined)
  return ends.length === 2 ? { gte, lte } : undefined
}

/** A day with no time counts in full: it ends a range at its last millisecond. */
function boundOf(type: KeyType, value: Value, endsDay: boolean): Key | undefined {
  const key = keyOf(type, value)
  const isDay = endsDay && type === 'date' && WHOLE_DAY.test(textOf(value))
  return isDay && typeof key === 'number' ? key + SECONDS_PER_DAY * 1000 - 1 : key
}

/** Reads `{gte, gt, lte, lt}`, `low..high`, `low-high`, a CIDR block or one value. */
export function rangeOf(type: KeyType, value: Value): Range | undefined {
  const network = type === 'ip' && typeof value === 'string' ? parseNetwork(value) : undefined
  if (network !== undefined) return { low: network.first, high: network.last, holdsLow: true, holdsHigh: true }
  const bounds = boundsOf(type, value)
  if (bounds === undefined) return undefined
  const from = bounds.gt ?? bounds.gte ?? null
  const to = bounds.lt ?? bounds.lte ?? null
  const holdsLow = (bounds.gt ?? null) === null
  const holdsHigh = (bounds.lt ?? null) === null
  const low = from === null ? Number.NEGATIVE_INFINITY : boundOf(type, from, !holdsLow)
  const high = to === null ? Number.POSITIVE_INFINITY : boundOf(type, to, holdsHigh)
  return low === undefined || high === undefined || low > high ? undefined : { low, high, holdsLow, holdsHigh }
}

/** Finds the ranges that hold a key. The sorted list is read as a balanced tree, with each middle as a root. */
export class RangeIndex<Entry extends Range> {
  /** The highest end in the subtree under each place. */
  private readonly reach: Key[]

  constructor(private readonly entries: Entry[]) {
    entries.sort((a, b) => (a.low < b.low ? -1 : a.low > b.low ? 1 : 0))
    this.reach = entries.map(({ high }) => high)
    this.measure(0, entries.length)
  }

  private measure(start: number, end: number): Key {
    if (start >= end) return Number.NEGATIVE_INFINITY
    const middle = (start + end) >>> 1
    for (const high of [this.measure(start, middle), this.measure(middle + 1, end)]) {
      if (high > this.reach[middle]!) this.reach[middle] = high
    }
    return this.reach[middle]!
  }

  holding(key: Key, found: Entry[] = [], start = 0, end = this.entries.length): Entry[] {
    const middle = (start + end) >>> 1
    if (start >= end || this.reach[middle]! < key) return found
    this.holding(key, found, start, middle)
    const entry = this.entries[middle]!
    if (entry.low > key) return found
    if ((entry.holdsLow || entry.low < key) && (entry.holdsHigh ? key <= entry.high : key < entry.high))
      found.push(entry)
    return this.holding(key, found, middle + 1, end)
  }
}
