import { targetOf, type Write } from './request.js'

/** Another index counts as healthy for this long after it last accepted a record. */
const HEALTHY_MILLIS = 30_000
const MAX_IDLE_TARGETS = 1000
const SEVERAL = Symbol('several tenants')

/** One tenant's writes to one index that are waiting for a retry. */
export class Share {
  writes: Write[] = []
  weight = 0
  /** The weight of its failures since it last got a record through. */
  failedInARow = 0
  /** The first request in which it failed since then. */
  failingSince = Number.POSITIVE_INFINITY
}

/** What is known of one index. Requests are numbered as they are sent, and that order is the clock. */
class Target {
  readonly shares = new Map<string | undefined, Share>()
  weight = 0
  /** The latest request in which it accepted a record. */
  acceptedIn = 0
  acceptedAt = Number.NEGATIVE_INFINITY
  /** The request in which it began to refuse everything, while that lasts. */
  downSince: number | undefined
  /** The records that it has refused since then, and that no other has passed. */
  strandedCount = 0
  /** Who has failed since it last accepted a record. */
  failing: { tenant: string | undefined } | typeof SEVERAL | undefined

  share(tenant: string | undefined): Share {
    let share = this.shares.get(tenant)
    if (share === undefined) {
      share = new Share()
      this.shares.set(tenant, share)
    }
    return share
  }

  /** Whether it has accepted some other record that was sent with this write, or after it. */
  hasPassed(write: Write): boolean {
    return this.acceptedIn >= write.firstRequest
  }

  refused(write: Write, request: number): void {
    const { tenant } = write.record
    const share = this.share(tenant)
    share.failingSince = Math.min(share.failingSince, request)
    if (this.acceptedIn >= request) return
    this.failing =
      this.failing === undefined || (this.failing !== SEVERAL && this.failing.tenant === tenant) ? { tenant } : SEVERAL
    // A write that others have passed says nothing about the index by failing again.
    if (this.hasPassed(write)) return
    this.downSince ??= request
    if (write.strandedIn !== this.downSince) this.strandedCount++
    write.strandedIn = this.downSince
  }

  /** Whether all that speaks for an outage is one record, in an index that worked before it came. */
  get hasLoneFailure(): boolean {
    return this.acceptedIn > 0 && this.strandedCount === 1
  }

  /** Whether it still works for tenants other than the one that is failing. */
  servesOthers(): boolean {
    return this.failing !== SEVERAL && performance.now() - this.acceptedAt < HEALTHY_MILLIS
  }
}

/** Health, judged for each index by itself. */
export class Targets {
  private readonly byName = new Map<string, Target>()

  all(): IterableIterator<Target> {
    return this.byName.values()
  }

  named(name: string): Target {
    let target = this.byName.get(name)
    if (target === undefined) {
      if (this.byName.size % MAX_IDLE_TARGETS === MAX_IDLE_TARGETS - 1) this.forgetIdle()
      target = new Target()
      this.byName.set(name, target)
    }
    return target
  }

  of(write: Write): Target {
    return this.named(targetOf(write.record))
  }

  accepted(name: string, request: number): void {
    const target = this.named(name)
    target.acceptedIn = Math.max(target.acceptedIn, request)
    target.acceptedAt = performance.now()
    // A slow answer to a request from before the trouble began is no sign that it is over.
    if (request < (target.downSince ?? 0)) return
    target.downSince = undefined
    target.strandedCount = 0
    target.failing = undefined
  }

  /** Whether another index has been accepting records since this one went down. */
  othersAreHealthy(down: Target): boolean {
    const now = performance.now()
    for (const { downSince, acceptedIn, acceptedAt } of this.byName.values()) {
      if (downSince === undefined && acceptedIn >= down.downSince! && now - acceptedAt < HEALTHY_MILLIS) return true
    }
    return false
  }

  private forgetIdle(): void {
    const now = performance.now()
    for (const [name, { shares, acceptedAt }] of this.byName)
      if (shares.size === 0 && now - acceptedAt > HEALTHY_MILLIS) this.byName.delete(name)
  }
}
