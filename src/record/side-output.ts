import { Readable } from 'node:stream'
import type { DeadLetter } from './dead-letter.js'
import type { Ledger } from './ledger.js'
import type { Receipt } from './receipt.js'

/** About what a dead letter takes in memory, beside its payload. */
const LETTER_BYTES = 1024
/**
 * Chunks vary in size by a factor of thousands, so their number alone would not bound memory. Letters in a window this
 * small also die young, which spares the collector from copying them.
 */
const MAX_UNSETTLED_BYTES = 4 * 2 ** 20

function sizeOf(letter: DeadLetter): number {
  return LETTER_BYTES + (letter.payload?.length ?? 0)
}

/** A chunk of the side output. */
export class DeadLetterBatch {
  readonly letters: DeadLetter[] = []
  private size = 0
  private readonly receipts: Receipt[] = []
  private readonly slots: number[] = []

  constructor(readonly ledger: Ledger) {}

  add(letter: DeadLetter, receipt: Receipt, slot: number): void {
    this.size += sizeOf(letter)
    this.letters.push(letter)
    this.receipts.push(receipt)
    this.slots.push(slot)
  }

  /** Call it once the letters are durable. Only then can the source move past their records. */
  settle(): void {
    this.ledger.emit('quarantined', this.letters)
    this.letters.forEach((letter, i) => {
      this.receipts[i]!.confirmQuarantine(this.slots[i]!, letter)
    })
    this.ledger.sideOutput.release(this.size)
  }
}

/** The stream of a source's dead letters. While it is full, the source reads nothing. */
export class SideOutput extends Readable {
  private gathering: DeadLetterBatch | undefined
  private unsettledBytes = 0

  constructor(
    private readonly ledger: Ledger,
    highWaterMark: number,
  ) {
    super({ objectMode: true, highWaterMark })
  }

  get isFull(): boolean {
    return this.readableLength >= this.readableHighWaterMark || this.unsettledBytes >= MAX_UNSETTLED_BYTES
  }

  add(letter: DeadLetter, receipt: Receipt, slot: number): void {
    if (this.gathering === undefined) {
      const batch = new DeadLetterBatch(this.ledger)
      this.gathering = batch
      queueMicrotask(() => {
        this.gathering = undefined
        if (!this.destroyed) this.push(batch)
      })
    }
    this.gathering.add(letter, receipt, slot)
    this.unsettledBytes += sizeOf(letter)
  }

  release(bytes: number): void {
    this.unsettledBytes -= bytes
    this.emit('room')
  }

  override _read(): void {
    // Node calls this before it takes the chunk out of the buffer.
    process.nextTick(() => this.emit('room'))
  }

  /** Unlike a plain `pipe`, it ties the two lives together: a failed dead-letter sink must fail the topology. */
  override pipe<T extends NodeJS.WritableStream>(destination: T, options?: { end?: boolean }): T {
    destination.on('error', (error: Error) => this.destroy(error))
    destination.on('close', () => {
      if (!this.readableEnded) this.destroy()
    })
    this.once('close', () => {
      if (!this.readableEnded) (destination as { destroy?(): void }).destroy?.()
    })
    return super.pipe(destination, options)
  }
}
