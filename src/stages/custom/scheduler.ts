import { setTimeout as sleep } from 'node:timers/promises'
import type { z } from 'zod'
import type { IngestRecord } from '../../record/record.js'
import type { Health } from '../../support/health.js'
import { finishesWithin } from '../../support/interrupt.js'
import { Breaker } from './breaker.js'
import { Call, type Outcome, type StageFunction } from './call.js'
import { Doubts } from './doubts.js'
import type { callOptions } from './options.js'
import { ANY_STAGE, runAs } from './strays.js'

export interface UserCode extends z.output<typeof callOptions> {
  name: string
  run: StageFunction
  healthy?: (context: { signal: AbortSignal; options: Record<string, unknown> }) => unknown
}

export interface Job {
  readonly record: IngestRecord
  /** Its place in source order. */
  readonly place: number
  readonly isRerun: boolean
}

interface Started<J> {
  readonly job: J
  readonly call: Call
  turn: number
  deadline: number
}

/** Calls start in slices under one interrupt, which would cost more than most calls if each had its own. */
const SLICE_MILLIS = 20

/**
 * Runs the user's code on each job in order, within its limits of time and concurrency. A job is in one place at a time:
 * `waiting`, `running` or `doubts`, and it leaves by one call of `onOutcome`. The breaker says when calls may start.
 */
export class Scheduler<J extends Job> {
  private waiting: J[] = []
  private next = 0
  private readonly running = new Set<Started<J>>()
  private readonly breaker: Breaker
  private readonly doubts = new Doubts<J>()
  /** Time for which the user's code held the thread. It does not count against the calls that were kept waiting. */
  private heldMillis = 0
  private timer: NodeJS.Timeout | undefined
  private isAwake = false
  private isChecking = false
  private isClosed = false

  constructor(
    private readonly code: UserCode,
    health: Health,
    /** With no outcome, the source has given the record up. */
    private readonly onOutcome: (job: J, outcome?: Outcome) => void,
    private readonly onProgress: () => void,
  ) {
    this.breaker = new Breaker(`stage ${code.name}`, code.pause_after, code.healthy !== undefined, health)
  }

  get isBusy(): boolean {
    return this.next < this.waiting.length
  }

  get hasDoubts(): boolean {
    return !this.doubts.isEmpty
  }

  add(jobs: J[]): void {
    this.waiting = this.waiting.slice(this.next).concat(jobs)
    this.next = 0
    this.wake()
  }

  close(): void {
    this.isClosed = true
    clearTimeout(this.timer)
    for (const { call } of this.running) call.giveUp('Stopped', 'the topology has stopped', 'unclear')
  }

  private readonly wake = (): void => {
    if (this.isAwake) return
    this.isAwake = true
    setImmediate(() => {
      this.isAwake = false
      if (!this.isClosed) this.step()
    })
  }

  private step(): void {
    const now = performance.now() - this.heldMillis
    for (const started of this.running) {
      if (started.call.outcome === undefined && started.deadline <= now)
        started.call.giveUp('DeadlineExceeded', `ran past its timeout of ${this.code.timeout} ms`, 'dependency')
      if (started.call.outcome !== undefined) this.finish(started)
    }
    while (this.waiting[this.next]?.record.receipt.abandoned) this.onOutcome(this.waiting[this.next++]!)
    this.startSome(this.code.concurrency - this.running.size, this.breaker.allowance)
    if (this.mayCheck && performance.now() >= this.breaker.trialAt!) void this.check(this.code.healthy!)
    if (this.hasDoubts) this.reviewDoubts()
    this.onProgress()
    this.planNextStep()
  }

  private get mayCheck(): boolean {
    return this.breaker.wantsCheck && !this.isChecking
  }

  private planNextStep(): void {
    clearTimeout(this.timer)
    const now = performance.now()
    const { trialAt = now, allowance, wantsCheck } = this.breaker
    const hasWork = this.isBusy && this.running.size < this.code.concurrency
    const [oldest] = this.running
    const times = oldest === undefined ? [] : [oldest.deadline + this.heldMillis]
    if (this.mayCheck || (hasWork && !wantsCheck && trialAt > now)) times.push(trialAt)
    if (this.hasOnlyDoubts) times.push(this.doubts.trialAt)
    if (hasWork && allowance > 0) this.wake()
    else if (times.length > 0) this.wakeAt(Math.min(...times))
  }

  private wakeAt(time: number): void {
    if (!this.isClosed) this.timer = setTimeout(this.wake, Math.max(1, time - performance.now()))
  }

