import { ConfigError } from '../../support/errors.js'
import { TAI64N, UNIX, UNIX_MS } from './epoch.js'
import { ISO_MILLIS_PATTERN, isoMillisText } from './iso.js'
import { type DateLocale, ROOT } from './locale.js'
import { namedFormat } from './named-formats.js'
import type { ParsedTime } from './parts.js'
import { compilePattern, type DateFormat } from './pattern.js'
import { ZonedTime } from './time.js'
import { UTC } from './zone.js'

const INGEST_FORMATS = new Map([
  ['UNIX', UNIX],
  ['UNIX_MS', UNIX_MS],
  ['TAI64N', TAI64N],
])

/** 10000-01-01. */
const FAR_FUTURE = 253_402_300_800

/**
 * Reads with the first format that fits, and prints with the first. A reading past the year 9999, as when `UNIX` meets
 * milliseconds, gives way to a later format.
 */
export function firstOf(formats: readonly DateFormat[]): DateFormat {
  if (formats.length === 1) return formats[0]!
  return {
    parse(text, zone, now): ParsedTime | undefined {
      let unlikely: ParsedTime | undefined
      for (const format of formats) {
        const time = format.parse(text, zone, now)
        if (time !== undefined && time.seconds < FAR_FUTURE) return time
        unlikely ??= time
      }
      return unlikely
    },
    print: formats[0]!.print,
  }
}

function singleFormat(name: string, locale: DateLocale): DateFormat {
  if (name.trim() === '') throw new ConfigError('a date format cannot be empty; write one such as "yyyy-MM-dd"')
  const format =
    INGEST_FORMATS.get(name) ?? namedFormat(name === 'ISO8601' ? 'iso8601' : name) ?? compilePattern(name, locale)
  const { parse, print } = format
  if (name === 'ISO_INSTANT') return { parse, print: (time) => print(new ZonedTime(time.seconds, time.nanos, UTC)) }
  if (name !== ISO_MILLIS_PATTERN) return format
  return { parse, print: (time) => (time.year > 0 && time.year <= 9999 ? isoMillisText(time) : print(time)) }
}

/**
 * Compiles a format as the engines take it: `ISO8601`, `UNIX`, `UNIX_MS`, `TAI64N`, a name such as `epoch_millis` or
 * `ISO_INSTANT`, a Java pattern, or several of those joined by `||`. Throws a `ConfigError`.
 */
export function compileDateFormat(format: string, locale: DateLocale = ROOT): DateFormat {
  // Elasticsearch 6 marked Java patterns with an 8, and the engines still drop it.
  const names = format.replace(/^8/, '').split('||')
  return firstOf(names.map((name) => singleFormat(name, locale)))
}
