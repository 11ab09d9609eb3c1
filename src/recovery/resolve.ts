import { isAscii, isUtf8 } from 'node:buffer'
import { REDACTED } from '../governance/redactor.js'
import type { Format } from '../record/origin.js'
import { LazaretError, UsageError } from '../support/errors.js'
import type { Filter } from './filter.js'
import type { Recovery } from './recovery.js'
import { findRecord } from './review.js'
import { addRevision, discardRecords } from './store/changes.js'
import type { Actor } from './store/journal.js'

export class StaleRevisionError extends LazaretError {}

/** The placeholder as it is, and as JSON tools escape it. */
const PLACEHOLDER = /(?:\xab|\\u00ab)redacted(?:\xc2?\xbb|\\u00bb)/i

/** Room for a byte-order mark and a line ending. */
export const EDITOR_BYTES = 5

/** The record is read in the source's encoding, so a file in another would silently become other text. */
function requireEncoding(encoding: string, file: Buffer): void {
  const isUtf16 = /^(?:fffe|feff)/.test(file.toString('hex', 0, 2))
  const fits = /^utf-?8$/i.test(encoding) ? isUtf8(file) : !isUtf16 && (isAscii(file) || !isUtf8(file))
  const name = encoding.toUpperCase()
  if (!fits) throw new UsageError(`the correction is not ${name} text, as the source is; save it as ${name}`)
}

/** The record in a file that a person saved. An editor's byte-order mark and final line ending are no part of it. */
export function asSaved({ config: { source } }: Recovery, format: Format, file: Buffer): Buffer {
  if (format === 'avro' || file.length > source.max_record_size + EDITOR_BYTES) return file
  const text = file.toString('latin1').replace(/^\xef\xbb\xbf/, '')
  let end = text.length
  while (end > 0 && '\r\n'.includes(text[end - 1]!)) end--
  if (end === 0) throw new UsageError('the correction is empty; to give up on the record, discard it')
  const payload = Buffer.from(text.slice(0, end), 'latin1')
  requireEncoding('encoding' in source ? source.encoding : 'utf-8', payload)
  return payload
}

/** Throws a `UsageError` for bytes that must not be saved as a correction. */
export function checkCorrection({ config }: Recovery, payload: Buffer): void {
  const limit = config.source.max_record_size
  if (payload.length > limit)
    throw new UsageError(`the correction is over max_record_size, which is ${limit} bytes; shorten it`)
  if (PLACEHOLDER.test(payload.toString('latin1')))
    throw new UsageError(`the correction holds ${REDACTED}, which only stands in for data; start from the raw payload`)
}

/**
 * Saves `payload` as the record's next revision, which a replay then uses. The original bytes stay as they are.
 * With `basedOn`, the revision that was edited, it throws a `StaleRevisionError` if another has been saved since.
 */
export async function correctRecord(
  recovery: Recovery,
  id: string,
  payload: Buffer,
  actor: Actor,
  basedOn?: number,
): Promise<{ id: string; revision: number }> {
  checkCorrection(recovery, payload)
  const record = await findRecord(recovery, id)
  // Without the key, the correction would sit in the clear beside an encrypted original.
  recovery.protection.open(record.original)
  const revision = await addRevision(recovery.store, record.id, payload, actor, basedOn)
  if (revision !== undefined) return { id: record.id, revision }
  const latest = await findRecord(recovery, record.id)
  if (basedOn !== undefined && latest.revision !== basedOn)
    throw new StaleRevisionError('someone has corrected this record since you opened it; look at their revision first')
  throw new UsageError(`record ${record.id} is ${latest.state}; only one that is PENDING_REVIEW can be corrected`)
}

/** Marks the matching pending records as `DISCARDED`, and says how many there were. */
export async function discard({ store }: Recovery, filter: Filter, actor: Actor): Promise<number> {
  if (!actor.reason?.trim()) throw new UsageError('a discard needs a reason, for the audit trail')
  return discardRecords(store, filter, actor)
}
