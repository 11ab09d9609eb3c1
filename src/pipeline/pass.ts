import { Failure } from '../record/failure.js'
import type { IngestRecord } from '../record/record.js'
import { shrunken } from '../record/shrink.js'
import { deepCopy } from '../record/value.js'
import { runSafely } from './node.js'
import type { Signal, Step } from './processor.js'

export type Restore = (record: IngestRecord) => void

/** Returns a way to put the record back as it is now. */
function snapshot(record: IngestRecord): Restore {
  const { index, id, routing, rescued } = record
  const parts = [record.doc, record.metadata ?? null, record.ingest ?? null]
  const saved = deepCopy(parts)
  return (target) => {
    const [doc, metadata, ingest] = deepCopy(saved)
    Object.assign(target, {
      doc,
      index,
      id,
      routing,
      rescued,
      metadata: metadata ?? undefined,
      ingest: ingest ?? undefined,
    })
  }
}

/** One step's way through a batch. It can be interrupted anywhere, and taken up again. */
export class Pass {
  readonly signals: (Signal | undefined)[]
  /** The first record that has no signal yet. */
  next = 0
  /** The time of the slowest healthy record in the last slice. */
  slowestMillis = 0
  /** The time that the last slice lost to records which ran into a limit of their own, such as a script's. */
  wastedMillis = 0
  private started = -1
  private undo: Restore | undefined

  /** Without `restore`, each record is copied first, in case it has to be started again. */
  constructor(
    private readonly records: readonly IngestRecord[],
    private readonly step: Step,
    private readonly restore: Restore | undefined,
  ) {
    this.signals = []
    this.undo = restore
  }

  get isDone(): boolean {
    return this.next === this.records.length
  }

  get isInsideRecord(): boolean {
    return this.started === this.next
  }

  /** Starts no record after `millis`. */
  runSlice(millis: number): void {
    const { records, step, signals } = this
    this.slowestMillis = 0
    this.wastedMillis = 0
    let now = performance.now()
    for (const until = now + millis; this.next < records.length && now < until; this.next++) {
      const record = records[this.next]!
      if (this.restore === undefined) this.undo = snapshot(record)
      this.started = this.next
      const signal = runSafely(step, record)
      signals[this.next] = signal
      const before = now
      now = performance.now()
      if (signal instanceof Failure && signal.failureClass === 'TIMEOUT') this.wastedMillis += now - before
      else if (now - before > this.slowestMillis) this.slowestMillis = now - before
    }
  }

  /** Ends the interrupted record with `signal`. */
  giveUpRecord(signal: Signal): void {
    const record = this.records[this.next]!
    record.doc = shrunken(record.doc)
    this.signals[this.next++] = signal
  }

  /** Puts the interrupted record back as it was, for another try. */
  restartRecord(): void {
    this.undo!(this.records[this.next]!)
    this.started = -1
  }
}
