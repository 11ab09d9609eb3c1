import { messageOf } from '../../../../support/errors.js'
import { memoize } from '../../../../support/memoize.js'
import { type DateLocale, ENGLISH, localeOf } from '../../../dates/locale.js'
import { compilePattern, type DateFormat, type Dialect } from '../../../dates/pattern.js'
import { illegalArgument, JavaException } from '../../runtime/exceptions.js'
import type { Parts } from './temporal.js'

/** Compiles each pattern once, since a script makes its formatters anew for each record. */
export function patternCompiler(dialect?: Dialect): (pattern: string, locale: DateLocale) => DateFormat {
  const compiled = memoize((key: string): DateFormat | JavaException => {
    const space = key.indexOf(' ')
    try {
      return compilePattern(key.slice(space + 1), localeOf(key.slice(0, space)) ?? ENGLISH, dialect)
    } catch (error) {
      return illegalArgument(messageOf(error))
    }
  })
  return (pattern, locale) => {
    const format = compiled(`${locale.tag} ${pattern}`)
    if (format instanceof JavaException) throw format
    return format
  }
}

/** Quoted text, each run of one letter, and each other character. */
export const tokensOf = memoize(
  (pattern: string): readonly string[] => pattern.match(/'[^']*'|([A-Za-z])\1*|./gs) ?? [],
)

function isPrintable(token: string, { date, time, zone }: Parts): boolean {
  if (/^[GuyYQqMLwWdDEecF]/.test(token)) return date
  if (/^[ahHkKmsSAnN]/.test(token)) return time
  return zone || !/^[VvzZOXx]/.test(token)
}

function withoutMissing(pattern: string, parts: Parts): string | undefined {
  const tokens = [...tokensOf(pattern)]
  const section = (): string | undefined => {
    let text = ''
    let fits = true
    for (let token = tokens.shift(); token !== undefined && token !== ']'; token = tokens.shift()) {
      text += token === '[' ? `[${section() ?? ''}]` : token
      fits &&= isPrintable(token, parts)
    }
    return fits ? text : undefined
  }
  return section()
}

const trimmers: ((pattern: string) => string | undefined)[] = []

/** The pattern less each optional section that needs a part which is missing. `undefined` where the rest needs one. */
export function printablePattern(pattern: string, parts: Parts): string | undefined {
  const kind = Number(parts.date) + 2 * Number(parts.time) + 4 * Number(parts.zone)
  trimmers[kind] ??= memoize((given: string) => withoutMissing(given, parts))
  return trimmers[kind](pattern)
}
