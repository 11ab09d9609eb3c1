import { EventEmitter } from 'node:events'
import { Health } from '../support/health.js'
import type { Logger } from '../support/log.js'
import type { DeadLetter } from './dead-letter.js'
import type { Identity } from './identity.js'
import type { Origin } from './origin.js'
import { Receipt } from './receipt.js'
import type { PipelineLabel } from './record.js'
import { SideOutput } from './side-output.js'

/** `read = delivered + dropped + quarantined + in flight`. */
export interface Totals {
  read: number
  delivered: number
  dropped: number
  quarantined: number
}

interface LedgerEvents {
  opened: [Receipt]
  /** Settled or abandoned. */
  closed: [Receipt]
  /** Dead letters that have just become durable. */
  quarantined: [readonly DeadLetter[]]
  idle: []
}

const BATCHES_BETWEEN_COMPACTIONS = 32

/** The account of one source's records. Stages and sinks reach it through each record, so they need no wiring. */
export class Ledger extends EventEmitter<LedgerEvents> {
  readonly totals: Totals = { read: 0, delivered: 0, dropped: 0, quarantined: 0 }
  readonly health: Health
  readonly sideOutput: SideOutput
  /** Records that a sink has sent again. */
  retries = 0
  /** The pipeline in force, for the dead letters of records that fail before they reach it. */
  pipeline: PipelineLabel | undefined = undefined
  /** The source will send no more records. */
  isInputOver = false
  private readonly receipts = new Set<Receipt>()
  private opened = 0

  constructor(
    readonly identity: Identity,
    readonly log: Logger,
    highWaterMark: number,
  ) {
    super()
    this.health = new Health(log)
    this.sideOutput = new SideOutput(this, highWaterMark)
  }

  get inFlight(): number {
    const { read, delivered, dropped, quarantined } = this.totals
    return read - delivered - dropped - quarantined
  }

  /** The origin must hold at least one record. */
  open(origin: Origin): Receipt {
    if (++this.opened % BATCHES_BETWEEN_COMPACTIONS === 0) for (const receipt of this.receipts) receipt.compact()
    const receipt = new Receipt(origin, this)
    this.totals.read += origin.size
    this.receipts.add(receipt)
    this.emit('opened', receipt)
    return receipt
  }

  close(receipt: Receipt): void {
    this.receipts.delete(receipt)
    this.emit('closed', receipt)
    if (this.receipts.size === 0) this.emit('idle')
  }
}
