import { memoize } from '../../support/memoize.js'
import { ABBREVIATIONS } from './abbreviations.js'
import { DAYS_PER_CYCLE, floorMod, SECONDS_PER_DAY } from './calendar.js'

/** Offsets are in seconds east of UTC. */
export interface Zone {
  /** As Java writes it: `Z`, `+02:00`, `UTC`, `GMT+03:00`, `Europe/Paris`. */
  readonly id: string
  /** Set where the offset never changes. */
  readonly fixedOffset: number | undefined
  offsetAt(epochSecond: number): number
}

export const MAX_OFFSET = 18 * 3600

export function twoDigits(value: number): string {
  return value < 10 ? `0${value}` : `${value}`
}

/** `+05:30`, with seconds only where there are some. */
export function offsetText(offset: number): string {
  const size = Math.abs(offset)
  const text = `${offset < 0 ? '-' : '+'}${twoDigits((size / 3600) | 0)}:${twoDigits(((size / 60) | 0) % 60)}`
  return size % 60 === 0 ? text : `${text}:${twoDigits(size % 60)}`
}

class FixedZone implements Zone {
  constructor(
    readonly id: string,
    readonly fixedOffset: number,
  ) {}

  offsetAt(): number {
    return this.fixedOffset
  }
}

export const offsetZone: (offset: number) => Zone = memoize(
  (offset: number) => new FixedZone(offset === 0 ? 'Z' : offsetText(offset), offset),
)

export const UTC: Zone = offsetZone(0)

const OFFSET = /^([+-])(?:(\d\d?)|(\d\d)(:?)([0-5]\d)(?:\4([0-5]\d))?)$/

function parseOffset(text: string): number | undefined {
  const [, sign, alone, hours, , minutes = 0, seconds = 0] = OFFSET.exec(text) ?? []
  const size = Number(alone ?? hours) * 3600 + Number(minutes) * 60 + Number(seconds)
  if (!(size <= MAX_OFFSET)) return undefined
  return sign === '-' ? 0 - size : size
}

/** No zone changes its offset twice in one day. */
interface DayOffsets {
  before: number
  changesAt: number
  after: number
}

const CYCLE_SECONDS = DAYS_PER_CYCLE * SECONDS_PER_DAY

class RegionZone implements Zone {
  readonly fixedOffset = undefined
  private readonly offsetsOn = memoize((day: number) => this.study(day), 4096)

  constructor(
    readonly id: string,
    private readonly format: Intl.DateTimeFormat,
  ) {}

  offsetAt(epochSecond: number): number {
    // Intl stops at the year 275760. Future rules repeat with the calendar, and the far past has one offset.
    const second =
      epochSecond > 2 * CYCLE_SECONDS
        ? CYCLE_SECONDS + floorMod(epochSecond, CYCLE_SECONDS)
        : Math.max(epochSecond, -CYCLE_SECONDS)
    const day = this.offsetsOn(Math.floor(second / SECONDS_PER_DAY))
    return second < day.changesAt ? day.before : day.after
  }

  private ask(second: number): number {
    return parseOffset(this.format.format(second * 1000).split('GMT')[1]!) ?? 0
  }

  private study(day: number): DayOffsets {
    let low = day * SECONDS_PER_DAY
    let high = low + SECONDS_PER_DAY
    const before = this.ask(low)
    const after = this.ask(high)
    while (before !== after && high - low > 1) {
      const middle = Math.floor((low + high) / 2)
      if (this.ask(middle) === before) low = middle
      else high = middle
    }
    return { before, changesAt: high, after }
  }
}

const REGION = /^[A-Za-z][\w/+-]{1,40}$/
/** Intl knows names such as `BST` and `ART` under meanings that nobody expects: Dhaka and Cairo. */
const INTL_ALIAS = /^(?!CET|EET|MET|WET|UCT)[A-Z]{2}T$/i

function regionZone(id: string): Zone | undefined {
  if (!REGION.test(id) || INTL_ALIAS.test(id)) return undefined
  try {
    return new RegionZone(id, new Intl.DateTimeFormat('en-US', { timeZone: id, timeZoneName: 'longOffset' }))
  } catch {
    return undefined
  }
}

function findZone(id: string): Zone | undefined {
  if (id === 'Z') return UTC
  const prefix = /^(?:UTC|GMT|UT)?/.exec(id)![0]
  const offset = prefix !== '' && prefix === id ? 0 : parseOffset(id.slice(prefix.length))
  if (offset !== undefined) {
    return prefix === ''
      ? offsetZone(offset)
      : new FixedZone(offset === 0 ? prefix : prefix + offsetText(offset), offset)
  }
  const meanings = ABBREVIATIONS.get(id)?.offsets
  return regionZone(id) ?? (meanings?.length === 1 ? offsetZone(meanings[0]!) : undefined)
}

/** An offset, an IANA name, or an abbreviation that has one meaning. */
export const zoneOf: (id: string) => Zone | undefined = memoize(findZone)

/**
 * The epoch second at which a zone's clocks show `localSecond`. As in Java, a time that happens twice is the earlier
 * one unless `preferredOffset` picks the other, and a time that is skipped moves forward by the length of the gap.
 */
export function instantOfLocal(zone: Zone, localSecond: number, preferredOffset?: number): number {
  if (zone.fixedOffset !== undefined) return localSecond - zone.fixedOffset
  if (preferredOffset !== undefined && zone.offsetAt(localSecond - preferredOffset) === preferredOffset) {
    return localSecond - preferredOffset
  }
  const before = zone.offsetAt(localSecond - SECONDS_PER_DAY)
  if (zone.offsetAt(localSecond - before) === before) return localSecond - before
  const after = zone.offsetAt(localSecond + SECONDS_PER_DAY)
  return localSecond - (zone.offsetAt(localSecond - after) === after ? after : before)
}
