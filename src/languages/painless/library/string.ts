import { createHash } from 'node:crypto'
import type { Value } from '../../../record/value.js'
import { javaTrim } from '../../../support/java-trim.js'
import { allocate, allocateItems, checkTextLength, concatenate, splitWithinBudget } from '../runtime/budget.js'
import { asString, cannotCast } from '../runtime/casts.js'
import { itemsOf } from '../runtime/collections.js'
import { compareTexts } from '../runtime/equality.js'
import { checkIndex, checkRange, illegalArgument } from '../runtime/exceptions.js'
import { char, JavaArray, StringBuilder } from '../runtime/objects.js'
import { joinTexts, show } from '../runtime/text.js'
import { type Charset, decodeBase64, decodeText, encodeText } from './bytes.js'
import { family, type JavaClass, type MethodTable, methods, statics } from './declare.js'
import { format } from './format.js'
import type { Locale } from './locale.js'
import { Matcher, type Pattern, replaceMatches } from './regex.js'
import { Stream } from './stream.js'

function substring(text: string, start: number, end = text.length): string {
  checkRange(start, end, text.length, 'String')
  return text.slice(start, end)
}

function replace(text: string, target: string, replacement: string): string {
  if (!text.includes(target)) return text
  const pieces = target === '' ? ['', ...splitWithinBudget(text, ''), ''] : splitWithinBudget(text, target)
  checkTextLength(text.length + (pieces.length - 1) * (replacement.length - target.length))
  return pieces.join(replacement)
}

function splitOnToken(text: string, token: string, limit = -1): JavaArray {
  const pieces = token === '' && limit > 0 ? [text] : splitWithinBudget(text, token)
  if (limit > 0 && pieces.length > limit) pieces.push(pieces.splice(limit - 1).join(token))
  return new JavaArray('String[]', pieces)
}

/** Character by character, as Java compares: "ß" is not "SS". */
function foldCase(text: string): string {
  return text
    .replace(/[^\0-\x7f]/g, (letter) => (letter.toUpperCase().length === 1 ? letter.toUpperCase() : letter))
    .toLowerCase()
}

function codes(text: string): number[] {
  allocateItems(text.length * 2)
  return Array.from({ length: text.length }, (_, i) => text.charCodeAt(i))
}

function codePoints(text: string): number[] {
  allocateItems(text.length)
  return Array.from(text, (letter) => letter.codePointAt(0)!)
}

function charsText(value: Value): string {
  if (!(value instanceof JavaArray) || value.className !== 'char[]') throw cannotCast(value, 'char[]')
  return value.items.join('')
}

/** What strings and builders share. `textOf` gives the characters. */
export function sequenceMethods<Self>(textOf: (self: Self) => string): MethodTable {
  return methods<Self>()({
    'length():int': (self) => textOf(self).length,
    'isEmpty():boolean': (self) => textOf(self) === '',
    'charAt(int):char': (self, index) => textOf(self).charCodeAt(checkIndex(index, textOf(self).length, 'String')),
    'codePointAt(int):int': (self, index) =>
      textOf(self).codePointAt(checkIndex(index, textOf(self).length, 'String'))!,
    'chars():Stream': (self) => new Stream(codes(textOf(self)), 'int'),
    'codePoints():Stream': (self) => new Stream(codePoints(textOf(self)), 'int'),
    'indexOf(String):int': (self, sought) => textOf(self).indexOf(sought),
    'indexOf(String,int):int': (self, sought, from) => textOf(self).indexOf(sought, from),
    'lastIndexOf(String):int': (self, sought) => textOf(self).lastIndexOf(sought),
    'lastIndexOf(String,int):int': (self, sought, from) => (from < 0 ? -1 : textOf(self).lastIndexOf(sought, from)),
    'substring(int):String': (self, start) => substring(textOf(self), start),
    'substring(int,int):String': (self, start, end) => substring(textOf(self), start, end),
    'subSequence(int,int):String': (self, start, end) => substring(textOf(self), start, end),
    'replaceAll(Pattern,Function):String': (self, pattern: Pattern, replacement) =>
      replaceMatches(new Matcher(pattern, textOf(self)), true, replacement),
    'replaceFirst(Pattern,Function):String': (self, pattern: Pattern, replacement) =>
      replaceMatches(new Matcher(pattern, textOf(self)), false, replacement),
  })
}

