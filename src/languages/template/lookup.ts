import { failed } from '../../record/failure.js'
import { childOf, dynamicField, field } from '../../record/field.js'
import type { IngestRecord } from '../../record/record.js'
import type { Value } from '../../record/value.js'
import { type Code, js } from '../../support/codegen.js'

/** The values of the enclosing sections, innermost first. */
export interface Scope {
  readonly value: Value
  readonly outer: Scope | undefined
}

const INDEX = /^[+-]?\d+$/

/** Unlike a field path, a name can be a key that holds dots, a list has a `size` and a string a `length`. */
function find(start: Value | undefined, name: string, keys: readonly string[]): Value | undefined {
  const whole = childOf(start, name)
  if (whole !== undefined) return whole
  let value = start
  for (const key of keys) {
    if (key === 'size' && Array.isArray(value)) value = value.length
    else if (key === 'length' && typeof value === 'string') value = value.length
    else if (Array.isArray(value) && INDEX.test(key) && childOf(value, key) === undefined)
      throw failed('InvalidPath', `Failed to get value for ${name}: the list has no item ${key}`)
    else value = childOf(value, key)
  }
  return value
}

function inScopes(scope: Scope | undefined, name: string, keys: readonly string[]): Value | undefined {
  for (let current = scope; current !== undefined; current = current.outer) {
    const value = find(current.value, name, keys)
    if (value !== undefined) return value
  }
  return undefined
}

function rootOf(record: IngestRecord, name: string): Value {
  return name === '_ingest' ? record.ingestFields() : record.doc
}

function inRecord(name: string, keys: readonly string[]): Code {
  const [first, ...rest] = keys
  const isPrefixed = first === '_ingest' || first === '_source'
  if (isPrefixed && rest.length === 0) return js`${rootOf}(r, ${first})`
  if (
    keys.some((key) => key === 'size' || key === 'length' || key === '' || INDEX.test(key)) ||
    dynamicField(name) === undefined
  ) {
    return isPrefixed ? js`${find}(${rootOf}(r, ${first}), ${name}, ${rest})` : js`${find}(r.doc, ${name}, ${keys})`
  }
  const byPath = js`${field(name)}.get(r)`
  return rest.length === 0 || isPrefixed ? byPath : js`(r.doc[${name}] ?? ${byPath})`
}

/** An expression for a name's value, given the record `r` and, inside a section, the scope `s`. */
export function lookupCode(name: string, inSection: boolean): Code {
  if (name === '.') return inSection ? js`s.value` : js`r.doc`
  const keys = name.split('.')
  const fromRecord = inRecord(name, keys)
  return inSection ? js`((v = ${inScopes}(s, ${name}, ${keys})) !== undefined ? v : ${fromRecord})` : fromRecord
}
