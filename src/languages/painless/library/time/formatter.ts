import { quoted } from '../../../../record/failure.js'
import { messageOf } from '../../../../support/errors.js'
import { memoize } from '../../../../support/memoize.js'
import { type DateLocale, ENGLISH, localeOf } from '../../../dates/locale.js'
import { compilePattern, type DateFormat } from '../../../dates/pattern.js'
import { millisOf, ZonedTime } from '../../../dates/time.js'
import { offsetZone, UTC, type Zone } from '../../../dates/zone.js'
import { castToLong } from '../../runtime/casts.js'
import { illegalArgument, JavaException } from '../../runtime/exceptions.js'
import { JavaObject } from '../../runtime/objects.js'
import { aliases, family, instanceOf, type JavaClass, methods, statics } from '../declare.js'
import type { Locale } from '../locale.js'
import {
  atEpochMillis,
  dateTimeError,
  knownFormat,
  nowMillis,
  PARTS,
  type Parts,
  Temporal,
  type TemporalKind,
} from './temporal.js'
import type { ZoneId } from './zones.js'

/** Keyed by a locale's tag, a space and the pattern. */
const patternFormat = memoize((key: string): DateFormat | JavaException => {
  const space = key.indexOf(' ')
  try {
    return compilePattern(key.slice(space + 1), localeOf(key.slice(0, space)) ?? ENGLISH)
  } catch (error) {
    return illegalArgument(messageOf(error))
  }
})

export class Formatter extends JavaObject {
  readonly format: DateFormat

  /** With no locale, `pattern` is the name of one of Java's constants. */
  constructor(
    readonly pattern: string,
    readonly locale?: DateLocale,
    public zone?: Zone,
    readonly className = 'DateTimeFormatter',
  ) {
    super()
    const format = locale === undefined ? knownFormat(pattern) : patternFormat(`${locale.tag} ${pattern}`)
    if (format instanceof JavaException) throw format
    this.format = format
  }

  print(temporal: Temporal): string {
    const { time, parts } = temporal
    if (parts.instant && this.zone !== undefined)
      return this.format.print(new ZonedTime(time.seconds, time.nanos, this.zone))
    if (this.pattern === 'ISO_INSTANT') temporal.having('instant')
    else if (!parts.date && !parts.time) temporal.having('zone')
    return this.format.print(time)
  }

  /** All that the text says, for `converted` to choose from. */
  parse(text: string): Temporal {
    const parsed = this.format.parse(text, this.zone ?? UTC, nowMillis())
    if (parsed === undefined) throw dateTimeError(`Text ${quoted(text)} could not be parsed`, 'DateTimeParseException')
    const zone = parsed.zone ?? this.zone
    const { hasDate: date, hasTime: time } = parsed
    const parts: Parts = { date, time, zone: zone !== undefined, instant: date && time && zone !== undefined }
    return new Temporal('ZonedDateTime', parsed.seconds, parsed.nanos, zone, parts)
  }
}

/** `Kind.from(temporal)`. */
export function converted(kind: TemporalKind, temporal: Temporal, errorClass?: string): Temporal {
  const needs = PARTS[kind]
  const missing = (Object.keys(needs) as (keyof Parts)[]).find((part) => needs[part] && !temporal.parts[part])
  if (missing !== undefined) throw dateTimeError(`cannot make a ${kind} from something with no ${missing}`, errorClass)
  const { seconds, nanos, zone, offset } = temporal.time
  if (!needs.instant) return new Temporal(kind, temporal.localSecond, nanos)
  return new Temporal(kind, seconds, nanos, kind === 'ZonedDateTime' ? zone : needs.zone ? offsetZone(offset) : UTC)
}

const CONSTANTS =
  'BASIC_ISO_DATE ISO_LOCAL_DATE ISO_DATE ISO_OFFSET_DATE ISO_ORDINAL_DATE ISO_WEEK_DATE ISO_LOCAL_TIME ISO_TIME ISO_OFFSET_TIME ISO_LOCAL_DATE_TIME ISO_OFFSET_DATE_TIME ISO_ZONED_DATE_TIME ISO_DATE_TIME ISO_INSTANT RFC_1123_DATE_TIME'

function simpleFormat(pattern: string, locale: DateLocale = ENGLISH): Formatter {
  return new Formatter(pattern, locale, UTC, 'SimpleDateFormat')
}

function parseDate(self: Formatter, text: string): Temporal {
  const parsed = self.format.parse(text, self.zone!, nowMillis())
  if (parsed === undefined) throw new JavaException('ParseException', `Unparseable date: ${quoted(text)}`)
  return atEpochMillis('Date', millisOf(parsed))
}

export function formatterClasses(): JavaClass[] {
  const simple: JavaClass = {
    name: 'SimpleDateFormat',
    test: (value) => value instanceof Formatter && value.className === 'SimpleDateFormat',
    statics: statics({
      'new(String):SimpleDateFormat': simpleFormat,
      'new(String,Locale):SimpleDateFormat': (pattern, { dates }: Locale) => simpleFormat(pattern, dates),
    }),
    methods: methods<Formatter>()({
      'parse(String):def': parseDate,
      'format(def):String': (self, date) =>
        self.print(date instanceof Temporal ? date : atEpochMillis('Date', castToLong(date))),
      'setTimeZone(ZoneId)': (self, { zone }: ZoneId) => Object.assign(self, { zone }),
    }),
  }
  return [
    simple,
    ...aliases(simple, 'DateFormat'),
    {
      name: 'DateTimeFormatter',
      test: instanceOf(Formatter),
      constants: family(CONSTANTS.split(' '), (name) => ({
        [`${name}():DateTimeFormatter`]: () => new Formatter(name),
      })),
      statics: statics({
        'ofPattern(String):DateTimeFormatter': (pattern) => new Formatter(pattern, ENGLISH),
        'ofPattern(String,Locale):DateTimeFormatter': (pattern, { dates }: Locale) => new Formatter(pattern, dates),
      }),
      methods: methods<Formatter>()({
        'format(Temporal):String': (self, temporal: Temporal) => self.print(temporal),
        'parse(String):def': (self, text) => self.parse(text),
        'parse(String,Function):def': (self, text, query) => query(self.parse(text)),
        'withZone(ZoneId):DateTimeFormatter': ({ pattern, locale }, { zone }: ZoneId) =>
          new Formatter(pattern, locale, zone),
        'withLocale(Locale):DateTimeFormatter': ({ pattern, locale, zone }, { dates }: Locale) =>
          new Formatter(pattern, locale && dates, zone),
      }),
    },
  ]
}
