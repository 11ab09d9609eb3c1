import { HttpError, send, sendJson } from '../../listener/http.js'
import type { Exchange } from '../../listener/listener.js'
import type { Metric } from '../metrics/metric.js'
import type { SloBoard } from '../slo/board.js'
import { PROMETHEUS_TYPE, prometheusText } from './prometheus.js'

export interface Status {
  readonly metrics: readonly Metric[]
  readonly board: SloBoard
  /** Why the process is not ready, or `undefined`. No record can be the cause. */
  unready(): string | undefined
}

/** Probes carry no token, and these paths tell nothing about records. */
export function isProbe(path: string): boolean {
  return path === '/healthz' || path === '/readyz'
}

export function isStatusPath(path: string): boolean {
  return isProbe(path) || path === '/metrics' || path === '/slo'
}

export function requireMethod({ request, path }: Exchange, ...methods: string[]): void {
  if (!methods.includes(request.method ?? ''))
    throw new HttpError(405, `${path} takes ${methods[0]}`, { allow: methods.join(', ') })
}

/** Answers a GET of a path for which `isStatusPath` holds. */
export function serveStatus({ path, response }: Exchange, { metrics, board, unready }: Status): void {
  if (path === '/metrics') send(response, 200, PROMETHEUS_TYPE, prometheusText(metrics))
  else if (isProbe(path)) {
    const reason = path === '/readyz' ? unready() : undefined
    sendJson(response, reason === undefined ? 200 : 503, { status: reason === undefined ? 'ok' : 'unready', reason })
  } else {
    const slos = board.states
    const reasons = slos.filter(({ breached }) => breached).map(({ name, reason }) => `${name}: ${reason}`)
    if (reasons.length === 0) sendJson(response, 200, { status: 'ok', slos })
    else sendJson(response, 503, { status: 'breached', reason: reasons.join('. '), slos })
  }
}
