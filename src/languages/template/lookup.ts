import { failed } from '../../record/failure.js'
import { childOf, dynamicField, field } from '../../record/field.js'
import type { IngestRecord } from '../../record/record.js'
import { getKey, isFields, type Value } from '../../record/value.js'
import { type Code, js } from '../../support/codegen.js'

/** The values of the enclosing sections, innermost first. */
export interface Scope {
  readonly value: Value
  readonly outer: Scope | undefined
  /** The list items that the outermost section, with all those inside it, has rendered so far. */
  readonly tally: { items: number }
}

const INDEX = /^[+-]?\d+$/

function member(parent: Value, key: string, name: string): Value | undefined {
  if (key === 'length' && typeof parent === 'string') return parent.length
  const child = childOf(parent, key)
  if (!Array.isArray(parent)) return child
  if (child !== undefined) return child ?? undefined
  if (INDEX.test(key)) throw failed('InvalidPath', `Failed to get value for ${name}: the list has no item ${key}`)
  return key === 'size' ? parent.length : undefined
}

/**
 * Unlike a field path, a name can be a key that holds dots, a list has a `size` and a string a `length`. `undefined`
 * sends the search on to the outer scope, which the engines do not do once only the last of several keys is missing.
 */
function find(start: Value, name: string, keys: readonly string[]): Value | undefined {
  const whole = isFields(start) ? getKey(start, name) : undefined
  if (whole !== undefined || start === null) return whole
  let value: Value | undefined = start
  for (let i = 0; i < keys.length && value !== null; i++) {
    value = member(value, keys[i]!, name)
    if (value === undefined) return i > 0 && i === keys.length - 1 ? null : undefined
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
