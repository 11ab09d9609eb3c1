import type { Value } from '../../../../record/value.js'
import { lazy } from '../../../../support/lazy.js'
import { memoize } from '../../../../support/memoize.js'
import { daysInMonth, epochDayOf, floorMod, isValidDate, SECONDS_PER_DAY } from '../../../dates/calendar.js'
import { compileDateFormat } from '../../../dates/format.js'
import { instantOfMillis, MAX_SECONDS, ZonedTime } from '../../../dates/time.js'
import { instantOfLocal, offsetText, twoDigits, UTC, type Zone } from '../../../dates/zone.js'
import { cannotCast, type Whole } from '../../runtime/casts.js'
import { compareTexts } from '../../runtime/equality.js'
import { JavaException } from '../../runtime/exceptions.js'
import { ValueObject } from '../../runtime/objects.js'
import { run } from '../../runtime/run.js'
import { floorDivide } from '../bigints.js'

export const NANOS_PER_SECOND = 1_000_000_000n
export const NANOS_PER_DAY = BigInt(SECONDS_PER_DAY) * NANOS_PER_SECOND

export type TemporalKind =
  'Instant' | 'Date' | 'ZonedDateTime' | 'OffsetDateTime' | 'LocalDateTime' | 'LocalDate' | 'LocalTime'

/** What a temporal holds. An `Instant` has neither a date nor a time of day until it is given a zone. */
export interface Parts {
  readonly date: boolean
  readonly time: boolean
  readonly instant: boolean
  readonly zone: boolean
}

export const PARTS: Readonly<Record<TemporalKind, Parts>> = {
  Instant: { date: false, time: false, instant: true, zone: false },
  Date: { date: false, time: false, instant: true, zone: false },
  ZonedDateTime: { date: true, time: true, instant: true, zone: true },
  OffsetDateTime: { date: true, time: true, instant: true, zone: true },
  LocalDateTime: { date: true, time: true, instant: false, zone: false },
  LocalDate: { date: true, time: false, instant: false, zone: false },
  LocalTime: { date: false, time: true, instant: false, zone: false },
}

export const knownFormat = memoize((format: string) => compileDateFormat(format))
const storedFormat = lazy(() => compileDateFormat('strict_date_optional_time_nanos'))

export function dateTimeError(message: string, className = 'DateTimeException'): JavaException {
  return new JavaException(className, message)
}

/** The receipt time stands in for the clock, so that a replay gives the same document. */
export function nowMillis(): number {
  return run.record?.receivedAt ?? Date.now()
}

function clockText({ hour, minute, second, nanos }: ZonedTime, alwaysSeconds: boolean): string {
  const minutes = `${twoDigits(hour)}:${twoDigits(minute)}`
  if (!alwaysSeconds && second === 0 && nanos === 0) return minutes
  const fraction = String(nanos)
    .padStart(9, '0')
    .replace(/(?:000)+$/, '')
  return `${minutes}:${twoDigits(second)}${fraction === '' ? '' : `.${fraction}`}`
}

function compareClocks(a: ZonedTime, b: ZonedTime): number {
  const ofDay = a.hour - b.hour || a.minute - b.minute || a.second - b.second || a.nanos - b.nanos
  return a.year - b.year || a.month - b.month || a.day - b.day || Math.sign(ofDay)
}

/** Every class of date and time. A local one is held as if in UTC, and a time of day as if on 1970-01-01. */
export class Temporal extends ValueObject {
  readonly time: ZonedTime

  constructor(
    readonly className: TemporalKind,
    seconds: number,
    nanos: number,
    zone: Zone = UTC,
    readonly parts: Parts = PARTS[className],
  ) {
    super()
    if (!(Math.abs(seconds) <= MAX_SECONDS)) throw dateTimeError('the time is out of range')
    const withinDay = floorMod(seconds, SECONDS_PER_DAY)
    if (className === 'LocalDate') this.time = new ZonedTime(seconds - withinDay, 0, UTC)
    else this.time = new ZonedTime(className === 'LocalTime' ? withinDay : seconds, nanos, zone)
  }

  get localSecond(): number {
    return this.time.seconds + this.time.offset
  }

