import { ConfigError } from '../../support/errors.js'
import { epochDayOf, firstWeekStart, placeInWeek, type WeekRule, weekdayOf, weekOf } from './calendar.js'
import { type Element, fraction, named, number, type Quantity, type Width } from './elements.js'
import type { DateLocale, NameKind } from './locale.js'
import { Part } from './parts.js'
import type { ZonedTime } from './time.js'
import { gmtOffset, isoOffset, longZoneName, offset, shortZoneName, zoneId } from './zone-elements.js'

/** A run of digits. It is built last, because how much it may take depends on the numbers that follow it. */
export interface Digits {
  readonly width: Width
  build(reserved: number): Element
}

export interface LetterContext {
  readonly locale: DateLocale
  /** Every letter in the pattern. */
  readonly letters: ReadonlySet<string>
}

function quantity(part: Part, least: number, most: number, of: Quantity['of'], toPart?: Quantity['toPart']): Quantity {
  return { part, least, most, of, toPart }
}

const MAX_YEAR = 999_999_999
const nanoOfDay = (time: ZonedTime): number => (time.hour * 3600 + time.minute * 60 + time.second) * 1e9 + time.nanos

const YEAR = quantity(Part.year, -MAX_YEAR, MAX_YEAR, (time) => time.year)
const YEAR_OF_ERA = quantity(Part.yearOfEra, 1, MAX_YEAR, ({ year }) => (year > 0 ? year : 1 - year))
const ERA = quantity(Part.era, 0, 1, (time) => (time.year > 0 ? 1 : 0))
const QUARTER = quantity(Part.unused, 1, 4, (time) => Math.ceil(time.month / 3))
const MONTH = quantity(Part.month, 1, 12, (time) => time.month)
const DAY_OF_YEAR = quantity(Part.dayOfYear, 1, 366, (time) => time.epochDay - epochDayOf(time.year, 1, 0))
const WEEKDAY = quantity(Part.weekday, 1, 7, (time) => weekdayOf(time.epochDay))
const HALF_DAY = quantity(Part.halfDay, 0, 1, (time) => (time.hour < 12 ? 0 : 1))
const NANO = quantity(Part.nano, 0, 1e9 - 1, (time) => time.nanos)
const NANO_OF_DAY = quantity(Part.nanoOfDay, 0, 86_400e9 - 1, nanoOfDay)
// biome-ignore format: a table
const MILLI_OF_DAY = quantity(Part.nanoOfDay, 0, 86_400e3 - 1, (time) => Math.floor(nanoOfDay(time) / 1e6), (millis) => millis * 1e6)

// biome-ignore format: a table
const UP_TO_TWO_DIGITS: Record<string, Quantity> = {
  d: quantity(Part.day, 1, 31, (time) => time.day),
  F: quantity(Part.unused, 1, 5, (time) => Math.ceil(time.day / 7)),
  H: quantity(Part.hour, 0, 23, (time) => time.hour),
  k: quantity(Part.hour, 1, 24, (time) => time.hour || 24, (hour) => hour % 24),
  K: quantity(Part.hourOfHalfDay, 0, 11, (time) => time.hour % 12),
  h: quantity(Part.hourOfHalfDay, 1, 12, (time) => time.hour % 12 || 12, (hour) => hour % 12),
  m: quantity(Part.minute, 0, 59, (time) => time.minute),
  s: quantity(Part.second, 0, 59, (time) => time.second),
}

/** What depends on where a locale starts its weeks. */
function weekQuantities(rule: WeekRule): Record<'Y' | 'w' | 'W' | 'e', Quantity> {
  const weekOfMonth = ({ epochDay, year, month }: ZonedTime): number =>
    Math.floor((epochDay - firstWeekStart(year, month, rule)) / 7) + 1
  const dayNumber = (time: ZonedTime): number => placeInWeek(WEEKDAY.of(time), rule) + 1
  return {
    Y: quantity(Part.weekYear, -MAX_YEAR, MAX_YEAR, (time) => weekOf(time.epochDay, rule).year),
    w: quantity(Part.week, 1, 53, (time) => weekOf(time.epochDay, rule).week),
    W: quantity(Part.unused, 0, 6, weekOfMonth),
    e: quantity(Part.weekday, 1, 7, dayNumber, (day) => ((day + rule.firstDay - 2) % 7) + 1),
  }
}

function digits(what: Quantity, width: Width): Digits {
  return { width, build: (reserved) => number(what, width, reserved) }
}

function smallNumber(what: Quantity, count: number): Digits | undefined {
  return count > 2 ? undefined : digits(what, { min: count, max: count === 1 ? 19 : 2 })
}

