import { Failure, failed } from '../../record/failure.js'
import { parseJson } from '../../record/json-reader.js'
import type { Value } from '../../record/value.js'

/** Where the string that opens at `start` ends, just past its closing quote. */
function stringEnd(text: string, start: number): number {
  for (let at = text.indexOf('"', start + 1); at >= 0; at = text.indexOf('"', at + 1)) {
    let backslashes = 0
    while (text.charCodeAt(at - 1 - backslashes) === 0x5c) backslashes++
    if (backslashes % 2 === 0) return at + 1
  }
  return text.length
}

/** Where the comment that opens at `start` ends, or `start` where none does. */
function commentEnd(text: string, start: number): number {
  if (text[start] !== '/') return start
  const isBlock = text[start + 1] === '*'
  if (!isBlock && text[start + 1] !== '/') return start
  const close = isBlock ? '*/' : '\n'
  const at = text.indexOf(close, start + 2)
  if (at >= 0) return at + close.length
  return isBlock ? -1 : text.length
}

/** The text without what the engines let pass: a byte-order mark, comments and, if asked, all after the first value. */
function plainJson(text: string, firstValueOnly: boolean): string {
  let json = ''
  let depth = 0
  let started = false
  let copied = text.startsWith('\ufeff') ? 1 : 0
  let at = copied
  while (at < text.length) {
    const found = text[at]!
    const afterComment = commentEnd(text, at)
    if (afterComment < 0) return json + text.slice(copied)
    const isSpace = afterComment > at || ' \t\r\n'.includes(found)
    if (firstValueOnly && isSpace && started && depth === 0) break
    started ||= !isSpace
    if (afterComment > at) {
      json += `${text.slice(copied, at)} `
      copied = at = afterComment
      continue
    }
    at = found === '"' ? stringEnd(text, at) : at + 1
    if (found === '{' || found === '[') depth++
    else if (found === '}' || found === ']') depth--
    if (firstValueOnly && depth === 0 && '"}]'.includes(found)) break
  }
  return json + text.slice(copied, at)
}

interface JsonRules {
  readonly allowsDuplicateKeys: boolean
  readonly allowsTrailingText: boolean
}

/** Parses JSON as the engines' `json` processor does. Empty text is null. */
export function readJson(text: string, rules: JsonRules): Value | Failure {
  let value = parseJson(text, rules.allowsDuplicateKeys)
  if (!(value instanceof Failure)) return value
  const json = plainJson(text, rules.allowsTrailingText)
  if (/^[ \t\r\n]*$/.test(json)) return null
  if (json !== text) value = parseJson(json, rules.allowsDuplicateKeys)
  return value instanceof Failure ? failed(value.code, value.message) : value
}
