import type { Abbreviation } from './abbreviations.js'
import {
  civilDateOf,
  epochDayOf,
  firstWeekStart,
  isLeapYear,
  isValidDate,
  placeInWeek,
  SECONDS_PER_DAY,
  type WeekRule,
  weekdayOf,
} from './calendar.js'
import { type Instant, MAX_SECONDS } from './time.js'
import { instantOfLocal, offsetZone, type Zone, zoneOf } from './zone.js'

/** What a text can say about a time. */
export const Part = {
  year: 0,
  yearOfEra: 1,
  era: 2,
  month: 3,
  day: 4,
  dayOfYear: 5,
  weekYear: 6,
  week: 7,
  weekday: 8,
  hour: 9,
  hourOfHalfDay: 10,
  halfDay: 11,
  minute: 12,
  second: 13,
  nano: 14,
  nanoOfDay: 15,
  offset: 16,
  zone: 17,
  abbreviation: 18,
  /** Read, but of no help in finding the time: a quarter, say. */
  unused: 19,
} as const

export type Part = (typeof Part)[keyof typeof Part]

export interface ParsedTime extends Instant {
  /** The zone or offset that the text carried. For a count from the epoch it is UTC. */
  readonly zone: Zone | undefined
  readonly hasDate: boolean
  readonly hasTime: boolean
}

const bits = (...parts: Part[]): number => parts.reduce<number>((mask, part) => mask | (1 << part), 0)
const ANY_YEAR = bits(Part.year, Part.yearOfEra, Part.weekYear)
const ANY_DAY = bits(Part.month, Part.day, Part.dayOfYear, Part.week)
const ANY_TIME = bits(Part.hour, Part.hourOfHalfDay, Part.nanoOfDay)

/** How far a sender's clock or zone may put a date with no year ahead of its receipt. */
const FUTURE_ALLOWANCE = 7 * SECONDS_PER_DAY

function showsOffset(zone: Zone, localSecond: number, offset: number): boolean {
  return zone.offsetAt(localSecond - offset) === offset
}

/** The parts read from one text. A format reuses one, so that reading allocates nothing. */
export class DateParts {
  /** One bit per part. Restoring it undoes an optional section that did not match. */
  present = 0
  zone: Zone | undefined = undefined
  abbreviation: Abbreviation = { offsets: [] }
  private readonly values = new Float64Array(Part.unused + 1)

  constructor(
    private readonly weeks: WeekRule,
    private readonly hasFixedZoneNames: boolean,
  ) {}

  has(part: Part): boolean {
    return (this.present & (1 << part)) !== 0
  }

  /** False where the text has already said otherwise. */
  set(part: Part, value: number): boolean {
    if (this.has(part)) return this.values[part] === value || part === Part.unused
    this.present |= 1 << part
    this.values[part] = value
    return true
  }

  private get(part: Part, otherwise: number): number {
    return this.has(part) ? this.values[part]! : otherwise
  }

  /** `undefined` for a date or time that does not exist. */
  resolve(defaultZone: Zone, now: number): ParsedTime | undefined {
    const nanos = this.get(Part.nano, this.get(Part.nanoOfDay, 0) % 1e9)
    const secondOfDay = this.secondOfDay()
    const hasYear = (this.present & ANY_YEAR) !== 0
    const hasDay = (this.present & ANY_DAY) !== 0
    let year = hasYear ? this.year() : civilDateOf(Math.floor(now / 1000 / SECONDS_PER_DAY)).year
    if (!hasYear && hasDay) year = this.latestYear(year, now / 1000 + FUTURE_ALLOWANCE - secondOfDay)
    const local = this.epochDay(year) * SECONDS_PER_DAY + secondOfDay
    // An impossible part has made this NaN.
    if (!(Math.abs(local) <= MAX_SECONDS)) return undefined
    const named = this.has(Part.abbreviation) ? this.namedOffset(defaultZone, local) : undefined
    const zone = this.carriedZone(named, defaultZone, local)
    const seconds = this.has(Part.offset)
      ? local - this.get(Part.offset, 0)
      : instantOfLocal(zone ?? defaultZone, local, named)
    return { seconds, nanos, zone, hasDate: hasYear || hasDay, hasTime: (this.present & ANY_TIME) !== 0 }
  }

