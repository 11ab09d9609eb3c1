import { once } from 'node:events'
import type { TransformCallback } from 'node:stream'
import type { Batch } from '../flow/batch.js'
import { Gathering } from '../flow/gathering.js'
import { Stage } from '../flow/stage.js'
import { Budget } from '../pipeline/budget.js'
import { runSafely } from '../pipeline/node.js'
import type { Restore } from '../pipeline/pass.js'
import { DROP, type Signal, type Step } from '../pipeline/processor.js'
import { Sampler } from '../pipeline/sampler.js'
import type { Work } from '../pipeline/work.js'
import type { Failure } from '../record/failure.js'
import type { Receipt } from '../record/receipt.js'
import type { IngestRecord } from '../record/record.js'
import { timeLimit } from '../support/options.js'

export const workBudget = timeLimit
  .optional()
  .describe('The CPU time that one record may spend in regexes and scripts. By default, `1s`.')

type Verdict = Failure | boolean | undefined

function verdictOf(signal: Signal | undefined): Verdict {
  return typeof signal === 'symbol' ? signal !== DROP : signal
}

function verdictsOf(records: readonly IngestRecord[], step: Step): Verdict[] {
  const verdicts = new Array<Verdict>(records.length).fill(undefined)
  for (let at = 0; at < records.length; at++) verdicts[at] = verdictOf(runSafely(step, records[at]!))
  return verdicts
}

/** One way to put back a record of any of the batches, if each has its own. They lose theirs, since records will change. */
function takeRestore(batches: readonly Batch[]): Restore | undefined {
  const restores = new Map<Receipt, Restore | undefined>()
  for (const batch of batches) {
    if (batch.records.length > 0) restores.set(batch.records[0]!.receipt, batch.restore)
    batch.restore = undefined
  }
  return [...restores.values()].includes(undefined) ? undefined : (record) => restores.get(record.receipt)!(record)
}

/** Runs a pipeline or a set of rules on each record, under a budget where it needs one. */
export class WorkStage extends Stage {
  /** The records that are being worked on. */
  current = 0
  private readonly budget: Budget
  /** Each use of the budget starts a thread, so batches that arrive together share one. */
  private readonly gathering = new Gathering((batch) => this.writable && this.write(batch))
  private step: Step
  private isReady = false
  private busy: Promise<unknown> = Promise.resolve()

  constructor(
    name: string,
    public work: Work,
    options: { budget?: number; high_water_mark?: number } = {},
  ) {
    super(name, options.high_water_mark)
    this.budget = new Budget(options.budget)
    this.step = new Sampler().wrap(work)
    work.ready?.catch((error: Error) => this.destroy(error))
  }

  /** Swaps in work that is ready. A batch in progress finishes on the old work, which is closed afterwards. */
  replace(work: Work): void {
    const old = this.work
    this.work = work
    this.step = new Sampler().wrap(work)
    void this.busy.then(() => old.close?.())
  }

  protected process(batch: Batch): void {
    batch.restore = undefined
    this.apply(batch, verdictsOf(batch.records, this.step))
  }

  protected override accept(batch: Batch, done: TransformCallback): void {
    const runsAtOnce = batch.records.length === 0 || (this.isReady && !this.work.needsBudget)
    if (runsAtOnce && this.gathering.isEmpty) super.accept(batch, done)
    else if (this.gathering.add(batch)) done()
    else this._flush(done)
  }

  override _flush(done: TransformCallback): void {
    if (this.gathering.isEmpty) done()
    else this.busy = this.runGathered(this.gathering.take()).then(() => done(), done)
  }

  override _read(size: number): void {
    this.emit('wanted')
    super._read(size)
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    this.gathering.take()
    this.work.close?.()
    super._destroy(error, done)
  }

  /** A slow batch goes on in pieces, so its first records neither wait for the last nor pile up in memory. */
  private async runGathered(batches: Batch[]): Promise<void> {
    if (!this.isReady) await this.work.ready
    this.isReady = true
    const { step, work } = this
    const restore = takeRestore(batches)
    while (batches.length > 0) {
      for (const batch of batches) batch.shedIfAbandoned()
      const records = ([] as IngestRecord[]).concat(...batches.map((batch) => batch.records))
      this.current = records.length
      const verdicts = work.needsBudget
        ? (await this.budget.runTurn(records, step, work.probe, restore)).map(verdictOf)
        : verdictsOf(records, step)
      this.current = 0
      if (!this.handOn(batches, verdicts) && batches.length > 0) await once(this, 'wanted', { signal: this.destroying })
    }
  }

  /** Takes the records that have verdicts out of `batches`, and pushes them. `false` means that the reader is full. */
  private handOn(batches: Batch[], verdicts: Verdict[]): boolean {
    let hasRoom = true
    while (verdicts.length > 0 || batches[0]?.records.length === 0) {
      const isWhole = batches[0]!.records.length <= verdicts.length
      const batch = isWhole ? batches.shift()! : batches[0]!.takeFirst(verdicts.length)
      this.apply(batch, verdicts.splice(0, batch.records.length))
      hasRoom = this.push(batch)
    }
    return hasRoom
  }
}
