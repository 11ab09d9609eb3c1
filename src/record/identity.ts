import { isUtf8 } from 'node:buffer'
import { field } from './field.js'
import type { IngestRecord } from './record.js'
import { isFields, type Value } from './value.js'
import { textOf } from './value-text.js'

type Reader = (record: IngestRecord) => Value | undefined

const HEADER_PREFIX = '_kafka.headers.'

/** Decoding binary keys would make distinct ones equal, so they are spelled in hex. */
function bytesText(bytes: Buffer | null | undefined): string | undefined {
  if (bytes === null || bytes === undefined) return undefined
  return isUtf8(bytes) ? bytes.toString() : `0x${bytes.toString('hex')}`
}

/** Reads a field, `_kafka.key` or `_kafka.headers.NAME`. */
export function reader(name: string): Reader {
  if (name === '_kafka.key') return ({ receipt, slot }) => bytesText(receipt.origin.key?.(slot))
  if (name.startsWith(HEADER_PREFIX)) {
    const header = name.slice(HEADER_PREFIX.length)
    return ({ receipt, slot }) => bytesText(receipt.origin.headers?.(slot).findLast(([key]) => key === header)?.[1])
  }
  const source = field(name)
  return (record) => source.get(record)
}

/** Scalars become text. A map or list is left as it is, for the sink to refuse. */
export function asName(value: Value | undefined): Value | undefined {
  if (typeof value === 'string') return value
  if (value === null || value === undefined) return undefined
  return Array.isArray(value) || isFields(value) ? value : textOf(value)
}

/** Joins the parts with colons, escaped so that different parts never give one id. */
function compositeId(parts: readonly Reader[], record: IngestRecord): Value | undefined {
  let id: string | undefined
  for (const read of parts) {
    const part = asName(read(record))
    if (typeof part !== 'string') return part
    const escaped = /[%:]/.test(part) ? part.replaceAll('%', '%25').replaceAll(':', '%3A') : part
    id = id === undefined ? escaped : `${id}:${escaped}`
  }
  return id
}

/** Reads `id_field` and `tenant_field`. */
export class Identity {
  private readonly readId: Reader | undefined
  private readonly readTenant: Reader | undefined

  constructor(
    idFields: readonly string[] = [],
    readonly tenantField?: string,
  ) {
    const parts = idFields.map(reader)
    this.readId = parts.length > 1 ? (record) => compositeId(parts, record) : parts[0]
    this.readTenant = tenantField === undefined ? undefined : reader(tenantField)
  }

  tenantOf(record: IngestRecord): string | undefined {
    const tenant = asName(this.readTenant?.(record))
    return typeof tenant === 'string' ? tenant : undefined
  }

  /** Fills in `tenant` and `id`. An `id` that is still `undefined` afterwards means the derived one. */
  identify(record: IngestRecord): void {
    if (this.readTenant !== undefined) record.tenant ??= this.tenantOf(record)
    if (record.id !== undefined) record.id = asName(record.id)
    if (record.id === undefined && this.readId !== undefined) record.id = asName(this.readId(record)) || undefined
  }
}
