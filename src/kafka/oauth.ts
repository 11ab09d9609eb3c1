import { z } from 'zod'
import { AuthError, codeOf, messageOf } from '../support/errors.js'
import { type Authenticator, encoder, type SaslExchange } from './kafkajs.js'
import type { SaslOptions } from './options.js'

const SEPARATOR = '\x01'
const LENGTH_BYTES = 4
/** The errors of RFC 6749 that speak of the client, rather than of the endpoint. */
const REFUSAL = /^(invalid_(client|grant|request|scope)|unauthorized_client|unsupported_grant_type|access_denied)$/

const grantSchema = z.object({
  access_token: z.string().regex(/^[!-~]+$/),
  expires_in: z.coerce.number().catch(0),
})

/** Logs in by SASL OAUTHBEARER, with tokens from OAuth's client-credentials grant. One serves all connections. */
export class OAuthLogin {
  private held: { token: string; renewAt: number } | undefined
  private asking: Promise<string> | undefined
  private asker: AbortController | undefined

  constructor(
    private readonly options: SaslOptions,
    private readonly timeout: number,
  ) {}

  /** kafkajs's own takes the broker's refusal of a token for success. */
  readonly authenticator: Authenticator = ({ saslAuthenticate }) => ({
    authenticate: async () => {
      const kept = this.held !== undefined && Date.now() < this.held.renewAt ? this.held.token : undefined
      if (await this.present(kept ?? (await this.renew()), saslAuthenticate)) return
      this.held = undefined
      // The issuer may have changed its keys, and the next connection will bring a new token.
      if (kept !== undefined) throw new Error('it no longer takes our OAuth token')
      throw new AuthError(
        'Kafka refused a new OAuth token; check sasl.scope, and the issuer and audience that it expects',
      )
    },
  })

  interrupt(): void {
    this.asker?.abort()
  }

  /** A broker answers a token that it takes with no bytes, and any other with its reason. */
  private present(token: string, exchange: SaslExchange): Promise<boolean> {
    const extensions = Object.entries(this.options.extensions ?? {}).map(([name, value]) => `${name}=${value}`)
    const message = ['n,,', `auth=Bearer ${token}`, ...extensions, '', ''].join(SEPARATOR)
    return exchange({
      request: { encode: async () => encoder().writeBytes(Buffer.from(message)).buffer },
      response: { decode: async (bytes) => bytes.length <= LENGTH_BYTES, parse: async (isTaken) => isTaken },
    })
  }

  private renew(): Promise<string> {
    this.asking ??= this.ask().finally(() => {
      this.asking = undefined
    })
    return this.asking
  }

  private async ask(): Promise<string> {
    const { status, body } = await this.post()
    const grant = status === 200 ? grantSchema.safeParse(body).data : undefined
    if (grant !== undefined) {
      // A session ends with its token, so one that is past half its life starts no more of them.
      this.held = { token: grant.access_token, renewAt: Date.now() + (grant.expires_in * 1000) / 2 }
      return grant.access_token
    }
    const refusal = status < 429 ? REFUSAL.exec(String((body as { error?: unknown } | null)?.error))?.[0] : undefined
    if (refusal !== undefined || status === 401)
      throw new AuthError(`the token endpoint refused the login to Kafka (${refusal ?? status}); check sasl`)
    throw new Error(
      `the token endpoint answered ${status}${status < 429 ? ' with no token; check sasl.token_url' : ''}`,
    )
  }

  private async post(): Promise<{ status: number; body: unknown }> {
    const { token_url, username, password, scope } = this.options
    const asker = new AbortController()
    this.asker = asker
    const timer = setTimeout(() => asker.abort(new Error('timed out')), this.timeout)
    try {
      const response = await fetch(token_url!, {
        method: 'POST',
        headers: {
          accept: 'application/json',
          authorization: `Basic ${btoa([username, password].map(encodeURIComponent).join(':'))}`,
        },
        body: new URLSearchParams({ grant_type: 'client_credentials', ...(scope !== undefined && { scope }) }),
        redirect: 'manual',
        signal: asker.signal,
      })
      return { status: response.status, body: await response.json().catch(() => null) }
    } catch (error) {
      const { cause = error } = error as Error
      throw new Error(`the token endpoint cannot be reached (${codeOf(cause) ?? messageOf(cause)})`)
    } finally {
      clearTimeout(timer)
    }
  }
}
