import { ConfigError } from '../../support/errors.js'
import { type Element, literal, optional, padded, series } from './elements.js'
import { type Digits, type LetterContext, letterRun } from './letters.js'
import type { DateLocale } from './locale.js'
import { DateParts, type ParsedTime } from './parts.js'
import type { ZonedTime } from './time.js'
import type { Zone } from './zone.js'

export interface DateFormat {
  /**
   * `undefined` unless the whole text matches and names a time that exists. `zone` serves where the text carries none,
   * and `now` (epoch milliseconds) where it has no year.
   */
  parse(text: string, zone: Zone, now: number): ParsedTime | undefined
  print(time: ZonedTime): string
}

/** Elements that Java has no letter for, which the named formats write as `{name}`. */
export type Extensions = Readonly<Record<string, Element>>

export interface Dialect {
  readonly extensions?: Extensions
  /** Whether `PST` is the same offset in any season, as it is to `SimpleDateFormat`. */
  readonly hasFixedZoneNames?: boolean
}

const MAX_PATTERN_LENGTH = 500
const TOKEN = /([A-Za-z])\1*|'(?:[^']|'')*'|\{\w+\}|[\s\S]/g

function buildNumbers(pieces: readonly (Element | Digits)[]): Element[] {
  const elements: Element[] = []
  let reserved = 0
  for (const piece of pieces.toReversed()) {
    elements.push('build' in piece ? piece.build(reserved) : piece)
    reserved = 'build' in piece && piece.width.min === piece.width.max ? reserved + piece.width.min : 0
  }
  return elements.reverse()
}

function piece(token: string, context: LetterContext, extensions: Extensions): Element | Digits {
  if (/^[A-Za-z]/.test(token)) return letterRun(token, context)
  if (token === "'") throw new ConfigError('a quote in this date pattern is never closed; add the closing quote')
  if (token[0] === "'") return literal(token === "''" ? "'" : token.slice(1, -1).replaceAll("''", "'"))
  if (Object.hasOwn(extensions, token)) return extensions[token]!
  if (/^[{}#\]]/.test(token))
    throw new ConfigError(`"${token[0]}" is reserved in a date pattern; put it in single quotes`)
  return literal(token)
}

/** Takes tokens up to the end of the pattern or of the optional section. */
function section(tokens: string[], context: LetterContext, extensions: Extensions, isNested: boolean): Element {
  const pieces: (Element | Digits)[] = []
  for (let token = tokens.shift(); token !== undefined && !(isNested && token === ']'); token = tokens.shift()) {
    if (token === '[') pieces.push(optional(section(tokens, context, extensions, true)))
    else if (token[0] !== 'p') pieces.push(piece(token, context, extensions))
    else if (/^[A-Za-z]/.test(tokens[0] ?? '')) {
      pieces.push(padded(buildNumbers([letterRun(tokens.shift()!, context)])[0]!, token.length))
    } else throw new ConfigError('"p" in a date pattern pads the field after it; add that field, as in "ppd"')
  }
  return series(buildNumbers(pieces))
}

/**
 * Compiles a Java `DateTimeFormatter` pattern, or throws a `ConfigError`. No library serves: the engines resolve a
 * partial date by rules of their own, and a text that does not match must cost no exception.
 */
export function compilePattern(pattern: string, locale: DateLocale, dialect: Dialect = {}): DateFormat {
  const { extensions = {}, hasFixedZoneNames = false } = dialect
  if (pattern.length > MAX_PATTERN_LENGTH) {
    throw new ConfigError(`a date pattern may have up to ${MAX_PATTERN_LENGTH} characters; shorten it`)
  }
  const tokens = [...(pattern.match(TOKEN) ?? [])]
  const letters = new Set(tokens.map((token) => token[0]!))
  const { read, print } = section(tokens, { locale, letters }, extensions, false)
  const parts = new DateParts(locale.weeks, hasFixedZoneNames)
  return {
    parse(text, zone, now): ParsedTime | undefined {
      parts.present = 0
      return read(text, 0, parts) === text.length ? parts.resolve(zone, now) : undefined
    },
    print,
  }
}
