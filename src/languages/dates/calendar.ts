/**
 * Arithmetic on the proleptic Gregorian calendar. An epoch day counts from 1970-01-01. `Date` would cost an object for
 * each record, and ends far short of Java's years.
 */

export const SECONDS_PER_DAY = 86_400
/** The calendar repeats after 400 years. */
export const DAYS_PER_CYCLE = 146_097
/** From 0000-03-01. Counting years from March puts the leap day last. */
const DAYS_BEFORE_EPOCH = 719_468

interface CivilDate {
  readonly year: number
  /** From 1. */
  readonly month: number
  readonly day: number
}

export function floorMod(value: number, divisor: number): number {
  return value - Math.floor(value / divisor) * divisor
}

export function isLeapYear(year: number): boolean {
  return year % 4 === 0 && (year % 100 !== 0 || year % 400 === 0)
}

export function daysInMonth(year: number, month: number): number {
  if (month === 2) return isLeapYear(year) ? 29 : 28
  return month === 4 || month === 6 || month === 9 || month === 11 ? 30 : 31
}

export function isValidDate(year: number, month: number, day: number): boolean {
  return month >= 1 && month <= 12 && day >= 1 && (day <= 28 || day <= daysInMonth(year, month))
}

function daysBeforeYear(yearOfCycle: number): number {
  return yearOfCycle * 365 + (yearOfCycle >> 2) - ((yearOfCycle / 100) | 0)
}

export function epochDayOf(year: number, month: number, day: number): number {
  const marchYear = month > 2 ? year : year - 1
  const cycle = Math.floor(marchYear / 400)
  const dayOfYear = (((153 * (month > 2 ? month - 3 : month + 9) + 2) / 5) | 0) + day - 1
  return cycle * DAYS_PER_CYCLE + daysBeforeYear(marchYear - cycle * 400) + dayOfYear - DAYS_BEFORE_EPOCH
}

export function civilDateOf(epochDay: number): CivilDate {
  const cycle = Math.floor((epochDay + DAYS_BEFORE_EPOCH) / DAYS_PER_CYCLE)
  const dayOfCycle = (epochDay + DAYS_BEFORE_EPOCH - cycle * DAYS_PER_CYCLE) | 0
  const leapDays = ((dayOfCycle / 1460) | 0) - ((dayOfCycle / 36_524) | 0) + ((dayOfCycle / 146_096) | 0)
  const yearOfCycle = ((dayOfCycle - leapDays) / 365) | 0
  const dayOfYear = dayOfCycle - daysBeforeYear(yearOfCycle)
  const fromMarch = ((5 * dayOfYear + 2) / 153) | 0
  return {
    year: (cycle * 400 + yearOfCycle + (fromMarch < 10 ? 0 : 1)) | 0,
    month: fromMarch < 10 ? fromMarch + 3 : fromMarch - 9,
    day: dayOfYear - (((153 * fromMarch + 2) / 5) | 0) + 1,
  }
}

/** Monday is 1 and Sunday is 7. */
export function weekdayOf(epochDay: number): number {
  return floorMod(epochDay + 3, 7) + 1
}

export interface WeekRule {
  /** The weekday that starts a week. */
  readonly firstDay: number
  /** The day of the month that week 1 always holds. */
  readonly anchor: number
}

export const ISO_WEEKS: WeekRule = { firstDay: 1, anchor: 4 }

/** A weekday's place in its week, from 0. */
export function placeInWeek(weekday: number, { firstDay }: WeekRule): number {
  return floorMod(weekday - firstDay, 7)
}

/** The day that starts week 1 of a month, or of the year when that month is January. */
export function firstWeekStart(year: number, month: number, rule: WeekRule): number {
  const anchor = epochDayOf(year, month, rule.anchor)
  return anchor - placeInWeek(weekdayOf(anchor), rule)
}

export function weekOf(epochDay: number, rule = ISO_WEEKS): { year: number; week: number } {
  let year = civilDateOf(epochDay).year + 1
  while (firstWeekStart(year, 1, rule) > epochDay) year--
  return { year, week: Math.floor((epochDay - firstWeekStart(year, 1, rule)) / 7) + 1 }
}
