import { hashOrderedKeys } from './hash-order.js'
import { doubleText, isFields, type Value } from './value.js'

/** Java's `String.valueOf`, which is how the engines turn any value into text. */
export function textOf(value: Value): string {
  if (typeof value === 'string') return value
  if (typeof value === 'number') return Number.isSafeInteger(value) ? String(value) : doubleText(value)
  if (Array.isArray(value)) return `[${value.map(textOf).join(', ')}]`
  if (!isFields(value)) return String(value)
  return `{${hashOrderedKeys(value)
    .map((key) => `${key}=${textOf(value[key]!)}`)
    .join(', ')}}`
}