function grown(text: string): string {
  checkTextLength(text.length)
  allocate(text.length)
  return text
}

function stringMethods(): MethodTable {
  return {
    ...sequenceMethods<string>((text) => text),
    ...family(['sha1', 'sha256', 'sha512'], (name) => ({
      [`${name}():String`]: (text: string) => createHash(name).update(text).digest('hex'),
    })),
    ...methods<string>()({
      'contains(String):boolean': (text, sought) => text.includes(sought),
      'startsWith(String):boolean': (text, prefix) => text.startsWith(prefix),
      'startsWith(String,int):boolean': (text, prefix, at) =>
        at >= 0 && at <= text.length && text.startsWith(prefix, at),
      'endsWith(String):boolean': (text, suffix) => text.endsWith(suffix),
      'equals(def):boolean': (text, other) => text === other,
      'contentEquals(String):boolean': (text, other) => text === other,
      'equalsIgnoreCase(def):boolean': (text, other) =>
        other !== null && asString(other).length === text.length && foldCase(text) === foldCase(asString(other)),
      'compareTo(String):int': compareTexts,
      'compareToIgnoreCase(String):int': (text, other) => compareTexts(foldCase(text), foldCase(other)),
      'regionMatches(int,String,int,int):boolean': (text, at, other, from, length) =>
        at >= 0 && from >= 0 && from + length <= other.length && text.startsWith(other.slice(from, from + length), at),
      'concat(String):String': concatenate,
      'replace(String,String):String': replace,
      'toLowerCase():String': (text) => text.toLowerCase(),
      'toUpperCase():String': (text) => text.toUpperCase(),
      'toLowerCase(Locale):String': (text, { dates }: Locale) => text.toLocaleLowerCase(dates.tag),
      'toUpperCase(Locale):String': (text, { dates }: Locale) => text.toLocaleUpperCase(dates.tag),
      'trim():String': javaTrim,
      'strip():String': (text) => text.trim(),
      'isBlank():boolean': (text) => text.trim() === '',
      'repeat(int):String': (text, count) => {
        if (count < 0) throw illegalArgument('the count is negative')
        checkTextLength(text.length * count)
        return text.repeat(count)
      },
      'splitOnToken(String):String[]': splitOnToken,
      'splitOnToken(String,int):String[]': splitOnToken,
      'toCharArray():char[]': (text) => new JavaArray('char[]', codes(text).map(char)),
      'getBytes(Charset):byte[]': (text, charset: Charset) => encodeText(text, charset),
      'encodeBase64():String': (text) => grown(Buffer.from(text).toString('base64')),
      'decodeBase64():String': (text) => decodeBase64(text).toString(),
    }),
  }
}

export function stringClasses(): JavaClass[] {
  return [
    {
      name: 'String',
      parents: ['CharSequence', 'Comparable'],
      test: (value) => typeof value === 'string',
      methods: stringMethods(),
      statics: statics({
        'new():String': () => '',
        'new(def):String': (value) => (value instanceof JavaArray ? charsText(value) : asString(value)),
        'new(byte[],Charset):String': (bytes: JavaArray, charset: Charset) => decodeText(bytes, charset),
        'valueOf(def):String': show,
        'copyValueOf(def):String': charsText,
        'join(String,def):String': (separator, items) =>
          joinTexts(items instanceof JavaArray ? items.items : itemsOf(items), separator, (item) =>
            asString(item ?? 'null'),
          ),
        'format(String,Array):String': (template, { items }) => format(template, items),
        'format(Locale,String,Array):String': ({ dates }: Locale, template, { items }) =>
          format(template, items, dates),
      }),
    },
    { name: 'CharSequence', test: (value) => typeof value === 'string' || value instanceof StringBuilder },
  ]
}
