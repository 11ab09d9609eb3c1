import type { IngestRecord } from '../../record/record.js'
import { backoff } from '../../support/health.js'
import type { RetryOptions } from './options.js'
import { targetOf, type Write } from './request.js'
import { type Share, Targets } from './targets.js'

/** A large record takes the place of several, so that the buffer is bounded in bytes too. */
const BYTES_PER_PLACE = 2048

function weightOf(write: Write): number {
  return Math.ceil(write.bytes.length / BYTES_PER_PLACE)
}

/** Holds failed writes until they are due, and gives each index and tenant a bounded share. */
export class RetryBuffer {
  readonly targets = new Targets()
  /** `performance.now()` when the next write is due. */
  nextDueAt = Number.POSITIVE_INFINITY
  weight = 0
  count = 0
  private turn = 0

  constructor(private readonly options: RetryOptions) {}

  get isFull(): boolean {
    return this.weight >= this.options.buffer
  }

  /** Counts a failure against the write if it is to blame, and says whether its attempts are now spent. */
  exhausts(write: Write, isToBlame: boolean, hasGrace: boolean): boolean {
    const now = performance.now()
    if (isToBlame && write.failures > 0) write.graceUsed += now - write.failedAt
    if (isToBlame && (!hasGrace || write.graceUsed >= this.options.outage_grace)) write.attempts++
    write.failures++
    write.failedAt = now
    return write.attempts >= this.options.max_attempts
  }

  /** Whether keeping the write would hold up healthy indices or tenants. In an outage there are none, and it is kept. */
  overflows(write: Write): boolean {
    const target = this.targets.of(write)
    const share = target.share(write.record.tenant)
    const { buffer } = this.options
    share.failedInARow += weightOf(write)
    const isCrowded = this.weight >= buffer * 0.75
    if (
      target.downSince !== undefined &&
      (target.weight >= buffer / 2 || isCrowded) &&
      this.targets.othersAreHealthy(target)
    )
      return true
    const limit = isCrowded ? buffer / 16 : buffer / 4
    if (write.record.tenant === undefined || share.weight < limit || share.failedInARow < limit) return false
    return target.acceptedIn >= share.failingSince && target.servesOthers()
  }

  /** Writes that failed together share `jitter`, so that they go again together. */
  park(write: Write, jitter: number): void {
    write.dueAt =
      write.failedAt + backoff(write.failures, this.options.initial_backoff, this.options.max_backoff, jitter)
    this.nextDueAt = Math.min(this.nextDueAt, write.dueAt)
    const share = this.targets.of(write).share(write.record.tenant)
    share.writes.push(write)
    this.weigh(write, share, 1)
  }

  /** A record of this tenant got through. */
  accepted(record: IngestRecord): void {
    const share = this.targets.named(targetOf(record)).shares.get(record.tenant)
    if (share === undefined) return
    share.failedInARow = 0
    share.failingSince = Number.POSITIVE_INFINITY
  }

  /** With `someAreOut`, an index that has no writes here may only be waiting for their answers. */
  hasBlockedTarget(someAreOut: boolean): boolean {
    return [...this.targets.all()].some(
      ({ downSince, weight }) => downSince !== undefined && (weight > 0 || someAreOut),
    )
  }

  /** After an outage there is no reason to sit out the rest of a long backoff. */
  hurry(): void {
    const soon = performance.now() + this.options.initial_backoff
    for (const share of this.shares()) for (const write of share.writes) write.dueAt = Math.min(write.dueAt, soon)
    if (this.count > 0) this.nextDueAt = Math.min(this.nextDueAt, soon)
  }

  /** Takes up to `most` due writes, from each share in turn. */
  takeDue(most: number): Write[] {
    // Timers are coarse, and a write that is all but due should not need a request of its own.
    const now = performance.now() + 2
    if (now < this.nextDueAt || most <= 0) return []
    const shares = this.shares()
    shares.push(...shares.splice(0, this.turn++ % Math.max(1, shares.length)))
    const taken = new Set<Write>()
    let queues = shares.map(({ writes }) => writes.filter(({ dueAt }) => dueAt <= now))
    for (let round = 0; queues.length > 0 && taken.size < most; round++) {
      queues = queues.filter((queue) => round < queue.length)
      for (const queue of queues) if (taken.size < most) taken.add(queue[round]!)
    }
    this.nextDueAt = Number.POSITIVE_INFINITY
    for (const share of shares) {
      share.writes = share.writes.filter((write) => {
        if (taken.has(write)) this.weigh(write, share, -1)
        else this.nextDueAt = Math.min(this.nextDueAt, write.dueAt)
        return !taken.has(write)
      })
    }
    return [...taken]
  }

  private shares(): Share[] {
    const shares: Share[] = []
    for (const target of this.targets.all()) {
      for (const [tenant, share] of target.shares) {
        if (share.writes.length > 0) shares.push(share)
        else target.shares.delete(tenant)
      }
    }
    return shares
  }

  private weigh(write: Write, share: Share, sign: 1 | -1): void {
    const weight = sign * weightOf(write)
    share.weight += weight
    this.targets.of(write).weight += weight
    this.weight += weight
    this.count += sign
  }
}
