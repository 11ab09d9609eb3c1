import { hashOfText } from '../../../record/hash-order.js'
import { isFields, keysOf, type Value } from '../../../record/value.js'
import { step } from './budget.js'
import { asDouble, asLong, DOUBLE, FLOAT, INT, LONG, rankOf } from './casts.js'
import { keyValue } from './keys.js'
import { JavaObject } from './objects.js'

export function doubleBits(value: number): bigint {
  return new BigInt64Array(Float64Array.of(value).buffer)[0]!
}

export function floatBits(value: number): number {
  return new Int32Array(Float32Array.of(value).buffer)[0]!
}

function hashOfLong(value: bigint): number {
  return Number(BigInt.asIntN(32, value ^ (value >> 32n)))
}

/** Java's `hashCode`. */
export function hashOf(value: Value): number {
  if (typeof value === 'string') return hashOfText(value)
  if (value === null) return 0
  if (typeof value === 'boolean') return value ? 1231 : 1237
  step()
  if (value instanceof JavaObject) return value.hash() ?? hashOfText(value.toString())
  if (Array.isArray(value)) return value.reduce<number>((hash, item) => (Math.imul(hash, 31) + hashOf(item)) | 0, 1)
  if (isFields(value))
    return keysOf(value).reduce((hash, key) => (hash + (hashOf(keyValue(key)) ^ hashOf(value[key]!))) | 0, 0)
  const rank = rankOf(value)
  if (rank === INT) return asDouble(value)
  if (rank === FLOAT) return floatBits(asDouble(value))
  if (rank === DOUBLE) return hashOfLong(doubleBits(asDouble(value)))
  return rank === LONG ? hashOfLong(BigInt(asLong(value))) : hashOfText(String(value))
}
