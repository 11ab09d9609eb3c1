import { MAX_DEPTH } from '../../record/depth.js'
import { Failure, quoted } from '../../record/failure.js'
import { childOf } from '../../record/field.js'
import { jsonFormOf } from '../../record/instances.js'
import { Boxed, double, type Fields, isFields, putKey, TypedNumber, type Value } from '../../record/value.js'

/** One object held many times over is small in memory and vast as a document. */
const MAX_VALUES = 10_000_000

function unwritable(what: string, key: string): Failure {
  return new Failure('UNKNOWN', 'UnwritableDocument', `the stage left ${what} at ${quoted(key)}`)
}

/** The stage saw a bare number, so the number that it leaves takes the type that its place had. */
function retyped(value: number, before: Value | undefined): Value {
  if (before instanceof TypedNumber) {
    if (Object.is(before.value, value)) return before
    return before.kind === 'long' ? value : double(value)
  }
  return typeof before === 'number' && !Number.isInteger(before) ? double(value) : value
}

class Adoption {
  private values = 0

  /** Throws a `Failure`. */
  value(value: unknown, before: Value | undefined, key: string, depth: number): Value {
    if (++this.values > MAX_VALUES) throw unwritable('too many values', key)
    if (typeof value === 'number') return retyped(value, before)
    if (typeof value === 'function' || typeof value === 'symbol') throw unwritable(`a ${typeof value}`, key)
    if (typeof value !== 'object' || value === null || value instanceof Boxed) return (value ?? null) as Value
    if (depth >= MAX_DEPTH) throw unwritable(`a cycle, or over ${MAX_DEPTH} levels`, key)
    if (value instanceof Promise) throw unwritable('a promise that it did not await', key)
    if (value instanceof Date && Number.isNaN(value.getTime())) throw unwritable('an invalid Date', key)
    const form = jsonFormOf(value)
    if (form !== undefined) return this.value(form, before, key, depth + 1)
    if (Array.isArray(value) || value instanceof Set) {
      const items = Array.isArray(before) ? before : []
      return Array.from(value, (item, i) => this.value(item, items[i], key, depth + 1))
    }
    const fields: Fields = {}
    for (const [name, child] of value instanceof Map ? value : Object.entries(value)) {
      const text = String(name)
      if (child !== undefined) putKey(fields, text, this.value(child, childOf(before, text), text, depth + 1))
    }
    return fields
  }
}

/** What a stage left, as a document that a sink can write and that the stage can no longer reach. Throws a `Failure`. */
export function adopt(result: unknown, before: Fields): Fields {
  const doc = new Adoption().value(result, before, '_source', 0)
  if (isFields(doc)) return doc
  throw new Failure(
    'UNKNOWN',
    'UnwritableDocument',
    'the stage must return a document or nothing; to drop a record, call context.drop()',
  )
}
