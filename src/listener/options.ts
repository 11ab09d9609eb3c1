import { z } from 'zod'
import { filePath, strings } from '../support/options.js'

interface Address {
  host: string
  port: number
}

/** `host:port`, `[::1]:port`, or a port alone, which means loopback. */
export function addressOf(listen: string): Address | undefined {
  const [, bracketed, named, port] = /^(?:(?:\[([\da-f:.]+)\]|([\w.-]+))?:)?(\d{1,5})$/i.exec(listen.trim()) ?? []
  return Number(port) <= 65_535 ? { host: bracketed ?? named ?? '127.0.0.1', port: Number(port) } : undefined
}

const BAD_ADDRESS = 'expected a host and a port, such as 127.0.0.1:9600'

/** Default with `.prefault()`. */
export const listenAddress = z
  .union([z.string(), z.number()], { error: BAD_ADDRESS })
  .transform(String)
  .refine((listen) => addressOf(listen) !== undefined, BAD_ADDRESS)
  .describe('`host:port`. A port alone means loopback, and any other address needs a token. Port 0 picks a free one.')

/** Trimmed, because a secret read from a file often ends in a newline, which no header can carry. */
export const accessToken = z
  .string({ error: 'expected text; put the token in quotes' })
  .trim()
  .regex(/^[\x20-\x7e]+$/, 'expected a token of ASCII characters, such as `openssl rand -hex 32` prints')

/** What every listener takes. Extend it to give `listen` a default. */
export const listenerOptions = z.strictObject({
  listen: listenAddress,
  token: accessToken.optional().describe('Clients send it as a Bearer token, an API key or a Basic password.'),
  tls: z
    .strictObject({
      cert: filePath.describe('A PEM file with the certificate and its chain.'),
      key: filePath.describe('A PEM file with the private key.'),
    })
    .optional()
    .describe('Serves HTTPS.'),
  allowed_hosts: strings
    .optional()
    .describe('The host names by which clients or a proxy reach it, beside `localhost`.'),
})

export type ListenerOptions = z.output<typeof listenerOptions>
