import { isNumber, type Value } from '../../../record/value.js'
import { memoize } from '../../../support/memoize.js'
import { type DateLocale, ENGLISH, ROOT } from '../../dates/locale.js'
import { allocate, checkTextLength } from '../runtime/budget.js'
import { asDouble, asInt, asLong, classNameOf, DOUBLE, FLOAT, INT, LONG, rankOf } from '../runtime/casts.js'
import { JavaException } from '../runtime/exceptions.js'
import { SmallInteger } from '../runtime/objects.js'
import { show } from '../runtime/text.js'
import { magnitude } from './bigints.js'
import { characterText } from './character.js'

const SPECIFIER = /%(?:(\d+)\$)?([-#+ 0,(]*)(\d+)?(?:\.(\d+))?(.?)/gs
const BITS: Readonly<Record<string, number>> = { Byte: 8, Short: 16, Integer: 32, Long: 64 }

function badFormat(message: string): JavaException {
  return new JavaException('IllegalFormatException', message)
}

/** `size` times ten to the `places`, rounded half up from its shortest decimal form as Java does. */
function scaled(size: number, places: number): bigint {
  const [mantissa, exponent] = size.toExponential().split('e') as [string, string]
  const digits = mantissa.replace('.', '')
  const shift = Number(exponent) - (digits.length - 1) + places
  if (shift >= 0) return BigInt(digits) * 10n ** BigInt(shift)
  return (BigInt(digits) / 10n ** BigInt(-shift - 1) + 5n) / 10n
}

export function withPoint(digits: string, places: number): string {
  const padded = digits.padStart(places + 1, '0')
  return places === 0 ? padded : `${padded.slice(0, -places)}.${padded.slice(-places)}`
}

function scientific(size: number, places: number): string {
  let exponent = Number(size.toExponential().split('e')[1])
  if (String(scaled(size, places - exponent)).length > places + 1) exponent++
  const power = `${exponent < 0 ? '-' : '+'}${String(Math.abs(exponent)).padStart(2, '0')}`
  return `${withPoint(String(scaled(size, places - exponent)), places)}e${power}`
}

function signed(digits: string, isNegative: boolean, flags: string, width: number): string {
  const grouped = flags.includes(',')
    ? digits.replace(/^\d+/, (whole) => BigInt(whole).toLocaleString('en-US'))
    : digits
  const plus = flags.includes('+') ? '+' : flags.includes(' ') ? ' ' : ''
  const [before, after] = !isNegative ? [plus, ''] : flags.includes('(') ? ['(', ')'] : ['-', '']
  return before + grouped.padStart(flags.includes('0') ? width - before.length - after.length : 0, '0') + after
}

function converted(value: Value, letter: string, flags: string, width: number, precision: number | undefined): string {
  if (letter === 'b') return String(value !== null && value !== false)
  if (letter === 's' || value === null) return show(value).slice(0, precision)
  if (letter === 'c' && rankOf(value) === INT) return characterText(asInt(value))
  const rank = isNumber(value) || value instanceof SmallInteger ? rankOf(value) : undefined
  if ('dxo'.includes(letter) && (rank === INT || rank === LONG) && precision === undefined) {
    const whole = BigInt(asLong(value))
    if (letter === 'd') return signed(String(magnitude(whole)), whole < 0n, flags, width)
    const prefix = flags.includes('#') ? (letter === 'x' ? '0x' : '0') : ''
    const digits = BigInt.asUintN(BITS[classNameOf(value)]!, whole).toString(letter === 'x' ? 16 : 8)
    return prefix + signed(digits, false, flags, width - prefix.length)
  }
  if ('fe'.includes(letter) && (rank === FLOAT || rank === DOUBLE)) {
    const real = asDouble(value)
    if (!Number.isFinite(real)) return String(real)
    const places = Math.min(precision ?? 6, 1000)
    const size = Math.abs(real)
    const digits = letter === 'f' ? withPoint(String(scaled(size, places)), places) : scientific(size, places)
    return signed(digits, real < 0 || Object.is(real, -0), flags, width)
  }
  throw badFormat(`cannot format a ${classNameOf(value)} with [%${letter}]`)
}

/** A locale's marks between groups of digits and before a fraction. */
const separatorsOf = memoize((tag: string): Record<string, string> => {
  const parts = new Intl.NumberFormat(tag).formatToParts(1_234_567.5)
  const mark = (kind: string): string => parts.find(({ type }) => type === kind)!.value
  return { ',': mark('group'), '.': mark('decimal') }
})

function localised(number: string, locale: DateLocale): string {
  return locale === ENGLISH || locale === ROOT
    ? number
    : number.replace(/[,.]/g, (mark) => separatorsOf(locale.tag)[mark]!)
}

/** `String.format`. */
export function format(template: string, args: readonly Value[], locale = ENGLISH): string {
  let next = 0
  return template.replace(SPECIFIER, (specifier, place, flags: string, widthText, precision, letter: string) => {
    if (letter === '%' || letter === 'n') return letter === 'n' ? '\n' : '%'
    const value = args[place === undefined ? next++ : Number(place) - 1]
    if (value === undefined || letter === '') throw badFormat(`no argument fits [${specifier}]`)
    const width = Number(widthText ?? 0)
    checkTextLength(width)
    const plain = converted(value, letter.toLowerCase(), flags, width, precision && Number(precision))
    const text = 'dfeE'.includes(letter) ? localised(plain, locale) : plain
    allocate(Math.max(text.length, width))
    const padded = flags.includes('-') ? text.padEnd(width) : text.padStart(width)
    return letter < 'a' ? padded.toUpperCase() : padded
  })
}
