import { type Element, fraction, literal, NO_MATCH, number } from './elements.js'
import { EPOCH_MICROS, EPOCH_MILLIS, EPOCH_SECOND } from './epoch.js'
import { ROOT } from './locale.js'
import { Part } from './parts.js'
import { compilePattern, type DateFormat, type Extensions } from './pattern.js'
import { isoOffset, zoneId } from './zone-elements.js'

const decimalMark: Element = {
  read: (text, at) => (text[at] === '.' || text[at] === ',' ? at + 1 : NO_MATCH),
  print: () => '.',
}
const digits = fraction(1, 9)

/** As Java's ISO formats write a fraction: only where there is one, in steps of `step` digits. */
function fractionIfAny(step: number): Element {
  return {
    read: (text, at, parts) => (text[at] === '.' ? fraction(0, 9).read(text, at + 1, parts) : at),
    print(time): string {
      const text = digits.print(time)
      return time.nanos === 0 ? '' : `.${text.padEnd(Math.ceil(text.length / step) * step, '0')}`
    },
  }
}

const bracketedRegion: Element = {
  read(text, at, parts): number {
    if (text[at] !== '[') return at
    const end = zoneId.read(text, at + 1, parts)
    return end !== NO_MATCH && text[end] === ']' ? end + 1 : NO_MATCH
  },
  print: ({ zone }) => (/^(?:Z$|[+-])/.test(zone.id) ? '' : `[${zone.id}]`),
}

const gmt: Element = {
  ...literal('GMT'),
  print: (time) => (time.offset === 0 ? 'GMT' : isoOffset.print(time).replace(':', '')),
}

function yearOf(min: number, max: number): Element {
  return number({ part: Part.year, least: -999_999_999, most: 999_999_999, of: (time) => time.year }, { min, max }, 0)
}

const EXTENSIONS: Extensions = {
  '{mark}': decimalMark,
  '{digits}': digits,
  '{nanos}': fraction(3, 9),
  '{fraction}': fractionIfAny(1),
  '{thousandths}': fractionIfAny(3),
  '{zone}': { read: zoneId.read, print: isoOffset.print },
  '{region}': bracketedRegion,
  '{year}': yearOf(4, 4),
  '{gmt}': gmt,
  '{anyYear}': yearOf(1, 9),
}

const DATE = 'uuuu-MM-dd'
const TIME = 'HH:mm:ss'
const MILLIS = `${TIME}.{digits}`
const OPTIONAL_TIME = "[-MM[-dd]]['T'[HH[:mm[:ss[{mark}{digits}]]][{zone}][X]]]"
const FULL = `${DATE}'T'${TIME}.SSS{zone}`
const ZONED = `${DATE}'T'${TIME}[.{digits}]{zone}`
const WEEK_DATE = "YYYY-'W'ww-e"

type Patterns = string | readonly [read: string, print: string]

/** Each is the engines' `strict_` format. Without that prefix, numbers need no leading zeros. */
const STRICT_OR_NOT: Record<string, Patterns> = {
  date_optional_time: [`{year}${OPTIONAL_TIME}`, FULL],
  date_optional_time_nanos: [`{year}${OPTIONAL_TIME}`, `${DATE}'T'${TIME}.{nanos}{zone}`],
  date: ['uuuu[-MM[-dd]]', DATE],
  date_hour: `${DATE}'T'HH`,
  date_hour_minute: `${DATE}'T'HH:mm`,
  date_hour_minute_second: `${DATE}'T'${TIME}`,
  date_hour_minute_second_fraction: `${DATE}'T'${MILLIS}`,
  date_hour_minute_second_millis: `${DATE}'T'${MILLIS}`,
  date_time: [ZONED, FULL],
  date_time_no_millis: `${DATE}'T'${TIME}{zone}`,
  hour: 'HH',
  hour_minute: 'HH:mm',
  hour_minute_second: TIME,
  hour_minute_second_fraction: MILLIS,
  hour_minute_second_millis: MILLIS,
  ordinal_date: 'uuuu-DDD',
  ordinal_date_time: [`uuuu-DDD'T'${TIME}[.{digits}]{zone}`, `uuuu-DDD'T'${TIME}.{nanos}{zone}`],
  ordinal_date_time_no_millis: `uuuu-DDD'T'${TIME}{zone}`,
  time: `${MILLIS}{zone}`,
  time_no_millis: `${TIME}{zone}`,
  t_time: `'T'${MILLIS}{zone}`,
  t_time_no_millis: `'T'${TIME}{zone}`,
  week_date: WEEK_DATE,
  week_date_time: `${WEEK_DATE}'T'${MILLIS}{zone}`,
  week_date_time_no_millis: `${WEEK_DATE}'T'${TIME}{zone}`,
  weekyear: 'YYYY',
  weekyear_week: "YYYY-'W'ww",
  weekyear_week_day: WEEK_DATE,
  year: 'uuuu',
  year_month: 'uuuu-MM',
  year_month_day: ['uuuu[-MM[-dd]]', DATE],
}

