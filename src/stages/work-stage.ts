import { once } from 'node:events'
import type { Batch } from '../flow/batch.js'
import { Stage } from '../flow/stage.js'
import { Budget } from '../pipeline/budget.js'
import type { Observer } from '../pipeline/node.js'
import { runSafely } from '../pipeline/node.js'
import { DROP, type Signal, type Step } from '../pipeline/processor.js'
import type { Work } from '../pipeline/work.js'
import type { Failure } from '../record/failure.js'
import type { IngestRecord } from '../record/record.js'
import { timeLimit } from '../support/options.js'

export const workBudget = timeLimit
  .optional()
  .describe('The CPU time that one record may spend in regexes and scripts. By default, `1s`.')

/** Reading the clock costs as much as a cheap processor does, so only one record in this many is timed. */
const RECORDS_PER_SAMPLE = 512

type Verdict = Failure | boolean | undefined

function verdictOf(signal: Signal | undefined): Verdict {
  return typeof signal === 'symbol' ? signal !== DROP : signal
}

function verdictsOf(records: readonly IngestRecord[], step: Step): Verdict[] {
  const verdicts = new Array<Verdict>(records.length).fill(undefined)
  for (let at = 0; at < records.length; at++) verdicts[at] = verdictOf(runSafely(step, records[at]!))
  return verdicts
}

/** Times each processor on sampled records, and scales the time by the records that each sample stands for. */
class Sampler implements Observer {
  private weight = 1
  private untilSample = 1

  run: Observer['run'] = (node, record) => {
    const start = performance.now()
    const signal = node.run(record)
    node.stats.millis += (performance.now() - start) * this.weight
    return signal
  }

  wrap({ run, probe }: Work): Step {
    if (probe === undefined) return run
    return (record) => {
      if (--this.untilSample > 0) {
        probe.observer = undefined
        return run(record)
      }
      probe.observer = this
      const signal = run(record)
      this.weight = Math.min(RECORDS_PER_SAMPLE, this.weight + 1)
      this.untilSample = this.weight
      return signal
    }
  }
}

/** Runs a pipeline or a set of rules on each record, under a budget where it needs one. */
export class WorkStage extends Stage {
  /** Records in the batch that is being worked on. */
  current = 0
  private readonly budget: Budget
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

  protected process(batch: Batch): void | Promise<void> {
    if (this.isReady && !this.work.needsBudget) {
      this.runAll(batch)
      return
    }
    const pending = this.processLater(batch)
    this.busy = pending.catch(() => {})
    return pending
  }

  override _read(size: number): void {
    this.emit('wanted')
    super._read(size)
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    this.work.close?.()
    super._destroy(error, done)
  }

  private runAll(batch: Batch): void {
    batch.restore = undefined
    this.apply(batch, verdictsOf(batch.records, this.step))
  }

  private async processLater(batch: Batch): Promise<void> {
    if (!this.isReady) await this.work.ready
    this.isReady = true
    if (!this.work.needsBudget) return this.runAll(batch)
    await this.runBudgeted(batch)
  }

  /** A slow batch goes on in pieces, so its first records neither wait for the last nor pile up in memory. */
  private async runBudgeted(batch: Batch): Promise<void> {
    const { step, work } = this
    const { restore } = batch
    batch.restore = undefined
    while (batch.records.length > 0) {
      this.current = batch.records.length
      const verdicts = (await this.budget.runTurn(batch.records, step, work.probe, restore)).map(verdictOf)
      this.current = 0
      if (verdicts.length === batch.records.length) return this.apply(batch, verdicts)
      const piece = batch.takeFirst(verdicts.length)
      this.apply(piece, verdicts)
      if (!this.push(piece)) await once(this, 'wanted', { signal: this.destroying })
      batch.shedIfAbandoned()
    }
  }
}
