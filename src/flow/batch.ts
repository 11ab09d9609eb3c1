import type { Ledger } from '../record/ledger.js'
import type { IngestRecord } from '../record/record.js'
import { FatalError } from '../support/errors.js'

/** The chunk that flows from a source, through stages, to a sink. */
export class Batch {
  /** Its records have their documents. */
  isParsed = false
  hasReachedSink = false
  /** Its records are kept elsewhere, as fixtures and dead letters are, so quarantining them drains no input. */
  isRerun = false
  /** Puts a record back as it was parsed. A stage that changes records must clear it. */
  restore: ((record: IngestRecord) => void) | undefined = undefined

  constructor(
    readonly ledger: Ledger,
    /** The records still on their way, in source order. A stage takes out the ones that it settles. */
    public records: IngestRecord[],
    /** Nothing follows this batch for now, so a sink should not wait to fill a request. It may hold no records. */
    readonly flush: boolean = false,
  ) {}

  /** Lets go of its records if their source has given them up, as in a rebalance. */
  shedIfAbandoned(): void {
    if (this.records[0]?.receipt.abandoned) this.records = []
  }

  /** Moves the first records to a batch of their own, which can go ahead of this one. */
  takeFirst(count: number): Batch {
    const first = new Batch(this.ledger, this.records.splice(0, count))
    first.isParsed = this.isParsed
    first.isRerun = this.isRerun
    return first
  }
}

/** Why a stage or sink cannot take this chunk, if the topology was put together wrongly. */
export function misuseOf(chunk: unknown, taker: string, needsDocuments = true): Error | undefined {
  if (!(chunk instanceof Batch))
    return new FatalError(`${taker} takes batches from a lazaret source; wrap a stream of objects in objectSource()`)
  if (!needsDocuments || chunk.isParsed || chunk.records.length === 0) return undefined
  return new FatalError(`${taker} was given records that have no documents yet; put parse() after the source`)
}

/** How many batches a stream buffers, unless `high_water_mark` says otherwise. */
export const DEFAULT_HIGH_WATER_MARK = 2

/** Sources cut batches at about this many bytes of input. A larger record travels alone. */
export const BATCH_BYTES = 64 * 1024
