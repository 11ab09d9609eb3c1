import { BATCH_BYTES, Batch } from './batch.js'

const FULL_BYTES = 4 * BATCH_BYTES
/** What the smallest batch counts for, which bounds their number. */
const LEAST_BYTES = 4096
/** Long enough for a few reads of a file. */
const LINGER_MILLIS = 3

/** A record that travels alone may be tiny or vast. Other batches count as full. */
function roughSize({ records }: Batch): number {
  if (records.length > 1) return BATCH_BYTES
  const { receipt, slot } = records[0]!
  return Math.max(LEAST_BYTES, receipt.origin.bytes(slot)?.length ?? 0)
}

/** Ends the wait. It is written to the stage, so that it takes its turn and meets backpressure as any batch does. */
class Nudge extends Batch {}

/** Holds batches that arrive together, for a stage that pays a fixed cost each time it starts work. */
export class Gathering {
  private readonly batches: Batch[] = []
  private size = 0
  private turn: NodeJS.Immediate | undefined
  private linger: NodeJS.Timeout | undefined

  constructor(private readonly writeToStage: (batch: Batch) => void) {}

  get isEmpty(): boolean {
    return this.batches.length === 0
  }

  /** `false` means that it is time to `take` them. */
  add(batch: Batch): boolean {
    if (batch instanceof Nudge) return false
    this.batches.push(batch)
    if (batch.flush || batch.records.length === 0) return false
    this.size += roughSize(batch)
    this.turn ??= setImmediate(() => this.endTurn())
    return this.size < FULL_BYTES
  }

  take(): Batch[] {
    clearImmediate(this.turn)
    clearTimeout(this.linger)
    this.turn = undefined
    this.size = 0
    return this.batches.splice(0)
  }

  /** The sender of a lone batch may be waiting for it. Several in one turn show that more are coming. */
  private endTurn(): void {
    const nudge = new Nudge(this.batches[0]!.ledger, [])
    if (this.batches.length === 1) this.writeToStage(nudge)
    else this.linger = setTimeout(() => this.writeToStage(nudge), LINGER_MILLIS)
  }
}
