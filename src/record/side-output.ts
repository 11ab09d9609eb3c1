import { Readable } from 'node:stream'
import type { DeadLetter } from './dead-letter.js'
import type { Ledger } from './ledger.js'
import type { Receipt } from './receipt.js'

/** A chunk of the side output. */
export class DeadLetterBatch {
  readonly letters: DeadLetter[] = []
  private readonly receipts: Receipt[] = []
  private readonly slots: number[] = []

  constructor(readonly ledger: Ledger) {}

  add(letter: DeadLetter, receipt: Receipt, slot: number): void {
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
  }
}

/** The stream of a source's dead letters. While it is full, the source reads nothing. */
export class SideOutput extends Readable {
  private gathering: DeadLetterBatch | undefined

  constructor(
    private readonly ledger: Ledger,
    highWaterMark: number,
  ) {
    super({ objectMode: true, highWaterMark })
  }

  get isConnected(): boolean {
    return this.listenerCount('data') + this.listenerCount('readable') > 0
  }

  get isFull(): boolean {
    return this.readableLength >= this.readableHighWaterMark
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
