import { BATCH_BYTES, Batch } from './batch.js'

const FULL_BYTES = 4 * BATCH_BYTES
/** What the smallest batch counts for, which bounds their number. */
const LEAST_BYTES = 4096
/** Long enough for a few reads of a file. A batch that says to flush never waits. */
const LINGER_MILLIS = 3

/** Only a record that travels alone can be far from the usual size of a batch. */
function roughSize({ records }: Batch): number {
  if (records.length > 1) return BATCH_BYTES
  const { receipt, slot } = records[0]!
  return Math.max(LEAST_BYTES, receipt.origin.bytes(slot)?.length ?? 0)
}

/** Holds batches that arrive together, for a stage that pays a fixed cost each time it starts work. */
export class Gathering {
  private batches: Batch[] = []
  private size = 0
  private waiting: NodeJS.Timeout | undefined

  /** `nudge` is given an empty batch when no more have come. Adding it ends the wait. */
  constructor(private readonly nudge: (empty: Batch) => void) {}

  get isEmpty(): boolean {
    return this.batches.length === 0
  }

  /** `false` means that it is time to `take` them. */
  add(batch: Batch): boolean {
    this.batches.push(batch)
    if (batch.flush || batch.records.length === 0) return false
    this.size += roughSize(batch)
    this.waiting ??= setTimeout(() => this.nudge(new Batch(batch.ledger, [])), LINGER_MILLIS)
    return this.size < FULL_BYTES
  }

  take(): Batch[] {
    clearTimeout(this.waiting)
    this.waiting = undefined
    this.size = 0
    return this.batches.splice(0)
  }
}
