import { resolve } from 'node:path'
import { LRUCache } from 'lru-cache'
import type { z } from 'zod'
import { SourceDocument } from '../../documents/document.js'
import type { Batch } from '../../flow/batch.js'
import { Failure, invalid } from '../../record/failure.js'
import type { Header } from '../../record/origin.js'
import { plainCopy } from '../../record/plain.js'
import type { Fields } from '../../record/value.js'
import { ConfigError, messageOf } from '../../support/errors.js'
import type { avroOptions } from './options.js'
import { Registry, unknownSchema } from './registry.js'
import { compileAvro, type Decode } from './schema.js'

export interface AvroDecoder {
  /** Fetches the schemas that the batch needs, waiting out a registry outage. */
  prepare(batch: Batch, signal: AbortSignal): Promise<void>
  decode(bytes: Buffer, headers: readonly Header[] | undefined): Fields | Failure
}

/** A zero byte, and the schema's id. */
const FRAME_BYTES = 5
const CONCURRENT_LOOKUPS = 8
const ID_HEADER = '__value_schema_id'

/** Such a record is bare Avro, whose first bytes can pass for a frame and lead to another schema. */
function hasIdHeader(headers: readonly Header[] = []): boolean {
  for (const [name, value] of headers) if (name === ID_HEADER && value !== null) return true
  return false
}

function schemaId(bytes: Buffer | null): number | undefined {
  return bytes !== null && bytes.length >= FRAME_BYTES && bytes[0] === 0 ? bytes.readInt32BE(1) : undefined
}

class FramedDecoder implements AvroDecoder {
  private readonly schemas = new Map<number, Decode>()
  /** Records choose these ids, so they are bounded. They expire, because the schema may yet be registered. */
  private readonly refused = new LRUCache<number, Failure>({ max: 10_000, ttl: 30_000 })

  constructor(private readonly registry: Registry) {}

  async prepare({ records, ledger }: Batch, signal: AbortSignal): Promise<void> {
    const missing = new Set<number>()
    for (const { receipt, slot } of records) {
      const id = schemaId(receipt.origin.bytes(slot)) ?? -1
      if (id < 0 || this.schemas.has(id) || this.refused.has(id)) continue
      if (!hasIdHeader(receipt.origin.headers?.(slot))) missing.add(id)
    }
    if (missing.size === 0) return
    const ids = missing.values()
    const lookUp = async (): Promise<void> => {
      for (const id of ids) {
        const result = await ledger.health.persist('the schema registry', signal, () => this.registry.fetch(id, signal))
        if (result instanceof Failure) this.refused.set(id, result)
        else this.schemas.set(id, result)
      }
    }
    await Promise.all(Array.from({ length: CONCURRENT_LOOKUPS }, lookUp))
  }

  decode(bytes: Buffer, headers: readonly Header[] | undefined): Fields | Failure {
    if (hasIdHeader(headers))
      return invalid(
        'SchemaIdInHeader',
        `the schema id is in the header [${ID_HEADER}], which is not read; have the producer put it before the value, or use avro.schema`,
      )
    const id = schemaId(bytes)
    if (id === undefined)
      return invalid('InvalidAvroFraming', 'the record does not start with a zero byte and a schema id')
    return (
      this.schemas.get(id)?.(bytes, FRAME_BYTES) ?? this.refused.peek(id, { allowStale: true }) ?? unknownSchema(id)
    )
  }
}

function fixedDecoder(path: string): AvroDecoder {
  const document = SourceDocument.read(resolve(path))
  try {
    const decode = compileAvro(plainCopy(document.value, Number))
    return { prepare: async () => {}, decode: (bytes) => decode(bytes, 0) }
  } catch (error) {
    throw document.explain(new ConfigError(`not a valid Avro schema: ${messageOf(error).slice(0, 200)}`))
  }
}

/** It checks its files at once, and asks the registry only for what records need. */
export function avroDecoder(options: z.output<typeof avroOptions> | undefined): AvroDecoder {
  if (options?.registry !== undefined) return new FramedDecoder(new Registry(options.registry))
  if (options?.schema !== undefined) return fixedDecoder(options.schema)
  throw new ConfigError('format avro needs a schema; add avro.schema or avro.registry', ['format'])
}
