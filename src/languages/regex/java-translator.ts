import { escapeCodePoint, namedClass, setSource } from './character-set.js'
import { JavaScanner, VERTICAL_SPACE } from './java-scanner.js'

export interface Translation {
  readonly source: string
  readonly flags: string
  /** For each Java group number, its number in `source`. They differ where an atomic group takes up a capture. */
  readonly groups: readonly number[]
  /** The Java number of each named group. */
  readonly names: ReadonlyMap<string, number>
  /** The only text that the pattern matches, where it is that simple. */
  readonly literal: string | undefined
}

/** Literals are always escaped, so these marks cannot come from the pattern. They become numbers at the end. */
const MARK = /<<(\w+)>>|<<=(\w+)>>/g
const capture = (label: string, body: string): string => `<<${label}>>${body})`
const reference = (label: string): string => `<<=${label}>>`

function repeated(atom: string, count: string, mode: string): string {
  // JavaScript refuses an optional group that matches nothing, where Java takes it and keeps its captures.
  if (!/^(?:\?|\{0,1\})$/.test(count) || !atom.endsWith(')')) return `(?:${atom})${count}${mode}`
  return mode === '?' ? `(?:|${atom})` : `(?:${atom}|)`
}

class Translator extends JavaScanner {
  private readonly names = new Map<string, number>()
  private groupCount = 0
  private atomicCount = 0
  private behind = false
  private hasCaselessReference = false
  private hasCasedLetter = false

