import { once } from 'node:events'
import { Readable } from 'node:stream'
import { setImmediate as nextTurn } from 'node:timers/promises'
import { Identity } from '../record/identity.js'
import { Ledger, type Totals } from '../record/ledger.js'
import type { Origin } from '../record/origin.js'
import type { Receipt } from '../record/receipt.js'
import { IngestRecord } from '../record/record.js'
import type { SideOutput } from '../record/side-output.js'
import { FatalError, messageOf } from '../support/errors.js'
import { defaultLogger } from '../support/log.js'
import { Batch } from './batch.js'
import type { SourceSettings } from './options.js'
import { connect, endsInRefusal, leadsTo, refuseIteration, USE_A_SINK } from './wiring.js'

/** What a source can tell about its input, beyond the ledger. */
export interface SourceReadings {
  lag?: readonly { topic: string; partition: number; lag: number }[]
  rebalances?: number
  /** For finite input: the share that has been read, from 0 to 1. */
  progress?: number
}

function recordsOf(receipt: Receipt, index: string | undefined): IngestRecord[] {
  const records = new Array<IngestRecord>(receipt.origin.size)
  for (let slot = 0; slot < records.length; slot++) {
    const record = new IngestRecord(receipt, slot)
    record.index = index
    records[slot] = record
  }
  return records
}

/**
 * A `Readable` of batches. It ends only once each record has settled and its position is saved, so when
 * `stream.pipeline` resolves, the work is durable.
 */
export abstract class Source extends Readable {
  readonly ledger: Ledger
  private readonly stopper = new AbortController()
  private readonly destroyer = new AbortController()
  private readonly holds = new Set<string>()
  private waiters: (() => void)[] = []
  private wanted = false
  private living: Promise<void> | undefined
  private closing: Promise<void> | undefined
  private waitedMillis = 0
  private waitingSince: number | undefined

  constructor(protected readonly settings: SourceSettings) {
    super({ objectMode: true, highWaterMark: settings.high_water_mark })
    const identity = new Identity(settings.id_field, settings.tenant_field)
    this.ledger = new Ledger(identity, settings.log ?? defaultLogger, settings.high_water_mark)
    this.sideOutput.on('room', () => this.wake())
    this.sideOutput.on('error', (error) => this.destroy(error))
    this.sideOutput.on('close', () => {
      if (!this.sideOutput.readableEnded)
        this.destroy(
          new FatalError(
            'the side output was closed before the source ended; give each source its own dead-letter sink',
          ),
        )
    })
  }

  /** The dead letters. Pipe it to a dead-letter sink before the topology starts. */
  get sideOutput(): SideOutput {
    return this.ledger.sideOutput
  }

  get totals(): Totals {
    return { ...this.ledger.totals }
  }

  /** Time spent waiting for room, in all. */
  get pausedMillis(): number {
    return this.waitedMillis + this.pausedFor
  }

  /** How long the present wait for room has lasted, or 0. */
  get pausedFor(): number {
    return this.waitingSince === undefined ? 0 : performance.now() - this.waitingSince
  }

  /** Stops reading. The stream ends once what was read has settled. */
  stop(): void {
    this.stopper.abort()
    this.wake()
  }

  /** Pauses reading until `release` is called with the same reason. */
  hold(reason: string): void {
    this.holds.add(reason)
  }

  release(reason: string): void {
    this.holds.delete(reason)
    this.wake()
  }

  readings(): SourceReadings {
    return {}
  }

  /** Reads until the input ends or `stopping` aborts, awaiting `room` before each `send`. */
  protected abstract produce(): Promise<void>

  /** Saves the settled position and lets go of the input. It is called once, after a failure too. */
  protected async close(): Promise<void> {}

  /** Aborts when the source should read no more. */
  protected get stopping(): AbortSignal {
    return this.stopper.signal
  }

  /** Aborts when the stream is destroyed, and nothing more will settle. */
  protected get destroying(): AbortSignal {
    return this.destroyer.signal
  }

  protected get hasRoom(): boolean {
    return this.wanted && this.holds.size === 0 && !this.sideOutput.isFull
  }

  /** Waits until a batch may be sent. `false` means that the source is stopping instead. */
  protected async room(): Promise<boolean> {
    while (!this.hasRoom && !this.stopping.aborted) {
      this.waitingSince ??= performance.now()
      await new Promise<void>((resolve) => this.waiters.push(resolve))
    }
    this.waitedMillis += this.pausedFor
    this.waitingSince = undefined
    return !this.stopping.aborted
  }

  /** Sends a batch of at least one record. They can settle before this returns, so `track` is shown the receipt first. */
  protected send(origin: Origin, track?: (receipt: Receipt) => void, flush = false): void {
    const receipt = this.ledger.open(origin)
    track?.(receipt)
    const batch = new Batch(this.ledger, recordsOf(receipt, this.settings.index), flush)
    this.prepare(batch)
    this.wanted = false
    if (this.push(batch)) this.wanted = true
  }

  /** A last look at each batch before it leaves. */
  protected prepare(_batch: Batch): void {}

  override pipe<T extends NodeJS.WritableStream>(destination: T, options?: { end?: boolean }): T {
    connect(this, destination)
    return super.pipe(destination, options)
  }

  override [Symbol.asyncIterator](): never {
    return refuseIteration(this)
  }

  override _read(): void {
    this.wanted = true
    this.wake()
    this.living ??= this.live().catch((error: Error) => void this.destroy(error))
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    this.destroyer.abort()
    this.stop()
    if (!this.readableEnded) this.sideOutput.destroy()
    this.closeOnce()
      .catch((cause) => {
        if (cause !== error) this.ledger.log.error({}, `could not close the source: ${messageOf(cause)}`)
      })
      .then(() => done(error))
  }

  private wake(): void {
    if (this.waiters.length === 0) return
    for (const resolve of this.waiters.splice(0)) resolve()
  }

  private closeOnce(): Promise<void> {
    this.closing ??= this.close()
    return this.closing
  }

  private async checkWiring(): Promise<void> {
    if (!leadsTo(this.sideOutput, 'dead letters'))
      throw new FatalError(
        'the side output is not connected to an open dead-letter sink, so bad records would be lost; ' +
          'add source.sideOutput.pipe(fileDeadLetters()), or use customDeadLetters({ name, write })',
      )
    if (leadsTo(this, 'sink')) return
    // The pipes inside and behind a foreign stream are unknown, but idle streams pass an empty batch on within one turn.
    const scout = new Batch(this.ledger, [])
    this.push(scout)
    await nextTurn()
    if (!scout.hasReachedSink)
      throw new FatalError(
        `the source had no sink when it started; connect it all with no await in between, and ${USE_A_SINK}`,
      )
  }

  private async live(): Promise<void> {
    // One turn lets the caller connect the side output just after it starts the pipeline.
    await nextTurn()
    if (endsInRefusal(this)) this.destroy()
    if (!this.stopping.aborted) await this.checkWiring()
    if (!this.stopping.aborted) await this.produce()
    if (this.destroyed) return
    this.ledger.isInputOver = true
    this.push(new Batch(this.ledger, [], true))
    if (this.ledger.inFlight > 0) await once(this.ledger, 'idle', { signal: this.destroying })
    await this.closeOnce()
    this.sideOutput.push(null)
    this.push(null)
  }
}
