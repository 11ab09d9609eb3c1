import type { Value } from '../../../record/value.js'
import { asInt } from '../runtime/casts.js'
import { illegalArgument } from '../runtime/exceptions.js'
import { Char, char, JavaArray } from '../runtime/objects.js'
import { family, instanceOf, type JavaClass, methods, statics } from './declare.js'
import { digitOf } from './number-parsing.js'

const KINDS: Readonly<Record<string, RegExp>> = {
  isDigit: /\p{Nd}/u,
  isLetter: /\p{L}/u,
  isLetterOrDigit: /[\p{L}\p{Nd}]/u,
  isAlphabetic: /\p{Alphabetic}/u,
  isUpperCase: /\p{Uppercase}/u,
  isLowerCase: /\p{Lowercase}/u,
  isSpaceChar: /\p{Z}/u,
  // biome-ignore lint/suspicious/noControlCharactersInRegex: Java counts these as white space
  isWhitespace: /(?![\xa0\u2007\u202f])[\p{Z}\t-\r\x1c-\x1f]/u,
  isISOControl: /\p{Cc}/u,
}

function isCodePoint(code: number): boolean {
  return code >= 0 && code <= 0x10ffff
}

export function characterText(code: number): string {
  if (!isCodePoint(code)) throw illegalArgument(`[${code}] is not a code point`)
  return String.fromCodePoint(code)
}

/** A character stays a character, and a code point a code point. */
function recased(value: Value, change: (text: string) => string): Value {
  const text = characterText(asInt(value))
  const changed = change(text)
  const code = (changed.length === text.length ? changed : text).codePointAt(0)!
  return value instanceof Char ? char(code) : code
}

export function characterClass(): JavaClass {
  return {
    name: 'Character',
    parents: ['Comparable'],
    test: instanceOf(Char),
    methods: methods<Char>()({ 'charValue():char': ({ value }) => value }),
    constants: statics({
      'MIN_VALUE():char': () => 0,
      'MAX_VALUE():char': () => 0xffff,
      'MIN_RADIX():int': () => 2,
      'MAX_RADIX():int': () => 36,
    }),
    statics: {
      ...family(Object.keys(KINDS), (name) => ({
        [`${name}(int):boolean`]: (code: number) => isCodePoint(code) && KINDS[name]!.test(String.fromCodePoint(code)),
      })),
      ...statics({
        'compare(char,char):int': (left, right) => left - right,
        'digit(int,int):int': digitOf,
        'forDigit(int,int):char': (digit, radix) =>
          digit >= 0 && digit < radix && radix <= 36 ? digit.toString(36).charCodeAt(0) : 0,
        'getNumericValue(int):int': (code) => digitOf(code, 36),
        'charCount(int):int': (code) => (code > 0xffff ? 2 : 1),
        'toLowerCase(def):def': (value) => recased(value, (text) => text.toLowerCase()),
        'toUpperCase(def):def': (value) => recased(value, (text) => text.toUpperCase()),
        'toChars(int):char[]': (code) =>
          new JavaArray(
            'char[]',
            characterText(code)
              .split('')
              .map((unit) => char(unit.charCodeAt(0))),
          ),
        'toString(int):String': characterText,
        'valueOf(char):char': (code) => code,
      }),
    },
  }
}
