import { z } from 'zod'
import { HttpError } from '../listener/http.js'
import { type Filter, filterOptions } from '../recovery/filter.js'
import type { Recovery } from '../recovery/recovery.js'
import { ConfigError } from '../support/errors.js'
import { parseOptions } from '../support/parse-options.js'
import { suggest } from '../support/suggest.js'
import type { Counted } from './contract.js'

/** One request to the API. */
export interface Call {
  readonly recovery: Recovery
  readonly query: URLSearchParams
  readonly body: unknown
  /** The name that the audit trail gets. */
  readonly caller: string
  /** Aborted when the browser stops waiting. */
  readonly signal: AbortSignal
}

export type Routes = Record<string, (call: Call) => unknown>

const FILTER_KEYS = Object.keys(filterOptions.in.shape)

export function parsed<Schema extends z.ZodType>(schema: Schema, input: unknown): z.output<Schema> {
  try {
    return parseOptions(schema, input)
  } catch (error) {
    if (!(error instanceof ConfigError)) throw error
    throw new HttpError(400, [error.path[0], error.message].filter(Boolean).join(': '))
  }
}

/** An unknown key is refused, because ignoring it would widen a discard to every record. */
export function filterIn(query: URLSearchParams | string): Filter {
  const given = new URLSearchParams(query)
  const entries = [...new Set(given.keys())].map((key) => {
    if (!FILTER_KEYS.includes(key)) throw new HttpError(400, `unknown filter "${key}"; ${suggest(key, FILTER_KEYS)}`)
    const values = given.getAll(key)
    return [key, values.length === 1 ? values[0] : values]
  })
  return parsed(filterOptions, Object.fromEntries(entries))
}

export const reasonText = z
  .string()
  .trim()
  .max(2000, 'keep it under 2000 characters')
  .transform((text) => text || undefined)
  .optional()

export const recordId = z.string().min(1)

export const draftRequest = z.strictObject({
  id: recordId,
  payload_base64: z.base64().transform((text) => Buffer.from(text, 'base64')),
})

export const countedRequest = z.strictObject({ filter: z.string(), last_seq: z.int() })

export function countedIn({ filter, last_seq }: Counted): Filter {
  return { ...filterIn(filter), lastSeq: last_seq }
}
