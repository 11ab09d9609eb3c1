import { quoted } from '../../../../record/failure.js'
import { type DateLocale, ENGLISH } from '../../../dates/locale.js'
import type { ParsedTime } from '../../../dates/parts.js'
import type { DateFormat } from '../../../dates/pattern.js'
import { ZonedTime } from '../../../dates/time.js'
import { offsetZone, UTC, type Zone } from '../../../dates/zone.js'
import { JavaObject } from '../../runtime/objects.js'
import { family, instanceOf, type JavaClass, methods, statics } from '../declare.js'
import type { Locale } from '../locale.js'
import { patternCompiler, printablePattern } from './patterns.js'
import { dateTimeError, knownFormat, nowMillis, PARTS, type Parts, Temporal, type TemporalKind } from './temporal.js'
import type { ZoneId } from './zones.js'

const patternFormat = patternCompiler()

/** All that a text said, for `converted` to choose from. */
class Parsed extends Temporal {
  constructor(
    { seconds, nanos, zone: carried, hasDate: date, hasTime: time }: ParsedTime,
    /** The formatter's zone. It gives way to a zone in the text, but not to a mere offset. */
    readonly preferredZone: Zone | undefined,
  ) {
    const zone = carried ?? preferredZone
    const hasZone = zone !== undefined
    super('ZonedDateTime', seconds, nanos, zone, { date, time, zone: hasZone, instant: date && time && hasZone })
  }
}

function zoneToShow(temporal: Temporal): Zone {
  const { zone } = temporal.time
  return temporal instanceof Parsed && /^(?:Z$|[+-])/.test(zone.id) ? (temporal.preferredZone ?? zone) : zone
}

export class Formatter extends JavaObject {
  readonly className = 'DateTimeFormatter'
  private readonly format: DateFormat

  /** With no locale, `pattern` is the name of one of Java's constants. */
  constructor(
    readonly pattern: string,
    readonly locale?: DateLocale,
    readonly zone?: Zone,
  ) {
    super()
    this.format = locale === undefined ? knownFormat(pattern) : patternFormat(pattern, locale)
  }

  print(temporal: Temporal): string {
    const { time, parts } = temporal
    if (parts.instant && this.zone !== undefined)
      return this.printZoned(new ZonedTime(time.seconds, time.nanos, this.zone))
    if (parts.instant && parts.zone) return this.printZoned(time)
    if (this.locale === undefined) return this.printConstant(temporal)
    const pattern = printablePattern(this.pattern, parts)
    if (pattern === undefined)
      throw dateTimeError(`the pattern needs what this ${temporal.className} lacks`, 'UnsupportedTemporalTypeException')
    return patternFormat(pattern, this.locale).print(time)
  }

  private printZoned(time: ZonedTime): string {
    return (this.pattern === 'BASIC_ISO_DATE' ? knownFormat('uuuuMMddXX') : this.format).print(time)
  }

  /** A constant's name says which parts it needs. Any other offset in it is optional. */
  private printConstant(temporal: Temporal): string {
    const { pattern: name } = this
    if (name === 'ISO_INSTANT') return this.format.print(temporal.having('instant'))
    if (name.includes('DATE')) temporal.having('date')
    if (name.includes('TIME')) temporal.having('time')
    if (/OFFSET|ZONED|RFC/.test(name)) temporal.having('zone')
    const text = this.format.print(temporal.time)
    return temporal.parts.zone ? text : text.replace(/Z$/, '')
  }

  parse(text: string): Temporal {
    const parsed = this.format.parse(text, this.zone ?? UTC, nowMillis())
    if (parsed === undefined) throw dateTimeError(`Text ${quoted(text)} could not be parsed`, 'DateTimeParseException')
    return new Parsed(parsed, this.zone)
  }
}

/** `Kind.from(temporal)`. */
export function converted(kind: TemporalKind, temporal: Temporal, errorClass?: string): Temporal {
  const needs = PARTS[kind]
  const missing = (Object.keys(needs) as (keyof Parts)[]).find((part) => needs[part] && !temporal.parts[part])
  if (missing !== undefined) throw dateTimeError(`cannot make a ${kind} from something with no ${missing}`, errorClass)
  const { seconds, nanos, offset } = temporal.time
  if (!needs.instant) return new Temporal(kind, temporal.localSecond, nanos)
  if (kind === 'ZonedDateTime') return new Temporal(kind, seconds, nanos, zoneToShow(temporal))
  return new Temporal(kind, seconds, nanos, needs.zone ? offsetZone(offset) : UTC)
}

const CONSTANTS =
  'BASIC_ISO_DATE ISO_LOCAL_DATE ISO_DATE ISO_OFFSET_DATE ISO_ORDINAL_DATE ISO_WEEK_DATE ISO_LOCAL_TIME ISO_TIME ISO_OFFSET_TIME ISO_LOCAL_DATE_TIME ISO_OFFSET_DATE_TIME ISO_ZONED_DATE_TIME ISO_DATE_TIME ISO_INSTANT RFC_1123_DATE_TIME'

export function formatterClass(): JavaClass {
  return {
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
  }
}
