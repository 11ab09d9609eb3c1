import { ConfigError } from '../../support/errors.js'
import {
  type CharacterSet,
  complement,
  escapeCodePoint,
  intersection,
  members,
  namedClass,
  otherCases,
  union,
} from './character-set.js'
import { matchAt } from './match-at.js'

export const VERTICAL_SPACE = '\\n-\\r\\x85\\u2028\\u2029'
const HORIZONTAL_SPACE = ' \\t\\xa0\\u1680\\u180e\\u2000-\\u200a\\u202f\\u205f\\u3000'
const SHORTHANDS: Record<string, string> = { d: 'Digit', s: 'Space', w: 'Word' }
const CONTROLS: Record<string, number> = { t: 9, n: 10, f: 12, r: 13, a: 7, e: 27 }
const MAX_NESTING = 200

/** Rewrites `\Q…\E` as escaped characters, as Java does before it parses. */
function unquote(source: string): string {
  return source.replace(/\\Q(.*?)(?:\\E|$)|\\./gs, (whole, text?: string) =>
    text === undefined
      ? whole
      : [...text].map((character) => `\\x{${character.codePointAt(0)!.toString(16)}}`).join(''),
  )
}

/** Reads the parts of a Java pattern that stand for one character: literals, escapes and classes. */
export class JavaScanner {
  protected readonly text: string
  protected at = 0
  private depth = 0

  constructor(
    private readonly original: string,
    /** The letters of the flags in force, as `(?…)` spells them. */
    protected flags: string,
  ) {
    this.text = unquote(original)
  }

  protected refuse(problem: string): never {
    throw new ConfigError(`the regular expression ${JSON.stringify(this.original)} ${problem}`)
  }

  protected has(flag: string): boolean {
    return this.flags.includes(flag)
  }

  protected take(token: string): boolean {
    const found = this.text.startsWith(token, this.at)
    if (found) this.at += token.length
    return found
  }

  /** `sticky` must have the `y` flag. */
  protected read(sticky: RegExp): RegExpExecArray | null {
    const match = matchAt(sticky, this.text, this.at)
    if (match !== null) this.at = sticky.lastIndex
    return match
  }

  protected skipComments(): void {
    if (this.has('x')) this.read(/(?:[ \t-\r]|#.*)*/y)
  }

  protected nested<T>(read: () => T): T {
    if (++this.depth > MAX_NESTING) this.refuse(`nests deeper than ${MAX_NESTING} levels; flatten it`)
    const result = read()
    this.depth--
    return result
  }

  protected range(first: number, last: number): string {
    const span = first === last ? escapeCodePoint(first) : `${escapeCodePoint(first)}-${escapeCodePoint(last)}`
    return this.has('i') ? span + otherCases(first, last, this.has('u') || this.has('U')) : span
  }

  /** A code point, or the set that an escape such as `\d` stands for. */
  protected character(): number | CharacterSet {
    if (!this.take('\\')) return this.codePoint()
    const [, letter, braced, single] = this.read(/([dswhvDSWHV]|[pP](?=.))(?:(?<=[pP])(?:\{([^}]*)\}|(.)))?/y) ?? []
    if (letter === undefined) return this.escaped()
    const set = members(this.classMembers(letter.toLowerCase(), braced ?? single))
    return letter === letter.toLowerCase() ? set : complement(set)
  }

  private classMembers(letter: string, property: string | undefined): string {
    if (letter === 'h') return HORIZONTAL_SPACE
    if (letter === 'v') return VERTICAL_SPACE
    let name = property ?? SHORTHANDS[letter]!
    if (this.has('i')) name = name.replace(/^(?:Lower|Upper)$/, 'Alpha').replace(/^L[lut]$/, 'LC')
    return namedClass(name, this.has('U')) ?? this.refuse(`names the unknown class \\p{${name}}; use a range instead`)
  }

  private codePoint(): number {
    const code = this.text.codePointAt(this.at) ?? this.refuse('ends too soon; close each [ and double a literal \\')
    this.at += code > 0xffff ? 2 : 1
    return code
  }

  private escaped(): number {
    const pair = this.read(/u(d[89ab][\da-f]{2})\\u(d[c-f][\da-f]{2})/iy)
    if (pair !== null) return String.fromCharCode(Number(`0x${pair[1]}`), Number(`0x${pair[2]}`)).codePointAt(0)!
    const hex = this.read(/x[\da-fA-F]{2}|x\{0*(?:10|[\da-fA-F])?[\da-fA-F]{1,4}\}|u[\da-fA-F]{4}/y)
    if (hex !== null) return Number.parseInt(hex[0].replace(/[xu{}]/g, ''), 16)
    const octal = this.read(/0(?:[0-3][0-7]{2}|[0-7]{1,2})/y)
    if (octal !== null) return Number.parseInt(octal[0], 8)
    if (this.take('c')) return this.codePoint() ^ 64
    const letter = this.read(/[a-zA-Z\d]/y)?.[0]
    if (letter === undefined) return this.codePoint()
    return CONTROLS[letter] ?? this.refuse(`has the unsupported escape \\${letter}; remove or double the backslash`)
  }

  /** Reads on from just after a `[`. */
  protected characterClass(): CharacterSet {
    const negated = this.take('^')
    const operands: CharacterSet[][] = [[]]
    for (let first = true; ; first = false) {
      this.skipComments()
      if (!first && this.take(']')) break
      if (this.take('&&')) operands.push([])
      else operands.at(-1)!.push(this.take('[') ? this.nested(() => this.characterClass()) : this.classItem())
    }
    const sets = operands.filter((items) => items.length > 0).map(union)
    if (sets.length === 0) this.refuse('has an empty class; remove it')
    const set = sets.reduce(intersection)
    return negated ? complement(set) : set
  }

  private classItem(): CharacterSet {
    const first = this.character()
    if (typeof first !== 'number') return first
    const last = this.read(/-(?![[\]])/y) === null ? first : this.character()
    if (typeof last !== 'number' || last < first) this.refuse('has a range that runs backwards; escape the - as \\-')
    return members(this.range(first, last))
  }
}
