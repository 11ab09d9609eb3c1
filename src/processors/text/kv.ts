import { z } from 'zod'
import type { JavaRegex } from '../../languages/regex/java.js'
import { fieldAt } from '../../languages/template/field-template.js'
import { compileTemplate } from '../../languages/template/template.js'
import { defineProcessor, type ProcessorContext, type Step } from '../../pipeline/processor.js'
import { Failure, failed } from '../../record/failure.js'
import { dynamicField, type Field } from '../../record/field.js'
import type { IngestRecord } from '../../record/record.js'
import { under } from '../../support/errors.js'
import { memoize } from '../../support/memoize.js'
import { templatedFieldOption } from '../field-options.js'
import { ignoreMissing, missingField, wrongType } from '../reading.js'
import { regexOption } from './options.js'

type Edit = (text: string) => string

const unchanged: Edit = (text) => text

/** The engines put the characters inside a class, so `\s` and ranges work. The look-behind keeps the search linear. */
function trimmer(key: string, characters: string | undefined, context: ProcessorContext): Edit {
  if (characters === undefined) return unchanged
  const set = `[${characters}]`
  return regexOption(key, `^${set}+|(?<!${set})${set}+$`, context).replacer('') as Edit
}

function stripBrackets(text: string): string {
  const start = text !== '' && '([<"\''.includes(text[0]!) ? 1 : 0
  // As with Java's `$`, one line ending may follow the closing bracket.
  return text.slice(start).replace(/[\])>"'](?=(?:\r\n|[\n\r\x85\u2028\u2029])?$)/, '')
}

function pairSplitter(separator: JavaRegex): (pair: string) => string[] {
  const { literal } = separator
  if (literal === undefined) return (pair) => separator.split(pair, 2)
  return (pair) => {
    const at = pair.indexOf(literal)
    return at < 0 ? [pair] : [pair.slice(0, at), pair.slice(at + literal.length)]
  }
}

/** A key that is already there collects its values in a list. */
function add(target: Field, record: IngestRecord, value: string): Failure | undefined {
  const earlier = target.get(record)
  if (!Array.isArray(earlier)) return target.set(record, earlier === undefined ? value : [earlier, value])
  earlier.push(value)
  return undefined
}

export const kvProcessor = defineProcessor({
  name: 'kv',
  summary: 'Turns text such as `a=1 b=2` into fields. A key that occurs again collects its values in a list.',
  options: z.object({
    field: z.string().describe('The field to read. It may hold a template.'),
    field_split: z.string().describe('A Java regular expression for what stands between pairs.'),
    value_split: z.string().describe('A Java regular expression for what stands between a key and its value.'),
    target_field: z
      .string()
      .default('')
      .describe('The map that takes the keys, by default the document. It may hold a template.'),
    include_keys: z.array(z.string()).optional().describe('The only keys to take.'),
    exclude_keys: z.array(z.string()).optional().describe('Keys to leave out.'),
    prefix: z.string().default('').describe('Text to put before each key.'),
    trim_key: z.string().optional().describe('Characters to remove from both ends of each key.'),
    trim_value: z.string().optional().describe('Characters to remove from both ends of each value.'),
    strip_brackets: z.boolean().default(false).describe('Remove one bracket or quote from each end of each value.'),
    ignore_missing: ignoreMissing,
  }),
  create(options, context): Step {
    const sourceOf = templatedFieldOption(options, 'field')
    const targetOf = under(['target_field'], () => compileTemplate(options.target_field))
    const pairs = regexOption('field_split', options.field_split, context)
    const splitPair = pairSplitter(regexOption('value_split', options.value_split, context))
    const trimKey = trimmer('trim_key', options.trim_key, context)
    const trimValue = trimmer('trim_value', options.trim_value, context)
    const strip = options.strip_brackets ? stripBrackets : unchanged
    const included = options.include_keys && new Set(options.include_keys)
    const excluded = options.exclude_keys && new Set(options.exclude_keys)
    const prefixUnder = (parent: string): string => (parent === '' ? options.prefix : `${parent}.${options.prefix}`)
    const fixedPrefix = targetOf.constant === undefined ? undefined : prefixUnder(targetOf.constant)
    // Keys repeat from record to record, so their paths are read once.
    const knownField = fixedPrefix === undefined ? undefined : memoize((key: string) => dynamicField(fixedPrefix + key))
    // A parent taken from the record can be of any length, and is read again for each key.
    if (fixedPrefix === undefined) context.needsBudget()

    function addPairs(text: string, record: IngestRecord): Failure | undefined {
      const prefix = fixedPrefix ?? prefixUnder(targetOf(record))
      for (const pair of pairs.split(text)) {
        const parts = splitPair(pair)
        if (parts.length !== 2)
          return failed('NoMatch', `field [${options.field}] does not contain value_split [${options.value_split}]`)
        const key = trimKey(parts[0]!)
        if (included?.has(key) === false || excluded?.has(key)) continue
        const target = knownField?.(key) ?? fieldAt(prefix + key)
        const failure = target instanceof Failure ? target : add(target, record, trimValue(strip(parts[1]!)))
        if (failure !== undefined) return failure
      }
      return undefined
    }

    return (record) => {
      const source = sourceOf(record)
      if (source instanceof Failure) return options.ignore_missing ? undefined : source
      const value = source.get(record)
      if (value === undefined || value === null)
        return options.ignore_missing ? undefined : missingField(source.path, value)
      return typeof value === 'string' ? addPairs(value, record) : wrongType(source.path, value, 'string')
    }
  },
})
