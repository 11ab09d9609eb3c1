import { messageOf } from '../../support/errors.js'
import type { Outage } from '../../support/health.js'
import { counter, gauge, type Metric, pointsBy } from '../../telemetry/metrics/metric.js'
import { UNRESOLVED } from '../filter.js'
import type { Recovery } from '../recovery.js'
import { latestChange, replayOutcomes } from '../store/feed.js'
import { countsByStateAndClass, oldestUnresolved, type StateCount } from '../store/summaries.js'

/** SQLite blocks the event loop, so a long audit trail is read in pieces. */
const AUDIT_ROWS_PER_QUERY = 50_000
const SILENCE_MILLIS = 10_000

interface Reading {
  readonly counts: StateCount[]
  readonly oldest: number | undefined
}

/** What awaits replay, as last read. All of it comes from the store, so replays in other processes count too. */
export class Backlog {
  /** The last look reached the store. */
  hasStore = false
  private failure: Outage | undefined
  private askedAt: number | undefined
  private reading: Reading | undefined
  private unimported: number | undefined
  private readonly replays: Record<string, number> = { delivered: 0, dropped: 0, failed: 0 }
  private auditedTo = 0
  /** Each series that there has been, so that one which empties reads 0. */
  private readonly series = new Map<string, { state: string; class: string }>()

  constructor(private readonly recovery: Pick<Recovery, 'store' | 'reader'>) {}

  /** Why the store or the dead letters cannot be read, while they cannot. */
  get outage(): Outage | undefined {
    const { failure, askedAt } = this
    if (failure !== undefined || askedAt === undefined || Date.now() - askedAt < SILENCE_MILLIS) return failure
    return { since: askedAt, reason: 'there is no answer' }
  }

  get records(): number {
    const waiting = this.reading?.counts.filter(({ state }) => UNRESOLVED.includes(state))
    return (waiting ?? []).reduce((sum, { total }) => sum + total, this.unimported ?? 0)
  }

  get oldestMillis(): number {
    const oldest = this.reading?.oldest
    return oldest === undefined ? 0 : Math.max(0, Date.now() - oldest)
  }

  /** Until the store has answered once there is nothing to report, which is not the same as 0. */
  get metrics(): Metric[] {
    return [
      gauge('recovery.up', '1 if the store and the dead letters can be read.', () =>
        Number(this.hasStore && !this.outage),
      ),
      gauge('recovery.backlog', 'Records that await replay, imported or not.', () => this.reading && this.records),
      gauge('recovery.unimported', 'Dead letters that are not yet in the store.', () => this.unimported),
      gauge('recovery.records', 'Records in the store, by state and class.', () =>
        Array.from(this.series.values(), (labels) => [this.count(labels.state, labels.class), labels]),
      ),
      gauge(
        'recovery.oldest_unreplayed.seconds',
        'The age of the oldest record that awaits replay.',
        () => this.reading && this.oldestMillis / 1000,
      ),
      counter(
        'recovery.replays',
        'Replays of one record, by outcome, over the life of the store.',
        () => this.reading && pointsBy('outcome', this.replays),
      ),
    ]
  }

  /** It never rejects. */
  async refresh(): Promise<void> {
    const { store, reader } = this.recovery
    let reachedStore = false
    this.askedAt = Date.now()
    try {
      await this.countReplays()
      const reading = await store.read(async (db) => ({
        counts: await countsByStateAndClass(db, store.engine, {}),
        oldest: await oldestUnresolved(db),
      }))
      for (const { state, failure_class } of reading.counts)
        this.series.set(`${state} ${failure_class}`, { state, class: failure_class })
      this.reading = reading
      this.hasStore = reachedStore = true
      // The store comes first, so that a letter imported in between is not counted twice.
      this.unimported = await reader.unread()
      this.failure = undefined
    } catch (error) {
      this.hasStore = reachedStore
      if (reachedStore) this.unimported = undefined
      this.failure = { since: this.failure?.since ?? this.askedAt, reason: messageOf(error) }
    }
    this.askedAt = undefined
  }

  private count(state: string, failureClass: string): number {
    return this.reading?.counts.find((row) => row.state === state && row.failure_class === failureClass)?.total ?? 0
  }

  /** Audit rows are numbered in the order that they commit, so none is missed. */
  private async countReplays(): Promise<void> {
    const { store } = this.recovery
    const last = await latestChange(store)
    while (this.auditedTo < last) {
      const end = Math.min(last, this.auditedTo + AUDIT_ROWS_PER_QUERY)
      for (const { outcome, total } of await replayOutcomes(store, this.auditedTo, end)) {
        const kind = outcome.split(/\W/, 1)[0]!
        this.replays[kind] = (this.replays[kind] ?? 0) + total
      }
      this.auditedTo = end
    }
  }
}
