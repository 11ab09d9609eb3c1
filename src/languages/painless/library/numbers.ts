import { doubleText, float, isNumber, type Value } from '../../../record/value.js'
import { divisor } from '../runtime/arithmetic.js'
import {
  asBoolean,
  asDouble,
  asFloat,
  asInt,
  asLong,
  castToInt,
  castToLong,
  classNameOf,
  MAX_LONG,
  MIN_LONG,
  type Whole,
} from '../runtime/casts.js'
import { compareDoubles } from '../runtime/equality.js'
import { doubleBits, floatBits } from '../runtime/hash.js'
import { JavaObject } from '../runtime/objects.js'
import { type JavaClass, type MethodTable, methods, statics } from './declare.js'
import { decode, parseReal, parseUnsigned, parseWhole } from './number-parsing.js'

const NUMBER_OBJECTS = ['Byte', 'Short', 'BigInteger', 'BigDecimal']

export function radixText(value: Whole, radix: number): string {
  return BigInt(value).toString(radix >= 2 && radix <= 36 ? radix : 10)
}

/** The statics that the whole-number classes share. `title` is as in `parseInt`. */
function wholeClass(name: string, title: string, bits: number): JavaClass {
  const primitive = title.toLowerCase()
  // A byte or a short arrives as an int.
  const type = bits === 64 ? 'long' : 'int'
  const result = bits === 64 ? (value: Whole): Whole => value : Number
  const unsigned = (value: Whole): bigint => BigInt.asUintN(bits, BigInt(value))
  const parse = (text: string, radix?: number): Whole => result(parseWhole(bits, text, radix))
  const binary = (value: Whole): string => unsigned(value).toString(2)
  const table: MethodTable = {
    [`parse${title}(String):${primitive}`]: parse,
    [`parse${title}(String,int):${primitive}`]: parse,
    [`valueOf(String,int):${primitive}`]: parse,
    [`valueOf(def):${primitive}`]: (value: Value) =>
      typeof value === 'string' ? parse(value) : bits === 64 ? asLong(value) : asInt(value),
    [`decode(String):${primitive}`]: (text: string) => result(decode(bits, text)),
    [`parseUnsigned${title}(String):${primitive}`]: (text: string) => result(parseUnsigned(bits, text)),
    [`parseUnsigned${title}(String,int):${primitive}`]: (text: string, radix: number) =>
      result(parseUnsigned(bits, text, radix)),
    [`toString(${type}):String`]: (value: Whole) => String(value),
    [`toString(${type},int):String`]: radixText,
    [`toHexString(${type}):String`]: (value: Whole) => unsigned(value).toString(16),
    [`toOctalString(${type}):String`]: (value: Whole) => unsigned(value).toString(8),
    [`toBinaryString(${type}):String`]: binary,
    [`toUnsignedString(${type}):String`]: (value: Whole) => String(unsigned(value)),
    [`toUnsignedString(${type},int):String`]: (value: Whole, radix: number) => radixText(unsigned(value), radix),
    [`toUnsignedLong(${type}):long`]: (value: Whole) => BigInt.asIntN(64, unsigned(value)),
    [`toUnsignedInt(${type}):int`]: (value: Whole) => Number(BigInt.asIntN(32, unsigned(value))),
    [`compare(${type},${type}):int`]: (a: Whole, b: Whole) => (a < b ? -1 : Number(a > b)),
    [`compareUnsigned(${type},${type}):int`]: (a: Whole, b: Whole) => Math.sign(Number(unsigned(a) - unsigned(b))),
    [`divideUnsigned(${type},${type}):${primitive}`]: (a: Whole, b: Whole) =>
      result(BigInt.asIntN(bits, unsigned(a) / divisor(unsigned(b)))),
    [`max(${type},${type}):${primitive}`]: (a: Whole, b: Whole) => (a > b ? a : b),
    [`min(${type},${type}):${primitive}`]: (a: Whole, b: Whole) => (a < b ? a : b),
    [`sum(${type},${type}):${primitive}`]: (a: Whole, b: Whole) => result(BigInt.asIntN(bits, BigInt(a) + BigInt(b))),
    [`signum(${type}):int`]: (value: Whole) => Math.sign(Number(value)),
    [`bitCount(${type}):int`]: (value: Whole) => binary(value).replaceAll('0', '').length,
    [`numberOfLeadingZeros(${type}):int`]: (value: Whole) => (value === 0 ? bits : bits - binary(value).length),
    [`numberOfTrailingZeros(${type}):int`]: (value: Whole) =>
      value === 0 ? bits : /0*$/.exec(binary(value))![0].length,
    [`reverseBytes(${type}):${primitive}`]: (value: Whole) => {
      const bytes = Buffer.from(
        unsigned(value)
          .toString(16)
          .padStart(bits / 4, '0'),
        'hex',
      )
      return result(BigInt.asIntN(bits, BigInt(`0x${bytes.reverse().toString('hex')}`)))
    },
  }
  return {
    name,
    parents: ['Number'],
    test: (value) => classNameOf(value) === name,
    statics: table,
    constants: {
      [`MAX_VALUE():${primitive}`]: () => result(MAX_LONG >> BigInt(64 - bits)),
      [`MIN_VALUE():${primitive}`]: () => result(MIN_LONG >> BigInt(64 - bits)),
      'SIZE():int': () => bits,
      'BYTES():int': () => bits / 8,
    },
  }
}

