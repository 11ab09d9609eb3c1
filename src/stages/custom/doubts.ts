import type { Origin } from '../../record/origin.js'
import type { IngestRecord } from '../../record/record.js'
import type { Fields, Value } from '../../record/value.js'
import type { Blame } from './blame.js'

/** How long the stage has had nothing new to try before it tries something again. */
const QUIET_MILLIS = 1000

/**
 * Records that failed deep in a run of failures, which may be an outage or just bad records. They wait here while later
 * records are tried. Once one gets through, each has a second try, and only failing again as before is its fault.
 */
export class Doubts<Job extends { readonly record: IngestRecord }> {
  /** The `performance.now()` from which `nextTrial` may be asked. */
  trialAt = 0
  /** Each with what its failure pointed to, oldest first. */
  private readonly held = new Map<Job, Blame>()
  private readonly secondTries = new Map<Job, Blame>()
  /** The last job that passed, and what later stages and its receipt may since have replaced. */
  private passed: Job | undefined
  private passedDoc: Fields | undefined
  private passedId: Value | undefined
  private passedOrigin: Origin | undefined
  private witness: Job | undefined
  private isWitnessNext = false

  get isEmpty(): boolean {
    return this.held.size === 0
  }

  get hasSeenPass(): boolean {
    return this.passed !== undefined
  }

  hold(job: Job, blame: Blame): void {
    this.held.set(job, blame)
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
    const jobs = [...this.held.keys()]
    for (const [job, blame] of this.held) this.secondTries.set(job, blame)
    this.held.clear()
    this.isWitnessNext = false
    return jobs
  }

  /** If this was the job's second try, what its first failure pointed to. */
  endSecondTry(job: Job): Blame | undefined {
    const blame = this.secondTries.get(job)
    this.secondTries.delete(job)
    return blame
  }

  takeAbandoned(): Job[] {
    const abandoned = [...this.held.keys()].filter(({ record }) => record.receipt.abandoned)
    for (const job of abandoned) this.held.delete(job)
    return abandoned
  }

  /**
   * What to try when no later record is left. A held record finds the end of an outage, and by turns the witness, which is
   * a copy of the last record that passed, shows that there is none.
   */
  nextTrial(): Job {
    const { passed, isWitnessNext } = this
    this.isWitnessNext = !isWitnessNext
    this.trialAt = performance.now() + QUIET_MILLIS
    if (passed === undefined || !isWitnessNext) {
      const [oldest] = this.held.keys()
      this.held.delete(oldest!)
      return oldest!
    }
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
