import { setTimeout as sleep } from 'node:timers/promises'
import type { Config } from '../config/schema.js'
import { FatalError, messageOf } from '../support/errors.js'
import { backoff, type Outage } from '../support/health.js'
import type { Logger } from '../support/log.js'
import { FailureIndex } from './failure-index.js'
import { applyRetention } from './purge.js'
import { importRead, openRecovery, type Recovery } from './recovery.js'
import { ForbiddenError } from './store/engine.js'
import { reclaimExpired } from './store/leases.js'

export interface RecoveryService {
  readonly recovery: Recovery
  /** The tasks that are failing, by name: `import`, `leases`, `retention`, `failure index`. */
  readonly outages: ReadonlyMap<string, Outage>
  /** Since it started. */
  readonly totals: { imported: number; purged: number }
  /** Settles once it has stopped and closed the store. It rejects on what waiting cannot mend, such as a refused login. */
  readonly done: Promise<void>
  stop(): Promise<void>
}

const POLL_MILLIS = 2000
const RETENTION_MILLIS = 3_600_000
const REMINDER_MILLIS = 30_000
/** An attempt that has run this long is past any connection timeout. */
const SETTLED_MILLIS = 15_000

/** Repeats tasks until it is stopped. One that fails is tried again, and holds up no other. */
class Tasks {
  readonly outages = new Map<string, Outage>()
  readonly stopper = new AbortController()

  constructor(private readonly log: Logger) {}

  succeeded(name: string): void {
    if (this.outages.delete(name)) this.log.info({ task: name }, `${name} is working again`)
  }

  async repeat(name: string, pause: number, attempt: (signal: AbortSignal) => Promise<unknown>): Promise<void> {
    const { signal } = this.stopper
    let loggedAt = 0
    for (let failures = 0; !signal.aborted; ) {
      const settled = setTimeout(() => this.succeeded(name), SETTLED_MILLIS)
      try {
        await attempt(signal)
        this.succeeded(name)
      } catch (error) {
        if (signal.aborted) return
        // A role that may only import should go on importing.
        if (error instanceof FatalError && !(error instanceof ForbiddenError)) throw error
        const since = this.outages.get(name)?.since
        const reason = messageOf(error)
        failures = since === undefined ? 1 : failures + 1
        this.outages.set(name, { since: since ?? Date.now(), reason })
        if (Date.now() - loggedAt > REMINDER_MILLIS) {
          loggedAt = Date.now()
          this.log.warn({ task: name, reason }, `${name} is held up: ${reason}; it will be tried again`)
        }
      } finally {
        clearTimeout(settled)
      }
      await sleep(this.outages.has(name) ? backoff(failures, 200, 5000) : pause, undefined, { signal }).catch(() => {})
    }
  }
}

/** Imports dead letters as they come, applies retention and keeps the failure index. It outlasts outages of each. */
export async function startRecoveryService(config: Config, log: Logger): Promise<RecoveryService> {
  const recovery = await openRecovery(config, log)
  const { store, reader } = recovery
  const index = config.recovery.failure_index && new FailureIndex(recovery)
  const tasks = new Tasks(log)
  const totals = { imported: 0, purged: 0 }
  const running = [
    tasks.repeat('import', 0, (signal) =>
      reader.read(
        async (letters) => {
          const count = await importRead(recovery, letters)
          totals.imported += count
          tasks.succeeded('import')
        },
        { follow: true, signal },
      ),
    ),
    tasks.repeat('leases', POLL_MILLIS, () => reclaimExpired(store)),
    tasks.repeat('retention', RETENTION_MILLIS, async (signal) => {
      const purged = await applyRetention(recovery, { name: 'lazaret recover' }, signal)
      totals.purged += purged
      if (purged > 0) log.info({ purged }, `retention purged ${purged} records`)
    }),
    index && tasks.repeat('failure index', POLL_MILLIS, (signal) => index.sync({ signal })),
  ]
  const done = Promise.all(running)
    .then(() => {})
    .finally(async () => {
      tasks.stopper.abort()
      await Promise.allSettled(running)
      await Promise.all([index?.close(), recovery.close()])
    })
  // The caller may look at `done` only later.
  done.catch(() => {})
  return {
    recovery,
    outages: tasks.outages,
    totals,
    done,
    stop(): Promise<void> {
      tasks.stopper.abort()
      return done
    },
  }
}
