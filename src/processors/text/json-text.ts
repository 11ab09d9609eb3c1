import { Failure, failed } from '../../record/failure.js'
import { parseJson } from '../../record/json-reader.js'
import { isFields, type Value } from '../../record/value.js'

/** Where the string that opens at `start` ends, just past its closing quote. */
function stringEnd(text: string, start: number): number {
  for (let at = text.indexOf('"', start + 1); at >= 0; at = text.indexOf('"', at + 1)) {
    let backslashes = 0
    while (text.charCodeAt(at - 1 - backslashes) === 0x5c) backslashes++
    if (backslashes % 2 === 0) return at + 1
  }
  return text.length
}

function keysWritten(json: string): number {
  let count = 0
  for (let at = 0; at < json.length; ) {
    const code = json.charCodeAt(at)
    if (code === 0x3a) count++
    at = code === 0x22 ? stringEnd(json, at) : at + 1
  }
  return count
}

function keysKept(value: Value | undefined): number {
  let count = 0
  if (Array.isArray(value)) for (const item of value) count += keysKept(item)
  else if (isFields(value)) for (const key in value) count += 1 + keysKept(value[key])
  return count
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

export interface JsonRules {
  readonly allowsDuplicateKeys: boolean
  readonly allowsTrailingText: boolean
}

/** Parses JSON as the engines' `json` processor does. Empty text is null. */
export function readJson(text: string, rules: JsonRules): Value | Failure {
  let json = text
  let value = parseJson(json)
  if (value instanceof Failure) {
    json = plainJson(text, rules.allowsTrailingText)
    if (/^[ \t\r\n]*$/.test(json)) return null
    if (json !== text) value = parseJson(json)
    if (value instanceof Failure) return failed(value.code, value.message)
  }
  if (rules.allowsDuplicateKeys || keysWritten(json) === keysKept(value)) return value
  return failed('DuplicateKey', 'a JSON object has the same key twice; set allow_duplicate_keys to keep the last value')
}
