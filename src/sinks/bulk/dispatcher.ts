import { setMaxListeners } from 'node:events'
import { type Cluster, type ClusterResponse, UnreachableError } from '../../cluster/client.js'
import { ByteWriter } from '../../record/byte-writer.js'
import type { Identity } from '../../record/identity.js'
import type { Ledger } from '../../record/ledger.js'
import type { IngestRecord } from '../../record/record.js'
import { AuthError } from '../../support/errors.js'
import { Bisection, type Outlook } from './bisection.js'
import { planForDataStream } from './data-streams.js'
import { Encoder } from './encoder.js'
import type { BulkOptions, RetryOptions } from './options.js'
import { Ordering } from './ordering.js'
import { BulkRequest, groupsOf, requestOf, Write } from './request.js'
import { RequestQueue } from './request-queue.js'
import { acceptsAll, filterPath, type RequestFailure, readResponse } from './response.js'
import { RetryBuffer } from './retry-buffer.js'
import { Settlement } from './settlement.js'
import { isAuthFailure, needsCreate } from './verdict.js'

const SERVER = 'the cluster'
const INDEX = 'a target index'
const INDEX_EFFECT = 'its records wait, and the source is paused unless other indices take writes'
/** The bytes that may wait behind earlier writes to their ids. */
const MAX_HELD_BYTES = 16 * 2 ** 20

/** Builds requests, keeps them in flight, and decides what goes next. */
export class Dispatcher {
  readonly retries: RetryBuffer
  private readonly encoder: Encoder
  private readonly ordering = new Ordering()
  private readonly settlement: Settlement
  private readonly bisection: Bisection
  private readonly stopper = new AbortController()
  private readonly spareWriters: ByteWriter[] = []
  private readonly queue: RequestQueue
  private open = this.newRequest()
  private openDueAt = Number.POSITIVE_INFINITY
  private pausedUntil = 0
  private inFlight = 0
  private retriesInFlight = 0
  private sent = 0
  private isInputOver = false
  private timer: NodeJS.Timeout | undefined
  private timerAt = Number.POSITIVE_INFINITY
  private ledger: Ledger | undefined

  constructor(
    private readonly cluster: Cluster,
    private readonly options: BulkOptions & { retry: RetryOptions },
    /** Called whenever there may be more room, and with an error that ends the run. */
    private readonly changed: (error?: Error) => void,
  ) {
    setMaxListeners(0, this.stopper.signal)
    this.encoder = new Encoder(options.index, options.action)
    this.queue = new RequestQueue(options)
    this.retries = new RetryBuffer(options.retry)
    this.settlement = new Settlement(options.index, this.encoder, this.ordering, this.retries, (writes) =>
      this.append(writes),
    )
    this.bisection = new Bisection(options.batch_size, options.retry, this.retries, this.settlement)
  }

  get hasRoom(): boolean {
    return this.queue.hasRoom && !this.retries.isFull && this.ordering.heldBytes < MAX_HELD_BYTES
  }

  get isIdle(): boolean {
    return this.inFlight + this.queue.length + this.open.records.length + this.retries.count === 0
  }

  add(ledger: Ledger, records: readonly IngestRecord[], flush: boolean): void {
    this.ledger = ledger
    this.isInputOver = flush && ledger.isInputOver
    for (let at = 0; at < records.length; ) {
      at = this.fill(ledger.identity, records, at)
      this.sealIfFull()
    }
    if (this.open.records.length > 0)
      this.openDueAt = Math.min(this.openDueAt, flush ? 0 : performance.now() + this.options.linger)
    this.pump()
  }

  stop(): void {
    this.stopper.abort()
    clearTimeout(this.timer)
  }

  /** Encodes records from `at` until the open request is full, and returns where it stopped. */
  private fill(identity: Identity, records: readonly IngestRecord[], from: number): number {
    const { open, encoder, ordering } = this
    const { maxBytes } = this.bisection
    const end = Math.min(records.length, from + this.options.batch_records - open.records.length)
    let at = from
    while (at < end && open.size < maxBytes) {
      const record = records[at++]!
      if (record.receipt.abandoned) continue
      identity.identify(record)
      const start = open.size
      const failure = encoder.encode(open.out, record)
      if (failure !== undefined) {
        failure.stage = 'sink'
        record.receipt.quarantine(record, failure)
      } else if (ordering.admit(record)) open.add(record)
      else {
        ordering.hold(new Write(record, Buffer.from(open.out.bytes.subarray(start, open.size))))
        open.out.length = start
      }
    }
    return at
  }

  private get outlook(): Outlook {
    if (this.open.records.length > 0 || !this.queue.holdsOnlyRetries) return 'more'
    return this.isInputOver && this.inFlight === 1 ? 'ever' : 'for now'
  }

  private newRequest(): BulkRequest {
    return new BulkRequest(this.spareWriters.pop() ?? new ByteWriter(64 * 1024))
  }

  /** These have waited already, so they do not linger. */
  private append(writes: readonly Write[]): void {
    for (const write of writes) this.open.addWrite(write)
    this.openDueAt = 0
    this.sealIfFull()
  }

  private sealIfFull(): void {
    if (this.open.size >= this.bisection.maxBytes || this.open.records.length >= this.options.batch_records)
      this.queue.add([this.seal()])
  }

  private seal(): BulkRequest {
    const sealed = this.open
    this.open = this.newRequest()
    this.openDueAt = Number.POSITIVE_INFINITY
    return sealed
  }

  private queueRetries(): void {
    const due = this.retries.takeDue(this.options.retry.max_in_flight - this.retriesInFlight)
    for (const group of groupsOf(due, this.bisection.maxBytes, this.options.batch_records))
      this.queue.add([Object.assign(requestOf(group), { isRetry: true })])
    this.retriesInFlight += due.length
    if (this.ledger !== undefined) this.ledger.retries += due.length
  }

