import { Transform, type TransformCallback } from 'node:stream'
import { Failure } from '../record/failure.js'
import type { IngestRecord } from '../record/record.js'
import { type Batch, DEFAULT_HIGH_WATER_MARK, misuseOf } from './batch.js'
import { connect, enrol, refuseIteration } from './wiring.js'

/** A `Transform` of batches. It passes each batch on in order, less the records that it has settled. */
export abstract class BatchTransform extends Transform {
  constructor(highWaterMark: number) {
    super({ objectMode: true, highWaterMark })
    enrol(this, 'stage')
  }

  override pipe<T extends NodeJS.WritableStream>(destination: T, options?: { end?: boolean }): T {
    connect(this, destination)
    return super.pipe(destination, options)
  }

  override [Symbol.asyncIterator](): never {
    return refuseIteration(this)
  }
}

/** A stage that works on one batch at a time. */
export abstract class Stage extends BatchTransform {
  protected needsDocuments = true
  private readonly destroyer = new AbortController()

  constructor(
    /** Names it in dead letters. */
    private readonly stageName: string,
    highWaterMark: number = DEFAULT_HIGH_WATER_MARK,
  ) {
    super(highWaterMark)
  }

  /** Changes `batch.records` in place. A throw is no record's fault, and ends the topology. */
  protected abstract process(batch: Batch): void | Promise<void>

  /** Aborts when the stream is destroyed. */
  protected get destroying(): AbortSignal {
    return this.destroyer.signal
  }

  protected quarantine(record: IngestRecord, failure: Failure): void {
    failure.stage ??= this.stageName
    record.receipt.quarantine(record, failure)
  }

  /** Takes out of the batch each record for which `verdict` is a failure (quarantined) or `false` (dropped). */
  protected sift(batch: Batch, verdict: (record: IngestRecord) => Failure | boolean | undefined): void {
    this.apply(batch, batch.records.map(verdict))
  }

  /** As `sift`, for a stage whose own loop has reached the verdicts. V8 optimises such a loop for that stage alone. */
  protected apply(batch: Batch, verdicts: readonly unknown[]): void {
    const { records } = batch
    let kept = 0
    for (let at = 0; at < records.length; at++) {
      const record = records[at]!
      const result = verdicts[at]
      if (result === undefined) records[kept++] = record
      else if (result instanceof Failure) this.quarantine(record, result)
      else if (result === false) record.receipt.drop(record)
      else records[kept++] = record
    }
    records.length = kept
  }

  override _transform(batch: Batch, _encoding: string, done: TransformCallback): void {
    const misuse = misuseOf(batch, this.stageName, this.needsDocuments)
    if (misuse !== undefined) {
      done(misuse)
      return
    }
    batch.shedIfAbandoned()
    this.accept(batch, done)
  }

  /** Processes a batch and passes it on. */
  protected accept(batch: Batch, done: TransformCallback): void {
    let pending: void | Promise<void>
    try {
      pending = batch.records.length === 0 ? undefined : this.process(batch)
    } catch (error) {
      done(error as Error)
      return
    }
    if (pending === undefined) done(null, batch)
    else pending.then(() => done(null, batch), done)
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    this.destroyer.abort()
    done(error)
  }
}
