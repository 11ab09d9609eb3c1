import { HttpError, sendJson } from '../../listener/http.js'
import type { Exchange } from '../../listener/listener.js'
import type { Logger } from '../../support/log.js'
import { handshakes, setupAskedFor } from './handshake.js'
import type { PipelineApi } from './pipelines.js'

interface Endpoints {
  bulk(exchange: Exchange, index: string | undefined): Promise<void>
  pipelines: PipelineApi
  version: string
  log: Logger
}

/** Older shippers put a mapping type after the index. */
const BULK = /^(?:([^/]+)\/(?:[^/]+\/)?)?_bulk$/
const SIMULATE = /^_ingest\/pipeline\/(?:([^/]+)\/)?_simulate$/
const PIPELINE = /^_ingest\/pipeline(?:\/([^/]+))?$/

function nameIn([, encoded]: RegExpExecArray): string | undefined {
  try {
    return encoded && decodeURIComponent(encoded)
  } catch {
    throw new HttpError(400, 'the path has a broken percent escape')
  }
}

/** Serves as much of a cluster's API as shippers need. */
export function router({ bulk, pipelines, version, log }: Endpoints): (exchange: Exchange) => void | Promise<void> {
  const answers = handshakes(version)
  let hasWarnedOfSetup = false
  return (exchange) => {
    const { request, response } = exchange
    const path = exchange.path.split('/').filter(Boolean).join('/')
    const isRead = request.method === 'GET' || request.method === 'HEAD'
    const bulkPath = BULK.exec(path)
    if (bulkPath !== null) {
      if (request.method === 'POST' || request.method === 'PUT') return bulk(exchange, nameIn(bulkPath))
      throw new HttpError(405, 'send _bulk with POST', { allow: 'POST, PUT' })
    }
    const simulatePath = SIMULATE.exec(path)
    if (simulatePath !== null) return pipelines.simulate(exchange, nameIn(simulatePath))
    const pipelinePath = PIPELINE.exec(path)
    if (isRead && pipelinePath !== null) return pipelines.show(exchange, nameIn(pipelinePath))
    if (isRead && answers.has(path)) return sendJson(response, 200, answers.get(path))
    const name = setupAskedFor(request.method, path)
    if (name !== undefined) {
      if (!hasWarnedOfSetup)
        log.warn(
          {},
          'a shipper looked for its templates, and was told not to install them here; install them on the cluster',
        )
      hasWarnedOfSetup = true
      // Beats 7 looks for the name in the answer.
      return sendJson(response, 200, path.startsWith('_cat/') ? [{ name }] : {})
    }
    if (pipelinePath !== null)
      throw new HttpError(405, "pipelines come from files; add this one to lazaret's pipelines", { allow: 'GET' })
    throw new HttpError(
      isRead ? 404 : 400,
      'lazaret serves only _bulk and _ingest/pipeline/_simulate; send this request to the cluster',
    )
  }
}