  private pump(): void {
    if (this.stopper.signal.aborted) return
    const now = performance.now()
    // While requests fail, one at a time is enough to learn when that stops.
    const slots = this.bisection.failuresInARow > 0 ? 1 : this.options.concurrency
    if (now >= this.pausedUntil && this.inFlight < slots) this.queueRetries()
    while (now >= this.pausedUntil && this.inFlight < slots) {
      const request = this.next(now >= this.openDueAt)
      if (request === undefined) break
      this.inFlight++
      this.exchange(request).then(
        () => this.finished(request),
        (error: Error) => {
          this.stop()
          this.changed(error)
        },
      )
    }
    if (this.inFlight >= slots) return
    const retryAt =
      this.retriesInFlight < this.options.retry.max_in_flight ? this.retries.nextDueAt : Number.POSITIVE_INFINITY
    this.wakeAt(Math.max(this.pausedUntil, this.queue.length > 0 ? 0 : Math.min(this.openDueAt, retryAt)))
  }

  private next(isOpenDue: boolean): BulkRequest | undefined {
    const first = this.queue.take(this.bisection.needsWitness)
    return first ?? (isOpenDue ? this.seal() : this.queue.take())
  }

  private finished(request: BulkRequest): void {
    this.inFlight--
    if (request.isRetry) this.retriesInFlight -= request.records.length
    this.pump()
    this.changed()
  }

  private wakeAt(time: number): void {
    if (time >= this.timerAt) return
    clearTimeout(this.timer)
    this.timerAt = time
    this.timer = setTimeout(
      () => {
        this.timerAt = Number.POSITIVE_INFINITY
        this.pump()
        this.changed()
      },
      Math.max(0, Math.ceil(time - performance.now())),
    )
  }

  /** Work that the source has given up must not be sent, or it could land after the new owner's later writes. */
  private withoutAbandoned(request: BulkRequest): BulkRequest {
    if (!request.records.some(({ receipt }) => receipt.abandoned)) return request
    const kept = requestOf(request.allWrites().filter(({ record }) => !record.receipt.abandoned))
    kept.failures = request.failures
    for (const record of request.records) if (record.receipt.abandoned) this.settlement.release(record)
    return kept
  }

  private async exchange(queued: BulkRequest): Promise<void> {
    const request = this.withoutAbandoned(queued)
    if (request.records.length === 0) return
    request.number = ++this.sent
    const { signal } = this.stopper
    const query = { filter_path: filterPath(request.holdsRescued) }
    const response = await this.cluster
      .request({ method: 'POST', path: '/_bulk', query, bulkBody: request.out.written(), signal })
      .catch((error) => {
        if (error instanceof UnreachableError) return error
        throw error
      })
    if (signal.aborted) return
    if (!(response instanceof UnreachableError)) return this.read(request, response)
    const { message, neverSent } = response
    this.failed(request, {
      status: 0,
      summary: message,
      detail: message,
      neverLanded: neverSent,
      isBlameless: neverSent,
    })
  }

  private read(request: BulkRequest, response: ClusterResponse): void {
    const items =
      !request.holdsRescued && acceptsAll(response, request.records.length)
        ? undefined
        : readResponse(response, request.records.length)
    if (items !== undefined && !Array.isArray(items)) {
      this.failed(request, items)
      return
    }
    this.bisection.succeeded(request)
    this.pausedUntil = 0
    if (items === undefined) this.settlement.acceptAll(request)
    const outage = items && this.settlement.settle(request, items, this.outlook === 'ever')
    this.reportHealth(request, outage)
    this.recycle(request.out)
  }

  /** The server has answered. `outage` says why an index took none of its records, if that is so. */
  private reportHealth(request: BulkRequest, outage: string | undefined): void {
    const { health } = this.ledger!
    const wasDown = health.outages.has(SERVER) || health.outages.has(INDEX)
    health.up(SERVER)
    const othersAreOut = this.retriesInFlight > (request.isRetry ? request.records.length : 0)
    if (outage && (request.isRetry || this.retries.isFull)) health.down(INDEX, outage, INDEX_EFFECT)
    else if (wasDown && !outage && !this.retries.hasBlockedTarget(othersAreOut)) {
      health.up(INDEX)
      this.retries.hurry()
    }
  }

  /** Keeps a buffer for a later request, unless one huge record has grown it. */
  private recycle(out: ByteWriter): void {
    if (this.spareWriters.length > this.options.concurrency || out.bytes.length > 4 * this.options.batch_size) return
    out.length = 0
    this.spareWriters.push(out)
  }

  private failed(request: BulkRequest, failure: RequestFailure): void {
    if (isAuthFailure(failure)) {
      throw new AuthError(
        `${this.cluster.address} refused the credentials (${failure.status}); check sink.username, sink.password or sink.api_key`,
      )
    }
    const all = request.allWrites()
    if (!failure.neverLanded) for (const write of all) write.mayHaveLanded = true
    const writes = this.ordering.firstOfEach(all)
    const plan =
      (needsCreate(failure.reason ?? '') ? planForDataStream(writes, this.encoder) : undefined) ??
      this.bisection.failed(request, writes, failure, this.outlook)
    const pieces = plan.pieces.map((piece) =>
      Object.assign(requestOf(piece), { failures: request.failures, isPiece: true }),
    )
    this.queue.add(pieces, plan.goFirst)
    for (const { records } of pieces) this.ledger!.retries += records.length
    this.pausedUntil = Math.max(this.pausedUntil, performance.now() + plan.pause)
    if (plan.isOutage) this.ledger!.health.down(SERVER, failure.summary)
  }
}
