import type { Origin } from '../../record/origin.js'
import type { IngestRecord } from '../../record/record.js'
import type { Fields, Value } from '../../record/value.js'

/** How long the stage has had nothing new to try before it tries something again. */
const QUIET_MILLIS = 1000

/**
 * Records that failed deep in a run of failures, which may be an outage or just bad records. They wait here while later
 * records are tried. Once one gets through, each has a second try, and only a failure then is its own.
 */
export class Doubts<Job extends { readonly record: IngestRecord }> {
  /** The `performance.now()` from which `nextTrial` may be asked. */
  trialAt = 0
  private held: Job[] = []
  private readonly secondTries = new Set<Job>()
  /** The last job that passed, and what later stages and its receipt may since have replaced. */
  private passed: Job | undefined
  private passedDoc: Fields | undefined
  private passedId: Value | undefined
  private passedOrigin: Origin | undefined
  private witness: Job | undefined
  private isWitnessNext = false

  get isEmpty(): boolean {
    return this.held.length === 0
  }

  get hasSeenPass(): boolean {
    return this.passed !== undefined
  }

  hold(job: Job): void {
    this.held.push(job)
    this.trialAt = performance.now() + QUIET_MILLIS
  }

  /** Call it before the job's record takes its new document. */
  notePass(job: Job): void {
    // So it was an outage, and the rest are no more suspect than any record.
    if (this.secondTries.has(job)) this.secondTries.clear()
    this.passed = job
    this.passedDoc = job.record.doc
    this.passedId = job.record.id
    this.passedOrigin = job.record.receipt.origin
  }

  /** The jobs to offer again, now that a call has got through. */
  release(): Job[] {
    for (const job of this.held) this.secondTries.add(job)
    this.isWitnessNext = false
    return this.held.splice(0)
  }

  endSecondTry(job: Job): boolean {
    return this.secondTries.delete(job)
  }

  takeAbandoned(): Job[] {
    const abandoned = this.held.filter(({ record }) => record.receipt.abandoned)
    if (abandoned.length > 0) this.held = this.held.filter(({ record }) => !record.receipt.abandoned)
    return abandoned
  }

  /**
   * What to try when no later record is left. A held record finds the end of an outage, and by turns a copy of the last
   * one that passed shows that there is none. Being the last, that one cannot undo the work of a newer record.
   */
  nextTrial(): Job {
    const { passed, isWitnessNext } = this
    this.isWitnessNext = !isWitnessNext
    this.trialAt = performance.now() + QUIET_MILLIS
    if (passed === undefined || !isWitnessNext) return this.held.shift()!
    const receipt = overlay(passed.record.receipt, { origin: this.passedOrigin, abandoned: false })
    this.witness = { ...passed, record: overlay(passed.record, { receipt, doc: this.passedDoc, id: this.passedId }) }
    return this.witness
  }

  /** Its record has gone on already, so its outcome is only evidence. */
  isWitness(job: Job): boolean {
    return job === this.witness
  }
}

function overlay<T extends object>(base: T, changes: Partial<T>): T {
  return Object.assign(Object.create(base), changes)
}