  private startSome(freeSlots: number, most: number): void {
    if (freeSlots <= 0 || most <= 0 || !this.isBusy) return
    const { run, options, timeout, budget, pause_after } = this.code
    const limit = Math.min(timeout, budget)
    const slice: Started<J>[] = []
    const begin = performance.now()
    // The interrupt can land anywhere in here, so the books are kept outside.
    const startSlice = (): void => {
      let failures = this.breaker.failuresInARow
      for (let free = freeSlots; free > 0 && slice.length < most && performance.now() < begin + SLICE_MILLIS; ) {
        const job = this.waiting[this.next + slice.length]
        if (job === undefined || job.record.receipt.abandoned) return
        const call = new Call(job.record, this.wake)
        slice.push({ job, call, turn: 0, deadline: 0 })
        call.start(run, options)
        const { outcome } = call
        if (outcome === undefined) free--
        else if (outcome.kind === 'unavailable') return
        else if (outcome.kind !== 'failed') failures = 0
        else if (outcome.blame !== 'record' && ++failures >= pause_after) return
      }
    }
    // An interrupted call never leaves its own `runAs`, so this one puts the owner back.
    runAs({}, () => finishesWithin(limit + SLICE_MILLIS, startSlice))
    this.next += slice.length
    this.heldMillis += performance.now() - begin
    for (const started of slice) started.turn = this.breaker.started()
    for (const started of slice) {
      const { call } = started
      started.deadline = performance.now() - this.heldMillis + timeout
      if (call.isPending) this.running.add(started)
      else {
        if (call.outcome === undefined) call.giveUp('BudgetExceeded', `held the thread for over ${limit} ms`, 'unclear')
        this.finish(started)
      }
    }
  }

  private finish(started: Started<J>): void {
    const { job, call, turn } = started
    const outcome = call.outcome!
    this.running.delete(started)
    const isWitness = this.doubts.isWitness(job)
    if (outcome.kind === 'unavailable') {
      this.breaker.unavailable(turn)
      if (!isWitness) this.offerAgain([job])
      return
    }
    if (outcome.kind === 'passed') this.doubts.notePass(job)
    const firstBlame = this.doubts.endSecondTry(job)
    const tenant = job.record.receipt.ledger.identity.tenantOf(job.record)
    if (outcome.kind === 'failed') {
      const hasFailedAsBefore = outcome.blame === firstBlame && outcome.failure.failureClass !== 'TIMEOUT'
      const blame = hasFailedAsBefore ? 'record' : outcome.blame
      this.breaker.failed(turn, tenant, blame)
      if (this.breaker.doubts(tenant, blame) && this.mayHold(job, outcome)) {
        this.doubts.hold(job, blame)
        return
      }
    } else this.breaker.answered(turn, tenant)
    if (!isWitness) this.onOutcome(job, outcome)
  }

  private mayHold(job: J, { failure, isBug }: Extract<Outcome, { kind: 'failed' }>): boolean {
    // A call that timed out may yet take effect, so it is never made again.
    if (failure.failureClass === 'TIMEOUT' || job.isRerun || this.doubts.isWitness(job)) return false
    // No wait would mend a stage that has never got past a mistake in its own code.
    return !isBug || this.doubts.hasSeenPass
  }

  private offerAgain(jobs: J[]): void {
    this.add(jobs)
    this.waiting.sort((a, b) => a.place - b.place)
  }

  private get hasOnlyDoubts(): boolean {
    return this.hasDoubts && !this.isBusy && this.running.size === 0
  }

  private reviewDoubts(): void {
    if (this.breaker.trialAt === undefined) this.offerAgain(this.doubts.release())
    else if (this.hasOnlyDoubts && performance.now() >= this.doubts.trialAt) {
      for (const job of this.doubts.takeAbandoned()) this.onOutcome(job)
      if (this.hasDoubts) this.add([this.doubts.nextTrial()])
    }
  }

  private async check(healthy: NonNullable<UserCode['healthy']>): Promise<void> {
    this.isChecking = true
    const aborter = new AbortController()
    const { signal } = aborter
    const ask = async (): Promise<boolean> => (await healthy({ signal, options: this.code.options })) !== false
    const isHealthy = await Promise.race([runAs(ANY_STAGE, ask), sleep(this.code.timeout, false, { signal })]).catch(
      () => false,
    )
    runAs(ANY_STAGE, () => aborter.abort())
    this.isChecking = false
    if (this.isClosed) return
    this.breaker.checked(isHealthy)
    this.wake()
  }
}
