import { connect, isIP, type Socket } from 'node:net'
import type { SecureContext } from 'node:tls'
import { AuthError, ConfigError, codeOf, FatalError, messageOf } from '../support/errors.js'
import { lazyPackage } from '../support/lazy.js'
import { readPem } from '../support/pem.js'
import { type Api, type Authenticator, type Exchange, kafkajs, type RawConnection, type Versions } from './kafkajs.js'
import type { Address, ConnectionOptions } from './options.js'

const tls = lazyPackage<typeof import('node:tls')>('node:tls')

export const DEFAULT_TIMEOUT_MILLIS = 30_000
const CONNECT_MILLIS = 10_000
const KEEP_ALIVE_MILLIS = 60_000
const CERTIFICATE_REFUSED = /ALERT_(BAD_CERTIFICATE|CERTIFICATE_(REQUIRED|UNKNOWN|EXPIRED|REVOKED)|UNKNOWN_CA)/

const ignore = (): void => {}
/** What kafkajs logs can hold records, and each of its failures is also thrown. */
const silent = { debug: ignore, info: ignore, warn: ignore, error: ignore, namespace: (): object => silent }

export function secureContextOf({ tls: settings }: ConnectionOptions): SecureContext | undefined {
  if (!settings) return undefined
  const paths = settings === true ? {} : settings
  const [ca, cert, key] = (['ca', 'certificate', 'key'] as const).map((name) =>
    paths[name] === undefined ? undefined : readPem(paths[name], ['tls', name]),
  )
  // Node would take a Java truststore for a list of no authorities, and blame the broker's certificate.
  if (ca?.includes('-----BEGIN ') === false)
    throw new ConfigError(`${paths.ca} is not PEM; export the certificate with keytool -exportcert -rfc`, ['tls', 'ca'])
  try {
    return tls().createSecureContext({ ca, cert, key })
  } catch (error) {
    throw new ConfigError(`cannot load the certificates (${messageOf(error)}); give the paths of PEM files`, ['tls'])
  }
}

/** Replaces a request's body or the reading of its response, where kafkajs would also handle the records in them. */
export interface Overrides {
  /** A version that kafkajs lacks. The response is `undefined` from a broker that lacks it too. */
  version?: number
  /** With `version`, a request that kafkajs lacks, whose response has the shape of the named one's. */
  apiKey?: number
  encode?: Exchange['request']['encode']
  decode?(bytes: Buffer, version: number): unknown
}

/** One connection to one broker. Its first failure ends it. */
export class Connection {
  isOpen = true
  private readonly raw: RawConnection
  private readonly versions: Promise<Versions>
  private socket: Socket | undefined

  constructor(
    private readonly address: Address,
    private readonly options: ConnectionOptions,
    secureContext: SecureContext | undefined,
    authenticationProvider: Authenticator | undefined,
  ) {
    const { host, port } = address
    const requestTimeout = options.timeout ?? DEFAULT_TIMEOUT_MILLIS
    this.raw = new (kafkajs.Connection())({
      host,
      port,
      clientId: options.client_id ?? 'lazaret',
      sasl: options.sasl && { ...options.sasl, authenticationProvider },
      logger: silent,
      requestTimeout,
      connectionTimeout: Math.min(requestTimeout, CONNECT_MILLIS),
      socketFactory: ({ onConnect }) => {
        this.socket = secureContext
          ? tls().connect({ host, port, secureContext, servername: isIP(host) ? undefined : host }, onConnect)
          : connect({ host, port }, onConnect)
        this.socket.once('close', () => this.close())
        return this.socket.setNoDelay(true).setKeepAlive(true, KEEP_ALIVE_MILLIS)
      },
    })
    // Left alone, this timer sets itself again each millisecond for ever, with a negative delay that Node warns of.
    const queue = this.raw.requestQueue
    const schedule = queue.scheduleCheckPendingRequests.bind(queue)
    queue.scheduleCheckPendingRequests = () => {
      if (queue.pending.length > 0) schedule()
    }
    this.versions = this.open()
  }

  /** Error codes are left in the response, so that one partition's error does not hide the others' results. */
  async request<Response>(api: Api, fields: object, overrides: Overrides = {}): Promise<Response> {
    const { version, encode, decode, apiKey = kafkajs.apiKeys()[api] } = overrides
    try {
      const { requests, lookup } = kafkajs.protocol()
      const versions = await this.versions
      if (version !== undefined && version > (versions[apiKey]?.maxVersion ?? -1)) return undefined as Response
      const exchange = lookup(versions)(kafkajs.apiKeys()[api], requests[api])(fields)
      const { request, response } = exchange
      // With kafkajs's fixed 10 s, a shorter session logs in before each request, and brokers allow that once a second.
      this.raw.reauthenticationThreshold = Math.floor(this.raw.sessionLifetime.toNumber() / 4)
      return (await this.raw.send({
        ...exchange,
        request: { ...request, apiKey, apiVersion: version ?? request.apiVersion, encode: encode ?? request.encode },
        response: {
          decode: decode ? async (bytes) => decode(bytes, request.apiVersion) : response.decode,
          parse: async (decoded) => decoded,
        },
      })) as Response
    } catch (error) {
      this.close()
      throw this.explain(error)
    }
  }

  /** Unlike kafkajs's `disconnect`, it does not wait for answers. The error makes kafkajs clear its timers. */
  close(): void {
    this.isOpen = false
    this.socket?.destroy(new Error('the connection was closed'))
  }

  private async open(): Promise<Versions> {
    const { raw } = this
    await raw.connect()
    const asked = kafkajs.protocol().requests.ApiVersions.protocol({ version: 0 })({})
    const { apiVersions } = (await raw.send(asked)) as { apiVersions: (Versions[number] & { apiKey: number })[] }
    const versions = Object.fromEntries(apiVersions.map((range) => [range.apiKey, range]))
    raw.setVersions(versions)
    raw.setSupportAuthenticationProtocol(true)
    await raw.authenticate()
    return versions
  }

  private explain(error: unknown): Error {
    if (error instanceof FatalError) return error
    const broker = `${this.address.host}:${this.address.port}`
    // A name with several addresses fails with a code and no message.
    const message = messageOf(error).replace(/: $/, `: ${codeOf(error)}`)
    const { name, type } = error as { name: string; type?: string }
    // kafkajs also calls it a SASL failure when the broker goes away in the middle of the exchange.
    const wasCut = /Closed connection|Connection error|Not connected|timed out/.test(message)
    const isRefusal = type === 'UNSUPPORTED_SASL_MECHANISM' || type === 'SASL_AUTHENTICATION_FAILED'
    if (isRefusal || (name === 'KafkaJSSASLAuthenticationError' && !wasCut))
      return new AuthError(`Kafka at ${broker} refused the SASL login (${message}); check sasl`)
    if (CERTIFICATE_REFUSED.test(codeOf(error) ?? ''))
      return new AuthError(`Kafka at ${broker} refused the client certificate; check tls.certificate`)
    // Within a session it only means that the login was renewed too soon.
    if (type === 'ILLEGAL_SASL_STATE' && this.raw.sessionLifetime.toNumber() === 0)
      return new AuthError(`Kafka at ${broker} does not take SASL; remove sasl`)
    const mayNeedMore = name === 'KafkaJSConnectionClosedError' && !(this.options.tls && this.options.sasl)
    return new Error(`${broker}: ${message}${mayNeedMore ? ' (if this lasts, the listener may need tls or sasl)' : ''}`)
  }
}
