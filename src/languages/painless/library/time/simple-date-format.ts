import { quoted } from '../../../../record/failure.js'
import { type DateLocale, ENGLISH } from '../../../dates/locale.js'
import type { DateFormat } from '../../../dates/pattern.js'
import { millisOf, ZonedTime } from '../../../dates/time.js'
import { type Zone, zoneOf } from '../../../dates/zone.js'
import { castToLong } from '../../runtime/casts.js'
import { illegalArgument, JavaException } from '../../runtime/exceptions.js'
import { JavaObject } from '../../runtime/objects.js'
import { aliases, instanceOf, type JavaClass, methods, statics } from '../declare.js'
import type { Locale } from '../locale.js'
import { patternCompiler, tokensOf } from './patterns.js'
import { atEpochMillis, nowMillis, Temporal } from './temporal.js'
import type { ZoneId } from './zones.js'

/** Here `S` counts milliseconds and `u` is the weekday. Only `SSS` means what it does to `DateTimeFormatter`. */
const MEANS_OTHERWISE = /^(?:u+|SS?|S{4,})$/
/** A two-digit year is in the century that ends this many years from now. */
const YEARS_AHEAD = 20

function inRecentCentury(read: Temporal): Temporal {
  const { month } = read.time
  const year = 2000 + (read.time.year % 100)
  const isTooLate = read.inMonth(year - YEARS_AHEAD, month).time.seconds * 1000 > nowMillis()
  return read.inMonth(isTooLate ? year - 100 : year, month)
}

const patternFormat = patternCompiler({ hasFixedZoneNames: true })

class SimpleDateFormat extends JavaObject {
  readonly className = 'SimpleDateFormat'
  zone: Zone = zoneOf('UTC')!
  private readonly format: DateFormat
  private readonly yearLetters: string | undefined

  constructor(
    private readonly pattern: string,
    private readonly locale: DateLocale = ENGLISH,
  ) {
    super()
    const tokens = tokensOf(pattern)
    const unsupported = tokens.find((token) => MEANS_OTHERWISE.test(token))
    if (unsupported !== undefined)
      throw illegalArgument(`"${unsupported}" is not supported in a SimpleDateFormat; use a DateTimeFormatter`)
    this.yearLetters = tokens.find((token) => /^[yY]/.test(token))
    this.format = patternFormat(pattern, locale)
  }

  print(date: Temporal): string {
    const { seconds, nanos } = date.having('instant')
    return this.format.print(new ZonedTime(seconds, nanos, this.zone))
  }

  parse(text: string): Temporal {
    const { pattern, locale, zone, yearLetters } = this
    const parsed =
      yearLetters === undefined
        ? patternFormat(`yyyy ${pattern}`, locale).parse(`1970 ${text}`, zone, 0)
        : this.format.parse(text, zone, nowMillis())
    if (parsed === undefined) throw new JavaException('ParseException', `Unparseable date: ${quoted(text)}`)
    const read = new Temporal('ZonedDateTime', parsed.seconds, parsed.nanos, parsed.zone ?? zone)
    const lacksCentury = yearLetters?.length === 2 || (yearLetters?.length === 1 && read.time.year < 100)
    return atEpochMillis('Date', millisOf((lacksCentury ? inRecentCentury(read) : read).time))
  }
}

export function simpleDateFormatClasses(): JavaClass[] {
  const simple: JavaClass = {
    name: 'SimpleDateFormat',
    test: instanceOf(SimpleDateFormat),
    statics: statics({
      'new(String):SimpleDateFormat': (pattern) => new SimpleDateFormat(pattern),
      'new(String,Locale):SimpleDateFormat': (pattern, { dates }: Locale) => new SimpleDateFormat(pattern, dates),
    }),
    methods: methods<SimpleDateFormat>()({
      'parse(String):def': (self, text) => self.parse(text),
      'format(def):String': (self, date) =>
        self.print(date instanceof Temporal ? date : atEpochMillis('Date', castToLong(date))),
      'setTimeZone(ZoneId)': (self, { zone }: ZoneId) => Object.assign(self, { zone }),
    }),
  }
  return [simple, ...aliases(simple, 'DateFormat')]
}
