import { ByteWriter } from '../../record/byte-writer.js'
import type { IngestRecord } from '../../record/record.js'

/** One record's lines, taken out of their request because they must wait or go again. Healthy records never get one. */
export class Write {
  /** The number of the first request that carried it. */
  firstRequest = Number.POSITIVE_INFINITY
  /** The number of the last request in which it failed, alone or among others. */
  lastFailedRequest = 0
  /** An earlier try may have landed without our hearing of it. */
  mayHaveLanded = false
  /** It fails whole requests, so it is sent by itself. */
  isSuspect = false
  /** It has failed again after others got through. */
  wasSingledOut = false
  /** The outage of its index, by `downSince`, that it has been counted in. */
  strandedIn = 0
  failures = 0
  attempts = 0
  graceUsed = 0
  failedAt = 0
  /** `performance.now()` when it was first taken out of a request. */
  readonly since = performance.now()
  dueAt = 0

  constructor(
    readonly record: IngestRecord,
    public bytes: Buffer,
  ) {}
}

/** The index that the encoder settled on. */
export function targetOf(record: IngestRecord): string {
  return record.index as string
}

/** A bulk body, and the records in it. */
export class BulkRequest {
  readonly records: IngestRecord[] = []
  /** The indices that its records go to, leaving out rescued records, which are no sign of health. */
  readonly targets = new Set<string>()
  holdsRescued = false
  /** Its place in the order of sending. */
  number = 0
  /** Failures of the whole request, and of the ones that it was cut from. */
  failures = 0
  isRetry = false
  /** It was cut from a request that failed. */
  isPiece = false
  private readonly ends: number[] = []
  private writes: Map<number, Write> | undefined
  private lastTarget: string | undefined

  constructor(readonly out: ByteWriter) {}

  get size(): number {
    return this.out.length
  }

  /** Notes that the record's lines have just been written to `out`. */
  add(record: IngestRecord): void {
    this.records.push(record)
    this.ends.push(this.out.length)
    if (record.rescued !== undefined) this.holdsRescued = true
    else if (record.index !== this.lastTarget) {
      this.lastTarget = targetOf(record)
      this.targets.add(this.lastTarget)
    }
  }

  addWrite(write: Write): void {
    this.writes ??= new Map()
    this.writes.set(this.records.length, write)
    this.out.raw(write.bytes)
    this.add(write.record)
  }

  mayHaveLanded(position: number): boolean {
    return this.writes?.get(position)?.mayHaveLanded ?? false
  }

  /** Takes a record out, with its history, for another try. */
  writeAt(position: number): Write {
    const lines = this.out.bytes.subarray(this.ends[position - 1] ?? 0, this.ends[position])
    const write = this.writes?.get(position) ?? new Write(this.records[position]!, Buffer.from(lines))
    if (this.number > 0) write.firstRequest = Math.min(write.firstRequest, this.number)
    return write
  }

  allWrites(): Write[] {
    return this.records.map((_, position) => this.writeAt(position))
  }
}

export function requestOf(writes: readonly Write[]): BulkRequest {
  const request = new BulkRequest(new ByteWriter(writes.reduce((size, { bytes }) => size + bytes.length, 0)))
  for (const write of writes) request.addWrite(write)
  return request
}

/** Shares writes out among requests. Each suspect gets one to itself. */
export function groupsOf(writes: readonly Write[], maxBytes: number, maxRecords: number): Write[][] {
  const groups: Write[][] = []
  let shared: Write[] | undefined
  let size = 0
  for (const write of writes) {
    if (write.isSuspect) {
      groups.push([write])
      continue
    }
    if (shared === undefined || size >= maxBytes || shared.length >= maxRecords) {
      shared = []
      size = 0
      groups.push(shared)
    }
    shared.push(write)
    size += write.bytes.length
  }
  return groups
}
