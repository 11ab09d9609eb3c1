import { memoize } from '../../support/memoize.js'
import { ISO_WEEKS, type WeekRule } from './calendar.js'

type NameWidth = 'short' | 'long' | 'narrow'
export type NameKind = 'month' | 'weekday' | 'dayPeriod' | 'era'

export interface DateLocale {
  readonly tag: string
  readonly weeks: WeekRule
  /** Lists of names in calendar order. The first list is written, and all are read. Weeks start on Monday. */
  names(kind: NameKind, width: NameWidth, standsAlone: boolean): readonly (readonly string[])[]
}

const ENGLISH_NAMES: Record<NameKind, readonly string[]> = {
  month: 'January February March April May June July August September October November December'.split(' '),
  weekday: 'Monday Tuesday Wednesday Thursday Friday Saturday Sunday'.split(' '),
  dayPeriod: ['AM', 'PM'],
  era: ['BC', 'AD'],
}

/** No locale: English names and ISO weeks. It needs no Intl, which is slow to start. */
export const ROOT: DateLocale = {
  tag: 'und',
  weeks: ISO_WEEKS,
  names(kind, width) {
    const long = ENGLISH_NAMES[kind]
    const short = long.map((name) => name.slice(0, 3))
    if (kind === 'era' && width === 'long') return [['Before Christ', 'Anno Domini'], long]
    if (width === 'narrow' && kind !== 'dayPeriod') return [long.map((name) => name[0]!)]
    // With no locale, Elasticsearch reads `MMMM` as `September` and OpenSearch reads it as `Sep`.
    return width === 'long' ? [long, short] : [short]
  },
}

export const ENGLISH: DateLocale = { ...ROOT, tag: 'en', weeks: { firstDay: 7, anchor: 1 } }

/** One time for each name, in order. */
const SAMPLES: Record<NameKind, () => number[]> = {
  month: () => ENGLISH_NAMES.month.map((_, month) => Date.UTC(2024, month, 1)),
  weekday: () => ENGLISH_NAMES.weekday.map((_, day) => Date.UTC(2024, 0, day + 1)),
  dayPeriod: () => [Date.UTC(2024, 0, 1, 6), Date.UTC(2024, 0, 1, 18)],
  era: () => [Date.UTC(-100, 0, 1), 0],
}

function intlNames(tag: string, kind: NameKind, width: NameWidth, standsAlone: boolean): string[] {
  const fields: Intl.DateTimeFormatOptions =
    kind === 'dayPeriod'
      ? { hour: 'numeric', hour12: true }
      : { [kind]: width, day: standsAlone ? undefined : 'numeric' }
  const format = new Intl.DateTimeFormat(tag, {
    ...fields,
    timeZone: 'UTC',
    calendar: 'gregory',
    numberingSystem: 'latn',
  })
  const names = SAMPLES[kind]().map((time) => format.formatToParts(time).find(({ type }) => type === kind)?.value ?? '')
  if (!/^\d*$/.test(names[0]!) || kind !== 'month') return names
  // Chinese and Japanese months are a number and a sign, and some languages use numbers beside a day.
  return standsAlone ? SAMPLES.month().map((time) => format.format(time)) : intlNames(tag, kind, width, true)
}

/** Where week 1 holds the 4th, as in ISO. Elsewhere it holds the 1st. Newer versions of Intl no longer tell. */
const FOURTH_DAY_REGIONS =
  'AD AN AT AX BE BG CH CZ DE DK EE ES FI FJ FO FR GB GF GG GI GP GR HU IE IM IS IT JE LI LT LU MC MQ NL NO PL PT RE RU SE SJ SK SM VA'

type WeekInfo = Pick<WeekRule, 'firstDay'>

/** Java gives a language with no region the weeks of the United States. */
function weeksIn(locale: Intl.Locale & { weekInfo?: WeekInfo; getWeekInfo?(): WeekInfo }): WeekRule {
  if (locale.region === undefined) return ENGLISH.weeks
  // Node 20 has only the property.
  const { firstDay } = locale.getWeekInfo?.() ?? locale.weekInfo!
  return { firstDay, anchor: FOURTH_DAY_REGIONS.includes(locale.region) ? 4 : 1 }
}

function intlLocale(locale: Intl.Locale): DateLocale {
  const { baseName: tag, language } = locale
  return {
    tag,
    weeks: weeksIn(locale),
    names: (kind, width, standsAlone) => [
      intlNames(tag, kind, width, standsAlone),
      intlNames(tag, kind, width, !standsAlone),
      ...(language === 'en' ? ENGLISH.names(kind, width, standsAlone) : []),
    ],
  }
}

/** A name can come from a record, and Intl's time grows faster than its length. */
const LONGEST_NAME = 100

function findLocale(name: string): DateLocale | undefined {
  if (name.length > LONGEST_NAME) return undefined
  if (/^(?:root|und|)$/i.test(name)) return ROOT
  if (/^(?:english|en|en[-_]us)$/i.test(name)) return ENGLISH
  try {
    const [tag] = Intl.DateTimeFormat.supportedLocalesOf(name.replaceAll('_', '-'))
    return tag === undefined ? undefined : intlLocale(new Intl.Locale(tag))
  } catch {
    return undefined
  }
}

/** `de`, `pt-BR` or `pt_BR`. */
export const localeOf: (name: string) => DateLocale | undefined = memoize(findLocale)
