import { MAX_DEPTH, tooDeep } from './depth.js'
import { isOpaque, jsonFormOf } from './instances.js'
import { type Fields, putKey, type Value } from './value.js'

/**
 * A copy that other people's code can read: bare numbers, and no removed keys. `wide` stands in for each `bigint`.
 * Throws on a document that holds itself.
 */
export function plainCopy(value: Value, wide: (value: bigint) => Value = (same) => same, depth = 0): Value {
  if (typeof value !== 'object' || value === null) return typeof value === 'bigint' ? wide(value) : value
  if (depth > MAX_DEPTH) throw new RangeError(tooDeep().message)
  if (Array.isArray(value)) return value.map((item) => plainCopy(item ?? null, wide, depth + 1))
  if (isOpaque(value)) {
    const form = jsonFormOf(value)
    return form === undefined ? value : plainCopy(form, wide, depth + 1)
  }
  const copy: Fields = {}
  for (const key in value) {
    const child = (value as Fields)[key]
    if (child !== undefined) putKey(copy, key, plainCopy(child, wide, depth + 1))
  }
  return copy
}
