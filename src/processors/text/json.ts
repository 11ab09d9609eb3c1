import { z } from 'zod'
import { defineProcessor, type Step } from '../../pipeline/processor.js'
import { Failure, failed } from '../../record/failure.js'
import { dynamicField, field, isMetadataField } from '../../record/field.js'
import type { IngestRecord } from '../../record/record.js'
import { type Fields, getKey, isFields, putKey, typeName, type Value } from '../../record/value.js'
import { textOf } from '../../record/value-text.js'
import { ConfigError, under } from '../../support/errors.js'
import { fieldOption } from '../field-options.js'
import { mappingOptions, missingField } from '../reading.js'
import { readJson } from './json-text.js'

function putOrMerge(target: Fields, key: string, value: Value, merges: boolean): void {
  const earlier = merges ? getKey(target, key) : undefined
  if (!isFields(earlier) || !isFields(value)) putKey(target, key, value)
  else for (const inner in value) putOrMerge(earlier, inner, value[inner]!, true)
}

function addToRoot(record: IngestRecord, value: Value, merges: boolean): Failure | undefined {
  if (!isFields(value)) return failed('WrongType', `cannot add a ${typeName(value)} to the root of the document`)
  for (const key in value) {
    if (key[0] === '_' && isMetadataField(key)) dynamicField(key)!.set(record, value[key]!)
    else putOrMerge(record.doc, key, value[key]!, merges)
  }
  return undefined
}

export const jsonProcessor = defineProcessor({
  name: 'json',
  summary: 'Parses JSON text into a value, keeping the type and the digits of each number.',
  options: z.object({
    ...mappingOptions,
    add_to_root: z.boolean().default(false).describe('Put the keys of the parsed object at the top of the document.'),
    add_to_root_conflict_strategy: z
      .string()
      .toLowerCase()
      .pipe(z.enum(['replace', 'merge']))
      .optional()
      .describe('With `add_to_root`: `replace` a key that is already there, which is the default, or `merge` maps.'),
    allow_duplicate_keys: z
      .boolean()
      .default(false)
      .describe('Keep the last value of a repeated key instead of failing.'),
    strict_json_parsing: z
      .boolean()
      .default(true)
      .describe('Fail where text follows the JSON value. When false, that text is discarded.'),
  }),
  create(options): Step {
    if (options.add_to_root && options.target_field !== undefined)
      throw new ConfigError('target_field cannot go with add_to_root; remove one', ['target_field'])
    if (!options.add_to_root && options.add_to_root_conflict_strategy !== undefined)
      throw new ConfigError('this needs add_to_root; set that to true', ['add_to_root_conflict_strategy'])
    const source = fieldOption(options, 'field')
    const target = options.add_to_root
      ? undefined
      : under(['target_field'], () => field(options.target_field ?? options.field))
    const merges = options.add_to_root_conflict_strategy === 'merge'
    const rules = {
      allowsDuplicateKeys: options.allow_duplicate_keys,
      allowsTrailingText: !options.strict_json_parsing,
    }
    return (record) => {
      let given = source.get(record)
      // With `add_to_root`, OpenSearch takes a dotted name as one key, and Elasticsearch takes it as a path.
      if (given === undefined && target === undefined) given = getKey(record.doc, options.field)
      if (options.ignore_missing && (given === undefined || given === null)) return undefined
      if (given === undefined) return missingField(options.field, given)
      const value = readJson(textOf(given), rules)
      if (value instanceof Failure) return value
      return target === undefined ? addToRoot(record, value, merges) : target.set(record, value)
    }
  },
})
