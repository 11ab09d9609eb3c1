import type { Writable } from 'node:stream'
import { ownCode } from '../flow/own-code.js'
import { checked, customSink, type Destination } from '../flow/sink.js'
import { Failure } from '../record/failure.js'
import { parseJson } from '../record/json-reader.js'
import { jsonText } from '../record/json-writer.js'
import { plainCopy } from '../record/plain.js'
import { IN_FLIGHT } from '../record/receipt.js'
import type { IngestRecord } from '../record/record.js'
import type { Fields } from '../record/value.js'
import { textOf } from '../record/value-text.js'
import { lazy } from '../support/lazy.js'

/** A record as a sink of your own receives it. */
export interface OutgoingDocument<Doc = Record<string, unknown>> {
  /** The same on each delivery, so a store that is keyed by it holds no duplicates. */
  readonly id: string
  readonly index: string | undefined
  readonly tenant: string | undefined
  /** A bulk client asked for this id to be deleted. The document is empty. */
  readonly isDelete: boolean
  /** A copy with plain numbers, and a `bigint` for an integer beyond 2^53. */
  readonly doc: Doc
  /** The document as JSON, with each number's type and digits kept. */
  readonly json: string
  /** Quarantines this record as `REJECTED`, while the others are delivered. `code` is a name such as `TooOld`. */
  reject(message: string, code?: string): void
}

/** Nothing, for a record that cannot be written or that an earlier try has rejected. */
function outgoing<Doc>(record: IngestRecord, stage: string): OutgoingDocument<Doc>[] {
  const { receipt, slot, id = receipt.origin.derivedId(slot), index, tenant, action } = record
  if (receipt.outcomes[slot] !== IN_FLIGHT) return []
  const quarantine = (failure: Failure): [] => {
    receipt.quarantine(record, Object.assign(failure, { stage }))
    return []
  }
  if (typeof id !== 'string')
    return quarantine(new Failure('REJECTED', 'InvalidId', '_id is a map or a list, not text'))
  const json = jsonText(record.doc)
  if (json instanceof Failure) return quarantine(json)
  // Read back from the text, so that a Date that a processor has left is the same in both.
  const doc = lazy(() => plainCopy(parseJson(json) as Fields) as Doc)
  return [
    {
      id,
      index: index === undefined || index === null ? undefined : textOf(index),
      tenant,
      isDelete: action === 'delete',
      get doc(): Doc {
        return doc()
      },
      json,
      reject: (message, code) =>
        void quarantine(new Failure('REJECTED', ownCode(code, 'RejectedBySink'), String(message))),
    },
  ]
}

/** A sink of your own. Records are delivered when `write` resolves. While it throws, the source is paused. */
export function documentSink<Doc = Record<string, unknown>>(destination: Destination<OutgoingDocument<Doc>>): Writable {
  const { name } = checked(destination)
  return customSink({
    name,
    write(records, signal): unknown {
      const docs = records.flatMap((record) => outgoing<Doc>(record, name))
      return docs.length === 0 ? undefined : destination.write(docs, signal)
    },
    close: () => destination.close?.(),
  })
}
