import { REDACTED } from './format.js'

const TOKEN = /"(?:[^"\\]|\\.)*"|\{\s*\}|\[\s*\]|[{}[\],:]|[^\s{}[\],:]+/g
const LONGEST = 64 * 1024
const DEEPEST = 20

interface Piece {
  kind: 'punctuation' | 'key' | 'text' | 'value'
  text: string
}

function isJson(text: string): boolean {
  try {
    return typeof JSON.parse(text.replaceAll(REDACTED, '0')) === 'object'
  } catch {
    return false
  }
}

/**
 * JSON laid out on lines, or `undefined` for other text. Only white space changes: parsing and printing would alter
 * numbers and drop repeated keys.
 */
export function indented(json: string): Piece[] | undefined {
  if (json.length > LONGEST || !isJson(json)) return undefined
  const tokens = json.match(TOKEN) ?? []
  let depth = 0
  const newLine = (): string => `\n${'  '.repeat(Math.min(depth, DEEPEST))}`
  return tokens.map((token, i): Piece => {
    if (token === '{' || token === '[') depth++
    if (token === '}' || token === ']') depth--
    if (/^[{[,]$/.test(token)) return { kind: 'punctuation', text: token + newLine() }
    if (/^[}\]]$/.test(token)) return { kind: 'punctuation', text: newLine() + token }
    if (token === ':') return { kind: 'punctuation', text: ': ' }
    return { kind: tokens[i + 1] === ':' ? 'key' : token.startsWith('"') ? 'text' : 'value', text: token }
  })
}
