import { setTimeout as sleep } from 'node:timers/promises'
import { FatalError, messageOf } from './errors.js'
import type { Logger } from './log.js'

export interface Outage {
  /** Epoch milliseconds. */
  readonly since: number
  readonly reason: string
}

const REMINDER_MILLIS = 30_000

/** Exponential, with the upper half jittered so that processes do not retry in step. */
export function backoff(failures: number, initial: number, max: number, jitter: number = Math.random()): number {
  return Math.min(max, initial * 2 ** Math.min(failures - 1, 30)) * (0.5 + jitter / 2)
}

/** Which dependencies are down. It says so in the log when one goes down, while it stays down and when it is back. */
export class Health {
  readonly outages = new Map<string, Outage>()
  private readonly loggedAt = new Map<string, number>()

  constructor(private readonly log: Logger) {}

  /** `reason` reaches logs and alerts, so it must hold no record content. Give `effect` where the rest can flow. */
  down(component: string, reason: string, effect = 'the source is paused until it is back'): void {
    const now = Date.now()
    this.outages.set(component, { since: this.outages.get(component)?.since ?? now, reason })
    if (now - (this.loggedAt.get(component) ?? 0) < REMINDER_MILLIS) return
    this.loggedAt.set(component, now)
    this.log.warn({ component, reason }, `${component} is unavailable: ${reason}; ${effect}`)
  }

  up(component: string): void {
    const outage = this.outages.get(component)
    if (outage === undefined) return
    this.outages.delete(component)
    this.loggedAt.delete(component)
    this.log.info({ component, down_ms: Date.now() - outage.since }, `${component} is back; resuming`)
  }

  /** Repeats `attempt` for as long as it fails. Only `signal` or a `FatalError` ends the wait. */
  async persist<T>(component: string, signal: AbortSignal, attempt: () => Promise<T>): Promise<T> {
    for (let failures = 1; ; failures++) {
      try {
        const result = await attempt()
        this.up(component)
        return result
      } catch (error) {
        if (signal.aborted || error instanceof FatalError) throw error
        this.down(component, messageOf(error))
        await sleep(backoff(failures, 100, 5000), undefined, { signal })
      }
    }
  }
}
