import { createHash } from 'node:crypto'
import { z } from 'zod'
import type { StoredLetter } from '../governance/protection.js'
import { FAILURE_CLASSES, Failure } from '../record/failure.js'
import { parseJson } from '../record/json-reader.js'
import { jsonText } from '../record/json-writer.js'
import { FORMATS, type Requested } from '../record/origin.js'
import { isFields } from '../record/value.js'
import { lazy } from '../support/lazy.js'

export const FORMAT_VERSION = 1
export const UNREADABLE = 'UnreadableDeadLetter'

/** The bytes of a record, which each medium keeps in its own way. */
type Content = Pick<StoredLetter, 'payload' | 'key' | 'headers'>

const LATEST_TIME = Date.UTC(9999, 0)

const metadataSchema = lazy(() => {
  const text = z.string().optional()
  const place = z.int().nonnegative()
  const time = z.number().min(0).max(LATEST_TIME)
  const action = z.enum(['index', 'create', 'delete']).optional()
  return z.object({
    id: z.string().regex(/^[\w-]{1,512}$/),
    eventId: z.string(),
    source: z.discriminatedUnion('type', [
      z.object({ type: z.literal('file'), path: z.string(), offset: place, line: place }),
      z.object({ type: z.literal('stdin'), offset: place, line: place }),
      z.object({
        type: z.literal('kafka'),
        topic: z.string(),
        partition: place,
        offset: z.string().regex(/^\d{1,19}$/),
        timestamp: z.number(),
      }),
      z.object({ type: z.literal('http'), request: z.string(), item: place }),
      z.object({ type: z.literal('objects'), item: place }),
    ]),
    format: z.enum(FORMATS),
    receivedAt: time,
    failedAt: time,
    target: z.object({ index: text, action, routing: text }),
    tenant: text,
    boundary: z.enum(['edge', 'processing', 'sink']),
    failureClass: z.enum(FAILURE_CLASSES),
    code: z.string(),
    message: z.string(),
    stage: text,
    tag: text,
    failedPipeline: text,
    step: text,
    pipeline: z.object({ name: z.string(), version: z.string() }).optional(),
    blob: z.object({ path: z.string(), size: place, sha256: z.string() }).optional(),
    copy: z
      .object({
        index: z.string(),
        id: z.string(),
        routing: text,
        seqNo: z.number().optional(),
        primaryTerm: z.number().optional(),
      })
      .optional(),
    requested: z.object({ action, index: text, id: text, routing: text, pipeline: text, metadata: text }).optional(),
    traceparent: text,
    keyId: z
      .string()
      .regex(/^[0-9a-f]{8}$/)
      .optional(),
  })
})

/** `metadata` can hold a 64-bit version, so it travels as exact JSON text. */
export function requestedJson(requested: Requested): object {
  return { ...requested, metadata: requested.metadata && jsonText(requested.metadata) }
}

export function requestedOf(json: Omit<Requested, 'metadata'> & { metadata?: string }): Requested {
  const metadata = json.metadata === undefined ? undefined : parseJson(json.metadata)
  return { ...json, metadata: !(metadata instanceof Failure) && isFields(metadata) ? metadata : undefined }
}

/** A letter with the text that it was read from, which serves again unless the letter has been redacted or sealed since. */
export interface ReadLetter extends StoredLetter {
  read?: { metadata: string; message: string }
}

/** All of a letter but its `Content`, as versioned JSON. */
export function encodeMetadata(letter: ReadLetter): string {
  if (letter.read?.message === letter.message) return letter.read.metadata
  return JSON.stringify({
    v: FORMAT_VERSION,
    id: letter.id,
    eventId: letter.eventId,
    source: letter.source,
    format: letter.format,
    receivedAt: letter.receivedAt,
    failedAt: letter.failedAt,
    target: letter.target,
    tenant: letter.tenant,
    boundary: letter.boundary,
    failureClass: letter.failureClass,
    code: letter.code,
    message: letter.message,
    stage: letter.stage,
    tag: letter.tag,
    failedPipeline: letter.failedPipeline,
    step: letter.step,
    pipeline: letter.pipeline,
    blob: letter.blob,
    copy: letter.copy,
    traceparent: letter.traceparent,
    keyId: letter.keyId,
    requested: letter.requested && requestedJson(letter.requested),
  } satisfies Record<Exclude<keyof StoredLetter, keyof Content> | 'v', unknown>)
}

export function parsedOrNothing(text: string): unknown {
  try {
    return JSON.parse(text)
  } catch {
    return undefined
  }
}

/** `undefined` where `json` is not a dead letter of this version. */
export function letterOf(json: unknown, { payload, key, headers }: Content): StoredLetter | undefined {
  if ((json as { v?: unknown } | null | undefined)?.v !== FORMAT_VERSION) return undefined
  const { data } = metadataSchema().safeParse(json)
  return (
    data && Object.assign(data, { payload, key, headers, requested: data.requested && requestedOf(data.requested) })
  )
}

/** The reverse of `encodeMetadata`. It gives `undefined` for anything else, and never throws. */
export function decodeMetadata(text: string, content: Content): StoredLetter | undefined {
  return letterOf(parsedOrNothing(text), content)
}

/** Keeps what cannot be read as a dead letter, such as another producer's message, as a record in its own right. */
export function unreadableLetter(
  content: Content,
  source: StoredLetter['source'],
  format: StoredLetter['format'] = 'json',
): StoredLetter {
  const hash = createHash('sha256').update(JSON.stringify(source))
  const id = hash
    .update(content.payload ?? '')
    .digest('base64url')
    .slice(0, 22)
  const now = Date.now()
  return {
    ...content,
    id: `u${id}`,
    eventId: `u${id}`,
    source,
    format,
    receivedAt: now,
    failedAt: now,
    target: {},
    boundary: 'edge',
    failureClass: 'UNKNOWN',
    code: UNREADABLE,
    message: 'this entry is damaged, or was written by another program or a later version of lazaret',
    stage: 'import',
  }
}
