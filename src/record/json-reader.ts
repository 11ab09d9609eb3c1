import { MAX_DEPTH } from './depth.js'
import { ExactReader } from './exact-json.js'
import { Failure } from './failure.js'
import { Layouts } from './json-layouts.js'
import type { Fields, Value } from './value.js'

/** A number that `JSON.parse` would change. A match inside a string only costs the slower reading. */
const FRAGILE_NUMBER = /(?:^|"\s*:|[,[])\s*(?:-0(?![.\d])|-?(?:[\d.]{16}|\d+(?:\.0+(?!\d)|(?:\.\d+)?[eE])))/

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
