import { ConfigError } from '../../support/errors.js'
import { matchAt } from '../regex/match-at.js'

/** The groups of an Oniguruma expression. Everything else in it stays as text. */
export interface Group {
  /** Such as `(?:`, `(?=` or `(?i:`. It is `(` for a group that captures. */
  readonly open: string
  /** Any text, since the engines allow names that Oniguruma itself would not. */
  readonly name?: string
  readonly items: readonly Item[]
}

export interface Item {
  readonly atom: string | Group
  /** Its quantifiers as written, or nothing. */
  readonly repeat: string
}

export function groupOf(open: string, items: readonly Item[], name?: string): Item {
  return { atom: { open, name, items }, repeat: '' }
}

export function textItem(atom: string): Item {
  return { atom, repeat: '' }
}

const NAMED_OPEN = /\(\?(?:<([^=!>\d][^>]*)>|'([^'\d][^']*)')/y
const OPEN = /\((?:\?(?:<?[=!]|[>~]|[a-z-]*:))?/y
const FLAGS = /\(\?[a-z-]+\)/y
const COMMENT = /\(\?#(?:\\.|[^\\)])*\)/sy
const SPACING = /(?:\s|#.*)+/y
const REPEAT = /(?:[*+?]|\{(?:\d+(?:,\d*)?|,\d+)\})+/y
const SIMPLE = /\\[kg](?:<[^>]*>|'[^']*')|\\[pPx]\{[^}]*\}|\\?./suy
const CLASS_PART = /\[\^?\]?|\\?./suy
/** The engines read these as plain letters, and newer versions of Oniguruma do not. */
const PLAIN_LETTER = /^\\([yYNOoQE])$/
const MAX_NESTING = 500

class OutlineReader {
  private at = 0

  constructor(
    private readonly source: string,
    private readonly numbersGroups: boolean,
  ) {}

  whole(): Item[] {
    const items = this.items(false, 0)
    if (this.at < this.source.length) throw new ConfigError('a ) has no ( before it; escape it as \\)')
    return items
  }

  private read(sticky: RegExp): RegExpExecArray | null {
    const match = matchAt(sticky, this.source, this.at)
    if (match !== null) this.at = sticky.lastIndex
    return match
  }

  private skipComments(spaced: boolean): void {
    while (this.read(COMMENT) !== null || (spaced && this.read(SPACING) !== null));
  }

  private items(spaced: boolean, depth: number): Item[] {
    if (depth > MAX_NESTING) throw new ConfigError(`groups nest deeper than ${MAX_NESTING} levels; flatten them`)
    const items: Item[] = []
    for (this.skipComments(spaced); this.at < this.source.length && this.source[this.at] !== ')'; ) {
      const flags = this.read(FLAGS)?.[0].replace(')', ':')
      // Flags open a group that runs to the end of the enclosing one, and so takes in any later `|`.
      if (flags !== undefined) return [...items, groupOf(flags, this.items(isSpaced(flags, spaced), depth + 1))]
      const atom = this.source[this.at] === '(' ? this.group(spaced, depth) : this.text()
      this.skipComments(spaced)
      items.push({ atom, repeat: this.read(REPEAT)?.[0] ?? '' })
      this.skipComments(spaced)
    }
    return items
  }

  private group(spaced: boolean, depth: number): Group {
    const [, angled, quoted] = this.read(NAMED_OPEN) ?? []
    const name = angled ?? quoted
    const open = name === undefined ? this.read(OPEN)![0] : '('
    if (open === '(' && name === undefined && this.source[this.at] === '?')
      throw new ConfigError(
        `the group ${this.source.slice(this.at - 1, this.at + 3)}… is of no supported kind; use (?<name>…)`,
      )
    const items = this.items(isSpaced(open, spaced), depth + 1)
    if (this.source[this.at++] !== ')') throw new ConfigError('a ( is never closed; add a ) or escape it as \\(')
    return { open: open === '(' && name === undefined && !this.numbersGroups ? '(?:' : open, name, items }
  }

  private text(): string {
    if (this.source[this.at] !== '[') return this.read(SIMPLE)![0].replace(PLAIN_LETTER, '$1')
    const start = this.at
    let depth = 0
    do {
      const part = this.read(CLASS_PART)?.[0]
      if (part === undefined) throw new ConfigError('a [ is never closed; add a ] or escape it as \\[')
      if (part === ']') depth--
      else if (part.startsWith('[')) depth++
    } while (depth > 0)
    return this.source.slice(start, this.at)
  }
}

function isSpaced(open: string, outside: boolean): boolean {
  return open.includes('x') ? !/-.*x/.test(open) : outside
}

/** Whether `test` holds for any item at any depth. */
export function someItem(items: readonly Item[], test: (item: Item) => boolean): boolean {
  return items.some((item) => test(item) || (typeof item.atom !== 'string' && someItem(item.atom.items, test)))
}

export function isCapture({ atom }: Item): boolean {
  return typeof atom !== 'string' && atom.open === '('
}

/** Unnamed groups capture only where a numbered back-reference needs them, which the engines forbid beside names. */
export function outline(source: string): Item[] {
  const items = new OutlineReader(source, false).whole()
  if (!someItem(items, ({ atom }) => typeof atom === 'string' && /^\\[1-9]$/.test(atom))) return items
  if (!someItem(items, isCapture)) return new OutlineReader(source, true).whole()
  // Two or three digits are an octal escape.
  if (/(?<!\\)(?:\\\\)*\\[1-9](?!\d)/.test(source))
    throw new ConfigError('a numbered back-reference cannot stand beside named captures; use \\k<name>')
  return items
}
