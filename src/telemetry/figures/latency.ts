import type { Receipt } from '../../record/receipt.js'
import { Distribution } from '../metrics/metric.js'
import { Window } from './window.js'

const BATCH_SECONDS = [0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300]

/** Each bucket is 9% wider than the last, from a millisecond to about three days. */
const BUCKETS_PER_DOUBLING = 8
const BUCKETS = 28 * BUCKETS_PER_DOUBLING

/**
 * The time from read to settled, by record, with no clock read per record. Records are counted when their batch
 * closes, or at the first `sweep` after they settle, so one record in retry does not make its whole batch look slow.
 * An OpenTelemetry histogram would take a call for each record, and gives back no quantile.
 */
export class Latency {
  readonly batches = new Distribution(BATCH_SECONDS)
  /** Records given up unsettled, to be read again. */
  abandoned = 0
  private readonly uncounted = new Map<Receipt, number>()
  private readonly counts = new Array<number>(BUCKETS).fill(0)
  private readonly window: Window

  constructor(windowMillis: number, now: number) {
    this.window = new Window(windowMillis, now, [...this.counts])
  }

  open(receipt: Receipt): void {
    this.uncounted.set(receipt, receipt.remaining)
  }

  close(receipt: Receipt, now: number): void {
    this.count(receipt, now)
    this.uncounted.delete(receipt)
    if (receipt.abandoned) this.abandoned += receipt.remaining
    else this.batches.record((now - receipt.openedAt) / 1000)
  }

  sweep(now: number): void {
    for (const receipt of this.uncounted.keys()) this.count(receipt, now)
    this.window.growth(now, [...this.counts])
  }

  /** In milliseconds, over the window, rounded up to a bucket's end. `undefined` if nothing settled in it. */
  quantile(share: number): number | undefined {
    const recent = this.counts.map((count, at) => count - this.window.start[at]!)
    let rank = share * recent.reduce((sum, count) => sum + count)
    if (rank === 0) return undefined
    const bucket = recent.findIndex((count) => {
      rank -= count
      return rank <= 0
    })
    return 2 ** (bucket / BUCKETS_PER_DOUBLING)
  }

  private count(receipt: Receipt, now: number): void {
    const settled = (this.uncounted.get(receipt) ?? 0) - receipt.remaining
    if (settled <= 0) return
    this.uncounted.set(receipt, receipt.remaining)
    const bucket = Math.ceil(Math.log2(Math.max(1, now - receipt.openedAt)) * BUCKETS_PER_DOUBLING)
    this.counts[Math.min(bucket, BUCKETS - 1)]! += settled
  }
}
