import { once } from 'node:events'
import type { IncomingMessage } from 'node:http'
import { setTimeout as sleep } from 'node:timers/promises'
import type { AlertOptions } from '../../config/telemetry.js'
import { codeOf } from '../../support/errors.js'
import { backoff } from '../../support/health.js'
import type { Logger } from '../../support/log.js'

const MAX_WAITING = 100
const ATTEMPT_MILLIS = 5000
const CLOSING_MILLIS = 5000

interface Refusal {
  /** Never the URL, which is often the secret. */
  problem: string
  isFinal: boolean
}

/** Posts JSON in order, at least once. It keeps trying while the receiver is down. */
export class Webhook {
  readonly results = { delivered: 0, failed: 0 }
  private readonly waiting: string[] = []
  private sending: Promise<void> | undefined
  private readonly closing = new AbortController()
  private readonly closed = new AbortController()

  constructor(
    private readonly options: AlertOptions,
    private readonly log: Logger,
  ) {}

  send(body: object): void {
    if (this.waiting.push(JSON.stringify(body)) > MAX_WAITING) {
      this.waiting.shift()
      this.giveUp('too many are waiting')
    }
    this.sending ??= this.sendAll()
  }

  async close(graceMillis = CLOSING_MILLIS): Promise<void> {
    this.closing.abort()
    const timer = setTimeout(() => this.closed.abort(), graceMillis)
    await this.sending
    clearTimeout(timer)
  }

  private async sendAll(): Promise<void> {
    while (this.waiting.length > 0) await this.deliver(this.waiting.shift()!)
    this.sending = undefined
  }

  private async deliver(body: string): Promise<void> {
    for (let failures = 1; ; failures++) {
      const refusal = await this.post(body)
      if (refusal === undefined) return void this.results.delivered++
      const { problem, isFinal } = refusal
      if (isFinal || this.closed.signal.aborted) return this.giveUp(problem)
      if (failures === 1) this.log.warn({ problem }, `the webhook did not take an alert (${problem}); trying again`)
      const [longest, { signal }] = this.closing.signal.aborted ? [1000, this.closed] : [30_000, this.closing]
      await sleep(backoff(failures, 250, longest), undefined, { signal }).catch(() => {})
      if (this.closed.signal.aborted) return this.giveUp(problem)
    }
  }

  private giveUp(problem: string): void {
    this.results.failed++
    this.log.error({ problem }, `an alert did not reach the webhook (${problem}); check alerts.webhook`)
  }

  private async post(body: string): Promise<Refusal | undefined> {
    const url = new URL(this.options.webhook)
    const { request } = await (url.protocol === 'https:' ? import('node:https') : import('node:http'))
    const headers = { 'content-type': 'application/json', ...this.options.headers }
    let timer: NodeJS.Timeout | undefined
    try {
      const sent = request(url, { method: 'POST', headers, agent: false, signal: this.closed.signal })
      timer = setTimeout(() => sent.destroy(new Error()), ATTEMPT_MILLIS)
      const [response] = (await once(sent.on('error', () => {}).end(body), 'response')) as [IncomingMessage]
      const status = response.statusCode!
      response.destroy()
      if (status < 300) return undefined
      return { problem: `status ${status}`, isFinal: status < 500 && status !== 408 && status !== 429 }
    } catch (error) {
      const code = codeOf(error)
      return { problem: code === undefined || code === 'ABORT_ERR' ? 'no answer' : code, isFinal: false }
    } finally {
      clearTimeout(timer)
    }
  }
}
