import { z } from 'zod'
import { duration, filePath, strings } from '../support/options.js'

const DEFAULT_PORT = 9092

export interface Address {
  host: string
  port: number
}

export function addressOf(broker: string): Address | undefined {
  const [, ipv6, name, port = DEFAULT_PORT] = /^(?:\[([\da-f:.]+)\]|([\w.-]+))(?::(\d{1,5}))?$/i.exec(broker) ?? []
  const host = ipv6 ?? name
  return host === undefined || Number(port) > 0xffff ? undefined : { host, port: Number(port) }
}

/** Kafka's own tools take a list as one string with commas, so that is how people type it. */
const commaList = strings.transform((items) => [
  ...new Set(items.flatMap((item) => item.split(/[\s,]+/)).filter((item) => item !== '')),
])

const TOPIC_NAME = /^[\w.-]{1,249}$/
const TOPIC_PROBLEM = 'expected a topic name of letters, digits, dots, dashes and underscores'

export const topicName = z.string().regex(TOPIC_NAME, TOPIC_PROBLEM)

export const topicNames = commaList.refine(
  (names) => names.length > 0 && names.every((name) => TOPIC_NAME.test(name)),
  TOPIC_PROBLEM,
)

const tlsOptions = z
  .strictObject({
    ca: filePath.optional().describe('A PEM file with the certificate authority to trust.'),
    certificate: filePath.optional().describe('A PEM file with the client certificate, with `key`.'),
    key: filePath.optional().describe('A PEM file with the key of the client certificate.'),
  })
  .refine(({ certificate, key }) => (certificate === undefined) === (key === undefined), 'set both certificate and key')

function isPlainUrl(text: string): boolean {
  return /^https?:\/\/[^/@]+(\/|$)/.test(text) && URL.canParse(text)
}

const saslOptions = z
  .strictObject({
    mechanism: z
      .preprocess(
        (name: string) => (typeof name === 'string' ? name.toLowerCase() : name),
        z.enum(['plain', 'scram-sha-256', 'scram-sha-512', 'oauthbearer']),
      )
      .describe('How to log in.'),
    username: z.string().min(1).describe('The account, or the OAuth client id.'),
    password: z.string().min(1).describe('Its password, or the client secret.'),
    token_url: z
      .string()
      .refine(isPlainUrl, 'expected a URL with no credentials in it, such as https://login.example/oauth/token')
      .optional()
      .describe('For `oauthbearer`: the token endpoint.'),
    scope: z.string().min(1).optional().describe('For `oauthbearer`: the scopes to ask for, with spaces between.'),
    extensions: z
      .record(z.string().regex(/^(?!auth$)[A-Za-z]+$/), z.string().regex(/^[ -~]+$/, 'expected ASCII text'))
      .optional()
      .describe('For `oauthbearer`: SASL extensions that the brokers ask for, by names of letters only.'),
  })
  .refine(
    ({ mechanism, token_url }) => mechanism !== 'oauthbearer' || token_url !== undefined,
    'oauthbearer needs a token_url; add it',
  )
  .refine(
    ({ mechanism, token_url, scope, extensions }) => mechanism === 'oauthbearer' || !(token_url ?? scope ?? extensions),
    'token_url, scope and extensions are for OAuth; remove them, or set mechanism: oauthbearer',
  )

export type SaslOptions = z.output<typeof saslOptions>

/** How to reach a Kafka cluster. */
export const connectionOptions = z.strictObject({
  brokers: commaList
    .refine(
      (brokers) => brokers.length > 0 && brokers.every((broker) => addressOf(broker) !== undefined),
      'expected host:port, such as 127.0.0.1:9092, with no scheme',
    )
    .describe('One or more brokers, as `host:port`.'),
  tls: z.union([z.boolean(), tlsOptions]).optional().describe('`true` for TLS, or the certificates to use for it.'),
  sasl: saslOptions.optional().describe('The SASL credentials.'),
  client_id: z.string().min(1).optional().describe('The name in the logs and quotas of brokers. `lazaret` by default.'),
  timeout: duration
    .pipe(z.number().min(1000, 'expected 1s or more'))
    .optional()
    .describe('The limit for one request to a broker. 30s by default.'),
})

export type ConnectionOptions = z.output<typeof connectionOptions>
