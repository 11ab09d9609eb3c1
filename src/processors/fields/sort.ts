import { z } from 'zod'
import { defineProcessor } from '../../pipeline/processor.js'
import { failed } from '../../record/failure.js'
import { deepCopy, isNumber, numberKind, type Value } from '../../record/value.js'
import { mapValue, sourceField, targetField, wrongType } from '../reading.js'

/** Java compares only values of one type, and an integer and a decimal are two. */
function comparableType(value: Value): string | undefined {
  if (isNumber(value)) return numberKind(value)
  return typeof value === 'object' ? undefined : typeof value
}

function ascending(a: Value, b: Value): number {
  return a! < b! ? -1 : a! > b! ? 1 : 0
}

export const sortProcessor = defineProcessor({
  name: 'sort',
  summary: 'Sorts a list whose items are all of one type: strings, booleans, integers or decimals.',
  options: z.object({
    field: sourceField,
    order: z.enum(['asc', 'desc']).default('asc').describe('Smallest first, or largest first.'),
    target_field: targetField,
  }),
  create(options) {
    const compare = options.order === 'asc' ? ascending : (a: Value, b: Value): number => ascending(b, a)
    return mapValue(options, (list) => {
      if (!Array.isArray(list)) return wrongType(options.field, list, 'list')
      const type = comparableType(list[0] ?? null)
      if (list.length > 1 && (type === undefined || list.some((item) => comparableType(item) !== type)))
        return failed('WrongType', `field [${options.field}] holds items that cannot be compared`)
      return deepCopy(list).sort(compare)
    })
  },
})
