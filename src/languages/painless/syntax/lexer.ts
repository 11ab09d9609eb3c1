import { matchAt } from '../../regex/match-at.js'
import type { Source } from './source.js'

export interface Token {
  /** A `member` is what follows a dot, where keywords and digits are plain names. */
  readonly kind: 'word' | 'member' | 'number' | 'string' | 'regex' | 'symbol' | 'end'
  /** For a string, its value. For a regex, the literal with its slashes and flags. */
  readonly text: string
  readonly at: number
}

const BLANK = /\s+|\/\/[^\r\n]*|\/\*[\s\S]*?\*\//y
const WORD = /[A-Za-z_$]\w*/y
const MEMBER = /[A-Za-z_]\w*|\d+/y
const NUMBER = /0[xX][\da-fA-F]+[lL]?|\d+[lL]|\d+(?:\.\d+)?(?:[eE][+-]?\d+)?[fFdD]?/y
const REGEX = /\/(?:[^/\\\n]|\\.)+\/[cilmsUux]*/y
const SYMBOL = /===|!==|==~|=~|\?[.:]|::|->|\+\+|--|&&|\|\||(?:>>>|>>|<<|[-+*/%&|^<>=!])=?|[{}[\]().,;:?~]/y

/** After a value a slash divides, and anywhere else it opens a regex. */
function endsValue(token: Token | undefined): boolean {
  if (token === undefined) return false
  if (token.kind === 'symbol') return [')', ']', '++', '--'].includes(token.text)
  return token.kind !== 'word' || token.text !== 'return'
}

function readString(source: Source, start: number): [value: string, end: number] {
  const { text } = source
  const quote = text[start]
  let value = ''
  for (let at = start + 1; at < text.length; at++) {
    if (text[at] === quote) return [value, at + 1]
    if (text[at] === '\\' && text[++at] !== quote && text[at] !== '\\') {
      throw source.mistake(at - 1, `a string's only escapes are \\\\ and \\${quote}; write the character itself`)
    }
    value += text[at]
  }
  throw source.mistake(start, `this string is never closed; end it with ${quote}`)
}

function readToken(source: Source, at: number, previous: Token | undefined): Token {
  const attempt = (kind: Token['kind'], pattern: RegExp): Token | undefined => {
    const text = matchAt(pattern, source.text, at)?.[0]
    return text === undefined ? undefined : { kind, text, at }
  }
  if (source.text.startsWith('/*', at)) throw source.mistake(at, 'this comment is never closed; end it with */')
  const followsDot = previous?.kind === 'symbol' && previous.text.endsWith('.')
  const token =
    (followsDot ? attempt('member', MEMBER) : undefined) ??
    attempt('word', WORD) ??
    attempt('number', NUMBER) ??
    (endsValue(previous) ? undefined : attempt('regex', REGEX)) ??
    attempt('symbol', SYMBOL)
  if (token === undefined) throw source.mistake(at, `unexpected character ${JSON.stringify(source.text[at])}`)
  return token
}

export function tokenize(source: Source): Token[] {
  const { text } = source
  const tokens: Token[] = []
  let at = 0
  while (at < text.length) {
    const blank = matchAt(BLANK, text, at)?.[0]
    if (blank !== undefined) at += blank.length
    else if (text[at] === '"' || text[at] === "'") {
      const [value, end] = readString(source, at)
      tokens.push({ kind: 'string', text: value, at })
      at = end
    } else {
      const token = readToken(source, at, tokens.at(-1))
      tokens.push(token)
      at += token.text.length
    }
  }
  tokens.push({ kind: 'end', text: '', at })
  return tokens
}
