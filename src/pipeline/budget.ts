import { setImmediate as nextTurn } from 'node:timers/promises'
import { Failure } from '../record/failure.js'
import type { IngestRecord } from '../record/record.js'
import { finishesWithin } from '../support/interrupt.js'
import { Allowance } from './allowance.js'
import { blame, type Probe } from './node.js'
import { Pass, type Restore } from './pass.js'
import type { Signal, Step } from './processor.js'

const DEFAULT_BUDGET_MILLIS = 1000

/** A slice ends by itself after this long, so the interrupt can only land in a record that has used the whole budget. */
const SLICE_MILLIS = 20
/** After this long, the event loop is served and the finished records can go on. */
const TURN_MILLIS = 100
/** How far a starved process may stretch the wall-clock limit to get the budget's worth of CPU. */
const MAX_STRETCH = 64
/** However starved it is, the thread must get back to its heartbeats. */
const MAX_STRETCHED_MILLIS = 2500

function cpuMillis(): number {
  const { user, system } = process.cpuUsage()
  return (user + system) / 1000
}

function timeout(budget: number, probe: Probe | undefined): Failure {
  const failure = new Failure(
    'TIMEOUT',
    'BudgetExceeded',
    `ran past its budget of [${Math.round(budget)}] ms of CPU time`,
  )
  if (probe?.running === undefined) return failure
  probe.running.stats.failed++
  return blame(probe.running, failure)
}

/** The tries of one record. An interrupt goes by the wall clock, so a try that got little CPU earns a longer one. */
class Tries {
  overruns = 0
  private stretch = 1

  wallMillis(needed: number): number {
    return Math.min(needed * this.stretch, Math.max(needed, MAX_STRETCHED_MILLIS))
  }

  /** Whether the record really had its budget before it was interrupted. */
  overran(budget: number, used: number): boolean {
    if (used < budget * 0.75 && this.stretch < MAX_STRETCH) {
      this.stretch = Math.min(MAX_STRETCH, this.stretch * Math.min(4, (1.5 * budget) / (used + 0.01)))
      return false
    }
    this.overruns++
    return true
  }

  neverStarted(): void {
    this.stretch *= 2
  }
}

/** Bounds the CPU time of each record. A runaway record is interrupted, and the batch resumes after it. */
export class Budget {
  private readonly allowance: Allowance

  constructor(fullMillis: number = DEFAULT_BUDGET_MILLIS) {
    this.allowance = new Allowance(fullMillis)
  }

  /** Each record's signal. */
  async run(records: readonly IngestRecord[], step: Step, probe?: Probe): Promise<(Signal | undefined)[]> {
    let signals: (Signal | undefined)[] = []
    while (signals.length < records.length)
      signals = signals.concat(await this.runTurn(records.slice(signals.length), step, probe))
    return signals
  }

  /**
   * The signals of the first records: all of them, or as many as finish in one turn. `restore` puts a record back as it
   * was, which spares a copy of each.
   */
  async runTurn(
    records: readonly IngestRecord[],
    step: Step,
    probe?: Probe,
    restore?: Restore,
  ): Promise<(Signal | undefined)[]> {
    const { allowance } = this
    const pass = new Pass(records, step, restore)
    const turnEndsAt = performance.now() + TURN_MILLIS
    let tries = new Tries()
    while (!pass.isDone) {
      const budget = allowance.millis()
      const slice = Math.min(SLICE_MILLIS, budget / 4)
      const first = pass.next
      const cpuBefore = cpuMillis()
      finishesWithin(tries.wallMillis(budget + slice), () => pass.runSlice(slice))
      allowance.noteHealthy(pass.slowestMillis)
      if (pass.wastedMillis > slice) allowance.noteRunaway(budget)
      if (pass.next > first) tries = new Tries()
      const wasInterrupted = pass.isInsideRecord
      if (wasInterrupted && this.isRunaway(tries, budget, cpuMillis() - cpuBefore)) {
        allowance.noteRunaway(budget)
        pass.giveUpRecord(timeout(budget, probe))
        tries = new Tries()
      } else if (wasInterrupted) pass.restartRecord()
      else if (pass.next === first) tries.neverStarted()
      const isTurnOver = performance.now() >= turnEndsAt
      if (wasInterrupted || isTurnOver) await nextTurn()
      if (isTurnOver && pass.next > first) break
    }
    return pass.signals.slice(0, pass.next)
  }

  private isRunaway(tries: Tries, budget: number, used: number): boolean {
    if (!tries.overran(budget, used)) return false
    this.allowance.noteOverrun()
    // A shrunken budget could be spent by one garbage collection, so it must be overrun twice.
    return budget === this.allowance.fullMillis || tries.overruns > 1
  }
}
