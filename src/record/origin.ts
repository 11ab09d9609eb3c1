import type { ByteWriter } from './byte-writer.js'
import type { Fields } from './value.js'

export const FORMATS = ['lines', 'json', 'avro'] as const

export type Format = (typeof FORMATS)[number]

/** Where a record came from. */
export type Coordinates =
  | { type: 'file'; path: string; offset: number; line: number }
  | { type: 'stdin'; offset: number; line: number }
  | { type: 'kafka'; topic: string; partition: number; offset: string; timestamp: number }
  | { type: 'http'; request: string; item: number }
  | { type: 'objects'; item: number }

export type Header = readonly [name: string, value: Buffer | null]

export type BulkAction = 'index' | 'create' | 'delete'

/** What a bulk client asked for, beside the document. */
export interface Requested {
  action?: BulkAction
  index?: string
  id?: string
  routing?: string
  pipeline?: string
  /** `_version`, `_version_type` and so on. */
  metadata?: Fields
}

/** A record too large to hold, which its source streamed to a file. */
export interface BlobReference {
  path: string
  size: number
  sha256: string
}

/**
 * The evidence for one batch, by slot. A source keeps it in columns and answers on demand, so a healthy record costs
 * no objects for its bytes, coordinates or headers.
 */
export interface Origin {
  readonly size: number
  readonly format: Format
  /** The exact original bytes, less the line ending. `null` is a Kafka tombstone, which is not an empty value. */
  bytes(slot: number): Buffer | null
  /** The decoded text, where the source can give it more cheaply than `bytes` could. */
  text?(slot: number): string | undefined
  /** Where the bytes are instead, for a record over the size limit. */
  blob?(slot: number): BlobReference | undefined
  coordinates(slot: number): Coordinates
  /** The same for each delivery of this record, and for no other record. It holds only `A-Za-z0-9_-`. */
  derivedId(slot: number): string
  /** Appends the derived id, where the source can do so without making a string. */
  writeDerivedId?(slot: number, out: ByteWriter): void
  /** Epoch milliseconds. */
  receivedAt(slot: number): number
  key?(slot: number): Buffer | null
  headers?(slot: number): readonly Header[]
  requested?(slot: number): Requested | undefined
  /** The W3C trace context that the record arrived with. */
  traceparent?(slot: number): string | undefined
}
