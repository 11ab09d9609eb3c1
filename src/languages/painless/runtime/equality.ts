import { type Fields, getKey, isFields, isNumber, keysOf, type Value } from '../../../record/value.js'
import { difference } from './arithmetic.js'
import { step } from './budget.js'
import { asDouble, cannotCast, classNameOf, NOT_NUMERIC, rankOf } from './casts.js'
import { JavaObject } from './objects.js'
import { isView } from './run.js'

/** Java's `equals`, by which the int 1 is not the long 1. */
export function equals(left: Value, right: Value): boolean {
  if (left === right) return true
  if (typeof left === 'string' || left === null || right === null) return false
  if (left instanceof JavaObject) return left.equals(right)
  if (isNumber(left)) {
    // Equal bigints are identical, and no other value holds a number that large.
    if (!isNumber(right) || typeof left === 'bigint' || typeof right === 'bigint') return false
    return rankOf(left) === rankOf(right) && Object.is(asDouble(left), asDouble(right))
  }
  if (Array.isArray(left)) return Array.isArray(right) && sameItems(left, right) && !isView(left)
  return isFields(left) && isFields(right) && sameEntries(left, right) && !isView(left)
}

function sameItems(left: readonly Value[], right: readonly Value[]): boolean {
  step()
  return left.length === right.length && left.every((item, i) => equals(item, right[i]!))
}

function sameEntries(left: Fields, right: Fields): boolean {
  step()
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
