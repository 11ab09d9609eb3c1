import { setTimeout as sleep } from 'node:timers/promises'
import type { z } from 'zod'
import type { IngestRecord } from '../../record/record.js'
import type { Health } from '../../support/health.js'
import { finishesWithin } from '../../support/interrupt.js'
import { Breaker } from './breaker.js'
import { Call, type Outcome, type StageFunction } from './call.js'
import type { callOptions } from './options.js'

export interface UserCode extends z.output<typeof callOptions> {
  name: string
  run: StageFunction
  healthy?: (context: { signal: AbortSignal; options: Record<string, unknown> }) => unknown
}

export interface Job {
  readonly record: IngestRecord
  /** Its place in source order. */
  readonly place: number
}

interface Started<J> {
  readonly job: J
  readonly call: Call
  readonly turn: number
  deadline: number
}

/** Calls start in slices under one interrupt, which would cost more than most calls if each had its own. */
const SLICE_MILLIS = 20

/** Runs the user's code on each job in order, within its limits of time and concurrency. */
export class Scheduler<J extends Job> {
  private waiting: J[] = []
  private next = 0
  private turns = 0
  private readonly running = new Set<Started<J>>()
  private readonly breaker: Breaker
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
    this.breaker = new Breaker(`stage ${code.name}`, code.pause_after, health)
  }

  get isBusy(): boolean {
    return this.next < this.waiting.length
  }

  add(jobs: J[]): void {
    this.waiting = this.waiting.slice(this.next).concat(jobs)
    this.next = 0
    this.wake()
  }

  close(): void {
    this.isClosed = true
    clearTimeout(this.timer)
    for (const { call } of this.running) call.giveUp('Stopped', 'the topology has stopped')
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
        started.call.giveUp('DeadlineExceeded', `ran past its timeout of ${this.code.timeout} ms`)
      if (started.call.outcome !== undefined) this.finish(started)
    }
    while (this.waiting[this.next]?.record.receipt.abandoned) this.onOutcome(this.waiting[this.next++]!)
    const { trialAt } = this.breaker
    if (trialAt === undefined) this.startSome(this.code.concurrency - this.running.size, Number.POSITIVE_INFINITY)
    else if (this.mayTry && performance.now() >= trialAt) {
      if (this.healthCheck === undefined) this.startSome(1, 1)
      else void this.check(this.healthCheck)
    }
    this.onProgress()
    this.planNextStep()
  }

  private get healthCheck(): UserCode['healthy'] {
    return this.breaker.trialRisksRecord ? this.code.healthy : undefined
  }

  private get mayTry(): boolean {
    return this.running.size === 0 && !this.isChecking && (this.isBusy || this.healthCheck !== undefined)
  }

  private planNextStep(): void {
    clearTimeout(this.timer)
    const { trialAt } = this.breaker
    const [oldest] = this.running
    if (trialAt === undefined && this.isBusy && this.running.size < this.code.concurrency) this.wake()
    else if (oldest !== undefined) this.wakeAt(oldest.deadline + this.heldMillis)
    else if (trialAt !== undefined && this.mayTry) this.wakeAt(trialAt)
  }

  private wakeAt(time: number): void {
    if (!this.isClosed) this.timer = setTimeout(this.wake, Math.max(1, time - performance.now()))
  }

  private startSome(freeSlots: number, most: number): void {
    if (freeSlots <= 0 || !this.isBusy) return
    const { run, options, timeout, budget, pause_after } = this.code
    const limit = Math.min(timeout, budget)
    const slice: Started<J>[] = []
    const begin = performance.now()
    // The interrupt can land anywhere in here, so the books are kept outside.
    finishesWithin(limit + SLICE_MILLIS, () => {
      let failures = this.breaker.failuresInARow
      for (let free = freeSlots; free > 0 && slice.length < most && performance.now() < begin + SLICE_MILLIS; ) {
        const job = this.waiting[this.next + slice.length]
        if (job === undefined || job.record.receipt.abandoned) return
        const call = new Call(job.record)
        slice.push({ job, call, turn: this.turns + slice.length, deadline: 0 })
        call.start(run, options, this.wake)
        if (call.isPending) free--
        else failures = call.outcome!.kind === 'failed' ? failures + 1 : 0
        if (failures >= pause_after || call.outcome?.kind === 'unavailable') return
      }
    })
    this.next += slice.length
    this.turns += slice.length
    this.heldMillis += performance.now() - begin
    for (const started of slice) {
      const { call } = started
      started.deadline = performance.now() - this.heldMillis + timeout
      if (call.isPending) this.running.add(started)
      else {
        if (call.outcome === undefined) call.giveUp('BudgetExceeded', `held the thread for over ${limit} ms`)
        this.finish(started)
      }
    }
  }

  private finish(started: Started<J>): void {
    const { job, call, turn } = started
    const outcome = call.outcome!
    this.running.delete(started)
    if (outcome.kind === 'unavailable') {
      this.breaker.unavailable(turn, this.turns - 1)
      this.add([job])
      this.waiting.sort((a, b) => a.place - b.place)
      return
    }
    if (outcome.kind === 'failed') this.breaker.failed(turn, this.turns - 1)
    else this.breaker.answered(turn)
    this.onOutcome(job, outcome)
  }

  private async check(healthy: NonNullable<UserCode['healthy']>): Promise<void> {
    this.isChecking = true
    const aborter = new AbortController()
    const { signal } = aborter
    const ask = async (): Promise<boolean> => (await healthy({ signal, options: this.code.options })) !== false
    const isHealthy = await Promise.race([ask(), sleep(this.code.timeout, false, { signal })]).catch(() => false)
    aborter.abort()
    this.isChecking = false
    if (this.isClosed) return
    this.breaker.checked(isHealthy)
    this.wake()
  }
}