function realClass(name: 'Float' | 'Double', largest: number, smallest: number, own: MethodTable): JavaClass {
  const type = name.toLowerCase()
  const isInfinite = (value: number): boolean => Math.abs(value) === Number.POSITIVE_INFINITY
  return {
    name,
    parents: ['Number'],
    test: (value) => classNameOf(value) === name,
    methods: methods<Value>()({
      'isNaN():boolean': (value) => Number.isNaN(asDouble(value)),
      'isInfinite():boolean': (value) => isInfinite(asDouble(value)),
    }),
    statics: {
      ...own,
      [`parse${name}(String):${type}`]: parseReal,
      [`valueOf(def):${type}`]: (value: Value) =>
        typeof value === 'string' ? parseReal(value) : name === 'Float' ? asFloat(value) : asDouble(value),
      [`isNaN(${type}):boolean`]: Number.isNaN,
      [`isFinite(${type}):boolean`]: Number.isFinite,
      [`isInfinite(${type}):boolean`]: isInfinite,
      [`compare(${type},${type}):int`]: compareDoubles,
      [`max(${type},${type}):${type}`]: Math.max,
      [`min(${type},${type}):${type}`]: Math.min,
      [`sum(${type},${type}):${type}`]: (a: number, b: number) => a + b,
    },
    constants: {
      [`MAX_VALUE():${type}`]: () => largest,
      [`MIN_VALUE():${type}`]: () => smallest,
      [`NaN():${type}`]: () => Number.NaN,
      [`POSITIVE_INFINITY():${type}`]: () => Number.POSITIVE_INFINITY,
      [`NEGATIVE_INFINITY():${type}`]: () => Number.NEGATIVE_INFINITY,
    },
  }
}

function parseBoolean(text: Value): boolean {
  return typeof text === 'string' ? text.toLowerCase() === 'true' : asBoolean(text ?? false)
}

export function numberClasses(): JavaClass[] {
  return [
    wholeClass('Integer', 'Int', 32),
    wholeClass('Long', 'Long', 64),
    wholeClass('Short', 'Short', 16),
    wholeClass('Byte', 'Byte', 8),
    realClass(
      'Double',
      Number.MAX_VALUE,
      Number.MIN_VALUE,
      statics({
        'toString(double):String': doubleText,
        'doubleToLongBits(double):long': doubleBits,
        'longBitsToDouble(long):double': (bits) => new Float64Array(BigInt64Array.of(BigInt(bits)).buffer)[0]!,
      }),
    ),
    realClass(
      'Float',
      (2 - 2 ** -23) * 2 ** 127,
      2 ** -149,
      statics({
        'toString(float):String': (value) => String(float(value)),
        'floatToIntBits(float):int': floatBits,
        'intBitsToFloat(int):float': (bits) => new Float32Array(Int32Array.of(bits).buffer)[0]!,
      }),
    ),
    {
      name: 'Number',
      parents: ['Comparable'],
      test: (value) => isNumber(value) || (value instanceof JavaObject && NUMBER_OBJECTS.includes(value.className)),
      methods: methods<Value>()({
        'byteValue():byte': castToInt,
        'shortValue():short': castToInt,
        'intValue():int': castToInt,
        'longValue():long': castToLong,
        'floatValue():float': asDouble,
        'doubleValue():double': asDouble,
      }),
    },
    {
      name: 'Boolean',
      parents: ['Comparable'],
      test: (value) => typeof value === 'boolean',
      methods: methods<boolean>()({ 'booleanValue():boolean': (value) => value }),
      constants: statics({ 'TRUE():boolean': () => true, 'FALSE():boolean': () => false }),
      statics: statics({
        'parseBoolean(def):boolean': parseBoolean,
        'valueOf(def):boolean': parseBoolean,
        'toString(boolean):String': (value) => String(value),
        'compare(boolean,boolean):int': (a, b) => Number(a) - Number(b),
        'logicalAnd(boolean,boolean):boolean': (a, b) => a && b,
        'logicalOr(boolean,boolean):boolean': (a, b) => a || b,
        'logicalXor(boolean,boolean):boolean': (a, b) => a !== b,
      }),
    },
  ]
}
