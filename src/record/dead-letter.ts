import { type Evidence, evidenceOf } from './evidence.js'
import type { Boundary, Failure, FailureClass } from './failure.js'
import type { BulkAction } from './origin.js'
import type { IngestRecord, PipelineLabel } from './record.js'

/** Where a rescued record was written. The sequence number tells that copy from a later write to the same id. */
export interface Copy {
  /** The concrete index: for a data stream, the backing one. */
  index: string
  id: string
  routing?: string
  seqNo?: number
  primaryTerm?: number
}

export interface DeadLetter extends Evidence {
  /** What the pipeline set as `_id`, else `id_field`, else the derived id. */
  eventId: string
  target: { index?: string; action?: BulkAction; routing?: string }
  tenant?: string
  boundary: Boundary
  failureClass: FailureClass
  code: string
  /** It may quote the record, so it is redacted before it is stored. */
  message: string
  stage?: string
  tag?: string
  /** The pipeline that holds the failing processor, which may be one that `pipeline` called, and its place there. */
  failedPipeline?: string
  step?: string
  pipeline?: PipelineLabel
  failedAt: number
  copy?: Copy
}

const MAX_MESSAGE_LENGTH = 1024
const MAX_LABEL_LENGTH = 512

const BOUNDARIES: Record<FailureClass, Boundary> = {
  VALIDATION: 'edge',
  TRANSFORM: 'processing',
  TIMEOUT: 'processing',
  REJECTED: 'sink',
  TRANSIENT: 'sink',
  UNKNOWN: 'processing',
}

/** Text from a record, made safe for any store to hold. */
function bounded(text: string, length: number): string {
  return (text.length > length ? `${text.slice(0, length - 1)}…` : text).toWellFormed()
}

function label(value: unknown): string | undefined {
  return typeof value === 'string' ? bounded(value, MAX_LABEL_LENGTH) : undefined
}

export function deadLetterOf(
  record: IngestRecord,
  failure: Failure,
  pipeline?: PipelineLabel,
  copy?: Copy,
): DeadLetter {
  const evidence = evidenceOf(record.receipt.origin, record.slot)
  // One literal, because an object that grows key by key is copied several times over.
  return {
    id: evidence.id,
    payload: evidence.payload,
    blob: evidence.blob,
    key: evidence.key,
    headers: evidence.headers,
    requested: evidence.requested,
    traceparent: evidence.traceparent,
    source: evidence.source,
    format: evidence.format,
    receivedAt: evidence.receivedAt,
    eventId: label(record.id) || evidence.id,
    target: {
      index: label(failure.index ?? record.index),
      action: record.action ?? 'index',
      routing: label(record.routing),
    },
    tenant: label(record.tenant),
    boundary: BOUNDARIES[failure.failureClass],
    failureClass: failure.failureClass,
    code: failure.code,
    message: bounded(failure.message, MAX_MESSAGE_LENGTH),
    stage: failure.stage,
    tag: failure.tag,
    failedPipeline: failure.pipeline,
    step: failure.step,
    pipeline: pipeline && { name: pipeline.name, version: pipeline.version },
    failedAt: Date.now(),
    copy,
  } satisfies Record<keyof DeadLetter, unknown>
}
