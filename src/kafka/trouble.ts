import { messageOf } from '../support/errors.js'
import type { Health } from '../support/health.js'

const COMPONENT = 'Kafka'
/** Leaders and coordinators move in the normal life of a cluster, and a client finds them again within this time. */
const ROUTINE_MILLIS = 1500

/** Gathers the failures of a consumer's concurrent requests into one outage. */
export class Trouble {
  private readonly since = new Map<string, number>()

  constructor(private readonly health: Health) {}

  report(task: string, error: unknown): void {
    const now = performance.now()
    const since = this.since.get(task) ?? now
    this.since.set(task, since)
    if (now - since >= ROUTINE_MILLIS) this.health.down(COMPONENT, messageOf(error))
  }

  clear(task: string): void {
    if (this.since.delete(task) && this.since.size === 0) this.health.up(COMPONENT)
  }
}
