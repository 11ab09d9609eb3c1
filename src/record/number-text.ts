/** Numbers read from text as Java reads them. Each function gives `undefined` where Java throws. */

import { double, TypedNumber, type Value } from './value.js'

const MINUS = 0x2d
const POINT = 0x2e
const ZERO = 0x30
/** A double holds every whole number of this many digits, and every power of ten up to it. */
const EXACT_DIGITS = 15
const LONGEST_LONG = '-9223372036854775808'.length

/** A short run of ASCII digits with at most `points` decimal points, or else NaN. One exact division rounds correctly. */
function plainNumber(text: string, points: 0 | 1): number {
  const { length } = text
  if (length > EXACT_DIGITS) return Number.NaN
  const start = text.charCodeAt(0) === MINUS ? 1 : 0
  let digits = 0
  let scale = 0
  for (let at = start; at < length; at++) {
    const code = String.prototype.charCodeAt.call(text, at)
    if (code >= ZERO && code <= ZERO + 9) {
      digits = digits * 10 + (code - ZERO)
      scale *= 10
    } else if (code === POINT && points === 1 && scale === 0 && at > start) scale = 1
    else return Number.NaN
  }
  if (length === start) return Number.NaN
  const size = scale === 0 ? digits : digits / scale
  return start === 0 ? size : -size
}

/** A number with its type and digits kept. */
export function numberOf(text: string, isDecimal: boolean): Value {
  const value = Number(text)
  if (!isDecimal) return Number.isSafeInteger(value) ? value + 0 : BigInt(text)
  // Fifteen digits always survive a double, unless the exponent is at the edge of its range.
  const exact = (text.length < 16 && !/[eE][+-]?\d{3}/.test(text)) || String(value) === text
  return exact ? double(value) : new TypedNumber('double', value, text)
}

/** `numberOf`, for text that is a valid JSON number. */
export function jsonNumber(text: string): Value {
  const whole = plainNumber(text, 0)
  if (!Number.isNaN(whole)) return whole + 0
  const decimal = plainNumber(text, 1)
  return Number.isNaN(decimal) ? numberOf(text, /[.eE]/.test(text)) : double(decimal)
}

/** Unicode keeps each script's digits in a run that starts at its zero. */
function asciiDigit(digit: string): string {
  let value = 0
  while (/\p{Nd}/u.test(String.fromCharCode(digit.charCodeAt(0) - value - 1))) value++
  return String(value)
}

/** `Long.parseLong`, with `0x` for hexadecimal. Beyond 2^53 the result is a `bigint`. */
export function parseLong(text: string): number | bigint | undefined {
  const plain = plainNumber(text, 0)
  if (!Number.isNaN(plain)) return plain + 0
  const ascii = text.length > LONGEST_LONG ? text : text.replace(/(?![0-9\u{10000}-\u{10ffff}])\p{Nd}/gu, asciiDigit)
  const match = /^([+-]?)0*(\d{1,19})$/.exec(ascii) ?? /^(-?)(0x0*[\da-fA-F]{1,16})$/.exec(ascii)
  if (match === null) return undefined
  const value = match[1] === '-' ? -BigInt(match[2]!) : BigInt(match[2]!)
  if (BigInt.asIntN(64, value) !== value) return undefined
  return Number.isSafeInteger(Number(value)) ? Number(value) : value
}

/** `Integer.parseInt`, with `0x` for hexadecimal. */
export function parseInteger(text: string): number | undefined {
  const value = parseLong(text)
  return typeof value === 'number' && (value | 0) === value ? value | 0 : undefined
}

const DECIMAL = /^[\0- ]*([+-]?)(?:(NaN|Infinity)|((?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?)[fFdD]?)[\0- ]*$/
const HEXADECIMAL =
  /^[\0- ]*([+-]?)0[xX](?=\.?[\da-fA-F])([\da-fA-F]*)(?:\.([\da-fA-F]*))?[pP]([+-]?\d+)[fFdD]?[\0- ]*$/

/** `Double.parseDouble`. */
export function parseDouble(text: string): number | undefined {
  const plain = plainNumber(text, 1)
  if (!Number.isNaN(plain)) return plain
  const decimal = DECIMAL.exec(text)
  if (decimal !== null) return Number(decimal[1]! + (decimal[2] ?? decimal[3]!))
  const [, sign, whole, fraction = '', exponent] = HEXADECIMAL.exec(text) ?? []
  if (sign === undefined) return undefined
  const digits = Number(`0x${whole}${fraction}`)
  const size = digits === 0 ? 0 : digits * 2 ** (Number(exponent) - 4 * fraction.length)
  return sign === '-' ? -size : size
}
