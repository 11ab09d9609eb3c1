import { isIP } from 'node:net'
import { z } from 'zod'
import { defineProcessor } from '../../pipeline/processor.js'
import { Failure, failed, quoted } from '../../record/failure.js'
import { parseInteger, parseLong } from '../../record/number-text.js'
import type { Value } from '../../record/value.js'
import { textOf } from '../../record/value-text.js'
import { toDouble, toFloat, toLong } from '../numbers.js'
import { mappingOptions, mapValue } from '../reading.js'

const TYPES = ['integer', 'long', 'float', 'double', 'boolean', 'ip', 'string', 'auto'] as const

type Type = (typeof TYPES)[number]

function toBoolean(text: string): boolean | undefined {
  const word = text.length <= 5 ? text.toLowerCase() : ''
  return word === 'true' || (word === 'false' ? false : undefined)
}

const READERS: Record<Type, (text: string) => Value | undefined> = {
  integer: parseInteger,
  long: toLong,
  float: toFloat,
  double: toDouble,
  boolean: toBoolean,
  ip: (text) => (isIP(text) === 0 ? undefined : text),
  string: (text) => text,
  // The engines choose a float here, which silently drops all but seven digits.
  auto: (text) => toBoolean(text) ?? parseLong(text) ?? toDouble(text) ?? text,
}

function convertItem(value: Value, type: Type): Value | Failure {
  if (type === 'auto' && typeof value !== 'string') return value
  const text = textOf(value)
  const result = value === null ? undefined : READERS[type](text)
  return result ?? failed('InvalidConversion', `unable to convert ${quoted(text)} to ${type}`)
}

function convert(value: Value, type: Type): Value | Failure {
  if (!Array.isArray(value)) return convertItem(value, type)
  const list: Value[] = []
  for (const item of value) {
    const result = convertItem(item, type)
    if (result instanceof Failure) return result
    list.push(result)
  }
  return list
}

export const convertProcessor = defineProcessor({
  name: 'convert',
  summary: 'Converts a value, or each item of a list, to another type.',
  options: z.object({
    ...mappingOptions,
    type: z
      .preprocess((type: Type) => (typeof type === 'string' ? type.toLowerCase() : type), z.enum(TYPES))
      .describe('The type to convert to. `auto` tries a boolean, then a number, and otherwise leaves the value.'),
  }),
  create: (options) => mapValue(options, (value) => convert(value, options.type), READERS[options.type]),
})
