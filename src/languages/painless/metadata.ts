import { field, isMetadataField } from '../../record/field.js'
import type { IngestRecord } from '../../record/record.js'
import { isFields, type Value } from '../../record/value.js'

function textsIn(value: Value | undefined): string[] {
  if (Array.isArray(value)) return value.flatMap(textsIn)
  if (isFields(value)) return Object.entries(value).flatMap(([key, child]) => [key, ...textsIn(child)])
  return typeof value === 'string' ? [value] : []
}

/** The metadata fields that a script could reach: those that its words or its params name. */
export function metadataNamedIn(value: Value): string[] {
  return [...new Set(textsIn(value).filter(isMetadataField))]
}

/** Lends one metadata field to the document while a script runs, so that every way of reaching into `ctx` finds it. */
export function withMetadata<Result>(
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
