import { type Copy, type DeadLetter, deadLetterOf } from './dead-letter.js'
import { type Evidence, EvidenceOrigin, evidenceOf } from './evidence.js'
import type { Failure } from './failure.js'
import type { Ledger } from './ledger.js'
import type { Origin } from './origin.js'
import type { IngestRecord } from './record.js'

export const IN_FLIGHT = 0
export const DELIVERED = 1
export const DROPPED = 2
export const QUARANTINED = 3
/** Handed to the side output, and not yet durable there. */
const QUARANTINING = 4

/** The acknowledgement that travels beside a batch. Each record settles on it once, and later calls do nothing. */
export class Receipt {
  readonly outcomes: Uint8Array
  remaining: number
  /** `performance.now()` when the batch was read. */
  readonly openedAt = performance.now()
  /** The source has given these records up, as in a rebalance. Stages and sinks skip them. */
  abandoned = false
  /** Called once, when every record has settled durably. */
  onSettled: (() => void) | undefined = undefined
  /** Called as each dead letter becomes durable. */
  onQuarantined: ((slot: number, letter: DeadLetter) => void) | undefined = undefined
  private evidenceHeld: number

  constructor(
    public origin: Origin,
    readonly ledger: Ledger,
  ) {
    this.outcomes = new Uint8Array(origin.size)
    this.remaining = origin.size
    this.evidenceHeld = origin.size
  }

  /** The sink has the record durably. A rescued record goes on to quarantine, with a note of its `copy`. */
  deliver(record: IngestRecord, copy?: Copy): void {
    if (record.rescued !== undefined) this.quarantine(record, record.rescued, copy)
    else if (this.isOpen(record)) {
      this.ledger.totals.delivered++
      this.settle(record.slot, DELIVERED)
    }
  }

  drop(record: IngestRecord): void {
    if (!this.isOpen(record)) return
    this.ledger.totals.dropped++
    this.settle(record.slot, DROPPED)
  }

  /** A rescued record is quarantined for its first failure, which is the cause to fix. */
  quarantine(record: IngestRecord, failure: Failure, copy?: Copy): void {
    if (!this.isOpen(record)) return
    const { ledger } = this
    this.outcomes[record.slot] = QUARANTINING
    ledger.identity.identify(record)
    const letter = deadLetterOf(record, record.rescued ?? failure, record.pipeline ?? ledger.pipeline, copy)
    ledger.sideOutput.add(letter, this, record.slot)
  }

  /** The side output has made this dead letter durable. */
  confirmQuarantine(slot: number, letter: DeadLetter): void {
    if (this.abandoned || this.outcomes[slot] !== QUARANTINING) return
    this.ledger.totals.quarantined++
    this.onQuarantined?.(slot, letter)
    this.settle(slot, QUARANTINED)
  }

  /** Gives up the unsettled records. They no longer count as read, because they will be read again. */
  abandon(): void {
    if (this.abandoned || this.remaining === 0) return
    this.abandoned = true
    this.ledger.totals.read -= this.remaining
    this.ledger.close(this)
  }

  /** The first record that has not settled, or -1. */
  firstUnsettled(): number {
    return this.outcomes.findIndex((outcome) => outcome === IN_FLIGHT || outcome === QUARANTINING)
  }

  /** Keeps only the evidence of unsettled records, so that one record in retry does not hold its whole batch. */
  compact(): void {
    if (this.remaining * 8 > this.evidenceHeld) return
    const kept = new Map<number, Evidence>()
    this.outcomes.forEach((outcome, slot) => {
      if (outcome === IN_FLIGHT || outcome === QUARANTINING) kept.set(slot, ownCopy(evidenceOf(this.origin, slot)))
    })
    this.origin = new EvidenceOrigin(this.origin.size, this.origin.format, (slot) => kept.get(slot)!)
    this.evidenceHeld = this.remaining
  }

  private isOpen(record: IngestRecord): boolean {
    return this.outcomes[record.slot] === IN_FLIGHT && !this.abandoned
  }

  private settle(slot: number, outcome: number): void {
    this.outcomes[slot] = outcome
    if (--this.remaining > 0) return
    this.onSettled?.()
    this.ledger.close(this)
  }
}

function ownCopy(evidence: Evidence): Evidence {
  const copy = (bytes: Buffer | null): Buffer | null => bytes && Buffer.from(bytes)
  const headers = evidence.headers?.map(([name, value]) => [name, copy(value)] as const)
  return { ...evidence, payload: copy(evidence.payload), key: evidence.key && copy(evidence.key), headers }
}
