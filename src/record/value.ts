import { isOpaque } from './instances.js'

/**
 * What a document holds. Java's number types map onto JavaScript's like this:
 *
 * | Java | Here |
 * |---|---|
 * | int | a whole `number` within 32 bits |
 * | long | a whole `number` beyond 32 bits, a `bigint` beyond 2^53, or a `TypedNumber` when it would pass for an int |
 * | double | a `number` with a fraction, or a `TypedNumber` when it is whole |
 * | float | a `TypedNumber` |
 */
export type Value = null | boolean | number | bigint | string | Boxed | Value[] | Fields

/**
 * A plain object. A key that holds `undefined` has been removed: `delete` would make V8 abandon the object's shape.
 * Where a key comes from data, go through `getKey`, `putKey` and `keysOf`, so that `__proto__` stays plain data.
 */
export interface Fields {
  [key: string]: Value | undefined
}

/** A value that JSON has no type for. It is neither a map nor a list. */
export abstract class Boxed {
  /** What is written to the sink in its place. */
  abstract toJSON(): Value
  /** Java's `toString`. */
  abstract toString(): string
}

type NumberKind = 'long' | 'float' | 'double'

/** A number whose type or digits a bare JavaScript number would lose, such as the double `18.0`. */
export class TypedNumber extends Boxed {
  constructor(
    readonly kind: NumberKind,
    /** For a float, the double nearest to its shortest decimal form: 18.2, not 18.200000762939453. */
    readonly value: number,
    /** The digits as they were read, where a double cannot hold them all. */
    readonly digits?: string,
  ) {
    super()
  }

  override valueOf(): number {
    return this.value
  }

  toJSON(): number {
    return this.value
  }

  toString(): string {
    return this.kind === 'long' ? String(this.value) : doubleText(this.value)
  }
}

export function double(value: number): number | TypedNumber {
  return Number.isInteger(value) ? new TypedNumber('double', value) : value
}

export function float(value: number): TypedNumber {
  const rounded = Math.fround(value)
  if (rounded === 0 || !Number.isFinite(rounded)) return new TypedNumber('float', rounded)
  // Six digits always survive 32 bits, so most decimals are their own shortest form.
  const thousandths = Math.round(value * 1000)
  if (Math.abs(thousandths) < 1e6 && thousandths / 1000 === value) return new TypedNumber('float', value)
  // The smallest floats hold fewer than six digits.
  for (let digits = Math.abs(rounded) < 2 ** -126 ? 2 : 6; ; digits++) {
    const shortest = Number(rounded.toPrecision(digits))
    if (Math.fround(shortest) === rounded) return new TypedNumber('float', shortest)
  }
}

export function long(value: number | bigint): number | bigint | TypedNumber {
  if (typeof value === 'bigint') return Number.isSafeInteger(Number(value)) ? long(Number(value)) : value
  return (value | 0) === value ? new TypedNumber('long', value | 0) : value
}

/** Java's `Double.toString`: `18.0`, `1.0E10`. */
export function doubleText(value: number): string {
  if (value === 0) return Object.is(value, -0) ? '-0.0' : '0.0'
  const size = Math.abs(value)
  if (size >= 1e-3 && size < 1e7) return Number.isInteger(value) ? `${value}.0` : String(value)
  if (!Number.isFinite(value)) return String(value)
  const [mantissa, exponent] = value.toExponential().split('e') as [string, string]
  return `${mantissa.includes('.') ? mantissa : `${mantissa}.0`}E${Number(exponent)}`
}

export function isFields(value: unknown): value is Fields {
  return typeof value === 'object' && value !== null && !Array.isArray(value) && !(value instanceof Boxed)
}

export function getKey(fields: Fields, key: string): Value | undefined {
  const value = fields[key]
  // All that an object inherits is a function, apart from `__proto__`.
  if (typeof value === 'function') return undefined
  return value === Object.prototype ? undefined : value
}

export function putKey(fields: Fields, key: string, value: Value | undefined): void {
  if (key === '__proto__')
    Object.defineProperty(fields, key, { value, writable: true, enumerable: true, configurable: true })
  else fields[key] = value
}

export function removeKey(fields: Fields, key: string): Value | undefined {
  const value = getKey(fields, key)
  if (value !== undefined) fields[key] = undefined
  return value
}

export function keysOf(fields: Fields): string[] {
  const keys: string[] = []
  for (const key in fields) if (fields[key] !== undefined) keys.push(key)
  return keys
}

export function deepCopy<T extends Value>(value: T): T {
  if (Array.isArray(value)) return value.map(deepCopy) as T
  if (!isFields(value) || isOpaque(value)) return value
  const copy: Fields = {}
  for (const key in value) {
    const child = value[key]
    if (child !== undefined) putKey(copy, key, deepCopy(child))
  }
  return copy as T
}

/** The Java type that a number has. */
export function numberKind(value: number | bigint | TypedNumber): NumberKind | 'int' {
  if (typeof value === 'object') return value.kind
  if (typeof value === 'bigint') return 'long'
  if (!Number.isSafeInteger(value)) return 'double'
  return (value | 0) === value ? 'int' : 'long'
}

export function isNumber(value: unknown): value is number | bigint | TypedNumber {
  return typeof value === 'number' || typeof value === 'bigint' || value instanceof TypedNumber
}

/** The value's type in words, for messages. */
export function typeName(value: Value): string {
  if (value === null) return 'null'
  if (isNumber(value)) return 'number'
  return Array.isArray(value) ? 'list' : typeof value
}
