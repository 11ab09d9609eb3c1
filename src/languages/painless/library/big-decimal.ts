import { numberOf } from '../../../record/number-text.js'
import type { Value } from '../../../record/value.js'
import { divisor } from '../runtime/arithmetic.js'
import { overBudget } from '../runtime/budget.js'
import { JavaObject } from '../runtime/objects.js'
import { show } from '../runtime/text.js'
import { magnitude } from './bigints.js'
import { family, instanceOf, type JavaClass, methods, statics } from './declare.js'
import { withPoint } from './format.js'
import { isNamed, Named } from './named.js'
import { notANumber, withAsciiDigits } from './number-parsing.js'

/** It keeps each operation quick. */
const MAX_DIGITS = 1000

function checkDigits(count: number): void {
  if (Math.abs(count) > MAX_DIGITS) throw overBudget(`made a number of more than ${MAX_DIGITS} digits`)
}

function powerOfTen(exponent: number): bigint {
  checkDigits(exponent)
  return 10n ** BigInt(exponent)
}

/** Whether an inexact quotient moves away from zero. `half` compares its remainder with one half. */
const ROUNDINGS: Readonly<Record<string, (isNegative: boolean, half: number, isOdd: boolean) => boolean>> = {
  UP: () => true,
  DOWN: () => false,
  CEILING: (isNegative) => !isNegative,
  FLOOR: (isNegative) => isNegative,
  HALF_UP: (_, half) => half >= 0,
  HALF_DOWN: (_, half) => half > 0,
  HALF_EVEN: (_, half, isOdd) => half > 0 || (half === 0 && isOdd),
}

/** `digits` over ten to the `scale`. */
class BigDecimal extends JavaObject {
  readonly className = 'BigDecimal'

  constructor(
    readonly digits: bigint,
    readonly scale: number,
  ) {
    super()
    checkDigits(Math.max(String(digits).length - Math.min(scale, 0), scale))
  }

  /** The same number, with a scale that is not negative. */
  unrolled(): BigDecimal {
    return this.scale < 0 ? new BigDecimal(this.digits * powerOfTen(-this.scale), 0) : this
  }

  plainText(): string {
    const { digits, scale } = this.unrolled()
    return (digits < 0n ? '-' : '') + withPoint(String(magnitude(digits)), scale)
  }

  /** Its digits at the larger of the two scales. */
  alignedWith({ scale }: BigDecimal): bigint {
    return this.digits * powerOfTen(Math.max(scale - this.scale, 0))
  }

  override stored(): Value {
    return numberOf(this.plainText(), this.scale > 0)
  }

  override equals(other: Value): boolean {
    return other instanceof BigDecimal && other.digits === this.digits && other.scale === this.scale
  }

  override compare(other: Value): number | undefined {
    return other instanceof BigDecimal
      ? Math.sign(Number(this.alignedWith(other) - other.alignedWith(this)))
      : undefined
  }

  override toString(): string {
    const places = String(magnitude(this.digits)).length - 1
    const exponent = places - this.scale
    if (this.scale >= 0 && exponent >= -6) return this.plainText()
    return `${new BigDecimal(this.digits, places).plainText()}E${exponent < 0 ? '' : '+'}${exponent}`
  }
}

function parse(value: Value): BigDecimal {
  const text = show(value)
  if (text.length > MAX_DIGITS) throw notANumber(text)
  const [, whole, fraction = '', exponent = 0] =
    /^([+-]?(?=\.?\d)\d*)(?:\.(\d*))?(?:e([+-]?\d+))?$/i.exec(withAsciiDigits(text)) ?? []
  if (whole === undefined) throw notANumber(text)
  return new BigDecimal(BigInt(whole + fraction), fraction.length - Number(exponent))
}

function sum(left: BigDecimal, right: BigDecimal, sign: bigint): BigDecimal {
  return new BigDecimal(left.alignedWith(right) + sign * right.alignedWith(left), Math.max(left.scale, right.scale))
}

function divide(left: BigDecimal, right: BigDecimal, scale: number, { name }: Named): BigDecimal {
  const top = left.alignedWith(right) * powerOfTen(Math.max(scale, 0))
  const bottom = divisor(right.alignedWith(left)) * powerOfTen(Math.max(-scale, 0))
  const quotient = top / bottom
  const rest = magnitude(top % bottom)
  const isNegative = top * bottom < 0n
  const moves = rest > 0n && ROUNDINGS[name]!(isNegative, Number(2n * rest - magnitude(bottom)), quotient % 2n !== 0n)
  return new BigDecimal(moves ? quotient + (isNegative ? -1n : 1n) : quotient, scale)
}

function stripped({ digits, scale }: BigDecimal): BigDecimal {
  if (digits === 0n) return new BigDecimal(0n, 0)
  return digits % 10n === 0n ? stripped(new BigDecimal(digits / 10n, scale - 1)) : new BigDecimal(digits, scale)
}

function whole(number: BigDecimal): bigint {
  const { digits, scale } = number.unrolled()
  return digits / powerOfTen(scale)
}

export function bigDecimalClasses(): JavaClass[] {
  return [
    {
      name: 'BigDecimal',
      parents: ['Comparable'],
      test: instanceOf(BigDecimal),
      constants: statics({
        'ZERO():BigDecimal': () => parse(0),
        'ONE():BigDecimal': () => parse(1),
        'TEN():BigDecimal': () => parse(10),
      }),
      statics: statics({ 'new(def):BigDecimal': parse, 'valueOf(def):BigDecimal': parse }),
      methods: methods<BigDecimal>()({
        'add(BigDecimal):def': (self, other: BigDecimal) => sum(self, other, 1n),
        'subtract(BigDecimal):def': (self, other: BigDecimal) => sum(self, other, -1n),
        'multiply(BigDecimal):def': ({ digits, scale }, other: BigDecimal) =>
          new BigDecimal(digits * other.digits, scale + other.scale),
        'divide(BigDecimal,int,RoundingMode):def': divide,
        'setScale(int,RoundingMode):def': (self, scale, mode: Named) => divide(self, parse(1), scale, mode),
        'movePointLeft(int):def': ({ digits, scale }, places) => new BigDecimal(digits, scale + places).unrolled(),
        'movePointRight(int):def': ({ digits, scale }, places) => new BigDecimal(digits, scale - places).unrolled(),
        'stripTrailingZeros():def': stripped,
        'negate():def': ({ digits, scale }) => new BigDecimal(-digits, scale),
        'abs():def': ({ digits, scale }) => new BigDecimal(magnitude(digits), scale),
        'signum():int': ({ digits }) => Math.sign(Number(digits)),
        'intValue():int': (self) => Number(BigInt.asIntN(32, whole(self))),
        'longValue():long': (self) => BigInt.asIntN(64, whole(self)),
        'floatValue():float': (self) => Number(self.toString()),
        'doubleValue():double': (self) => Number(self.toString()),
        'toPlainString():String': (self) => self.plainText(),
      }),
    },
    {
      name: 'RoundingMode',
      test: isNamed('RoundingMode'),
      constants: family(Object.keys(ROUNDINGS), (name) => ({
        [`${name}():RoundingMode`]: () => new Named('RoundingMode', name),
      })),
    },
  ]
}
