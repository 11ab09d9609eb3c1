import { Writable, type WritableOptions } from 'node:stream'
import type { DeadLetter } from '../record/dead-letter.js'
import type { Ledger } from '../record/ledger.js'
import type { IngestRecord } from '../record/record.js'
import type { DeadLetterBatch } from '../record/side-output.js'
import { ConfigError } from '../support/errors.js'
import { Batch, DEFAULT_HIGH_WATER_MARK, misuseOf } from './batch.js'
import { connectDeadLetters, enrol } from './wiring.js'

type Done = (error?: Error | null) => void

/** Makes what it is given durable, or throws. After a throw it is given the same again, for as long as that takes. */
export interface Destination<Item> {
  /** Names it in the log while it is down. What `write` throws is logged too, so it must not quote a record. */
  readonly name: string
  /** The items count as durable once it returns, or once the promise that it returns resolves. */
  write(items: Item[], signal: AbortSignal): unknown
  close?(): unknown
}

/** Without this, a missing `write` would pass for an outage. */
export function checked<Item>(destination: Destination<Item>): Destination<Item> {
  if (typeof destination?.write === 'function' && typeof destination.name === 'string') return destination
  throw new ConfigError('expected { name, write }, where write is a function that stores a list')
}

/** A `Writable` that settles each record that it is given. */
export abstract class Sink extends Writable {
  constructor(options: WritableOptions) {
    super(options)
    enrol(this, 'sink')
  }

  override write(chunk: unknown, ...rest: unknown[]): boolean {
    if (chunk instanceof Batch) chunk.hasReachedSink = true
    return Reflect.apply(super.write, this, [chunk, ...rest])
  }
}

/** Hands all the chunks that have queued up to one write, so that they share its flush. */
abstract class DurableSink<Chunk extends { ledger: Ledger }, Item> extends Sink {
  private readonly destroyer = new AbortController()

  constructor(
    private readonly destination: Destination<Item>,
    highWaterMark: number,
  ) {
    super({ objectMode: true, highWaterMark })
  }

  protected abstract itemsOf(chunks: Chunk[]): Item[]
  protected abstract settle(chunks: Chunk[], items: Item[]): void

  override _writev(writes: { chunk: Chunk }[], done: Done): void {
    this.store(writes.map(({ chunk }) => chunk)).then(() => done(), done)
  }

  override _destroy(error: Error | null, done: Done): void {
    this.destroyer.abort()
    const close = async (): Promise<unknown> => this.destination.close?.()
    close().then(
      () => done(error),
      (cause: Error) => done(error ?? cause),
    )
  }

  private async store(chunks: Chunk[]): Promise<void> {
    const { destination } = this
    const { signal } = this.destroyer
    const items = this.itemsOf(chunks)
    if (items.length > 0)
      await chunks[0]!.ledger.health.persist(destination.name, signal, async () => destination.write(items, signal))
    this.settle(chunks, items)
  }
}

/** Delivers each record once `write` resolves, unless `write` has quarantined it. */
class RecordSink extends DurableSink<Batch, IngestRecord> {
  protected itemsOf(batches: Batch[]): IngestRecord[] {
    const records: IngestRecord[] = []
    for (const batch of batches) {
      const misuse = misuseOf(batch, 'the sink')
      if (misuse !== undefined) throw misuse
      for (const record of batch.records) {
        if (record.receipt.abandoned) continue
        batch.ledger.identity.identify(record)
        records.push(record)
      }
    }
    return records
  }

  protected settle(_batches: Batch[], records: IngestRecord[]): void {
    for (const record of records) record.receipt.deliver(record)
  }
}

/** Many small chunks queue up during one fsync, and they should not hold the source back. */
const DEAD_LETTER_BATCHES = 32

class DeadLetterSink extends DurableSink<DeadLetterBatch, DeadLetter> {
  constructor(destination: Destination<DeadLetter>) {
    super(destination, DEAD_LETTER_BATCHES)
    enrol(this, 'dead letters')
    this.on('pipe', (sideOutput: object) => connectDeadLetters(sideOutput, this))
  }

  protected itemsOf(batches: DeadLetterBatch[]): DeadLetter[] {
    return batches.flatMap(({ letters }) => letters)
  }

  protected settle(batches: DeadLetterBatch[]): void {
    for (const batch of batches) batch.settle()
  }
}

/** A sink of whole records. While `write` throws, the source is paused. */
export function customSink(destination: Destination<IngestRecord>, highWaterMark = DEFAULT_HIGH_WATER_MARK): Writable {
  return new RecordSink(destination, highWaterMark)
}

/** A dead-letter sink of your own, for the side output. While `write` throws, the source is paused. */
export function customDeadLetters(destination: Destination<DeadLetter>): Writable {
  return new DeadLetterSink(checked(destination))
}
