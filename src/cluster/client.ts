import { readFileSync } from 'node:fs'
import { addAbortSignal } from 'node:stream'
import type {
  Client,
  ClientOptions,
  ConnectionRequestOptions,
  ConnectionRequestParams,
  errors,
} from '@elastic/elasticsearch'
import { ConfigError, codeOf, LazaretError, messageOf } from '../support/errors.js'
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

const NEVER_SENT = /ECONNREFUSED|ENOTFOUND|EAI_AGAIN|EHOSTUNREACH|ENETUNREACH|certificate/i

/** More than any bulk response or page of hits, and it bounds what a wrong server can make us hold. */
const MAX_RESPONSE_BYTES = 256 * 2 ** 20

function authOf({ api_key, username, password }: ClusterOptions): ClientOptions['auth'] {
  if (api_key !== undefined) return { apiKey: api_key }
  return username === undefined ? undefined : { username, password: password ?? '' }
}

function readAuthority(path: string): Buffer {
  try {
    return readFileSync(path)
  } catch (error) {
    throw new ConfigError(`cannot read ${path} (${codeOf(error)}); give the path of a PEM file`, ['ca'])
  }
}

async function createClient(options: ClusterOptions, ca: Buffer | undefined): Promise<Client> {
  const { Client, HttpConnection, Serializer, Transport } = (await import('@elastic/elasticsearch')).default
  /** OpenSearch refuses Elastic's media types and lacks its product header. Without both, one path serves either. */
  class NeutralTransport extends Transport {
    constructor(given: ConstructorParameters<typeof Transport>[0]) {
      super({ ...given, productCheck: undefined, vendoredHeaders: { accept: 'application/json' } })
    }
  }
  class TextSerializer extends Serializer {
    override deserialize<T>(json: string): T {
      return json as T
    }
  }
  /** Left to itself it cannot be aborted once an answer has begun, and drops one that comes before the body is sent. */
  class ReadingConnection extends HttpConnection {
    override async request(params: ConnectionRequestParams, given: ConnectionRequestOptions): Promise<never> {
      const response = await super.request(params, { ...given, asStream: true })
      const chunks: Buffer[] = []
      let size = 0
      for await (const chunk of addAbortSignal(given.signal as AbortSignal, response.body)) {
        size += chunk.length
        if (size > MAX_RESPONSE_BYTES) throw new Error('the answer is too large')
        chunks.push(chunk)
      }
      return { ...response, body: Buffer.concat(chunks) } as never
    }
  }
  return new Client({
    ...(options.cloud_id === undefined ? { nodes: options.url } : { cloud: { id: options.cloud_id } }),
    auth: authOf(options),
    tls: ca && { ca },
    compression: options.gzip,
    maxRetries: 0,
    requestTimeout: options.timeout,
    maxResponseSize: MAX_RESPONSE_BYTES,
    enableMetaHeader: false,
    // Redacting an error walks the request's body byte by byte, for seconds. Only an error's message leaves this file.
    redaction: { type: 'off' },
    // The default, undici, first compiles a WebAssembly parser, which costs more than a short run.
    Connection: ReadingConnection,
    Transport: NeutralTransport,
    Serializer: TextSerializer,
  })
}

/** The client is loaded on the first request, because that takes longer than a short run does. */
export function connect(options: ClusterOptions): Cluster {
  if ((options.url === undefined) === (options.cloud_id === undefined)) {
    throw new ConfigError('give either url, such as http://127.0.0.1:9200, or cloud_id', ['url'])
  }
  const ca = options.ca === undefined ? undefined : readAuthority(options.ca)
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
        const reason = limit.signal.aborted
          ? `no answer within ${options.timeout} ms`
          : messageOf(error) || 'connection failed'
        throw new UnreachableError(`cannot reach ${address} (${reason})`, NEVER_SENT.test(reason))
      } finally {
        clearTimeout(timer)
        signal?.removeEventListener('abort', abort)
      }
    },
    close: async () => (await client)?.close(),
  }
}
