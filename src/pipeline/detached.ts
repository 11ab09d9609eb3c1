import type { Origin } from '../record/origin.js'
import type { Receipt } from '../record/receipt.js'
import { IngestRecord } from '../record/record.js'
import type { Fields } from '../record/value.js'

/** A record that came from no source and never settles, for running a pipeline on a bare document. */
export function detachedRecord(doc: Fields, receivedAt: number = Date.now()): IngestRecord {
  const origin: Pick<Origin, 'receivedAt'> = { receivedAt: () => receivedAt }
  const record = new IngestRecord({ origin } as Receipt, 0)
  record.doc = doc
  return record
}