function year(what: Quantity, count: number): Digits {
  if (count !== 2) return digits(what, { min: count, max: 19, signsOverflow: count >= 4 })
  const lastTwo = (time: ZonedTime): number => Math.abs(what.of(time)) % 100
  return digits(
    quantity(what.part, 0, 99, lastTwo, (value) => 2000 + value),
    { min: 2, max: 2 },
  )
}

function name(what: Quantity, kind: NameKind, count: number, locale: DateLocale, alone = false): Element | undefined {
  if (count > 5) return undefined
  return named(what, locale.names(kind, count === 5 ? 'narrow' : count === 4 ? 'long' : 'short', alone))
}

function isoStyleOffset(count: number, zero?: string): Element | undefined {
  if (count > 5) return undefined
  const separator = count === 3 || count === 5 ? ':' : ''
  const noOffset = zero ?? (count === 1 ? '+00' : `+00${separator}00`)
  return offset({ zero: noOffset, separator, needsMinutes: count > 1, allowsSeconds: count > 3 })
}

function weekYear(count: number, { locale, letters }: LetterContext): Digits {
  // Beside a month or a day, and with no week, `YYYY` is a slip for `yyyy`.
  const isSlip = !letters.has('w') && [...'MLdD'].some((other) => letters.has(other))
  return year(isSlip ? YEAR_OF_ERA : weekQuantities(locale.weeks).Y, count)
}

function meaning(letter: string, count: number, context: LetterContext): Element | Digits | undefined {
  const { locale, letters } = context
  switch (letter) {
    case 'G':
      return name(ERA, 'era', count, locale)
    case 'u':
      return year(YEAR, count)
    case 'y':
      return year(YEAR_OF_ERA, count)
    case 'Q':
    case 'q':
      return count === 3 ? named(QUARTER, [['Q1', 'Q2', 'Q3', 'Q4']]) : smallNumber(QUARTER, count)
    case 'M':
    case 'L':
      return smallNumber(MONTH, count) ?? name(MONTH, 'month', count, locale, letter === 'L')
    case 'D':
      return count > 3 ? undefined : digits(DAY_OF_YEAR, { min: count, max: count === 1 ? 19 : 3 })
    case 'E':
      return name(WEEKDAY, 'weekday', count, locale)
    case 'e':
    case 'c':
      return (
        smallNumber(weekQuantities(locale.weeks).e, count) ?? name(WEEKDAY, 'weekday', count, locale, letter === 'c')
      )
    case 'w':
    case 'W':
      return smallNumber(weekQuantities(locale.weeks)[letter], count)
    case 'Y':
      return weekYear(count, context)
    case 'a':
      return count > 1 ? undefined : name(HALF_DAY, 'dayPeriod', count, locale)
    case 'h':
      // With no AM or PM in the text, the engines lose the time of day. The hour is taken as written.
      return smallNumber(
        letters.has('a') ? UP_TO_TWO_DIGITS.h! : { ...UP_TO_TWO_DIGITS.H!, of: UP_TO_TWO_DIGITS.h!.of },
        count,
      )
    case 'S':
      return count > 9 ? undefined : { width: { min: count, max: count }, build: () => fraction(count, count) }
    case 'n':
      return digits(NANO, { min: count, max: 19 })
    case 'N':
      return digits(NANO_OF_DAY, { min: count, max: 19 })
    case 'A':
      return digits(MILLI_OF_DAY, { min: count, max: 19 })
    case 'V':
      return count === 2 ? zoneId : undefined
    case 'z':
    case 'v':
      return count < 4 ? shortZoneName : count === 4 ? longZoneName(locale.tag) : undefined
    case 'O':
      return count === 1 || count === 4 ? gmtOffset(count === 4) : undefined
    case 'X':
      return isoStyleOffset(count, 'Z')
    case 'x':
      return isoStyleOffset(count)
    case 'Z':
      return count < 4 ? isoStyleOffset(2) : count === 4 ? gmtOffset(true) : count === 5 ? isoOffset : undefined
    default:
      return UP_TO_TWO_DIGITS[letter] && smallNumber(UP_TO_TWO_DIGITS[letter], count)
  }
}

/** What a run of one letter means in a Java `DateTimeFormatter` pattern. */
export function letterRun(run: string, context: LetterContext): Element | Digits {
  const found = meaning(run[0]!, run.length, context)
  if (found !== undefined) return found
  throw new ConfigError(`"${run}" has no meaning in a date pattern; put literal text in single quotes, as in 'T'`)
}
