import { Failure, invalid, quoted } from './failure.js'
import { Layouts } from './json-layouts.js'
import { jsonNumber } from './number-text.js'
import { type Fields, putKey, type Value } from './value.js'

export { numberOf } from './number-text.js'

/** Far beyond any index mapping, whose own limit is 20, and far short of the call stack. */
export const MAX_DEPTH = 256

/** Longer than any number that means something, and reading digits into a `bigint` takes quadratic time. */
const MAX_NUMBER_LENGTH = 1000

/** A number that `JSON.parse` would change. A match inside a string only costs the slower reading. */
const FRAGILE_NUMBER = /(?:^|"\s*:|[,[])\s*(?:-0(?![.\d])|-?(?:[\d.]{16}|\d+(?:\.0+(?!\d)|(?:\.\d+)?[eE])))/

const NUMBER = /-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?/y
// biome-ignore lint/suspicious/noControlCharactersInRegex: JSON forbids them in strings
const PLAIN_TEXT = /[^"\\\x00-\x1f]*/y

/** Reads what `JSON.parse` cannot: exact numbers, and a position for each mistake without the cost of an `Error`. */
class ExactReader {
  private at = 0

  constructor(
    private readonly text: string,
    private readonly allowsDuplicateKeys: boolean,
  ) {}

  document(): Value | Failure {
    const value = this.value(0)
    if (value instanceof Failure) return value
    return Number.isNaN(this.next()) ? value : this.mistake('the end of the text')
  }

  private mistake(expected: string): Failure {
    return invalid('InvalidJson', `not JSON: expected ${expected} at character [${this.at + 1}]`)
  }

  /** The next character that is not white space, left unread. */
  private next(): number {
    let code = this.text.charCodeAt(this.at)
    while (code === 32 || code === 10 || code === 13 || code === 9) code = this.text.charCodeAt(++this.at)
    return code
  }

  private take(code: number): boolean {
    if (this.next() !== code) return false
    this.at++
    return true
  }

  private word(word: string): boolean {
    if (!this.text.startsWith(word, this.at)) return false
    this.at += word.length
    return true
  }

  private value(depth: number): Value | Failure {
    const code = this.next()
    if (code === 0x22) return this.string()
    if (code === 0x7b || code === 0x5b) {
      if (depth >= MAX_DEPTH) return invalid('TooDeep', `nested deeper than the limit of ${MAX_DEPTH} levels`)
      this.at++
      return code === 0x7b ? this.fields(depth + 1) : this.list(depth + 1)
    }
    if (code <= 0x39) return this.number()
    if (this.word('true')) return true
    if (this.word('false')) return false
    return this.word('null') ? null : this.mistake('a value')
  }

  private number(): Value | Failure {
    NUMBER.lastIndex = this.at
    const match = NUMBER.exec(this.text)
    if (match === null) return this.mistake('a value')
    if (match[0].length > MAX_NUMBER_LENGTH)
      return invalid('NumberTooLong', `a number has over ${MAX_NUMBER_LENGTH} digits`)
    this.at = NUMBER.lastIndex
    return jsonNumber(match[0])
  }

  private string(): string | Failure {
    const start = this.at++
    for (let escaped = false; this.at <= this.text.length; escaped = true) {
      PLAIN_TEXT.lastIndex = this.at
      PLAIN_TEXT.test(this.text)
      this.at = PLAIN_TEXT.lastIndex
      const code = this.text.charCodeAt(this.at)
      if (code === 0x22) {
        this.at++
        return escaped
          ? (JSON.parse(this.text.slice(start, this.at)) as string)
          : this.text.slice(start + 1, this.at - 1)
      }
      if (code !== 0x5c) break
      if (!/^(?:["\\/bfnrt]|u[\da-fA-F]{4})/.test(this.text.slice(this.at + 1, this.at + 6)))
        return this.mistake('a valid escape')
      this.at += 2
    }
    return this.mistake('a closing quote')
  }

  private fields(depth: number): Fields | Failure {
    const fields: Fields = {}
    if (this.take(0x7d)) return fields
    do {
      const key = this.next() === 0x22 ? this.string() : this.mistake('a key in double quotes')
      if (key instanceof Failure) return key
      if (!this.allowsDuplicateKeys && Object.hasOwn(fields, key))
        return invalid('DuplicateKey', `an object has the key ${quoted(key)} twice at character [${this.at}]`)
      const value = this.take(0x3a) ? this.value(depth) : this.mistake('a colon')
      if (value instanceof Failure) return value
      putKey(fields, key, value)
    } while (this.take(0x2c))
    return this.take(0x7d) ? fields : this.mistake('a comma or a closing brace')
  }

  private list(depth: number): Value[] | Failure {
    const list: Value[] = []
    if (this.take(0x5d)) return list
    do {
      const value = this.value(depth)
      if (value instanceof Failure) return value
      list.push(value)
    } while (this.take(0x2c))
    return this.take(0x5d) ? list : this.mistake('a comma or a closing bracket')
  }
}

function mayBeTooDeep(text: string): boolean {
  if (text.length <= 2 * MAX_DEPTH) return false
  let opened = 0
  for (const bracket of '{[') {
    for (let at = text.indexOf(bracket); at >= 0 && opened <= MAX_DEPTH; at = text.indexOf(bracket, at + 1)) opened++
  }
  return opened > MAX_DEPTH
}

/** No fewer than the keys in valid JSON text: the colons that follow a quote which is not plainly escaped. */
function mostKeysWritten(text: string): number {
  let count = 0
  for (let colon = text.indexOf(':'); colon >= 0; colon = text.indexOf(':', colon + 1)) {
    let at = colon - 1
    while (text.charCodeAt(at) <= 0x20) at--
    if (text.charCodeAt(at) === 0x22 && (text.charCodeAt(at - 1) !== 0x5c || text.charCodeAt(at - 2) === 0x5c)) count++
  }
  return count
}

function keysKept(value: Value | undefined): number {
  if (typeof value !== 'object' || value === null) return 0
  let count = 0
  if (Array.isArray(value)) for (const item of value) count += keysKept(item)
  else for (const key in value) count += 1 + keysKept((value as Fields)[key])
  return count
}

/** `JSON.parse` throws, which is slow. So after a mistake the exact reader takes the next texts too. */
let exactReadsLeft = 0

function parseAnyLayout(text: string, allowsDuplicateKeys: boolean): Value | Failure {
  if (exactReadsLeft > 0) exactReadsLeft--
  else if (!FRAGILE_NUMBER.test(text) && !mayBeTooDeep(text)) {
    try {
      const value = JSON.parse(text) as Value
      if (allowsDuplicateKeys || keysKept(value) === mostKeysWritten(text)) return value
    } catch {
      exactReadsLeft = 8
    }
  }
  return new ExactReader(text, allowsDuplicateKeys).document()
}

const layouts = new Layouts()

/** Parses JSON, keeping each number's type and digits. As in the engines, a repeated key fails, since a value would be lost. */
export function parseJson(text: string, allowsDuplicateKeys = false): Value | Failure {
  const known = layouts.read(text)
  if (known !== undefined) return known
  const value = parseAnyLayout(text, allowsDuplicateKeys)
  if (!allowsDuplicateKeys && !(value instanceof Failure)) layouts.missed(text)
  return value
}
