import { SECONDS_PER_DAY } from '../../languages/dates/calendar.js'
import { compileDateFormat } from '../../languages/dates/format.js'
import { type Instant, instantOfMillis, MAX_SECONDS, ZonedTime } from '../../languages/dates/time.js'
import { UTC } from '../../languages/dates/zone.js'
import { numberOf } from '../../record/number-text.js'
import type { Value } from '../../record/value.js'
import { type Cursor, malformed } from './cursor.js'
import type { Definition } from './definitions.js'

type Read = (cursor: Cursor) => Value

const LOCAL = "uuuu-MM-dd'T'HH:mm:ss"

/** The underlying type, the digits of a second that it counts, and how it is written. */
const TIMES = new Map<unknown, [type: string, places: number, pattern: string]>([
  ['time-millis', ['int', 3, 'HH:mm:ss.SSS']],
  ['time-micros', ['long', 6, 'HH:mm:ss.SSSSSS']],
  ['timestamp-millis', ['long', 3, "yyyy-MM-dd'T'HH:mm:ss.SSSXXX"]],
  ['timestamp-micros', ['long', 6, `${LOCAL}.SSSSSSXXX`]],
  ['timestamp-nanos', ['long', 9, `${LOCAL}.SSSSSSSSSXXX`]],
  ['local-timestamp-millis', ['long', 3, `${LOCAL}.SSS`]],
  ['local-timestamp-micros', ['long', 6, `${LOCAL}.SSSSSS`]],
  ['local-timestamp-nanos', ['long', 9, `${LOCAL}.SSSSSSSSS`]],
])

/** Far more digits than any database keeps, and turning bytes into digits takes quadratic time. */
const MAX_DECIMAL_BYTES = 400
const MAX_SCALE = 1000
const SECONDS_BEFORE_YEAR_ONE = -62_135_596_800

function instantOf(count: number | bigint, places: number): Instant {
  if (places === 3 && typeof count === 'number') return instantOfMillis(count)
  const all = BigInt(count) * 10n ** BigInt(9 - places)
  const nanos = ((all % 1_000_000_000n) + 1_000_000_000n) % 1_000_000_000n
  return { seconds: Number((all - nanos) / 1_000_000_000n), nanos: Number(nanos) }
}

function timeReader(places: number, pattern: string): Read {
  const { print } = compileDateFormat(pattern)
  const [first, last] = pattern.startsWith('HH') ? [0, SECONDS_PER_DAY - 1] : [SECONDS_BEFORE_YEAR_ONE, MAX_SECONDS]
  return (cursor) => {
    const { seconds, nanos } = instantOf(cursor.long(), places)
    if (seconds < first || seconds > last) throw malformed('a time is out of range')
    return print(new ZonedTime(seconds, nanos, UTC))
  }
}

function decimal(bytes: Buffer, scale: number): Value {
  if (bytes.length === 0 || bytes.length > MAX_DECIMAL_BYTES) throw malformed('a decimal is empty or too long')
  const unscaled = BigInt.asIntN(bytes.length * 8, BigInt(`0x${bytes.toString('hex')}`))
  if (scale === 0) return numberOf(String(unscaled), false)
  const digits = String(unscaled < 0n ? -unscaled : unscaled).padStart(scale + 1, '0')
  return numberOf(`${unscaled < 0n ? '-' : ''}${digits.slice(0, -scale)}.${digits.slice(-scale)}`, true)
}

function isWholeIn(value: unknown, least: number, most: number): value is number {
  return typeof value === 'number' && Number.isInteger(value) && value >= least && value <= most
}

function duration(bytes: Buffer): Value {
  return { months: bytes.readUInt32LE(0), days: bytes.readUInt32LE(4), milliseconds: bytes.readUInt32LE(8) }
}

/** `undefined` for a logical type that is unknown, misplaced or invalid, which Avro says to read as the type beneath it. */
export function logicalReader({ type, logicalType, precision, scale = 0, size }: Definition): Read | undefined {
  const time = TIMES.get(logicalType)
  if (time?.[0] === type) return timeReader(time[1], time[2])
  if (logicalType === 'date' && type === 'int') {
    const { print } = compileDateFormat('uuuu-MM-dd')
    return (cursor) => print(new ZonedTime(cursor.int() * SECONDS_PER_DAY, 0, UTC))
  }
  const length = type === 'fixed' ? size : undefined
  if (logicalType === 'decimal' && (type === 'bytes' || type === 'fixed')) {
    const mostDigits = length === undefined ? Number.POSITIVE_INFINITY : (8 * length - 1) * Math.log10(2)
    const isValid = isWholeIn(precision, 1, mostDigits) && isWholeIn(scale, 0, Math.min(precision, MAX_SCALE))
    return isValid ? (cursor) => decimal(cursor.bytes(length), scale) : undefined
  }
  if (logicalType === 'duration' && length === 12) return (cursor) => duration(cursor.bytes(12))
  if (logicalType !== 'uuid' || length !== 16) return undefined
  return (cursor) =>
    cursor
      .bytes(16)
      .toString('hex')
      .replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-')
}
