import { backoff } from '../../support/health.js'
import type { RetryOptions } from './options.js'
import type { BulkRequest, Write } from './request.js'
import type { RequestFailure } from './response.js'
import type { RetryBuffer } from './retry-buffer.js'
import { type Settlement, sinkFailure } from './settlement.js'
import { codeFor, identifiesRecord, pointsAtContent } from './verdict.js'

/** Enough to halve the largest request down to one record. More failures in a row than this are an outage. */
const FREE_FAILURES = 24
/** The last of those go to other requests. */
const TURNS_FOR_OTHERS = 8
/** More suspects than this, with nothing getting through, are taken for an outage until the grace is over. */
const FEW_SUSPECTS = 8
/** No working server refuses a body this small for its size. */
const SMALL_BODY = 4096

/** What else there is to send, beside retries: `more` is waiting, or there is nothing `for now`, or nothing `ever`. */
export type Outlook = 'more' | 'for now' | 'ever'

/** What to send after a request has failed as a whole. */
export interface Plan {
  /** Each list is one request. */
  readonly pieces: Write[][]
  /** The pieces go before other requests, to corner a bad record, or after them, to learn whether those get through. */
  readonly goFirst: boolean
  /** How long to send nothing. */
  readonly pause: number
  readonly isOutage: boolean
}

/**
 * Tells an outage from a record that fails the request around it. It halves the request down to that record, which
 * takes two requests for each halving, and blames the record only once others have got through.
 */
export class Bisection {
  /** Requests that have failed since one was answered. */
  failuresInARow = 0
  /** The largest body to build. It shrinks when the server refuses one for its size. */
  maxBytes: number
  private answered = 0
  private largestAnswered = 0
  private readonly suspects = new Set<Write>()

  constructor(
    batchSize: number,
    private readonly options: RetryOptions,
    private readonly retries: RetryBuffer,
    private readonly settlement: Settlement,
  ) {
    this.maxBytes = batchSize
  }

  /** A long run of bad records looks like an outage, until a request from outside the run has had its turn. */
  get needsWitness(): boolean {
    return this.failuresInARow >= FREE_FAILURES - TURNS_FOR_OTHERS
  }

  succeeded(request: BulkRequest): void {
    this.failuresInARow = 0
    this.answered = Math.max(this.answered, request.number)
    this.largestAnswered = Math.max(this.largestAnswered, request.size)
    this.suspects.clear()
  }

  /** `writes` are the request's, less those that have gone back to wait behind an earlier write to their id. */
  failed(request: BulkRequest, writes: Write[], failure: RequestFailure, outlook: Outlook): Plan {
    const isContent = pointsAtContent(failure)
    const patience = failure.isBlameless ? Number.POSITIVE_INFINITY : !isContent ? 3 : failure.status === 500 ? 2 : 1
    const shouldCut = ++request.failures >= patience
    if (failure.status === 413 && writes.length > 1) this.shrink(request.size, writes)
    const only = request.records.length === 1 ? writes[0] : undefined
    if (only !== undefined && (shouldCut || only.isSuspect)) {
      const isExplained = this.judge(only, request, failure, outlook)
      if (isExplained) return { pieces: [], goFirst: false, pause: 0, isOutage: false }
      return {
        ...this.pauseAfter(isContent, writes),
        pieces: [],
        goFirst: false,
        isOutage: only.failures > 1 || this.failuresInARow > FREE_FAILURES,
      }
    }
    for (const write of writes) {
      write.wasSingledOut ||= isContent && this.othersPassedSince(write)
      write.lastFailedRequest = request.number
    }
    const half = Math.ceil(writes.length / 2)
    const pieces = shouldCut && writes.length > 1 ? [writes.slice(0, half), writes.slice(half)] : [writes]
    const goFirst = isContent && !this.needsWitness
    return { ...this.pauseAfter(isContent && shouldCut, writes), pieces, goFirst }
  }

  private othersPassedSince({ lastFailedRequest }: Write): boolean {
    return lastFailedRequest > 0 && this.answered > lastFailedRequest
  }

  private pauseAfter(isFree: boolean, writes: readonly Write[]): Pick<Plan, 'pause' | 'isOutage'> {
    const failures = ++this.failuresInARow - (isFree ? FREE_FAILURES : 0)
    if (failures <= 0) return { pause: 0, isOutage: false }
    const isLikelyContent = isFree && writes.every(({ wasSingledOut }) => wasSingledOut)
    return {
      pause: backoff(isLikelyContent ? 1 : failures, this.options.initial_backoff, this.options.max_backoff),
      isOutage: this.failuresInARow > 1,
    }
  }

  /** One huge record says nothing about the limit for ordinary ones. */
  private shrink(size: number, writes: readonly Write[]): void {
    const largest = writes.reduce((most, { bytes }) => Math.max(most, bytes.length), 0)
    // A request is sealed by the record that takes it past `maxBytes`, so there must be room for that one too.
    if (largest < size / 2)
      this.maxBytes = Math.min(this.maxBytes, Math.max(size / 2, this.largestAnswered - largest, SMALL_BODY / 4))
  }

  /** Quarantines or parks a write that failed by itself. Returns whether the write, and not the server, explains it. */
  private judge(write: Write, request: BulkRequest, failure: RequestFailure, outlook: Outlook): boolean {
    const { status, type, detail } = failure
    const isContent = pointsAtContent(failure)
    const code = codeFor(status, type)
    const othersPassed = this.answered > write.firstRequest
    const othersPassedSince = this.othersPassedSince(write)
    const isTooLarge = status === 413 && (othersPassed || request.size > (this.largestAnswered || SMALL_BODY))
    this.suspects.add(write)
    write.wasSingledOut ||= othersPassedSince
    const isOverdue = isContent && performance.now() - write.since >= this.options.outage_grace
    // When no more records come to vouch for the server, the ones that passed earlier must do.
    const isCornered = write.wasSingledOut
      ? outlook !== 'more' && (this.suspects.size <= FEW_SUSPECTS || isOverdue)
      : outlook === 'ever' && isContent && this.answered > 0 && this.suspects.size === 1 && write.isSuspect
    const isToBlame = !failure.isBlameless && (othersPassedSince || isCornered)
    const isRefused = isContent && status < 500 && write.isSuspect && isToBlame
    write.isSuspect = true
    write.lastFailedRequest = request.number
    if (isTooLarge || isRefused || identifiesRecord(failure)) {
      this.failuresInARow = 0
      this.settlement.quarantine(write.record, sinkFailure('REJECTED', code, detail))
      return true
    }
    if (this.retries.exhausts(write, isToBlame, !isContent))
      this.settlement.quarantine(write.record, sinkFailure('TRANSIENT', code, detail))
    else this.retries.park(write, Math.random())
    return isToBlame
  }
}
