import { MAX_DEPTH, tooDeep } from './depth.js'
import { Failure, invalid, quoted } from './failure.js'
import { jsonNumber } from './number-text.js'
import { type Fields, putKey, type Value } from './value.js'

/** Longer than any number that means something, and reading digits into a `bigint` takes quadratic time. */
const MAX_NUMBER_LENGTH = 1000

const NUMBER = /-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?/y
// biome-ignore lint/suspicious/noControlCharactersInRegex: JSON forbids them in strings
const PLAIN_TEXT = /[^"\\\x00-\x1f]*/y

/** Reads what `JSON.parse` cannot: exact numbers, and a position for each mistake without the cost of an `Error`. */
export class ExactReader {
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
      if (depth >= MAX_DEPTH) return tooDeep()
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
