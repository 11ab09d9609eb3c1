/** The process behind `BulkEndpoint`. */
import { createServer, type IncomingMessage } from 'node:http'
import type { AddressInfo } from 'node:net'
import { gunzipSync, gzipSync } from 'node:zlib'
import { LOOPBACK } from '../../scripts/services/server.js'
import { messageOf } from '../../src/support/errors.js'
import { answerBulk } from './bulk-response.js'

/** A sender that asks for no filter gets the smallest answer that any asks for, so that none pays more to read it. */
const DEFAULT_FILTER = 'errors,items.*.status'

let received = 0

function refusal(status: number, reason: string): [number, string] {
  return [status, JSON.stringify({ error: { type: 'illegal_argument_exception', reason }, status })]
}

async function answer(request: IncomingMessage): Promise<[status: number, json: string]> {
  const { pathname, searchParams } = new URL(request.url!, `http://${LOOPBACK}`)
  const sent = Buffer.concat(await request.toArray())
  if (pathname === '/') return [200, JSON.stringify({ version: { number: '8.19.4' } })]
  if (pathname === '/_received') {
    if (request.method === 'DELETE') received = 0
    return [200, String(received)]
  }
  if (!pathname.endsWith('/_bulk')) return refusal(404, `no handler found for uri [${pathname}]`)
  const body = request.headers['content-encoding'] === 'gzip' ? gunzipSync(sent) : sent
  const { documents, json } = answerBulk(
    body,
    pathname.split('/')[1]!,
    searchParams.get('filter_path') ?? DEFAULT_FILTER,
  )
  received += documents
  return [200, json]
}

const server = createServer({ keepAliveTimeout: 0 }, async (request, response) => {
  const [status, json] = await answer(request).catch((error) => refusal(400, messageOf(error)))
  const compress = request.headers['accept-encoding']?.includes('gzip')
  response.statusCode = status
  response.setHeader('content-type', 'application/json').setHeader('x-elastic-product', 'Elasticsearch')
  if (compress) response.setHeader('content-encoding', 'gzip')
  response.end(compress ? gzipSync(json, { level: 3 }) : json)
})
server.listen(0, LOOPBACK, () => process.send!((server.address() as AddressInfo).port))
process.on('disconnect', () => process.exit())
