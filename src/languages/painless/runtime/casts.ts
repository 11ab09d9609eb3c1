import { double, float, isNumber, long, TypedNumber, type Value } from '../../../record/value.js'
import { JavaException, nullPointer } from './exceptions.js'
import { byte, Char, char, JavaObject, Narrow, StringBuilder, short } from './objects.js'

/** A long that is not boxed: a safe integer, or a `bigint` beyond that. */
export type Whole = number | bigint

/** Numeric types in the order in which Java promotes them. */
export const INT = 0
export const LONG = 1
export const FLOAT = 2
export const DOUBLE = 3
export const NOT_NUMERIC = 4
const NUMERIC_TYPES = ['int', 'long', 'float', 'double']
const BOXES = ['Integer', 'Long', 'Float', 'Double']

export const MAX_LONG = 2n ** 63n - 1n
export const MIN_LONG = -(2n ** 63n)

export function isInt(value: Value): value is number {
  return typeof value === 'number' && (value | 0) === value
}

export function rankOf(value: Value): number {
  if (typeof value === 'number') return (value | 0) === value ? INT : Number.isSafeInteger(value) ? LONG : DOUBLE
  if (value instanceof TypedNumber) return value.kind === 'long' ? LONG : value.kind === 'float' ? FLOAT : DOUBLE
  if (typeof value === 'bigint') return value >= MIN_LONG && value <= MAX_LONG ? LONG : NOT_NUMERIC
  return value instanceof Narrow ? INT : NOT_NUMERIC
}

export function classNameOf(value: Value): string {
  if (value === null) return 'null'
  if (value instanceof JavaObject) return value.className
  if (isNumber(value)) return BOXES[rankOf(value)] ?? 'BigInteger'
  if (typeof value === 'object') return Array.isArray(value) ? 'ArrayList' : 'HashMap'
  return typeof value === 'string' ? 'String' : 'Boolean'
}

export function cannotCast(value: Value, type: string): JavaException {
  if (value === null) return nullPointer(`get a value of type ${type} from`)
  return new JavaException('ClassCastException', `cannot cast ${classNameOf(value)} to ${type}`)
}

export function asBoolean(value: Value): boolean {
  if (typeof value === 'boolean') return value
  throw cannotCast(value, 'boolean')
}

export function asString(value: Value): string {
  if (typeof value === 'string') return value
  if (value instanceof StringBuilder) return value.text
  throw cannotCast(value, 'String')
}

export function asDouble(value: Value): number {
  if (typeof value === 'number') return value
  if (value instanceof TypedNumber) return value.kind === 'float' ? Math.fround(value.value) : value.value
  if (typeof value === 'bigint') return Number(value)
  if (value instanceof Narrow) return value.value
  throw cannotCast(value, 'double')
}

export function asFloat(value: Value): number {
  if (rankOf(value) > FLOAT) throw cannotCast(value, 'float')
  return Math.fround(asDouble(value))
}

export function asLong(value: Value): Whole {
  if (rankOf(value) > LONG) throw cannotCast(value, 'long')
  return typeof value === 'bigint' ? value : asDouble(value)
}

export function asInt(value: Value): number {
  if (isInt(value)) return value
  if (value instanceof Narrow) return value.value
  throw cannotCast(value, 'int')
}

export function asChar(value: Value): number {
  if (value instanceof Char) return value.value
  throw cannotCast(value, 'char')
}

/** Rounds towards zero and stops at the ends of the range, as Java's cast does. */
export function truncateToLong(value: number): Whole {
  if (Math.abs(value) <= Number.MAX_SAFE_INTEGER) return Math.trunc(value) + 0
  if (Number.isNaN(value)) return 0
  return value >= 2 ** 63 ? MAX_LONG : value <= -(2 ** 63) ? MIN_LONG : BigInt(value)
}

export function castToLong(value: Value): Whole {
  if (typeof value === 'bigint') return BigInt.asIntN(64, value)
  return truncateToLong(asDouble(value))
}

export function castToInt(value: Value): number {
  if (typeof value === 'bigint') return Number(BigInt.asIntN(32, value))
  const real = asDouble(value)
  return (rankOf(value) <= LONG ? real : Math.max(-(2 ** 31), Math.min(2 ** 31 - 1, real))) | 0
}

type Conversion = (value: Value) => Value

/** What `(type) value` does. */
export const CASTS = new Map<string, Conversion>([
  ['boolean', asBoolean],
  ['byte', (value) => byte(castToInt(value))],
  ['short', (value) => short(castToInt(value))],
  ['char', (value) => char(typeof value === 'string' && value.length === 1 ? value.charCodeAt(0) : castToInt(value))],
  ['int', castToInt],
  ['long', (value) => long(castToLong(value))],
  ['float', (value) => float(asDouble(value))],
  ['double', (value) => double(asDouble(value))],
])

function fitting(narrow: (value: number) => Narrow, type: string): Conversion {
  return (value) => {
    const narrowed = narrow(asInt(value))
    if (narrowed.value !== asInt(value)) throw cannotCast(value, type)
    return narrowed
  }
}

/** What assigning to a variable of the type does: it widens, and never narrows. */
export const WIDENINGS = new Map<string, Conversion>([
  ['boolean', asBoolean],
  ['byte', fitting(byte, 'byte')],
  ['short', fitting(short, 'short')],
  ['char', (value) => char(asChar(value))],
  ['int', asInt],
  ['long', (value) => long(asLong(value))],
  ['float', (value) => float(asFloat(value))],
  ['double', (value) => double(asDouble(value))],
])

/** The widening to a primitive. Any other type takes a value as it is. */
export function widening(type: string): Conversion {
  return WIDENINGS.get(type) ?? ((value) => value)
}

const NARROWERS: Readonly<Record<string, (value: number) => Narrow>> = { Byte: byte, Short: short, Character: char }

/** A compound assignment keeps the type of what was there, even in a `def`. */
export function castLike(old: Value, result: Value): Value {
  const rank = rankOf(old)
  if (rank === NOT_NUMERIC || typeof result === 'string') return result
  if (old instanceof Narrow) return NARROWERS[old.className]!(castToInt(result))
  return rank === rankOf(result) ? result : CASTS.get(NUMERIC_TYPES[rank]!)!(result)
}

export function defaultValue(type: string): Value {
  return type === 'boolean' ? false : (CASTS.get(type)?.(0) ?? null)
}
