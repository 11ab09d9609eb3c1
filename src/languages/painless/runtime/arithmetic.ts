import { double, float, long, type Value } from '../../../record/value.js'
import { concatenate } from './budget.js'
import { asDouble, asLong, castToInt, classNameOf, DOUBLE, FLOAT, INT, isInt, LONG, rankOf } from './casts.js'
import { JavaException, nullPointer } from './exceptions.js'
import { show } from './text.js'

type Operator = (left: Value, right: Value) => Value

function cannotApply(symbol: string, ...operands: Value[]): JavaException {
  if (operands.includes(null)) return nullPointer(`apply ${symbol} to`)
  return new JavaException('ClassCastException', `cannot apply ${symbol} to ${operands.map(classNameOf).join(' and ')}`)
}

function wrapLong(value: bigint): Value {
  return long(BigInt.asIntN(64, value))
}

interface Arithmetic {
  int(left: number, right: number): number
  /** For longs that are safe integers. It is trusted where its result is one too. */
  safe?(left: number, right: number): number
  big(left: bigint, right: bigint): bigint
  real?(left: number, right: number): number
  boolean?(left: boolean, right: boolean): boolean
}

function promoting(symbol: string, forms: Arithmetic): Operator {
  const { int, big, real, boolean, safe = real } = forms
  return (left, right) => {
    const rank = Math.max(rankOf(left), rankOf(right))
    if (rank === INT) return int(asDouble(left), asDouble(right)) | 0
    if (rank === LONG) {
      const a = asLong(left)
      const b = asLong(right)
      const quick = typeof a === 'number' && typeof b === 'number' ? safe?.(a, b) : undefined
      return Number.isSafeInteger(quick) ? long(quick!) : wrapLong(big(BigInt(a), BigInt(b)))
    }
    if (real !== undefined && rank === DOUBLE) return double(real(asDouble(left), asDouble(right)))
    if (real !== undefined && rank === FLOAT)
      return float(real(Math.fround(asDouble(left)), Math.fround(asDouble(right))))
    if (boolean !== undefined && typeof left === 'boolean' && typeof right === 'boolean') return boolean(left, right)
    throw cannotApply(symbol, left, right)
  }
}

export function divisor<T extends number | bigint>(value: T): T {
  if (value === 0 || value === 0n) throw new JavaException('ArithmeticException', '/ by zero')
  return value
}

function shifting(symbol: string, int: Arithmetic['int'], big: Arithmetic['big']): Operator {
  return (left, right) => {
    if (rankOf(left) > LONG || rankOf(right) > LONG) throw cannotApply(symbol, left, right)
    const distance = castToInt(right)
    if (rankOf(left) === INT) return int(asDouble(left), distance) | 0
    return wrapLong(big(BigInt(asLong(left)), BigInt(distance & 63)))
  }
}

const sum = promoting('+', { int: (a, b) => a + b, big: (a, b) => a + b, real: (a, b) => a + b })

export function add(left: Value, right: Value): Value {
  if (isInt(left) && isInt(right)) return (left + right) | 0
  if (typeof left === 'string' || typeof right === 'string') return concatenate(show(left), show(right))
  return sum(left, right)
}

const multiply = promoting('*', { int: Math.imul, big: (a, b) => a * b, real: (a, b) => a * b })

export const OPERATORS: Readonly<Record<string, Operator>> = {
  '+': add,
  '-': promoting('-', { int: (a, b) => a - b, big: (a, b) => a - b, real: (a, b) => a - b }),
  '*': multiply,
  '/': promoting('/', {
    int: (a, b) => a / divisor(b),
    safe: (a, b) => (a - (a % b)) / b,
    big: (a, b) => a / divisor(b),
    real: (a, b) => a / b,
  }),
  '%': promoting('%', { int: (a, b) => a % divisor(b), big: (a, b) => a % divisor(b), real: (a, b) => a % b }),
  '&': promoting('&', { int: (a, b) => a & b, big: (a, b) => a & b, boolean: (a, b) => a && b }),
  '|': promoting('|', { int: (a, b) => a | b, big: (a, b) => a | b, boolean: (a, b) => a || b }),
  '^': promoting('^', { int: (a, b) => a ^ b, big: (a, b) => a ^ b, boolean: (a, b) => a !== b }),
  '<<': shifting(
    '<<',
    (a, b) => a << b,
    (a, b) => a << b,
  ),
  '>>': shifting(
    '>>',
    (a, b) => a >> b,
    (a, b) => a >> b,
  ),
  '>>>': shifting(
    '>>>',
    (a, b) => a >>> b,
    (a, b) => BigInt.asUintN(64, a) >> b,
  ),
}

export const UNARY_OPERATORS: Readonly<Record<string, (operand: Value) => Value>> = {
  '-': (operand) => multiply(operand, -1),
  '+': (operand) => multiply(operand, 1),
  '~': (operand) => OPERATORS['^']!(operand, -1),
}

/** Negative, zero or positive after promotion, and NaN where either side is. */
export function difference(left: Value, right: Value): number {
  if (isInt(left) && isInt(right)) return left - right
  const rank = Math.max(rankOf(left), rankOf(right))
  if (rank > DOUBLE) throw cannotApply('a comparison', left, right)
  let a = rank <= LONG ? asLong(left) : asDouble(left)
  let b = rank <= LONG ? asLong(right) : asDouble(right)
  if (rank === FLOAT) [a, b] = [Math.fround(Number(a)), Math.fround(Number(b))]
  return a < b ? -1 : a > b ? 1 : a <= b ? 0 : Number.NaN
}
