import { isValidDate, SECONDS_PER_DAY } from '../../languages/dates/calendar.js'
import { compileDateFormat, firstOf } from '../../languages/dates/format.js'
import { isUtcMillisText } from '../../languages/dates/iso.js'
import { localeOf, ROOT } from '../../languages/dates/locale.js'
import type { ParsedTime } from '../../languages/dates/parts.js'
import type { DateFormat } from '../../languages/dates/pattern.js'
import { ZonedTime } from '../../languages/dates/time.js'
import { UTC, type Zone, zoneOf } from '../../languages/dates/zone.js'
import { type Failure, invalid, quoted } from '../../record/failure.js'
import { isNumber, typeName, type Value } from '../../record/value.js'
import { ConfigError, under } from '../../support/errors.js'
import type { RuleOptions } from './options.js'

/** ISO 8601 to the day or finer, with the space and the small letters that RFC 3339 allows. */
const ISO = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:[.,]\d{1,9})?)?) ?(Z|[+-]\d\d(?::?\d\d)?)?)?$/i
const DAY_AND_MONTH = /^(\d\d?)[/.-](\d\d?)[/.-](\d{4}|\d\d)(?!\d)/
const COUNT = /^-?\d+(?:\.\d+)?$/
const LONGEST_TIMESTAMP = 128
const YEAR_ONE = -62_135_596_800
const YEAR_TEN_THOUSAND = 253_402_300_800

const FAULTS = {
  impossible: ['ImpossibleTimestamp', 'is a date or time that does not exist'],
  skipped: ['ImpossibleTimestamp', 'is a time that its zone skips as the clocks go forward'],
  zoneless: ['ZonelessTimestamp', 'has no zone; give a timezone in the rules'],
  dayOrMonth: ['AmbiguousTimestamp', 'could be day first or month first; give its format in the rules'],
  unit: ['AmbiguousTimestamp', 'could count seconds or milliseconds; give UNIX or UNIX_MS as its format in the rules'],
  repeated: ['AmbiguousTimestamp', 'is a time that its zone shows twice as the clocks go back; it needs an offset'],
  unknown: ['InvalidTimestamp', 'is not ISO 8601, and fits no format in the rules'],
} as const

type Fault = (typeof FAULTS)[keyof typeof FAULTS]

/** Why text that no format reads is refused. */
function diagnose(text: string): Fault {
  if (COUNT.test(text)) return FAULTS.unit
  const [first, second, year] = DAY_AND_MONTH.exec(text)?.slice(1).map(Number) ?? []
  if (first === undefined || second === undefined || year === undefined) return FAULTS.unknown
  const dayFirst = isValidDate(year, second, first)
  const monthFirst = isValidDate(year, first, second)
  if (!dayFirst && !monthFirst) return FAULTS.impossible
  return dayFirst && monthFirst && first !== second ? FAULTS.dayOrMonth : FAULTS.unknown
}

/** The one epoch second at which the zone's clocks show `local`. */
function secondIn(zone: Zone, local: number): number | Fault {
  const before = zone.offsetAt(local - SECONDS_PER_DAY)
  const after = zone.offsetAt(local + SECONDS_PER_DAY)
  if (before === after) return local - before
  const offsets = [before, after].filter((offset) => zone.offsetAt(local - offset) === offset)
  if (offsets.length === 1) return local - offsets[0]!
  return offsets.length === 0 ? FAULTS.skipped : FAULTS.repeated
}

function lookUp<T>(key: string, name: string, find: (name: string) => T | undefined, example: string): T {
  const found = under([key], () => find(name))
  if (found === undefined) throw new ConfigError(`"${name}" is not a valid ${key}; write one such as ${example}`, [key])
  return found
}

/** Reads timestamps without ever guessing. */
export class TimestampReader {
  private readonly iso = compileDateFormat('strict_date_optional_time_nanos')
  private readonly format: DateFormat | undefined
  private readonly zone: Zone | undefined

  constructor({ formats, timezone, locale }: RuleOptions) {
    const names = locale === undefined ? ROOT : lookUp('locale', locale, localeOf, 'de or pt-BR')
    this.format =
      formats && firstOf(formats.map((text, i) => under(['formats', i], () => compileDateFormat(text, names))))
    this.zone = timezone === undefined ? undefined : lookUp('timezone', timezone, zoneOf, 'Europe/Paris or +02:00')
  }

  /** The value as text that any cluster reads as the same instant. */
  resolve(path: string, value: Value, now: number): string | Failure {
    if (typeof value !== 'string' && !isNumber(value))
      return invalid('InvalidTimestamp', `field ${path} holds a ${typeName(value)}, not a timestamp`)
    const text = typeof value === 'string' ? value : String(value.valueOf())
    const result = text.length > LONGEST_TIMESTAMP ? FAULTS.unknown : this.read(text.trim(), now)
    return typeof result === 'string' ? result : invalid(result[0], `field ${path}: ${quoted(text)} ${result[1]}`)
  }

  private read(text: string, now: number): string | Fault {
    const { format } = this
    const time = format?.parse(text, UTC, now)
    // The zone tells which `CST` an abbreviation means.
    if (time?.hasDate) return this.place(time.zone && this.zone ? format!.parse(text, this.zone, now)! : time)
    if (isUtcMillisText(text)) return text
    const [, date, clock, offset = ''] = ISO.exec(text) ?? []
    if (date !== undefined) {
      const standard = clock === undefined ? date : `${date}T${clock.replace(',', '.')}${offset.toUpperCase()}`
      const isoTime = this.iso.parse(standard, UTC, now)
      if (isoTime === undefined) return FAULTS.impossible
      return offset !== '' && standard === text ? text : this.place(isoTime)
    }
    if (format === undefined) return diagnose(text)
    // Every part of a date can be all ones, so this text has the format's shape and only its numbers are wrong.
    return format.parse(text.replace(/\d/g, '1'), UTC, now)?.hasDate ? FAULTS.impossible : FAULTS.unknown
  }

  /** A time that carries no zone has been read as UTC. */
  private place(time: ParsedTime): string | Fault {
    const seconds = time.zone === undefined ? this.zone && secondIn(this.zone, time.seconds) : time.seconds
    if (typeof seconds !== 'number') return seconds ?? FAULTS.zoneless
    if (seconds < YEAR_ONE || seconds >= YEAR_TEN_THOUSAND) return FAULTS.impossible
    return this.iso.print(new ZonedTime(seconds, time.nanos, UTC))
  }
}
