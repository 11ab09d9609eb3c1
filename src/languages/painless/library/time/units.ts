import { SECONDS_PER_DAY } from '../../../dates/calendar.js'
import type { Whole } from '../../runtime/casts.js'
import { JavaException } from '../../runtime/exceptions.js'
import { floorDivide } from '../bigints.js'
import { Named } from '../named.js'
import { atEpochNanos, dateTimeError, NANOS_PER_DAY, NANOS_PER_SECOND, Temporal } from './temporal.js'

/** A month on average, as Java estimates it. */
const NANOS_PER_MONTH = 2_629_746n * NANOS_PER_SECOND

export const UNIT_NANOS = {
  Nanos: 1n,
  Micros: 1000n,
  Millis: 1_000_000n,
  Seconds: NANOS_PER_SECOND,
  Minutes: 60n * NANOS_PER_SECOND,
  Hours: 3600n * NANOS_PER_SECOND,
  HalfDays: NANOS_PER_DAY / 2n,
  Days: NANOS_PER_DAY,
  Weeks: 7n * NANOS_PER_DAY,
  Months: NANOS_PER_MONTH,
  Years: 12n * NANOS_PER_MONTH,
  Decades: 120n * NANOS_PER_MONTH,
  Centuries: 1200n * NANOS_PER_MONTH,
}

export type UnitName = keyof typeof UNIT_NANOS

export class ChronoUnit extends Named {
  readonly nanos: bigint

  constructor(name: UnitName) {
    super('ChronoUnit', name)
    this.nanos = UNIT_NANOS[name]
  }
}

export function exactLong(value: bigint): bigint {
  if (BigInt.asIntN(64, value) !== value) throw new JavaException('ArithmeticException', 'long overflow')
  return value
}

/** Days and longer follow the calendar, where there is one. Shorter units are elapsed time. */
function followsCalendar({ parts, className }: Temporal, unit: bigint): boolean {
  const isSupported =
    unit < NANOS_PER_DAY ? parts.time || parts.instant : parts.date || (parts.instant && unit === NANOS_PER_DAY)
  if (!isSupported) throw dateTimeError(`a ${className} does not support this unit`, 'UnsupportedTemporalTypeException')
  return parts.date && unit >= NANOS_PER_DAY
}

export function plus(self: Temporal, amount: Whole, unit: bigint): Temporal {
  const { time } = self
  const nanos = BigInt(amount) * unit
  if (!followsCalendar(self, unit))
    return atEpochNanos(
      self.className,
      self.epochNanos + (self.className === 'LocalTime' ? nanos % NANOS_PER_DAY : nanos),
      time.zone,
    )
  if (unit < NANOS_PER_MONTH) return self.atLocal(self.localSecond + Number(nanos / NANOS_PER_DAY) * SECONDS_PER_DAY)
  const months = time.year * 12 + time.month - 1 + Number(nanos / NANOS_PER_MONTH)
  const year = Math.floor(months / 12)
  return self.inMonth(year, months - year * 12 + 1)
}

function localNanos({ localSecond, time }: Temporal): bigint {
  return BigInt(localSecond) * NANOS_PER_SECOND + BigInt(time.nanos)
}

/** Orders by month, and then by the time since the month began. */
function monthPlace(temporal: Temporal): bigint {
  const { year, month, day, nanos } = temporal.time
  const days = BigInt((year * 12 + month) * 32 + day)
  return days * NANOS_PER_DAY + BigInt(temporal.secondOfDay) * NANOS_PER_SECOND + BigInt(nanos)
}

/** Whole units from `start` to `until`. */
export function between(start: Temporal, until: Temporal, unit: bigint): bigint {
  const { seconds, nanos } = until.having(start.parts.instant ? 'instant' : start.parts.date ? 'date' : 'time')
  const end = new Temporal(start.className, start.parts.instant ? seconds : until.localSecond, nanos, start.time.zone)
  if (!followsCalendar(start, unit)) return exactLong((end.epochNanos - start.epochNanos) / unit)
  if (unit < NANOS_PER_MONTH) return (localNanos(end) - localNanos(start)) / unit
  return (monthPlace(end) - monthPlace(start)) / (32n * NANOS_PER_DAY) / (unit / NANOS_PER_MONTH)
}

export function truncated(self: Temporal, { nanos: unit }: ChronoUnit): Temporal {
  if (unit > NANOS_PER_DAY)
    throw dateTimeError('the unit is too large to truncate to', 'UnsupportedTemporalTypeException')
  const { seconds, nanos } = atEpochNanos('Instant', floorDivide(localNanos(self), unit) * unit).time
  return self.atLocal(seconds, nanos)
}
