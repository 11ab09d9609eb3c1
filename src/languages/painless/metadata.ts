import { field, isMetadataField } from '../../record/field.js'
import type { IngestRecord } from '../../record/record.js'
import { type Fields, isFields, type Value } from '../../record/value.js'

function textsIn(value: Value | undefined): string[] {
  if (Array.isArray(value)) return value.flatMap(textsIn)
  if (isFields(value)) return Object.entries(value).flatMap(([key, child]) => [key, ...textsIn(child)])
  return typeof value === 'string' ? [value] : []
}

/** The metadata fields that a script could reach: those that its words or its params name. */
function metadataNamedIn(value: Value): string[] {
  return [...new Set(textsIn(value).filter(isMetadataField))]
}

/** Lends one metadata field to the document while a script runs, so that every way of reaching into `ctx` finds it. */
function withMetadata<Result>(
  program: (record: IngestRecord) => Result,
  name: string,
): (record: IngestRecord) => Result {
  const metadata = field(name)
  return (record) => {
    const { doc } = record
    const own = doc[name]
    const lent = metadata.get(record) ?? own
    doc[name] = lent
    const result = program(record)
    const left = doc[name]
    doc[name] = left === lent ? own : undefined
    if (left === lent) return result
    if (left === undefined || left === null) metadata.remove(record)
    else metadata.set(record, left)
    return result
  }
}

const ONE_KEY_METHODS = ['get', 'getOrDefault', 'containsKey', 'put', 'putIfAbsent', 'remove']

/** Whether the word at `at` is `ctx`, used other than to reach one key. */
function isWholeContext(word: string, at: number, words: readonly string[]): boolean {
  if (word !== 'ctx') return false
  const [next = '', name = '', afterName] = words.slice(at + 1, at + 4)
  if (next === '.' || next === '?.') return afterName === '(' && !ONE_KEY_METHODS.includes(name)
  return !['[', '==', '!='].includes(next)
}

/**
 * Shows a script the metadata that it names. One that walks, counts or copies `ctx` also meets the record's index, id
 * and routing, where it has them.
 */
export function lendingMetadata<Result>(
  program: (record: IngestRecord) => Result,
  words: string[],
  params: Fields,
): (record: IngestRecord) => Result {
  const named = metadataNamedIn([words, params])
  const walked = words.some(isWholeContext) ? ['_index', '_id', '_routing'].filter((name) => !named.includes(name)) : []
  return walked.reduce(
    (inner, name) => {
      const metadata = field(name)
      const lending = withMetadata(inner, name)
      return (record) => (metadata.get(record) === undefined ? inner(record) : lending(record))
    },
    named.reduce(withMetadata, program),
  )
}
