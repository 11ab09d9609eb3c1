import { isValidDate } from './calendar.js'
import type { ZonedTime } from './time.js'
import { offsetText } from './zone.js'

/** The two digits at `at`, or a number too large for any field. */
function pair(text: string, at: number): number {
  const tens = text.charCodeAt(at) - 0x30
  const units = text.charCodeAt(at + 1) - 0x30
  return tens >>> 0 <= 9 && units >>> 0 <= 9 ? tens * 10 + units : 100
}

/** Whether `text` is a real time in exactly the form `2026-09-11T08:00:00.123Z`, and so needs no rewriting. */
export function isUtcMillisText(text: string): boolean {
  if (
    text.length !== 24 ||
    text.charCodeAt(4) !== 0x2d ||
    text.charCodeAt(7) !== 0x2d ||
    text.charCodeAt(10) !== 0x54 ||
    text.charCodeAt(13) !== 0x3a ||
    text.charCodeAt(16) !== 0x3a ||
    text.charCodeAt(19) !== 0x2e ||
    text.charCodeAt(23) !== 0x5a
  ) {
    return false
  }
  const century = pair(text, 0)
  const year = pair(text, 2)
  return (
    century > 0 &&
    century < 100 &&
    year < 100 &&
    isValidDate(century * 100 + year, pair(text, 5), pair(text, 8)) &&
    pair(text, 11) < 24 &&
    pair(text, 14) < 60 &&
    pair(text, 17) < 60 &&
    pair(text, 20) < 100 &&
    (text.charCodeAt(22) - 0x30) >>> 0 <= 9
  )
}

export const ISO_MILLIS_PATTERN = "yyyy-MM-dd'T'HH:mm:ss.SSSXXX"

const tens = (value: number): number => 0x30 + ((value / 10) | 0)
const units = (value: number): number => 0x30 + (value % 10)

/** What `ISO_MILLIS_PATTERN` prints, for years of four digits, made in one piece. */
export function isoMillisText({ year, month, day, hour, minute, second, nanos, offset }: ZonedTime): string {
  const century = (year / 100) | 0
  const millis = (nanos / 1e6) | 0
  // biome-ignore format: one line per field
  const text = String.fromCharCode(
    tens(century), units(century), tens(year % 100), units(year), 0x2d,
    tens(month), units(month), 0x2d,
    tens(day), units(day), 0x54,
    tens(hour), units(hour), 0x3a,
    tens(minute), units(minute), 0x3a,
    tens(second), units(second), 0x2e,
    tens((millis / 10) | 0), tens(millis % 100), units(millis), 0x5a,
  )
  return offset === 0 ? text : text.slice(0, -1) + offsetText(offset).slice(0, 6)
}
