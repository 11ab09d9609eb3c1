import type { ConfigError } from '../../../support/errors.js'
import type { Token } from './lexer.js'
import type { Source } from './source.js'
import type { Type } from './tree.js'

const MAX_NESTING = 128
const KEYWORDS = new Set(
  'if else while do for in continue break return new try catch throw this instanceof true false null'.split(' '),
)
/** As in `java.time.format.DateTimeFormatter`. */
const MAX_NAME_PARTS = 5

/** Reads tokens, names and types. */
export class Cursor {
  protected position = 0
  private nesting = 0

  constructor(
    private readonly source: Source,
    private readonly tokens: readonly Token[],
    private readonly isType: (name: string) => boolean,
  ) {}

  protected peek(ahead = 0): Token {
    return this.tokens[this.position + ahead] ?? this.tokens.at(-1)!
  }

  protected take(): Token {
    const token = this.peek()
    this.position++
    return token
  }

  protected sees(text: string, ahead = 0): boolean {
    const token = this.peek(ahead)
    return token.text === text && (token.kind === 'symbol' || token.kind === 'word')
  }

  protected seesName(ahead = 0): boolean {
    const token = this.peek(ahead)
    return token.kind === 'word' && !KEYWORDS.has(token.text)
  }

  protected accept(text: string): boolean {
    const found = this.sees(text)
    if (found) this.position++
    return found
  }

  protected expect(text: string): void {
    if (!this.accept(text)) throw this.expected(`"${text}"`)
  }

  protected mistake(problem: string): ConfigError {
    return this.source.mistake(this.peek().at, problem)
  }

  protected expected(what: string): ConfigError {
    const { kind, text } = this.peek()
    const found = kind === 'end' ? 'the end of the script' : JSON.stringify(text.slice(0, 40))
    return this.mistake(`expected ${what} but found ${found}`)
  }

  protected name(): string {
    if (!this.seesName()) throw this.expected('a name')
    return this.take().text
  }

  protected nested<T>(parse: () => T): T {
    if (++this.nesting > MAX_NESTING) throw this.mistake(`nested deeper than ${MAX_NESTING} levels; split it up`)
    const result = parse()
    this.nesting--
    return result
  }

  /** Items between commas, up to and including `close`. */
  protected separated<T>(close: string, item: () => T): T[] {
    const items: T[] = []
    if (this.accept(close)) return items
    do items.push(item())
    while (this.accept(','))
    this.expect(close)
    return items
  }

  /** Takes the longest dotted name that is a type, with its array dimensions. Takes nothing where there is none. */
  protected optionalType(): Type | undefined {
    if (!this.seesName()) return undefined
    let type: Type | undefined
    let length = 0
    let name = this.peek().text
    for (let part = 0; part < MAX_NAME_PARTS; part++) {
      const simple = name.replace(/^java\.(?:[a-z]+\.)+/, '')
      if (this.isType(simple)) [type, length] = [simple, 2 * part + 1]
      if (!this.sees('.', 2 * part + 1)) break
      name += `.${this.peek(2 * part + 2).text}`
    }
    if (type === undefined) return undefined
    for (this.position += length; this.sees('[') && this.sees(']', 1); this.position += 2) type += '[]'
    return type
  }

  protected type(): Type {
    const type = this.optionalType()
    if (type !== undefined) return type
    throw this.seesName() ? this.mistake(`the class ${this.peek().text} is not supported`) : this.expected('a type')
  }

  /** Takes a type only where `follows` holds after it. */
  protected typeBefore(follows: () => boolean): Type | undefined {
    const start = this.position
    const type = this.optionalType()
    if (type !== undefined && follows()) return type
    this.position = start
    return undefined
  }
}
