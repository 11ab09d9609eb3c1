import { setTimeout as sleep } from 'node:timers/promises'
import type { SloOptions } from '../../config/telemetry.js'
import type { Exchange } from '../../listener/listener.js'
import { isStatusPath, requireMethod, serveStatus } from '../../telemetry/endpoints/status.js'
import { processMetrics } from '../../telemetry/metrics/process.js'
import { Alerts } from '../../telemetry/slo/alerts.js'
import { type Objective, SloBoard, type SloState } from '../../telemetry/slo/board.js'
import { durationText } from '../../telemetry/slo/wording.js'
import type { Recovery } from '../recovery.js'
import { Backlog } from './backlog.js'

const POLL_MILLIS = 5000
/** A request reads the store again if the last reading is older than this, and waits no longer than that for it. */
const FRESH_MILLIS = 250
const PATIENCE_MILLIS = 2000

export interface RecoveryTelemetry {
  /** Answers `/metrics`, `/slo`, `/healthz` and `/readyz`. `false` means that the path is another. */
  handle(exchange: Exchange): Promise<boolean>
  /** As last judged, at most a few seconds ago. */
  slos(): SloState[]
  /** Call it before the store is closed. If `cause` is an `AuthError`, the owner is paged. */
  close(cause?: unknown): Promise<void>
}

function objectives(backlog: Backlog, options: SloOptions): Objective[] {
  const timed = (name: string, limit: number, read: () => number, say: (time: string) => string): Objective => ({
    name,
    unit: 'seconds',
    limit: limit / 1000,
    judge: () => ({ value: read() / 1000, reason: read() > limit ? say(durationText(read())) : undefined }),
  })
  return [
    {
      name: 'backlog',
      unit: 'records',
      limit: options.backlog,
      judge: () => {
        const reason = `${backlog.records} records await replay, above the limit of ${options.backlog}`
        return { value: backlog.records, reason: backlog.records > options.backlog ? reason : undefined }
      },
    },
    timed(
      'oldest_unreplayed',
      options.oldest_unreplayed,
      () => backlog.oldestMillis,
      (age) => `a record has awaited replay for ${age}, above the limit of ${durationText(options.oldest_unreplayed)}`,
    ),
    // Otherwise a store that is down would look like a backlog that does not grow.
    timed(
      'recovery_outage',
      options.paused,
      () => (backlog.outage === undefined ? 0 : Date.now() - backlog.outage.since),
      (time) => `the backlog could not be read for ${time}: ${backlog.outage?.reason}`,
    ),
  ]
}

/** Watches the backlog for `recover`: its metrics, its SLOs and their alerts. */
export async function watchRecovery(recovery: Recovery): Promise<RecoveryTelemetry> {
  const { config, log } = recovery
  const alerts = new Alerts(config, log)
  const backlog = new Backlog(recovery)
  const board = new SloBoard(objectives(backlog, config.slo), alerts.sloChanged)
  const metrics = [...backlog.metrics, board.metric, ...processMetrics(alerts)]
  const otlp = config.otlp && (await import('../../telemetry/otel/otlp.js')).exportOtlp(config.otlp, log, { metrics })
  let isClosed = false
  let refreshing: Promise<void> | undefined
  let refreshedAt = Number.NEGATIVE_INFINITY
  const refresh = (): Promise<void> => {
    refreshing ??= backlog.refresh().then(() => {
      if (!isClosed) board.evaluate()
      refreshedAt = performance.now()
      refreshing = undefined
    })
    return refreshing
  }
  const awhile = (work: Promise<void> | undefined): Promise<void> =>
    Promise.race([work, sleep(PATIENCE_MILLIS, undefined, { ref: false })])
  const unready = (): string | undefined =>
    isClosed ? 'stopping' : backlog.hasStore ? undefined : 'the recovery store cannot be read'
  // A reading that hangs must not stop the judging.
  const timer = setInterval(() => (refreshing === undefined ? refresh() : board.evaluate()), POLL_MILLIS).unref()
  void refresh()
  return {
    async handle(exchange: Exchange): Promise<boolean> {
      if (!isStatusPath(exchange.path)) return false
      requireMethod(exchange, 'GET', 'HEAD')
      const isStale = performance.now() - refreshedAt > FRESH_MILLIS
      if (isStale && !isClosed && exchange.path !== '/healthz') await awhile(refresh())
      serveStatus(exchange, { metrics, board, unready })
      return true
    },
    slos: () => board.states,
    async close(cause?: unknown): Promise<void> {
      isClosed = true
      clearInterval(timer)
      await Promise.all([awhile(refreshing), alerts.close(cause), otlp?.close()])
    },
  }
}
