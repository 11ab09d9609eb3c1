import * as http from 'node:http'
import * as https from 'node:https'
import { gunzipSync } from 'node:zlib'
import { onTestFinished } from 'vitest'

/** The result of an item that the cluster refuses. */
export const refusal = (status, type, reason = 'refused') => ({ status, error: { type, reason } })

export const BUSY = refusal(429, 'es_rejected_execution_exception')
export const BLOCKED = refusal(403, 'cluster_block_exception')
export const NO_SHARD = refusal(503, 'unavailable_shards_exception')

function itemsOf(body) {
  const lines = body.split('\n')
  const items = []
  for (let at = 0; at < lines.length - 1; ) {
    const [[action, meta]] = Object.entries(JSON.parse(lines[at++]))
    items.push({
      action,
      meta,
      index: meta._index,
      id: meta._id,
      doc: action === 'delete' ? undefined : JSON.parse(lines[at++]),
    })
  }
  return items
}

/**
 * A `_bulk` endpoint for injecting faults. The hooks may be replaced at any time.
 *
 * - `onRequest(request)` may wait, and may return `{ status, body, headers }` to refuse the request, or a function that
 *   takes over the response. With `request.apply()` it carries the request out first.
 * - `onHeaders(headers)`, where it is set, may return a status to answer with before the body has been read.
 * - `onItem(item)` may return a result in place of the write. `item.tries` counts from 1 for each id.
 */
export class FakeCluster {
  requests = []
  /** Each write that was carried out, in order. */
  writes = []
  docs = new Map()
  tries = new Map()
  port = 0

  constructor({ onRequest = () => undefined, onItem = () => undefined, tls = undefined } = {}) {
    Object.assign(this, { onRequest, onItem, tls })
    const serve = (request, response) => this.serve(request, response).catch(() => response.destroy())
    this.server = tls ? https.createServer(tls, serve) : http.createServer(serve)
  }

  get url() {
    return `${this.tls ? 'https' : 'http'}://127.0.0.1:${this.port}`
  }

  /** After `stop`, it comes back on the same port. */
  async start() {
    await new Promise((resolve) => this.server.listen(this.port, '127.0.0.1', resolve))
    this.port = this.server.address().port
    return this
  }

  stop() {
    return new Promise((resolve) => this.server.close(resolve).closeAllConnections())
  }

  async serve(incoming, response) {
    const early = this.onHeaders?.(incoming.headers)
    if (early) return response.writeHead(early).end()
    const sent = Buffer.concat(await incoming.toArray())
    const body = (incoming.headers['content-encoding'] === 'gzip' ? gunzipSync(sent) : sent).toString()
    const items = itemsOf(body)
    const apply = () => {
      const results = items.map((item) => ({ [item.action]: this.write(item) }))
      return { errors: results.some((result) => Object.values(result)[0].error), items: results }
    }
    const request = {
      number: this.requests.length + 1,
      at: performance.now(),
      headers: incoming.headers,
      body,
      items,
      apply,
    }
    this.requests.push(request)
    const answer = (await this.onRequest(request)) ?? { status: 200, body: apply() }
    if (typeof answer === 'function') return answer(response)
    response.writeHead(answer.status, { 'content-type': 'application/json', ...answer.headers })
    response.end(typeof answer.body === 'object' ? JSON.stringify(answer.body) : answer.body)
  }

  write(item) {
    const key = `${item.index}/${item.id}`
    this.tries.set(key, (this.tries.get(key) ?? 0) + 1)
    const fault = this.onItem({ ...item, tries: this.tries.get(key) })
    if (fault) return fault
    const existed = this.docs.has(key)
    if (existed && item.action === 'create') return refusal(409, 'version_conflict_engine_exception')
    this.writes.push(item)
    if (item.action === 'delete') this.docs.delete(key)
    else this.docs.set(key, item.doc)
    return { status: existed ? 200 : item.action === 'delete' ? 404 : 201 }
  }
}

/** A started endpoint that stops after the test. */
export async function fakeCluster(options = {}) {
  const cluster = await new FakeCluster(options).start()
  onTestFinished(() => cluster.stop())
  return cluster
}