  translate(): Translation {
    const marked = this.alternatives()
    if (this.at < this.text.length) this.refuse('has an unmatched ); escape it as \\)')
    if (this.hasCaselessReference && this.hasCasedLetter)
      this.refuse('ignores case in a back-reference but not throughout; start it with (?i)')
    const labels = ['0', ...[...marked.matchAll(MARK)].flatMap(([, label]) => label ?? [])]
    const source = marked.replace(MARK, (_, opened?: string, label = '') => {
      if (opened !== undefined) return '('
      return labels.includes(label) ? `(?:\\${labels.indexOf(label)})` : '[]'
    })
    const isLiteral = /^(?:\w|\\u\{(?!d[89a-f]..\})\w+\})+$/.test(source)
    return {
      source,
      flags: this.hasCaselessReference ? 'iu' : 'u',
      groups: Array.from({ length: this.groupCount + 1 }, (_, number) => labels.indexOf(String(number))),
      names: this.names,
      literal: isLiteral
        ? source.replace(/\\u\{(\w+)\}/g, (_, hex: string) => String.fromCodePoint(Number.parseInt(hex, 16)))
        : undefined,
    }
  }

  private alternatives(): string {
    let source = ''
    for (this.skipComments(); this.at < this.text.length && this.text[this.at] !== ')'; this.skipComments()) {
      source += this.take('|') ? '|' : this.quantified(this.atom())
    }
    return source
  }

  private quantified(atom: string): string {
    let source = atom
    for (let first = true; atom !== ''; first = false) {
      this.skipComments()
      const [, count, least, most, mode] = this.read(/([*+?]|\{(\d+)(?:,(\d*))?\})([?+]?)/y) ?? []
      if (count === undefined) break
      if (most && Number(most) < Number(least)) this.refuse(`has the backwards repeat ${count}; swap its numbers`)
      if (!first && least === undefined) this.refuse(`has nothing for ${count} to repeat; escape it as \\${count}`)
      // Java applies a second counted repeat to nothing.
      if (first) source = mode === '+' ? this.atomic(repeated(source, count, '')) : repeated(source, count, mode!)
    }
    return source
  }

  /** A look-ahead never gives back what it matched. A look-behind runs backwards, where this would not work. */
  private atomic(body: string): string {
    if (this.behind) return `(?:${body})`
    const label = `a${this.atomicCount++}`
    return `(?=${capture(label, body)})${reference(label)}`
  }

  private atom(): string {
    if (this.take('(')) return this.nested(() => this.group())
    if (this.take('[')) {
      this.hasCasedLetter ||= !this.has('i')
      return setSource(this.characterClass())
    }
    if (this.take('.')) return this.has('s') ? '[^]' : `[^${this.lineEnds()}]`
    if (this.take('^')) return this.has('m') ? `(?<![^${this.lineEnds()}])${this.outsideCrlf()}(?!$)` : '^'
    if (this.take('$')) return this.has('m') ? `(?![^${this.lineEnds()}])${this.outsideCrlf()}` : this.lastLineEnd()
    if (this.read(/(?=\{\d+(?:,\d*)?\})/y) !== null) return '(?:)'
    const dangling = this.read(/[*+?{]/y)?.[0]
    if (dangling !== undefined) this.refuse(`has nothing for ${dangling} to repeat; escape it as \\${dangling}`)
    return this.anchor() ?? this.backReference() ?? this.single()
  }

  private single(): string {
    const code = this.character()
    if (typeof code !== 'number') return setSource(code)
    this.hasCasedLetter ||= !this.has('i') && /\p{LC}/u.test(String.fromCodePoint(code))
    const choices = this.range(code, code)
    return choices === escapeCodePoint(code) ? choices : `[${choices}]`
  }

  private lineEnds(): string {
    return this.has('d') ? '\\n' : '\\n\\r\\x85\\u2028\\u2029'
  }

  private outsideCrlf(): string {
    return this.has('d') ? '' : '(?!(?<=\\r)\\n)'
  }

  private lastLineEnd(): string {
    return `(?=(?:${this.has('d') ? '' : '\\r\\n|'}[${this.lineEnds()}])?$)${this.outsideCrlf()}`
  }

  private anchor(): string | undefined {
    const letter = this.read(/\\([AzZRbB])/y)?.[1]
    if (letter === undefined) return undefined
    if (letter === 'A') return '^'
    if (letter === 'z') return '$'
    if (letter === 'Z') return this.lastLineEnd()
    if (letter === 'R') return `(?:\\r\\n|[${VERTICAL_SPACE}])`
    if (!this.has('U')) return `\\${letter}`
    const word = `[${namedClass('Word', true)}]`
    const boundary = `(?<=${word})(?!${word})|(?<!${word})(?=${word})`
    return letter === 'b' ? `(?:${boundary})` : `(?!${boundary})`
  }

  private backReference(): string | undefined {
    const [, digit, name] = this.read(/\\(?:([1-9])|k<(\w+)>)/y) ?? []
    if (digit === undefined && name === undefined) return undefined
    this.hasCaselessReference ||= this.has('i')
    if (name !== undefined)
      return reference(String(this.names.get(name) ?? this.refuse(`has no group named ${name} yet; add it`)))
    let number = digit!
    while (/\d/.test(this.text[this.at] ?? '') && Number(number + this.text[this.at]) <= this.groupCount)
      number += this.text[this.at++]
    return reference(number)
  }

  private group(): string {
    const { flags, behind } = this
    const [, on, off = '', end] = this.read(/\?([idmsuxU]*)(?:-([idmsuxU]*))?([:)])/y) ?? []
    if (end !== undefined) this.flags = [...flags, ...on!].filter((flag) => !off.includes(flag)).join('')
    if (end === ')') return ''
    const kind = end === ':' ? '?:' : this.read(/\?(?:<?[=!]|>)/y)?.[0]
    const number = kind === undefined ? this.openCapture() : undefined
    if (kind !== undefined && /[=!]/.test(kind)) this.behind = kind.includes('<')
    const body = this.alternatives()
    if (!this.take(')')) this.refuse('has an unclosed group; add a ) or escape the ( as \\(')
    this.flags = flags
    this.behind = behind
    if (kind === undefined) return capture(String(number), body)
    return kind === '?>' ? this.atomic(body) : `(${kind}${body})`
  }

  private openCapture(): number {
    const name = this.read(/\?<([a-zA-Z][a-zA-Z\d]*)>/y)?.[1]
    if (name === undefined && this.take('?'))
      this.refuse('has an unknown kind of group; a named one is (?<name>…), with only letters and digits in the name')
    this.groupCount++
    if (name !== undefined && this.names.has(name)) this.refuse(`has two groups named ${name}; rename one`)
    if (name !== undefined) this.names.set(name, this.groupCount)
    return this.groupCount
  }
}

/** Rewrites a Java pattern as JavaScript source, or refuses it with a `ConfigError`. */
export function translateJava(source: string, flags: string): Translation {
  const text = flags.includes('l') ? source.replace(/[^\w]/gu, '\\$&') : source
  return new Translator(text, flags).translate()
}