const LOCAL_TIME = 'HH:mm[:ss{fraction}]'

const FIXED: Record<string, Patterns> = {
  iso8601: [`{year}${OPTIONAL_TIME}`, FULL],
  strict_date_time: [ZONED, `${DATE}'T'${TIME}.{nanos}{zone}`],
  rfc3339_lenient: ["{year}[-MM[-dd['T'HH:mm[:ss[{mark}{digits}]]XXX]]]", FULL],
  basic_date: 'uuuuMMdd',
  basic_date_time: "uuuuMMdd'T'HHmmss.{digits}{zone}",
  basic_date_time_no_millis: "uuuuMMdd'T'HHmmss{zone}",
  basic_ordinal_date: 'uuuuDDD',
  basic_ordinal_date_time: "uuuuDDD'T'HHmmss.{digits}{zone}",
  basic_ordinal_date_time_no_millis: "uuuuDDD'T'HHmmss{zone}",
  basic_time: 'HHmmss.{digits}{zone}',
  basic_time_no_millis: 'HHmmss{zone}',
  basic_t_time: "'T'HHmmss.{digits}{zone}",
  basic_t_time_no_millis: "'T'HHmmss{zone}",
  basic_week_date: "YYYY'W'wwe",
  basic_week_date_time: "YYYY'W'wwe'T'HHmmss.{digits}{zone}",
  basic_week_date_time_no_millis: "YYYY'W'wwe'T'HHmmss{zone}",
  // The constants of Java's DateTimeFormatter.
  BASIC_ISO_DATE: 'uuuuMMdd',
  ISO_LOCAL_DATE: DATE,
  ISO_DATE: `${DATE}[XXXXX]`,
  ISO_OFFSET_DATE: `${DATE}XXXXX`,
  ISO_ORDINAL_DATE: 'uuuu-DDD[XXXXX]',
  ISO_WEEK_DATE: `${WEEK_DATE}[XXXXX]`,
  ISO_LOCAL_TIME: LOCAL_TIME,
  ISO_TIME: `${LOCAL_TIME}[XXXXX]`,
  ISO_OFFSET_TIME: `${LOCAL_TIME}XXXXX`,
  ISO_LOCAL_DATE_TIME: `${DATE}'T'${LOCAL_TIME}`,
  ISO_OFFSET_DATE_TIME: `${DATE}'T'${LOCAL_TIME}XXXXX`,
  ISO_ZONED_DATE_TIME: `${DATE}'T'${LOCAL_TIME}XXXXX{region}`,
  ISO_DATE_TIME: `${DATE}'T'${LOCAL_TIME}[XXXXX{region}]`,
  ISO_INSTANT: `${DATE}'T'${TIME}{thousandths}XXXXX`,
  RFC_1123_DATE_TIME: ['[EEE, ]d MMM uuuu HH:mm[:ss] {zone}', 'EEE, d MMM uuuu HH:mm:ss {gmt}'],
}

const COUNTS = new Map([
  ['epoch_second', EPOCH_SECOND],
  ['epoch_millis', EPOCH_MILLIS],
  ['epoch_micros', EPOCH_MICROS],
])

function withoutPadding(pattern: string): string {
  return pattern.replace(/uuuu|\{year\}/, '{anyYear}').replace(/\b(MM|dd|DDD|HH|mm|ss|ww)\b/g, (run) => run[0]!)
}

/** A format that the engines or Java know by name. */
export function namedFormat(name: string): DateFormat | undefined {
  const plain = Object.hasOwn(FIXED, name) ? name : name.replace(/^strict_/, '')
  const table = [STRICT_OR_NOT, FIXED].find((formats) => Object.hasOwn(formats, plain))
  if (table === undefined) return COUNTS.get(name)
  const patterns = table[plain]!
  const [read, print] = typeof patterns === 'string' ? [patterns, patterns.replace('{digits}', 'SSS')] : patterns
  const compile = (pattern: string): DateFormat => compilePattern(pattern, ROOT, { extensions: EXTENSIONS })
  const isLenient = table === STRICT_OR_NOT && plain === name
  return { parse: compile(isLenient ? withoutPadding(read) : read).parse, print: compile(print).print }
}
