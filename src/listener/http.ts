import type { IncomingMessage, OutgoingHttpHeaders, ServerResponse } from 'node:http'
import { promisify } from 'node:util'
import { gunzip, inflate } from 'node:zlib'
import { codeOf } from '../support/errors.js'

/** Thrown by a handler to refuse a request. The client reads the message. */
export class HttpError extends Error {
  constructor(
    readonly status: number,
    message: string,
    readonly headers: OutgoingHttpHeaders = {},
  ) {
    super(message)
  }
}

export function send(response: ServerResponse, status: number, type: string, body: string | Buffer): void {
  const bytes = typeof body === 'string' ? Buffer.from(body) : body
  response.writeHead(status, { 'content-type': type, 'content-length': bytes.length }).end(bytes)
}

export const JSON_TYPE = 'application/json; charset=UTF-8'

export function sendJson(response: ServerResponse, status: number, body: unknown): void {
  send(response, status, JSON_TYPE, JSON.stringify(body))
}

function tooLarge(limit: number): HttpError {
  return new HttpError(413, `the request body is over the limit of ${limit} bytes; send less at a time`)
}

const EXPANDERS = new Map([
  ['gzip', promisify(gunzip)],
  ['x-gzip', promisify(gunzip)],
  ['deflate', promisify(inflate)],
])

/** Throws an `HttpError` to stop the reading, when the body has grown by this many bytes. */
type OnBytes = (count: number) => void

/** A refused body is left flowing and not cut off, since a client that is still writing would miss the answer. */
function collect(request: IncomingMessage, limit: number, onBytes: OnBytes | undefined): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = []
    let size = 0
    const keep = (chunk: Buffer): void => {
      try {
        size += chunk.length
        if (size > limit) throw tooLarge(limit)
        onBytes?.(chunk.length)
        chunks.push(chunk)
      } catch (error) {
        request.off('data', keep)
        chunks.length = 0
        reject(error)
      }
    }
    request.on('data', keep)
    request.once('end', () => resolve(Buffer.concat(chunks.splice(0))))
    request.once('error', () => reject(new HttpError(400, 'the request ended before its body did')))
  })
}

/** The body as it was sent. `limit` holds for it both before and after `expand`. */
export async function readRawBody(request: IncomingMessage, limit: number, onBytes?: OnBytes): Promise<Buffer> {
  if (Number(request.headers['content-length']) > limit) throw tooLarge(limit)
  return collect(request, limit, onBytes)
}

/** Undoes the request's `Content-Encoding`. */
export async function expand(request: IncomingMessage, body: Buffer, limit: number): Promise<Buffer> {
  const encoding = request.headers['content-encoding']?.toLowerCase() || 'identity'
  if (encoding === 'identity' || body.length === 0) return body
  const expander = EXPANDERS.get(encoding)
  if (expander === undefined) throw new HttpError(415, 'this Content-Encoding is not supported; use gzip or deflate')
  return expander(body, { maxOutputLength: limit, chunkSize: 256 * 1024 }).catch((error: unknown) => {
    if (codeOf(error) === 'ERR_BUFFER_TOO_LARGE') throw tooLarge(limit)
    throw new HttpError(400, `the request body is not valid ${encoding}`)
  })
}

/** The whole body, uncompressed. Rejects with an `HttpError`. */
export async function readBody(request: IncomingMessage, limit: number): Promise<Buffer> {
  return expand(request, await readRawBody(request, limit), limit)
}
