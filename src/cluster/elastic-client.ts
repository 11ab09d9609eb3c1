import type { ClientRequest, RequestOptions } from 'node:http'
import { addAbortSignal } from 'node:stream'
import type { Client, ClientOptions, ConnectionRequestOptions, ConnectionRequestParams } from '@elastic/elasticsearch'
import { codeOf } from '../support/errors.js'
import type { ClusterOptions } from './options.js'

/** More than any bulk response or page of hits, and it bounds what a wrong server can make us hold. */
const MAX_RESPONSE_BYTES = 256 * 2 ** 20

function authOf({ api_key, username, password }: ClusterOptions): ClientOptions['auth'] {
  if (api_key !== undefined) return { apiKey: api_key }
  return username === undefined ? undefined : { username, password: password ?? '' }
}

/** The client passes on nothing of an error but its message. */
function reword(error: Error): void {
  // A name with several addresses fails with a code and no message.
  error.message ||= codeOf(error) ?? ''
  // The client knows this error by its wording and ignores it, which leaves the request open for ever.
  if (codeOf(error) === 'HPE_INVALID_CONSTANT') error.message = 'the answer is not HTTP; check the port'
}

/** Elastic's client, made to serve OpenSearch too, to give answers as text and never to resend or hang. */
export async function createClient(options: ClusterOptions, ca: Buffer | undefined): Promise<Client> {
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
    constructor(given: ConstructorParameters<typeof HttpConnection>[0]) {
      super(given)
      const { makeRequest } = this
      this.makeRequest = (request: RequestOptions | string | URL): ClientRequest =>
        makeRequest(request).on('error', reword)
    }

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
