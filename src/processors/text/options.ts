import { z } from 'zod'
import { type JavaRegex, javaRegex } from '../../languages/regex/java.js'
import type { ProcessorContext, Step } from '../../pipeline/processor.js'
import { Failure } from '../../record/failure.js'
import type { Value } from '../../record/value.js'
import { under } from '../../support/errors.js'
import { mapValue, wrongType } from '../reading.js'

export const patternDefinitions = z
  .record(z.string(), z.string())
  .default({})
  .describe('Patterns of your own, by name. One with a standard name replaces the standard pattern.')

/** The option `key`, as a Java regular expression. Anything but plain text runs under the time budget. */
export function regexOption(key: string, source: string, context: ProcessorContext): JavaRegex {
  const regex = under([key], () => javaRegex(source))
  if (regex.literal === undefined) context.needsBudget()
  return regex
}

/** A step that writes `map` of a string, or of each string in a list, to `target_field`. */
export function mapStrings(options: Parameters<typeof mapValue>[0], map: (text: string) => Value | Failure): Step {
  return mapValue(options, (value) => {
    if (typeof value === 'string') return map(value)
    if (!Array.isArray(value)) return wrongType(options.field, value, 'string')
    const results: Value[] = []
    for (const item of value) {
      const result = typeof item === 'string' ? map(item) : wrongType(options.field, item, 'string')
      if (result instanceof Failure) return result
      results.push(result)
    }
    return results
  })
}
