import { BATCH_BYTES } from '../../flow/batch.js'
import type { HttpError } from '../../listener/http.js'
import type { Coordinates, Origin, Requested } from '../../record/origin.js'
import { QUARANTINED, type Receipt } from '../../record/receipt.js'
import type { IngestRecord } from '../../record/record.js'
import { BulkAnswer } from './answer.js'
import type { BulkBody } from './body.js'

/** What each item counts for beside its bytes, so that empty documents cannot make a vast batch. */
const ITEM_OVERHEAD = 16

/** Some of a request's items, as one batch. */
export class RequestPart implements Origin {
  readonly format = 'json'
  readonly size: number
  /** Kept for an answer that names each document, since the pipeline may change its id and index. */
  records: readonly IngestRecord[] | undefined = undefined

  constructor(
    private readonly request: ReceivedRequest,
    readonly items: readonly number[],
  ) {
    this.size = items.length
  }

  bytes(slot: number): Buffer {
    return this.request.body.bytes(this.items[slot]!)
  }

  text(slot: number): string | undefined {
    return this.request.body.text(this.items[slot]!)
  }

  coordinates(slot: number): Coordinates {
    return { type: 'http', request: this.request.id, item: this.items[slot]! }
  }

  derivedId(slot: number): string {
    return this.request.idPrefix + this.items[slot]!
  }

  receivedAt(): number {
    return this.request.receivedAt
  }

  requested(slot: number): Requested {
    return this.request.body.actions[this.items[slot]!]!.requested
  }

  traceparent(): string | undefined {
    return this.request.traceparent
  }
}

/** One `_bulk` request, from when its body has been read until it is answered. */
export class ReceivedRequest {
  readonly receivedAt = Date.now()
  readonly idPrefix: string
  readonly answer: BulkAnswer
  /** Resolves once each item has settled or been refused. */
  readonly settled: Promise<void>
  private resolve!: () => void
  private reject!: (error: HttpError) => void
  private readonly receipts = new Set<Receipt>()
  private next = 0

  constructor(
    /** No other request, in any run, has it. */
    readonly id: string,
    readonly body: BulkBody,
    readonly traceparent: string | undefined,
    isBrief: boolean,
  ) {
    this.idPrefix = `${id}-`
    this.answer = new BulkAnswer(body.actions.length, isBrief)
    this.settled = new Promise((resolve, reject) => {
      this.resolve = resolve
      this.reject = reject
    })
  }

  get hasBegun(): boolean {
    return this.next > 0
  }

  get hasMore(): boolean {
    return this.next < this.body.actions.length
  }

  /** The next batch, or `undefined` where all that was left has been refused. */
  cut(): RequestPart | undefined {
    const { body } = this
    const items: number[] = []
    for (let bytes = 0; this.hasMore && bytes < BATCH_BYTES; this.next++) {
      const action = body.actions[this.next]!
      if (action.refusal !== undefined) this.answer.refused(this.next, action)
      else {
        items.push(this.next)
        bytes += body.sizeOf(this.next) + ITEM_OVERHEAD
      }
    }
    if (items.length > 0) return new RequestPart(this, items)
    this.finishIfSettled()
    return undefined
  }

  track(part: RequestPart, receipt: Receipt): void {
    const { answer } = this
    const { actions } = this.body
    const { items } = part
    this.receipts.add(receipt)
    receipt.onQuarantined = (slot, letter) => answer.quarantined(items[slot]!, actions[items[slot]!]!, letter)
    receipt.onSettled = () => {
      for (let slot = 0; slot < items.length; slot++) {
        const item = items[slot]!
        const outcome = receipt.outcomes[slot]!
        if (outcome !== QUARANTINED)
          answer.settled(
            item,
            actions[item]!,
            outcome,
            part.records?.[slot],
            answer.isBrief ? '' : part.derivedId(slot),
          )
      }
      answer.pack(items[0]!, items.at(-1)!)
      part.records = undefined
      this.receipts.delete(receipt)
      this.finishIfSettled()
    }
  }

  /** The client has no acknowledgement and will send it all again, so whatever has not been written is given up. */
  giveUp(error: HttpError): void {
    this.next = this.body.actions.length
    this.reject(error)
    for (const receipt of this.receipts) receipt.abandon()
  }

  private finishIfSettled(): void {
    if (!this.hasMore && this.receipts.size === 0) this.resolve()
  }
}
