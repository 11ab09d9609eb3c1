import { quoted } from '../../../record/failure.js'
import { parseDouble, parseLong } from '../../../record/number-text.js'
import type { Whole } from '../runtime/casts.js'
import { JavaException } from '../runtime/exceptions.js'

export function notANumber(text: string): JavaException {
  return new JavaException('NumberFormatException', `For input string: ${quoted(text)}`)
}

/** Beyond any number that a log holds, and reading digits takes quadratic time. */
const MAX_DIGITS = 4096

/** Java takes the digits of every script, and full-width letters. */
export function withAsciiDigits(text: string): string {
  return text.replace(/(?![0-9])[\p{Nd}\uff21-\uff3a\uff41-\uff5a]/gu, (digit) =>
    String(parseLong(digit) ?? digit.normalize('NFKC')),
  )
}

/** `Character.digit`. */
export function digitOf(code: number, radix: number): number {
  if (radix < 2 || code < 0 || code > 0xffff) return -1
  const letter = String.fromCharCode(code)
  const digit = Number.parseInt(code < 0x80 ? letter : withAsciiDigits(letter), radix)
  return Number.isNaN(digit) ? -1 : digit
}

/** Digits in any radix, with a sign. */
export function parseBig(text: string, radix: number): bigint {
  const digits = text.replace(/^[+-]/, '')
  if (digits === '' || digits.length > MAX_DIGITS) throw notANumber(text)
  let value = 0n
  for (const letter of digits) {
    const digit = digitOf(letter.charCodeAt(0), radix)
    if (digit < 0) throw notANumber(text)
    value = value * BigInt(radix) + BigInt(digit)
  }
  return text[0] === '-' ? -value : value
}

export function parseWhole(bits: number, text: string, radix = 10): Whole {
  const value = radix === 10 && !text.includes('x') ? parseLong(text) : parseBig(text, radix)
  if (value === undefined || value >= 2 ** (bits - 1) || value < -(2 ** (bits - 1))) throw notANumber(text)
  return value
}

export function parseUnsigned(bits: number, text: string, radix = 10): bigint {
  const value = parseBig(text, radix)
  if (text[0] === '-' || BigInt.asUintN(bits, value) !== value) throw notANumber(text)
  return BigInt.asIntN(bits, value)
}

export function decode(bits: number, text: string): Whole {
  const [, sign, prefix, digits] = /^([+-]?)(0[xX]|#|0(?=.)|)(.*)$/s.exec(text)!
  if (/^[+-]/.test(digits!)) throw notANumber(text)
  return parseWhole(bits, sign! + digits!, prefix === '' ? 10 : prefix === '0' ? 8 : 16)
}

export function parseReal(text: string): number {
  const value = parseDouble(text)
  if (value === undefined) throw notANumber(text)
  return value
}
