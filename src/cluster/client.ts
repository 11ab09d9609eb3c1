import type { Client, errors } from '@elastic/elasticsearch'
import { ConfigError, LazaretError, messageOf } from '../support/errors.js'
import { readPem } from '../support/pem.js'
import { createClient } from './elastic-client.js'
import type { ClusterOptions } from './options.js'

export interface ClusterRequest {
  method: 'GET' | 'POST' | 'PUT' | 'DELETE'
  /** With each name in it already encoded. */
  path: string
  query?: Record<string, string>
  /** JSON text. */
  body?: string
  /** Newline-delimited JSON, sent untouched. */
  bulkBody?: Buffer
  signal?: AbortSignal
}

export interface ClusterResponse {
  status: number
  /** Unparsed, so that the caller can keep long numbers exact. */
  body: string
}

/** No answer came. The request may still have been carried out, unless `neverSent` is set. */
export class UnreachableError extends LazaretError {
  constructor(
    message: string,
    readonly neverSent: boolean,
  ) {
    super(message)
  }
}

export interface Cluster {
  /** The nodes without their credentials, for messages. */
  readonly address: string
  /** Resolves for any status, and never resends. Rejects with an `UnreachableError`. */
  request(request: ClusterRequest): Promise<ClusterResponse>
  close(): Promise<void>
}

/** How OpenSSL reports a plain answer to its greeting. */
const NOT_TLS = /wrong version number|packet length too long/
const UNTRUSTED = /self.signed certificate|unable to (?:verify|get local issuer)/
const NEVER_SENT = /ECONNREFUSED|ENOTFOUND|EAI_AGAIN|EHOSTUNREACH|ENETUNREACH|certificate/i

/** The client gives only a message. This puts the usual mistakes in plain words that stay the same from try to try. */
function explain(message: string, address: string): string {
  if (NOT_TLS.test(message)) return 'it does not speak TLS; use http://'
  if (UNTRUSTED.test(message)) return `${message}; give its authority as ca`
  if (!/socket hang up|ECONNRESET/.test(message)) return message || 'connection failed'
  return `it closed the connection${address.startsWith('http:') ? '; if it needs TLS, use https://' : ''}`
}

/** The client is loaded on the first request, because that takes longer than a short run does. */
export function connect(options: ClusterOptions): Cluster {
  if ((options.url === undefined) === (options.cloud_id === undefined)) {
    throw new ConfigError('give either url, such as http://127.0.0.1:9200, or cloud_id', ['url'])
  }
  const ca = options.ca === undefined ? undefined : readPem(options.ca, ['ca'])
  const address = options.url?.map((url) => new URL(url).origin).join(', ') ?? 'the cloud deployment'
  let client: Promise<Client> | undefined
  return {
    address,
    async request({ method, path, query, body, bulkBody, signal }): Promise<ClusterResponse> {
      client ??= createClient(options, ca)
      const { transport } = await client
      // The client's own timeout does not cover a response that trickles.
      const limit = new AbortController()
      const abort = (): void => limit.abort()
      const timer = setTimeout(abort, options.timeout)
      if (signal?.aborted) abort()
      signal?.addEventListener('abort', abort)
      const contentType = bulkBody === undefined ? 'application/json' : 'application/x-ndjson'
      try {
        const response = await transport.request(
          { method, path, querystring: query, body, bulkBody: bulkBody as unknown as string },
          {
            meta: true,
            signal: limit.signal,
            headers: { 'content-type': contentType },
            openTelemetry: { enabled: false },
          },
        )
        return { status: response.statusCode, body: String(response.body ?? '') }
      } catch (error) {
        const answer = error as errors.ResponseError
        if (answer.name === 'ResponseError') return { status: answer.statusCode ?? 0, body: String(answer.body ?? '') }
        const message = limit.signal.aborted ? `no answer within ${options.timeout} ms` : messageOf(error)
        const neverSent = NEVER_SENT.test(message) || NOT_TLS.test(message)
        throw new UnreachableError(`cannot reach ${address} (${explain(message, address)})`, neverSent)
      } finally {
        clearTimeout(timer)
        signal?.removeEventListener('abort', abort)
      }
    },
    close: async () => (await client)?.close(),
  }
}
