import { once } from 'node:events'
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http'
import type { AddressInfo } from 'node:net'
import { ConfigError, codeOf, FatalError, messageOf } from '../support/errors.js'
import { lazyPackage } from '../support/lazy.js'
import type { Logger } from '../support/log.js'
import { readPem } from '../support/pem.js'
import { type AccessRules, type Caller, Guard } from './guard.js'
import { HttpError, sendJson } from './http.js'
import { addressOf, type ListenerOptions } from './options.js'

const https = lazyPackage<typeof import('node:https')>('node:https')

export interface Exchange {
  readonly request: IncomingMessage
  readonly response: ServerResponse
  /** The normalised path, still percent-encoded. Route on this, as `isPublic` does, and not on `request.url`. */
  readonly path: string
  readonly query: URLSearchParams
  /** `undefined` on a public path without a token. With no tokens configured, everyone is an `operator`. */
  readonly caller: Caller | undefined
}

interface ListenerSettings extends AccessRules {
  /** Names it in the log, such as `the HTTP source`. */
  name: string
  log: Logger
  /** It may throw an `HttpError`. */
  handle(exchange: Exchange): void | Promise<void>
  /** The body of a refusal. By default `{ error: message }`. */
  errorBody?(error: HttpError): unknown
  /** For each response. */
  headers?: Readonly<Record<string, string>>
}

const SAFE_HEADERS = {
  'x-content-type-options': 'nosniff',
  'x-frame-options': 'DENY',
  'cross-origin-resource-policy': 'same-origin',
  'cache-control': 'no-store',
}

/** Idle connections outlive a load balancer's usual minute, so that it never reuses one as we close it. */
const TIMEOUTS = {
  headersTimeout: 20_000,
  requestTimeout: 120_000,
  keepAliveTimeout: 75_000,
  connectionsCheckingInterval: 5000,
}

const LISTEN_PROBLEMS: Record<string, string> = {
  EADDRINUSE: 'the port is in use; stop the program that holds it, or choose another port',
  EACCES: 'this user may not use the port; choose one above 1023',
  EADDRNOTAVAIL: 'that is not an address of this machine; use one that is, or 0.0.0.0',
}

function serverFor({ tls }: ListenerOptions): Server {
  if (tls === undefined) return createServer(TIMEOUTS)
  const identity = { cert: readPem(tls.cert, ['tls', 'cert']), key: readPem(tls.key, ['tls', 'key']) }
  try {
    return https().createServer({ ...TIMEOUTS, ...identity, handshakeTimeout: TIMEOUTS.headersTimeout })
  } catch (error) {
    throw new ConfigError(`expected a PEM certificate and its unencrypted key (${messageOf(error)})`, ['tls'])
  }
}

/** An HTTP server with the defaults that every listener shares. Making one checks its options and opens nothing. */
export class Listener {
  private readonly guard: Guard
  private readonly server: Server
  private readonly headers: [string, string][]
  private readonly unanswered = new Set<ServerResponse>()

  constructor(private readonly settings: ListenerSettings) {
    this.guard = new Guard(settings)
    this.headers = Object.entries({ ...SAFE_HEADERS, ...settings.headers })
    this.server = serverFor(settings.options)
    this.server.on('request', (request, response) => void this.serve(request, response))
  }

  /** Resolves with its URL. */
  async open(): Promise<string> {
    const { name, options, log } = this.settings
    const { host, port } = addressOf(options.listen)!
    try {
      await once(this.server.listen(port, host), 'listening')
    } catch (error) {
      const problem = LISTEN_PROBLEMS[codeOf(error) ?? ''] ?? messageOf(error)
      throw new FatalError(`${name} cannot listen on ${options.listen}: ${problem}`)
    }
    this.server.on('error', (error) => log.warn({}, `${name} could not accept a connection: ${error.message}`))
    const bound = this.server.address() as AddressInfo
    const url = `${options.tls ? 'https' : 'http'}://${host.includes(':') ? `[${host}]` : host}:${bound.port}`
    log.info({ url }, `${name} is listening on ${url}`)
    return url
  }

  /** Stops accepting, and gives the requests under way `graceMillis` to be answered. */
  async close(graceMillis = 1000): Promise<void> {
    if (!this.server.listening) return
    for (const response of this.unanswered) response.shouldKeepAlive = false
    const timer = setTimeout(() => this.server.closeAllConnections(), graceMillis)
    await new Promise((resolve) => this.server.close(resolve))
    clearTimeout(timer)
  }

  private async serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    this.unanswered.add(response)
    response.once('close', () => this.unanswered.delete(response))
    for (const [name, value] of this.headers) response.setHeader(name, value)
    try {
      // Joined as text, because a base would read the path `//x` as a host.
      if (!request.url?.startsWith('/')) throw new HttpError(400, 'expected a path that starts with a slash')
      const { pathname: path, searchParams: query } = new URL(`http://localhost${request.url}`)
      await this.settings.handle({ request, response, path, query, caller: this.guard.admit(request, path) })
    } catch (error) {
      this.refuse(response, error instanceof HttpError ? error : this.unexpected(error))
    }
  }

  /** The message may quote a request, so only the kind of error and its place are logged. */
  private unexpected(error: unknown): HttpError {
    const { name, log } = this.settings
    const at = error instanceof Error ? error.stack?.split('\n').slice(error.message.split('\n').length)[0] : undefined
    log.error({ error: codeOf(error) ?? (error as Error | undefined)?.name, at }, `${name} failed to answer a request`)
    return new HttpError(500, 'the request failed unexpectedly; see the log')
  }

  private refuse(response: ServerResponse, error: HttpError): void {
    if (response.headersSent) return void response.destroy()
    for (const [name, value] of Object.entries(error.headers)) response.setHeader(name, value!)
    sendJson(response, error.status, this.settings.errorBody?.(error) ?? { error: error.message })
  }
}
