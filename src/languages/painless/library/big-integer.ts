import { long, type Value } from '../../../record/value.js'
import { divisor } from '../runtime/arithmetic.js'
import { overBudget } from '../runtime/budget.js'
import { JavaException } from '../runtime/exceptions.js'
import { JavaObject } from '../runtime/objects.js'
import { floorModulo, magnitude } from './bigints.js'
import { family, instanceOf, type JavaClass, methods, statics } from './declare.js'
import { parseBig } from './number-parsing.js'
import { radixText } from './numbers.js'

/** Far beyond any address, hash or counter, and it keeps each operation quick. */
const MAX_BITS = 32_768

function checkBits(bits: number): void {
  if (bits > MAX_BITS) throw overBudget(`made a number of more than ${MAX_BITS} bits`)
}

function bitLength(value: bigint): number {
  const size = value < 0n ? ~value : value
  return size === 0n ? 0 : size.toString(2).length
}

class BigInteger extends JavaObject {
  readonly className = 'BigInteger'

  constructor(readonly value: bigint) {
    super()
    checkBits(bitLength(value))
  }

  override stored(): Value {
    return long(this.value)
  }

  override equals(other: Value): boolean {
    return this.compare(other) === 0
  }

  override compare(other: Value): number | undefined {
    return other instanceof BigInteger ? Math.sign(Number(this.value - other.value)) : undefined
  }

  override toString(): string {
    return String(this.value)
  }
}

const OPERATIONS: Readonly<Record<string, (left: bigint, right: bigint) => bigint>> = {
  add: (a, b) => a + b,
  subtract: (a, b) => a - b,
  multiply: (a, b) => a * b,
  divide: (a, b) => a / divisor(b),
  remainder: (a, b) => a % divisor(b),
  mod: floorModulo,
  and: (a, b) => a & b,
  or: (a, b) => a | b,
  xor: (a, b) => a ^ b,
}

function shifted({ value }: BigInteger, distance: number): BigInteger {
  checkBits(distance)
  return new BigInteger(value << BigInt(distance))
}

export function bigIntegerClass(): JavaClass {
  return {
    name: 'BigInteger',
    parents: ['Comparable'],
    test: instanceOf(BigInteger),
    constants: statics({
      'ZERO():BigInteger': () => new BigInteger(0n),
      'ONE():BigInteger': () => new BigInteger(1n),
      'TEN():BigInteger': () => new BigInteger(10n),
    }),
    statics: statics({
      'new(String):BigInteger': (text) => new BigInteger(parseBig(text, 10)),
      'new(String,int):BigInteger': (text, radix) => new BigInteger(parseBig(text, radix)),
      'valueOf(long):BigInteger': (value) => new BigInteger(BigInt(value)),
    }),
    methods: {
      ...family(Object.keys(OPERATIONS), (name) => ({
        [`${name}(BigInteger):def`]: (left: BigInteger, right: BigInteger) =>
          new BigInteger(OPERATIONS[name]!(left.value, right.value)),
      })),
      ...methods<BigInteger>()({
        'shiftLeft(int):def': shifted,
        'shiftRight(int):def': (self, distance) => shifted(self, -distance),
        'pow(int):def': ({ value }, exponent) => {
          if (exponent < 0) throw new JavaException('ArithmeticException', 'Negative exponent')
          checkBits((bitLength(value) - 1) * exponent)
          return new BigInteger(value ** BigInt(exponent))
        },
        'negate():def': ({ value }) => new BigInteger(-value),
        'abs():def': ({ value }) => new BigInteger(magnitude(value)),
        'signum():int': ({ value }) => Math.sign(Number(value)),
        'bitLength():int': ({ value }) => bitLength(value),
        'testBit(int):boolean': (self, bit) => (shifted(self, -bit).value & 1n) === 1n,
        'intValue():int': ({ value }) => Number(BigInt.asIntN(32, value)),
        'longValue():long': ({ value }) => BigInt.asIntN(64, value),
        'floatValue():float': ({ value }) => Number(value),
        'doubleValue():double': ({ value }) => Number(value),
        'toString(int):String': ({ value }, radix) => radixText(value, radix),
      }),
    },
  }
}
