import { createHash, timingSafeEqual } from 'node:crypto'
import type { IncomingMessage } from 'node:http'
import { isIP } from 'node:net'
import { ConfigError } from '../support/errors.js'
import { HttpError } from './http.js'
import { addressOf, type ListenerOptions } from './options.js'

/** Who is asking. */
export interface Caller {
  readonly role: string
  /** For an audit trail. */
  readonly name?: string
}

export interface Grant extends Caller {
  readonly token: string
}

export interface AccessRules {
  options: ListenerOptions
  /** Tokens beside `options.token`, whose role is `operator`. */
  grants?: readonly Grant[]
  /** Paths that need no token, such as health checks and static assets. */
  isPublic?: (path: string) => boolean
  /** It serves pages, whose own requests are let through. Otherwise no page may call it. */
  servesPages?: boolean
}

const OPERATOR: Caller = { role: 'operator' }

function isLoopback(host: string): boolean {
  return host === 'localhost' || host === '::1' || (isIP(host) === 4 && host.startsWith('127.'))
}

function digest(text: string): Buffer {
  return createHash('sha256').update(text).digest()
}

/** Shippers send an API key as given, or as the base64 of `id:key`. */
function secretsIn(authorization: string): string[] {
  const [, scheme = '', value = ''] = /^(\w+) +(.+)$/.exec(authorization) ?? []
  const decoded = Buffer.from(value, 'base64').toString()
  const password = decoded.slice(decoded.indexOf(':') + 1)
  if (/^bearer$/i.test(scheme)) return [value]
  if (/^basic$/i.test(scheme)) return [password]
  return /^apikey$/i.test(scheme) ? [value, decoded, password] : []
}

function hostName(host: string): string {
  return host.toLowerCase().replace(/^\[(.*)\](?::\d*)?$|^([^:]*?)\.?(?::\d*)?$/, '$1$2')
}

/** Decides who may make a request, so that neither a stranger nor a page in the operator's browser can. */
export class Guard {
  private readonly callers: { digest: Buffer; caller: Caller }[]
  private readonly names: Set<string>
  private readonly allowedHosts: string[]
  private readonly isExposed: boolean

  constructor(private readonly rules: AccessRules) {
    const { listen, token, allowed_hosts = [] } = rules.options
    const { host } = addressOf(listen)!
    const grants = [...(token === undefined ? [] : [{ ...OPERATOR, token }]), ...(rules.grants ?? [])]
    this.callers = grants.map(({ token: secret, ...caller }) => ({ digest: digest(secret), caller }))
    this.allowedHosts = allowed_hosts.map(hostName)
    this.names = new Set(['localhost', hostName(host), ...this.allowedHosts])
    this.isExposed = !isLoopback(host.toLowerCase())
    if (this.isExposed && grants.length === 0)
      throw new ConfigError(`other machines can reach ${listen}; set a token, or listen on 127.0.0.1`, ['listen'])
    if (new Set(grants.map((grant) => grant.token)).size < grants.length)
      throw new ConfigError('two tokens are the same; give each its own value')
  }

  /** The caller, or `undefined` for a public path without a token. Throws an `HttpError`. */
  admit(request: IncomingMessage, path: string): Caller | undefined {
    const caller = this.callers.length === 0 ? OPERATOR : this.identify(request.headers.authorization ?? '')
    // A page that points its own name at us has no token, so shippers with one may use any name for the service.
    const mayUseAnyName = this.isExposed && this.allowedHosts.length === 0
    if (!mayUseAnyName || (caller === undefined && this.rules.isPublic?.(path))) this.checkHost(request)
    this.checkOrigin(request)
    if (caller !== undefined || this.rules.isPublic?.(path)) return caller
    // Some shippers send a password only when challenged for one, but a browser would open a dialog over the page.
    const challenge = `${this.rules.servesPages ? 'Bearer' : 'Basic'} realm="lazaret"`
    throw new HttpError(401, 'a valid token is required; send it as a Bearer token, an API key or a Basic password', {
      'www-authenticate': challenge,
    })
  }

  private identify(authorization: string): Caller | undefined {
    const given = secretsIn(authorization).map(digest)
    return this.callers.filter((known) => given.some((secret) => timingSafeEqual(secret, known.digest)))[0]?.caller
  }

  /** DNS rebinding needs a name, so any address will do. */
  private checkHost({ headers }: IncomingMessage): void {
    const name = hostName(headers.host ?? 'localhost')
    if (isIP(name) === 0 && !this.names.has(name))
      throw new HttpError(403, 'the Host header names another server; if that name is right, add it to allowed_hosts')
  }

  private checkOrigin({ headers, method }: IncomingMessage): void {
    const { origin, 'sec-fetch-site': site = 'none' } = headers
    const isFollowedLink = method === 'GET' && headers['sec-fetch-dest'] === 'document'
    const isFromPage = origin !== undefined || (site !== 'none' && !isFollowedLink)
    if (isFromPage && !(this.rules.servesPages && this.isOwnPage(origin, site, headers.host)))
      throw new HttpError(403, 'requests from other web pages are refused')
  }

  private isOwnPage(origin: string | undefined, site: string | string[], host: string | undefined): boolean {
    // No page can set this header, and it stays true behind a proxy that rewrites Host.
    if (site !== 'none' && site !== 'same-origin') return false
    if (origin === undefined) return true
    const page = URL.canParse(origin) ? new URL(origin) : undefined
    if (page === undefined) return false
    return page.host === host?.toLowerCase() || (site === 'same-origin' && this.allowedHosts.includes(page.hostname))
  }
}
