import { z } from 'zod'
import { fieldCode } from '../../languages/template/field-template.js'
import { defineProcessor, type Step } from '../../pipeline/processor.js'
import { Failure } from '../../record/failure.js'
import { isFields, isNumber, keysOf, numberKind, type Value } from '../../record/value.js'
import { textOf } from '../../record/value-text.js'
import { generate, js } from '../../support/codegen.js'
import { templatedFieldOption } from '../field-options.js'
import { valueOptions, valueSource } from './value-source.js'

/** The same text for values that Java calls equal. So `2` differs from `2.0`, and the order of keys does not count. */
function identity(value: Value): string {
  if (Array.isArray(value)) return `[${value.map(identity)}]`
  if (isFields(value))
    return `{${keysOf(value)
      .sort()
      .map((key) => identity(key) + identity(value[key]!))}}`
  return isNumber(value) ? numberKind(value) + textOf(value) : JSON.stringify(value)
}

function notYetIn(list: readonly Value[], items: Value[]): Value[] {
  if (items.length === 1 && typeof items[0] === 'string') return list.includes(items[0]) ? [] : items
  const seen = new Set(list.map(identity))
  return items.filter((item) => seen.size < seen.add(identity(item)).size)
}

export const appendProcessor = defineProcessor({
  name: 'append',
  summary:
    'Adds one or more values to a list. A missing field becomes a list, and a single value becomes its first item.',
  options: z.object({
    field: z.string().describe('The field to add to. It may be a template.'),
    ...valueOptions,
    allow_duplicates: z.boolean().default(true).describe('Add a value even when the field already holds it.'),
    ignore_empty_values: z.boolean().default(false).describe('Leave out values that are null or an empty string.'),
  }),
  create(options) {
    const { allow_duplicates, ignore_empty_values } = options
    const targetOf = templatedFieldOption(options, 'field')
    const source = valueSource(options, ignore_empty_values)
    const appended = (present: Value | undefined, value: Value): Value | undefined => {
      let items = Array.isArray(value) ? value : [value]
      if (ignore_empty_values) items = items.filter((item) => item !== null && item !== '')
      const list = Array.isArray(present) ? present : present === undefined ? [] : [present]
      if (!allow_duplicates) items = notYetIn(list, items)
      if (items.length === 0 && (present === undefined ? ignore_empty_values : !allow_duplicates)) return present
      for (const item of items) list.push(item)
      return list
    }
    return generate<Step>(js`function (r) {
      ${fieldCode(js`f`, targetOf)}
      const value = ${source}(r)
      if (value instanceof ${Failure}) return value
      const present = f.get(r), list = ${appended}(present, value)
      return list === present ? undefined : f.set(r, list)
    }`)
  },
})
