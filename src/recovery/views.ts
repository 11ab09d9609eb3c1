import { isUtf8 } from 'node:buffer'
import { LockedError } from '../governance/keyring.js'
import type { Protection } from '../governance/protection.js'
import { REDACTED, type Redactor } from '../governance/redactor.js'
import type { Copy, DeadLetter } from '../record/dead-letter.js'
import type { Boundary, FailureClass } from '../record/failure.js'
import type { Coordinates, Format } from '../record/origin.js'
import type { State } from './filter.js'
import { copyOf, currentLetter, latestDiagnosis, type StoredRecord } from './store/records.js'

/** Bytes for a person to read, with secrets hidden. */
export interface Preview {
  /** `hex` is for bytes that are not text. */
  encoding: 'text' | 'hex'
  text: string
  /** Of the whole, in bytes. */
  size: number
  truncated: boolean
}

/** A record with its secrets hidden. This is all that a default view shows. */
export interface RecordView {
  id: string
  event_id: string
  state: State
  group: string
  tenant: string | null
  failure_class: FailureClass
  boundary: Boundary
  code: string
  message: string
  stage: string | null
  tag: string | null
  failed_pipeline: string | null
  step: string | null
  pipeline: string | null
  pipeline_version: string | null
  source: Coordinates
  format: Format
  target: DeadLetter['target']
  copy: Copy | null
  received_at: string
  failed_at: string
  changed_at: string
  replay_count: number
  /** Of the last replay. */
  outcome: string | null
  /** 0 until it is corrected. */
  revision: number
  /** It is encrypted with a key that the config lacks. */
  locked: boolean
  /** Of the latest revision. `null` for a tombstone, a locked record, and in lists for an oversized one. */
  preview: Preview | null
}

export const SHORT_PREVIEW = 240
export const LONG_PREVIEW = 64 * 1024
/** A secret that the cut runs through must still be found whole. */
export const PREVIEW_MARGIN = 1024

export function isoTime(millis: number): string {
  return new Date(millis).toISOString()
}

/** Up to `length` bytes, ending between two characters. */
function head(bytes: Buffer, length: number): Buffer {
  let end = Math.min(length, bytes.length)
  for (let back = 0; back < 3 && end < bytes.length && (bytes[end]! & 0xc0) === 0x80; back++) end--
  return bytes.subarray(0, end)
}

/** `bytes` may be only the start of a record of `size` bytes. */
export function previewOf(redactor: Redactor, bytes: Buffer, length: number, size: number = bytes.length): Preview {
  const start = head(bytes, length + PREVIEW_MARGIN)
  const isText = isUtf8(start)
  const encoding = isText ? 'utf8' : 'latin1'
  const visible = head(start, length)
  const shown = redactor.start(start.toString(encoding), visible.toString(encoding).length)
  const truncated = visible.length < size
  if (isText) return { encoding: 'text', text: shown.toWellFormed(), size, truncated }
  const hex = (part: string): string =>
    Buffer.from(part, 'latin1')
      .toString('hex')
      .replace(/..(?!$)/g, '$& ')
  return { encoding: 'hex', text: shown.split(REDACTED).map(hex).join(` ${REDACTED} `).trim(), size, truncated }
}

/** The record as it stands, or why it cannot be read. */
export function tryOpen(record: StoredRecord, protection: Protection): DeadLetter | LockedError {
  try {
    return currentLetter(record, protection)
  } catch (error) {
    if (error instanceof LockedError) return error
    throw error
  }
}

/** Diagnostics are redacted again, so that a pattern added since they were stored applies to them too. */
export function viewOf(record: StoredRecord, protection: Protection, previewLength = SHORT_PREVIEW): RecordView {
  const { redactor } = protection
  const { original } = record
  const letter = tryOpen(record, protection)
  const locked = letter instanceof LockedError
  const diagnosis = latestDiagnosis(record)
  const copy = copyOf(record)
  const labels = [
    redactor.hidesIds ? REDACTED : original.eventId,
    original.tenant && redactor.hidesTenants ? REDACTED : original.tenant,
    original.target.index,
    original.target.routing,
  ]
  const [eventId, tenant, index, routing, copyIndex, copyId, copyRouting] = redactor
    .texts([...labels, copy?.index, redactor.hidesIds ? REDACTED : copy?.id, copy?.routing].map((label) => label ?? ''))
    .map((label) => label || undefined)
  return {
    id: record.id,
    event_id: original.eventId === record.id ? record.id : (eventId ?? ''),
    state: record.state,
    group: record.group_id,
    tenant: tenant ?? null,
    failure_class: diagnosis.failureClass,
    boundary: diagnosis.boundary,
    code: diagnosis.code,
    message: locked ? letter.message : redactor.messages([letter])[0]!,
    stage: diagnosis.stage ?? null,
    tag: diagnosis.tag ?? null,
    failed_pipeline: diagnosis.failedPipeline ?? null,
    step: diagnosis.step ?? null,
    pipeline: diagnosis.pipeline?.name ?? null,
    pipeline_version: diagnosis.pipeline?.version ?? null,
    source: original.source,
    format: original.format,
    target: { index, action: original.target.action, routing },
    copy: copy ? { ...copy, index: copyIndex ?? '', id: copyId ?? '', routing: copyRouting } : null,
    received_at: isoTime(original.receivedAt),
    failed_at: isoTime(record.failed_at),
    changed_at: isoTime(record.changed_at),
    replay_count: record.replay_count,
    outcome: record.outcome,
    revision: record.revision,
    locked,
    preview: locked || letter.payload === null ? null : previewOf(redactor, letter.payload, previewLength),
  }
}