  /** `CST` is China's where the default zone is. */
  private namedOffset(defaultZone: Zone, local: number): number {
    const { offsets } = this.abbreviation
    return offsets.find((offset) => showsOffset(defaultZone, local, offset)) ?? offsets[0]!
  }

  private carriedZone(named: number | undefined, defaultZone: Zone, local: number): Zone | undefined {
    if (this.has(Part.zone)) return this.zone
    if (this.has(Part.offset)) return offsetZone(this.get(Part.offset, 0) | 0)
    if (named === undefined) return undefined
    const { region: id, followsRegion } = this.abbreviation
    const region = id === undefined || this.hasFixedZoneNames ? undefined : zoneOf(id)
    if (region === undefined) return offsetZone(named)
    // A `timezone` such as Mexico's says that `CST` is meant in summer too. UTC is only the default.
    const isConfirmed = named !== 0 && showsOffset(defaultZone, local, named)
    return showsOffset(region, local, named) || (followsRegion && !isConfirmed) ? region : offsetZone(named)
  }

  private year(): number {
    if (!this.has(Part.yearOfEra)) return this.get(Part.year, this.get(Part.weekYear, 0))
    const year = this.get(Part.yearOfEra, 0)
    return this.get(Part.era, 1) === 1 ? year : 1 - year
  }

  /** Logs tell of the past, so a date with no year is the last such date before `limit`. */
  private latestYear(thisYear: number, limit: number): number {
    if (this.epochDay(thisYear + 1) * SECONDS_PER_DAY <= limit) return thisYear + 1
    return this.epochDay(thisYear) * SECONDS_PER_DAY <= limit ? thisYear : thisYear - 1
  }

  private epochDay(year: number): number {
    if (this.has(Part.day) || !(this.has(Part.dayOfYear) || this.has(Part.week) || this.has(Part.weekYear))) {
      const month = this.get(Part.month, 1)
      const day = this.get(Part.day, 1)
      if (!isValidDate(year, month, day)) return Number.NaN
      const epochDay = epochDayOf(year, month, day)
      // The engines check the weekday against `uuuu`, and not against `yyyy`.
      const checksWeekday = this.has(Part.weekday) && this.has(Part.year) && this.has(Part.day)
      return checksWeekday && this.get(Part.weekday, 0) !== weekdayOf(epochDay) ? Number.NaN : epochDay
    }
    if (this.has(Part.dayOfYear)) {
      const dayOfYear = this.get(Part.dayOfYear, 1)
      return dayOfYear > (isLeapYear(year) ? 366 : 365) ? Number.NaN : epochDayOf(year, 1, dayOfYear)
    }
    const { weeks } = this
    const weekStart = firstWeekStart(year, 1, weeks) + (this.get(Part.week, 1) - 1) * 7
    if (weekStart >= firstWeekStart(year + 1, 1, weeks)) return Number.NaN
    return weekStart + placeInWeek(this.get(Part.weekday, weeks.firstDay), weeks)
  }

  private secondOfDay(): number {
    if (this.has(Part.nanoOfDay)) return Math.floor(this.get(Part.nanoOfDay, 0) / 1e9)
    const halfDay = this.get(Part.halfDay, 0)
    const hour = this.get(Part.hour, this.get(Part.hourOfHalfDay, 0) + 12 * halfDay)
    if (this.has(Part.halfDay) && hour >= 12 !== (halfDay === 1)) return Number.NaN
    return hour * 3600 + this.get(Part.minute, 0) * 60 + this.get(Part.second, 0)
  }
}