  get secondOfDay(): number {
    return floorMod(this.localSecond, SECONDS_PER_DAY)
  }

  get epochNanos(): bigint {
    return BigInt(this.time.seconds) * NANOS_PER_SECOND + BigInt(this.time.nanos)
  }

  /** The time, provided that it has the part. */
  having(part: keyof Parts): ZonedTime {
    if (this.parts[part]) return this.time
    throw dateTimeError(`this ${this.className} has no ${part}`, 'UnsupportedTemporalTypeException')
  }

  /** The same kind and zone, with other readings on its clock. */
  atLocal(localSecond: number, nanos = this.time.nanos): Temporal {
    const { zone, offset } = this.time
    if (!(Math.abs(localSecond) <= MAX_SECONDS)) throw dateTimeError('the time is out of range')
    return new Temporal(this.className, instantOfLocal(zone, localSecond, offset), nanos, zone)
  }

  /** A day past the end of the month becomes its last. */
  inMonth(year: number, month: number): Temporal {
    const day = Math.min(this.having('date').day, daysInMonth(year, month))
    return this.atLocal(localSecondOf(year, month, day) + this.secondOfDay)
  }

  private isComparable(other: Value): other is Temporal {
    return other instanceof Temporal && other.parts.instant === this.parts.instant
  }

  /** Below zero where this is the earlier, whatever the zones. */
  since(other: Value): number {
    if (!this.isComparable(other)) throw cannotCast(other, this.className)
    return this.time.seconds - other.time.seconds || this.time.nanos - other.time.nanos
  }

  /** Java's `compareTo`, which gives the difference in some fields and only its sign in others. */
  override compare(other: Value): number | undefined {
    if (!this.isComparable(other)) return undefined
    const { className, time: a } = this
    const b = other.time
    if (className === 'Date') return Math.sign(this.since(other))
    if (!this.parts.instant || (className === 'OffsetDateTime' && a.offset === b.offset)) return compareClocks(a, b)
    return (
      Math.sign(a.seconds - b.seconds) || a.nanos - b.nanos || compareClocks(a, b) || compareTexts(a.zone.id, b.zone.id)
    )
  }

  override toString(): string {
    const { className, time } = this
    if (className === 'Date') return knownFormat("EEE MMM dd HH:mm:ss 'UTC' yyyy").print(time)
    if (className === 'LocalTime') return clockText(time, false)
    const date = knownFormat('ISO_LOCAL_DATE').print(time)
    if (className === 'LocalDate') return date
    const local = `${date}T${clockText(time, className === 'Instant')}`
    if (className === 'LocalDateTime') return local
    const offset = time.offset === 0 ? 'Z' : offsetText(time.offset)
    return `${local}${offset}${time.zone.id === offset ? '' : `[${time.zone.id}]`}`
  }

  override toJSON(): Value {
    return this.parts.instant || this.className === 'LocalDateTime' ? storedFormat().print(this.time) : this.toString()
  }
}

export function atEpochNanos(kind: TemporalKind, nanos: bigint, zone?: Zone): Temporal {
  const seconds = floorDivide(nanos, NANOS_PER_SECOND)
  return new Temporal(kind, Number(seconds), Number(nanos - seconds * NANOS_PER_SECOND), zone)
}

export function atEpochMillis(kind: TemporalKind, millis: Whole): Temporal {
  if (typeof millis === 'bigint') return atEpochNanos(kind, millis * 1_000_000n)
  const { seconds, nanos } = instantOfMillis(millis)
  return new Temporal(kind, seconds, nanos)
}

export function inRange(value: number, least: number, most: number): number {
  if (value < least || value > most) throw dateTimeError(`[${value}] is not from ${least} to ${most}`)
  return value
}

export function localSecondOf(year: number, month: number, day: number, hour = 0, minute = 0, second = 0): number {
  if (!isValidDate(year, month, day)) throw dateTimeError(`[${year}-${month}-${day}] is not a date`)
  const clock = inRange(hour, 0, 23) * 3600 + inRange(minute, 0, 59) * 60 + inRange(second, 0, 59)
  return epochDayOf(year, month, day) * SECONDS_PER_DAY + clock
}
