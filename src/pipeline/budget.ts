import { setImmediate as nextTurn } from 'node:timers/promises'
import { Failure, unexpected } from '../record/failure.js'
import type { IngestRecord } from '../record/record.js'
import { deepCopy } from '../record/value.js'
import { finishesWithin } from '../support/interrupt.js'
import { blame, type Probe } from './node.js'
import type { Signal, Step } from './processor.js'

export const DEFAULT_BUDGET_MILLIS = 1000

/** A slice ends by itself after this long, so the interrupt can only land in a record that has used the whole budget. */
const SLICE_MILLIS = 20
const SMALLEST_BUDGET_MILLIS = 10
const MILLIS_BETWEEN_TURNS = 100
/** After a burst of runaway records, the budget doubles each time that this long passes without one. */
const RECOVERY_MILLIS = 250
/** How far a starved process may stretch the wall-clock limit to get the budget's worth of CPU. */
const MAX_STRETCH = 64
/** However starved it is, the thread must get back to its heartbeats. */
const MAX_STRETCHED_MILLIS = 2500

type Restore = (record: IngestRecord) => void

export function runSafely(step: Step, record: IngestRecord): Signal | undefined {
  try {
    return step(record)
  } catch (thrown) {
    return unexpected(thrown)
  }
}

function cpuMillis(): number {
  const { user, system } = process.cpuUsage()
  return (user + system) / 1000
}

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

/**
 * Bounds the CPU time of each record. A runaway record is interrupted, and the batch resumes after it. In a burst of
 * them the budget shrinks towards what healthy records need, so that the burst does not stall those for long.
 */
export class Budget {
  private shrunkTo: number
  private lastTimeoutAt = Number.NEGATIVE_INFINITY
  private slowestHealthy = 0

  constructor(private readonly fullMillis: number = DEFAULT_BUDGET_MILLIS) {
    this.shrunkTo = fullMillis
  }

  /** Each record's signal. Without `restore`, each record is copied first, in case it has to be started again. */
  async run(
    records: readonly IngestRecord[],
    step: Step,
    probe?: Probe,
    restore?: Restore,
  ): Promise<(Signal | undefined)[]> {
    const signals = new Array<Signal | undefined>(records.length)
    let next = 0
    let started = -1
    let undo = restore
    let stretch = 1
    let overruns = 0
    let turnAt = performance.now() + MILLIS_BETWEEN_TURNS
    while (next < records.length) {
      const budget = this.allowance()
      const slice = Math.min(SLICE_MILLIS, budget / 4)
      const first = next
      const cpuBefore = cpuMillis()
      finishesWithin(Math.min((budget + slice) * stretch, Math.max(budget + slice, MAX_STRETCHED_MILLIS)), () => {
        let now = performance.now()
        for (const until = now + slice; next < records.length && now < until; next++) {
          if (restore === undefined) undo = snapshot(records[next]!)
          started = next
          signals[next] = runSafely(step, records[next]!)
          const before = now
          now = performance.now()
          if (now - before > this.slowestHealthy) this.slowestHealthy = now - before
        }
      })
      this.slowestHealthy *= 0.9
      if (next > first) [stretch, overruns] = [1, 0]
      if (started === next) {
        const used = cpuMillis() - cpuBefore
        const hadItsTime = used >= budget * 0.75 || stretch >= MAX_STRETCH
        // A shrunken budget could be spent by one garbage collection, so it must be overrun twice.
        if (hadItsTime && (budget === this.fullMillis || ++overruns > 1)) {
          signals[next++] = this.timeOut(budget, probe)
          ;[stretch, overruns] = [1, 0]
        } else {
          if (!hadItsTime) stretch = Math.min(MAX_STRETCH, stretch * Math.min(4, (1.5 * budget) / (used + 0.01)))
          else this.lastTimeoutAt = performance.now()
          undo!(records[next]!)
        }
        started = -1
        turnAt = 0
      } else if (next === first) stretch *= 2
      if (performance.now() >= turnAt) {
        await nextTurn()
        turnAt = performance.now() + MILLIS_BETWEEN_TURNS
      }
    }
    return signals
  }

  private allowance(): number {
    const doublings = Math.floor((performance.now() - this.lastTimeoutAt) / RECOVERY_MILLIS)
    const floor = Math.max(SMALLEST_BUDGET_MILLIS, 4 * this.slowestHealthy)
    return Math.min(this.fullMillis, Math.max(floor, this.shrunkTo * 2 ** doublings))
  }

  private timeOut(budget: number, probe: Probe | undefined): Failure {
    this.shrunkTo = Math.max(SMALLEST_BUDGET_MILLIS, budget / 4)
    this.lastTimeoutAt = performance.now()
    const failure = new Failure(
      'TIMEOUT',
      'BudgetExceeded',
      `ran past its budget of [${Math.round(budget)}] ms of CPU time`,
    )
    if (probe?.running === undefined) return failure
    probe.running.stats.failed++
    return blame(probe.running, failure)
  }
}
