import { randomBytes } from 'node:crypto'
import { setTimeout as sleep } from 'node:timers/promises'
import { z } from 'zod'
import type { Batch } from '../../flow/batch.js'
import { sourceSettings } from '../../flow/options.js'
import { Source } from '../../flow/source.js'
import { JSON_TYPE, send } from '../../listener/http.js'
import { type Exchange, Listener } from '../../listener/listener.js'
import { duration } from '../../support/options.js'
import { parseOptions } from '../../support/parse-options.js'
import { wantsStatusOnly } from './answer.js'
import { BulkBody } from './body.js'
import { errorBody, shuttingDown, tooBusy } from './errors.js'
import { Intake } from './intake.js'
import { httpSourceOptions } from './options.js'
import { PipelineApi, type ResourceLoader } from './pipelines.js'
import { ReceivedRequest, type RequestPart } from './request.js'
import { router } from './router.js'

export const httpSourceSettings = z.strictObject({
  ...httpSourceOptions.shape,
  ...sourceSettings.shape,
  resources: z
    .custom<ResourceLoader>((value) => typeof value === 'function')
    .optional()
    .describe('Gives the named pipelines and tables for `_simulate`, as they are now.'),
  budget: duration.optional().describe('The CPU time that `_simulate` may spend on one document.'),
})

type HttpSourceOptions = z.input<typeof httpSourceSettings>

const TRACEPARENT = /^[\da-f]{2}-[\da-f]{32}-[\da-f]{16}-[\da-f]{2}$/
/** For answers that are ready to reach their clients. */
const CLOSING_MILLIS = 5000
const DRAINING_POLL_MILLIS = 5

/** Takes `_bulk` requests, and answers each once its records have settled. It emits `listening` with its URL. */
class HttpSource extends Source {
  private readonly listener: Listener
  private readonly intake: Intake
  /** Equal documents are still two records, so an id comes from the run, the request and the item, and not the bytes. */
  private readonly runId = randomBytes(12).toString('base64url').replace(/^[-_]/, 'A')
  private requests = 0
  /** In order of arrival, the requests that have items still to send. */
  private readonly queue = new Set<ReceivedRequest>()
  private readonly unanswered = new Set<ReceivedRequest>()
  private onArrival: (() => void) | undefined
  private opening: Promise<string> | undefined
  private partToName: RequestPart | undefined

  constructor(private readonly options: z.output<typeof httpSourceSettings>) {
    super(options)
    const { log } = this.ledger
    this.intake = new Intake(options.max_buffered)
    const handle = router({
      bulk: (exchange, index) => this.bulk(exchange, index),
      pipelines: new PipelineApi(options.resources ?? (() => ({ log })), this.intake, options.budget),
      version: options.version,
      log,
    })
    // The official clients refuse a server that lacks this header.
    const headers = { 'x-elastic-product': 'Elasticsearch' }
    this.listener = new Listener({ name: 'the HTTP source', options, log, handle, errorBody, headers })
  }

  override stop(): void {
    super.stop()
    for (const request of this.queue) if (!request.hasBegun) request.giveUp(shuttingDown())
    this.onArrival?.()
  }

  override push(batch: Batch | null): boolean {
    if (this.partToName !== undefined) this.partToName.records = batch?.records.slice()
    this.partToName = undefined
    return super.push(batch)
  }

  protected async produce(): Promise<void> {
    this.opening = this.listener.open()
    this.emit('listening', await this.opening)
    while (!this.destroyed && (this.queue.size > 0 || !this.stopping.aborted)) {
      if (this.queue.size === 0) {
        await new Promise<void>((resolve) => {
          this.onArrival = resolve
        })
      } else if ((await this.room()) || this.hasRoom) this.sendNext()
      // A request that has begun is finished even so: few clients resend single items.
      else await sleep(DRAINING_POLL_MILLIS)
    }
  }

  protected override async close(): Promise<void> {
    for (const request of this.unanswered) request.giveUp(shuttingDown())
    await this.opening?.catch(() => {})
    await this.listener.close(CLOSING_MILLIS)
  }

  private sendNext(): void {
    const [request] = this.queue
    if (request === undefined || this.destroyed) return
    const part = request.cut()
    if (!request.hasMore) this.queue.delete(request)
    if (part === undefined) return
    this.partToName = request.answer.isBrief ? undefined : part
    // Clients are waiting, so the sink should not, once there is nothing more to fill its request with.
    this.send(part, (receipt) => request.track(part, receipt), this.queue.size === 0)
  }

  private refuseIfUnable(): void {
    if (this.stopping.aborted) throw shuttingDown()
    if (this.pausedFor > this.options.max_wait && !this.hasRoom) throw tooBusy()
  }

  private async receive(exchange: Exchange, index: string | undefined): Promise<ReceivedRequest> {
    const { query, request } = exchange
    const defaults = { index, routing: query.get('routing') || undefined, pipeline: query.get('pipeline') || undefined }
    const body = new BulkBody(await this.intake.read(exchange, this.options.max_request_size), defaults)
    const traceparent = TRACEPARENT.exec(String(request.headers.traceparent))?.[0]
    const id = this.runId + (this.requests++).toString(36)
    return new ReceivedRequest(id, body, traceparent, wantsStatusOnly(query.get('filter_path')))
  }

  private async bulk(exchange: Exchange, index: string | undefined): Promise<void> {
    const { response } = exchange
    const begin = performance.now()
    this.refuseIfUnable()
    const request = await this.receive(exchange, index)
    this.refuseIfUnable()
    if (response.closed) return
    const hungUp = (): void => request.giveUp(shuttingDown())
    const timer = setTimeout(() => request.hasBegun || request.giveUp(tooBusy()), this.options.max_wait)
    response.once('close', hungUp)
    this.queue.add(request)
    this.unanswered.add(request)
    this.onArrival?.()
    try {
      await request.settled
    } finally {
      clearTimeout(timer)
      response.off('close', hungUp)
      this.queue.delete(request)
      this.unanswered.delete(request)
    }
    send(response, 200, JSON_TYPE, request.answer.text(performance.now() - begin))
  }
}

/** An endpoint that shippers can use as they would a cluster's `_bulk`. It listens once the topology starts. */
export function httpSource(options: HttpSourceOptions = {}): HttpSource {
  return new HttpSource(parseOptions(httpSourceSettings, options))
}
