import { getKey, isFields, isNumber, keysOf, type Value } from '../../../record/value.js'
import { difference } from './arithmetic.js'
import { step } from './budget.js'
import { asDouble, cannotCast, classNameOf, NOT_NUMERIC, rankOf } from './casts.js'
import { JavaObject } from './objects.js'

/** Java's `equals`, by which the int 1 is not the long 1. */
export function equals(left: Value, right: Value): boolean {
  if (left === right) return true
  if (typeof left === 'string' || left === null || right === null) return false
  if (left instanceof JavaObject) return left.equals(right)
  if (isNumber(left)) {
    if (typeof left === 'bigint' || !isNumber(right)) return false
    return rankOf(left) === rankOf(right) && Object.is(asDouble(left), typeof right === 'bigint' || asDouble(right))
  }
  step()
  if (Array.isArray(left))
    return Array.isArray(right) && left.length === right.length && left.every((item, i) => equals(item, right[i]!))
  if (!isFields(left) || !isFields(right)) return false
  const keys = keysOf(left)
  return (
    keys.length === keysOf(right).length &&
    keys.every((key) => getKey(right, key) !== undefined && equals(left[key]!, right[key]!))
  )
}

/** `==`, which promotes numbers. */
export function looselyEquals(left: Value, right: Value): boolean {
  if (typeof left === 'string' || (typeof left === 'number' && typeof right === 'number')) return left === right
  if (rankOf(left) === NOT_NUMERIC || rankOf(right) === NOT_NUMERIC) return equals(left, right)
  return difference(left, right) === 0
}

/** `==` on a field in a condition, where the engines wrap each map and list in a view that equals nothing. */
export function viewEquals(left: Value, right: Value): boolean {
  return !Array.isArray(left) && !isFields(left) && looselyEquals(left, right)
}

/** `===`. A boxed number or character has no identity worth keeping. */
export function identical(left: Value, right: Value): boolean {
  return left === right || (rankOf(left) !== NOT_NUMERIC && equals(left, right))
}

export function compareTexts(left: string, right: string): number {
  const shared = Math.min(left.length, right.length)
  for (let i = 0; i < shared; i++) if (left[i] !== right[i]) return left.charCodeAt(i) - right.charCodeAt(i)
  return left.length - right.length
}

/** `Double.compare`: -0.0 is below 0.0, and NaN is above everything. */
export function compareDoubles(left: number, right: number): number {
  if (left < right || left > right) return left < right ? -1 : 1
  if (Object.is(left, right)) return 0
  return Number.isNaN(left) || Object.is(right, -0) ? 1 : -1
}

/** Java's `compareTo`. */
export function compare(left: Value, right: Value): number {
  if (typeof left === 'string' && typeof right === 'string') return compareTexts(left, right)
  if (typeof left === 'boolean' && typeof right === 'boolean') return Number(left) - Number(right)
  if (isNumber(left) && isNumber(right) && rankOf(left) === rankOf(right))
    return Math.sign(difference(left, right)) || compareDoubles(asDouble(left), asDouble(right))
  const order = left instanceof JavaObject ? left.compare(right) : undefined
  if (order === undefined) throw cannotCast(left === null ? null : right, classNameOf(left))
  return order
}

export function indexIn(items: readonly Value[], sought: Value): number {
  return typeof sought === 'string' ? items.indexOf(sought) : items.findIndex((item) => equals(sought, item))
}
