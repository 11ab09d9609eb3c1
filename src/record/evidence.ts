import type { BlobReference, Coordinates, Format, Header, Origin, Requested } from './origin.js'

/** All that is needed to run one record again, exactly as it first arrived. */
export interface Evidence {
  /** The derived id. Each delivery of a record has the same one, so it also tells duplicates apart. */
  id: string
  /** The exact original bytes. `null` for a tombstone, and for a record that is in `blob`. */
  payload: Buffer | null
  blob?: BlobReference
  key?: Buffer | null
  headers?: readonly Header[]
  requested?: Requested
  traceparent?: string
  source: Coordinates
  format: Format
  /** Epoch milliseconds. */
  receivedAt: number
}

export function evidenceOf(origin: Origin, slot: number): Evidence {
  return {
    id: origin.derivedId(slot),
    payload: origin.bytes(slot),
    blob: origin.blob?.(slot),
    key: origin.key?.(slot),
    headers: origin.headers?.(slot),
    requested: origin.requested?.(slot),
    traceparent: origin.traceparent?.(slot),
    source: origin.coordinates(slot),
    format: origin.format,
    receivedAt: origin.receivedAt(slot),
  }
}

/** An origin made from kept evidence: for replays, fixtures, and the stragglers of a batch that has been let go. */
export class EvidenceOrigin implements Origin {
  constructor(
    readonly size: number,
    readonly format: Format,
    private readonly at: (slot: number) => Evidence,
  ) {}

  /** The records must share one format. */
  static of(records: readonly Evidence[]): EvidenceOrigin {
    return new EvidenceOrigin(records.length, records[0]?.format ?? 'lines', (slot) => records[slot]!)
  }

  bytes(slot: number): Buffer | null {
    return this.at(slot).payload
  }

  blob(slot: number): BlobReference | undefined {
    return this.at(slot).blob
  }

  coordinates(slot: number): Coordinates {
    return this.at(slot).source
  }

  derivedId(slot: number): string {
    return this.at(slot).id
  }

  receivedAt(slot: number): number {
    return this.at(slot).receivedAt
  }

  key(slot: number): Buffer | null {
    return this.at(slot).key ?? null
  }

  headers(slot: number): readonly Header[] {
    return this.at(slot).headers ?? []
  }

  requested(slot: number): Requested | undefined {
    return this.at(slot).requested
  }

  traceparent(slot: number): string | undefined {
    return this.at(slot).traceparent
  }
}
