import { generate, joinCode, js } from '../../support/codegen.js'
import { type DateParts, Part } from './parts.js'
import type { ZonedTime } from './time.js'

export const NO_MATCH = -1

/** One piece of a date pattern. */
export interface Element {
  /** Returns where the piece ends, or `NO_MATCH`. */
  read(text: string, at: number, parts: DateParts): number
  print(time: ZonedTime): string
}

const PLUS = 0x2b
const MINUS = 0x2d

export function digitAt(text: string, at: number): number {
  const digit = at < text.length ? text.charCodeAt(at) - 0x30 : -1
  return digit >= 0 && digit <= 9 ? digit : -1
}

/** The number in `text` from `at` up to `end`, or -1 where that is not all digits. */
export function digitsAt(text: string, at: number, end: number): number {
  let value = 0
  for (let i = at; i < end; i++) {
    const digit = digitAt(text, i)
    if (digit < 0) return -1
    value = value * 10 + digit
  }
  return value
}

function endOfDigits(text: string, at: number, most: number): number {
  let end = at
  while (end - at < most && digitAt(text, end) >= 0) end++
  return end
}

export function literal(expected: string): Element {
  const code = expected.charCodeAt(0)
  return {
    read:
      expected.length === 1
        ? (text, at) => (at < text.length && text.charCodeAt(at) === code ? at + 1 : NO_MATCH)
        : (text, at) => (text.startsWith(expected, at) ? at + expected.length : NO_MATCH),
    print: () => expected,
  }
}

/** A quantity that a pattern letter stands for. */
export interface Quantity {
  readonly part: Part
  readonly least: number
  readonly most: number
  of(time: ZonedTime): number
  /** From the number in the text to the part's value, where they differ. */
  toPart?(value: number): number
}

export interface Width {
  readonly min: number
  readonly max: number
  /** More digits than `min` need a plus sign, as in the year `+12026`. */
  readonly signsOverflow?: boolean
}

/** `reserved` digits are left for the fixed-width numbers that follow at once, as in `yyyyMMdd`. */
export function number(quantity: Quantity, { min, max, signsOverflow = false }: Width, reserved: number): Element {
  const { part, least, most, toPart } = quantity
  return {
    read(text, at, parts): number {
      const first = at < text.length ? text.charCodeAt(at) : 0
      const isSigned = (first === MINUS && least < 0) || (first === PLUS && signsOverflow)
      const start = isSigned ? at + 1 : at
      const end = min === max ? start + min : Math.max(start + min, endOfDigits(text, start, max + reserved) - reserved)
      const size = digitsAt(text, start, end)
      if (size < 0 || (first === MINUS && size === 0)) return NO_MATCH
      if (signsOverflow && first !== MINUS && end - start > min !== isSigned) return NO_MATCH
      const value = first === MINUS ? -size : size
      return value >= least && value <= most && parts.set(part, toPart === undefined ? value : toPart(value))
        ? end
        : NO_MATCH
    },
    print(time): string {
      const value = quantity.of(time)
      const digits = String(Math.abs(value)).padStart(min, '0')
      if (value < 0) return `-${digits}`
      return signsOverflow && digits.length > min ? `+${digits}` : digits
    },
  }
}

const NANOS_PER_DIGIT = [1e9, 1e8, 1e7, 1e6, 1e5, 1e4, 1e3, 100, 10, 1]

/** The digits after a decimal point. Zeros at the end are written only up to `min`. */
export function fraction(min: number, max: number): Element {
  return {
    read(text, at, parts): number {
      const end = endOfDigits(text, at, max)
      if (end - at < min) return NO_MATCH
      return parts.set(Part.nano, digitsAt(text, at, end) * NANOS_PER_DIGIT[end - at]!) ? end : NO_MATCH
    },
    print({ nanos }): string {
      const digits = String(nanos).padStart(9, '0')
      let end = max
      while (end > min && digits[end - 1] === '0') end--
      return digits.slice(0, end)
    },
  }
}

export function named(quantity: Quantity, lists: readonly (readonly string[])[]): Element {
  const choices = lists
    .flatMap((names) => names.map((name, i) => ({ name, first: name.charCodeAt(0), value: quantity.least + i })))
    .sort((a, b) => b.name.length - a.name.length)
  return {
    read(text, at, parts): number {
      const code = text.charCodeAt(at)
      for (const { name, first, value } of choices) {
        if (first === code && text.startsWith(name, at))
          return parts.set(quantity.part, value) ? at + name.length : NO_MATCH
      }
      return NO_MATCH
    },
    print: (time) => lists[0]![quantity.of(time) - quantity.least]!,
  }
}

export function optional(inner: Element): Element {
  const { read } = inner
  return {
    read(text, at, parts): number {
      const { present } = parts
      const end = read(text, at, parts)
      if (end !== NO_MATCH) return end
      parts.present = present
      return at
    },
    print: inner.print,
  }
}

export function padded(inner: Element, width: number): Element {
  return {
    read(text, at, parts): number {
      const end = at + width
      let start = at
      while (start < end && text[start] === ' ') start++
      return end <= text.length && inner.read(text.slice(0, end), start, parts) === end ? end : NO_MATCH
    },
    print: (time) => inner.print(time).padStart(width),
  }
}

/** Straight-line code, so that V8 can inline each element. */
export function series(elements: readonly Element[]): Element {
  if (elements.length === 1) return elements[0]!
  const reads = elements.map(({ read }) => js`if ((at = ${read}(text, at, parts)) < 0) return at;`)
  const prints = elements.map(({ print }) => js` + ${print}(time)`)
  return generate<Element>(js`{
    read: (text, at, parts) => { ${joinCode(reads)} return at },
    print: (time) => '' ${joinCode(prints)},
  }`)
}
