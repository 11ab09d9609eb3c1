import { HttpError, sendJson } from '../../listener/http.js'
import { type Exchange, Listener } from '../../listener/listener.js'
import type { ListenerOptions } from '../../listener/options.js'
import type { Logger } from '../../support/log.js'
import type { StepTallies } from '../figures/steps.js'
import type { Brake } from '../slo/brake.js'
import { ingestStats } from './ingest-stats.js'
import { isProbe, isStatusPath, requireMethod, type Status, serveStatus } from './status.js'

interface AdminView extends Status {
  readonly steps: StepTallies
  readonly brake: Brake
}

const INGEST_STATS = /^\/_nodes(\/_local|\/_all)?\/stats(\/ingest)?\/?$/

function route(exchange: Exchange, view: AdminView): void {
  const { path, response } = exchange
  if (path === '/resume') {
    requireMethod(exchange, 'POST')
    sendJson(response, 200, { resumed: view.brake.resume() })
  } else if (isStatusPath(path) || INGEST_STATS.test(path)) {
    requireMethod(exchange, 'GET', 'HEAD')
    if (isStatusPath(path)) serveStatus(exchange, view)
    else sendJson(response, 200, ingestStats(view.steps))
  } else throw new HttpError(404, 'use /metrics, /slo, /healthz, /readyz, /_nodes/stats/ingest or /resume')
}

export function adminListener(options: ListenerOptions, view: AdminView, log: Logger): Listener {
  const handle = (exchange: Exchange): void => route(exchange, view)
  return new Listener({ name: 'the admin endpoint', options, log, isPublic: isProbe, handle })
}
