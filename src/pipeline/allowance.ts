const SMALLEST_MILLIS = 10
/** After a burst of runaway records, the allowance doubles each time that this long passes without one. */
const RECOVERY_MILLIS = 250

/**
 * The CPU time that the next record gets. In a burst of runaway records it shrinks towards what healthy ones need, so
 * that the burst does not stall those for long.
 */
export class Allowance {
  private shrunkTo: number
  private lastOverrunAt = Number.NEGATIVE_INFINITY
  private slowestHealthy = 0

  constructor(readonly fullMillis: number) {
    this.shrunkTo = fullMillis
  }

  millis(): number {
    const doublings = Math.floor((performance.now() - this.lastOverrunAt) / RECOVERY_MILLIS)
    const floor = Math.max(SMALLEST_MILLIS, 4 * this.slowestHealthy)
    return Math.min(this.fullMillis, Math.max(floor, this.shrunkTo * 2 ** doublings))
  }

  /** Takes the time of the slowest record that finished in a slice. Older slices count for less and less. */
  noteHealthy(millis: number): void {
    this.slowestHealthy = 0.9 * Math.max(this.slowestHealthy, millis)
  }

  noteOverrun(): void {
    this.lastOverrunAt = performance.now()
  }

  /** Takes the allowance that the runaway record had. */
  noteRunaway(millis: number): void {
    this.noteOverrun()
    this.shrunkTo = Math.max(SMALLEST_MILLIS, millis / 4)
  }
}
