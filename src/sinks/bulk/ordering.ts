import type { IngestRecord } from '../../record/record.js'
import { targetOf, type Write } from './request.js'

interface Chain {
  /** Writes to this id that are in a request, or waiting for a retry. */
  outstanding: number
  waiting: Write[]
}

/** Above this backlog, one round trip for each write would stall the source. */
const HOT_BACKLOG = 64
const MAX_RUN = 1000
/** How long after any failure each write goes by itself, however hot its id. */
const CAUTION_MILLIS = 60_000

/** A plain write replaces the whole document whatever was there, so a later one makes an earlier one moot. */
function isPlain(record: IngestRecord): boolean {
  return (
    record.action !== 'create' &&
    record.metadata === undefined &&
    record.rescued === undefined &&
    record.routing === undefined
  )
}

/** Keeps writes to one id in source order, by holding each back until the one before it has settled. */
export class Ordering {
  /** The bytes of the writes that are held back. */
  heldBytes = 0
  /** By index and id. `null` is the common case: one write outstanding, and none waiting. */
  private readonly chains = new Map<string, Map<string, Chain | null>>()
  private cautiousUntil = 0

  /** Whether the record may go now. If not, it must be given to `hold`. Derived ids are unique, so they always may. */
  admit(record: IngestRecord): boolean {
    if (record.id === undefined) return true
    let ids = this.chains.get(targetOf(record))
    if (ids === undefined) {
      ids = new Map()
      this.chains.set(targetOf(record), ids)
    }
    if (ids.has(record.id as string)) return false
    ids.set(record.id as string, null)
    return true
  }

  hold(write: Write): void {
    const chain = this.chainOf(write.record) ?? { outstanding: 1, waiting: [] }
    this.chains.get(targetOf(write.record))!.set(write.record.id as string, chain)
    chain.waiting.push(write)
    this.heldBytes += write.bytes.length
  }

  /** The record has settled. Returns the writes that may follow it, which must go together in one request. */
  release(record: IngestRecord): Write[] | undefined {
    if (record.id === undefined) return undefined
    const ids = this.chains.get(targetOf(record))!
    const chain = ids.get(record.id as string)
    if (chain && --chain.outstanding > 0) return undefined
    if (!chain || chain.waiting.length === 0) {
      ids.delete(record.id as string)
      if (ids.size === 0) this.chains.delete(targetOf(record))
      return undefined
    }
    const next = chain.waiting.splice(0, this.runLength(chain.waiting))
    chain.outstanding = next.length
    for (const { bytes } of next) this.heldBytes -= bytes.length
    return next
  }

  /** Whether other writes to its id went in the same request. */
  isInRun(record: IngestRecord): boolean {
    return (this.chainOf(record)?.outstanding ?? 0) > 1
  }

  /** Of writes that have failed, returns the first for each id. The others go back to waiting behind it. */
  firstOfEach(writes: readonly Write[]): Write[] {
    this.cautiousUntil = performance.now() + CAUTION_MILLIS
    const followers = new Map<Chain, Write[]>()
    const firsts = writes.filter((write) => {
      const chain = this.chainOf(write.record)
      if (!chain) return true
      followers.get(chain)?.push(write)
      if (followers.has(chain)) return false
      followers.set(chain, [])
      return true
    })
    for (const [chain, held] of followers) {
      chain.waiting.unshift(...held)
      chain.outstanding -= held.length
      for (const { bytes } of held) this.heldBytes += bytes.length
    }
    return firsts
  }

  private chainOf(record: IngestRecord): Chain | null | undefined {
    return record.id === undefined ? undefined : this.chains.get(targetOf(record))?.get(record.id as string)
  }

  private runLength(waiting: readonly Write[]): number {
    if (waiting.length <= HOT_BACKLOG || performance.now() < this.cautiousUntil) return 1
    let length = 0
    for (
      let bytes = 0;
      length < Math.min(waiting.length, MAX_RUN) && bytes < 2 ** 20 && isPlain(waiting[length]!.record);
      length++
    ) {
      bytes += waiting[length]!.bytes.length
    }
    return Math.max(1, length)
  }
}
