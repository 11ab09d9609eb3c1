import type { Writable } from 'node:stream'
import { customSink, type Destination } from '../flow/sink.js'
import { Failure } from '../record/failure.js'
import { jsonText } from '../record/json-writer.js'
import type { IngestRecord } from '../record/record.js'
import { type Fields, textOf } from '../record/value.js'

/** A record as a sink of your own receives it. */
export interface OutgoingDocument {
  /** The same on each delivery, so a store that is keyed by it holds no duplicates. */
  readonly id: string
  readonly index: string | undefined
  readonly tenant: string | undefined
  /** A bulk client asked for this id to be deleted. The document is empty. */
  readonly isDelete: boolean
  readonly doc: Fields
  /** The document as JSON, with each number's type and digits kept. */
  readonly json: string
  /** Quarantines this record as `REJECTED`, while the others are delivered. */
  reject(code: string, message: string): void
}

function outgoing(record: IngestRecord, stage: string): OutgoingDocument[] {
  const { receipt, slot, id, index, tenant, doc, action } = record
  const quarantine = (failure: Failure): void => receipt.quarantine(record, Object.assign(failure, { stage }))
  const json =
    typeof (id ?? '') === 'string'
      ? jsonText(doc)
      : new Failure('REJECTED', 'InvalidId', '_id is a map or a list, not text')
  if (json instanceof Failure) {
    quarantine(json)
    return []
  }
  return [
    {
      id: (id as string | undefined) ?? receipt.origin.derivedId(slot),
      index: index === undefined || index === null ? undefined : textOf(index),
      tenant,
      isDelete: action === 'delete',
      doc,
      json,
      reject: (code, message) => quarantine(new Failure('REJECTED', code, message)),
    },
  ]
}

/** A sink of your own. Records are delivered when `write` resolves. While it throws, the source is paused. */
export function documentSink(destination: Destination<OutgoingDocument>): Writable {
  const { name } = destination
  return customSink({
    name,
    write: (records, signal) =>
      destination.write(
        records.flatMap((record) => outgoing(record, name)),
        signal,
      ),
    close: async () => destination.close?.(),
  })
}
