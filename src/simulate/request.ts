import { z } from 'zod'
import { detachedRecord } from '../pipeline/detached.js'
import { dynamicField } from '../record/field.js'
import type { IngestRecord } from '../record/record.js'
import { deepCopy, type Fields, isFields, type Value } from '../record/value.js'
import { textOf } from '../record/value-text.js'
import { parseOptions } from '../support/parse-options.js'

const METADATA = ['_index', '_id', '_routing', '_version', '_version_type', '_if_seq_no', '_if_primary_term']

const documentSchema = z.looseObject(
  { _source: z.custom<Fields>(isFields, 'expected the document here, as an object') },
  { error: 'expected an object that holds the document under "_source"' },
)

/** Other keys are allowed, as in the engines, so that search hits can be pasted in. */
const requestSchema = z.looseObject(
  {
    pipeline: z.unknown().optional(),
    docs: z.array(documentSchema, { error: 'expected a list of documents' }).min(1, 'add at least one document'),
  },
  { error: 'expected a request such as { "pipeline": { "processors": [] }, "docs": [{ "_source": {} }] }' },
)

type SimulateRequest = z.output<typeof requestSchema>

export function parseRequest(body: unknown): SimulateRequest {
  return parseOptions(requestSchema, body)
}

/** The record for one of a request's `docs`. `timestamp` is the text of `_ingest.timestamp`. */
export function recordOf(given: SimulateRequest['docs'][number], timestamp: string | undefined): IngestRecord {
  const record = detachedRecord(deepCopy(given._source), Date.parse(timestamp ?? '') || Date.now())
  if (timestamp !== undefined) record.ingest = { timestamp }
  const metadata: Fields = { _index: '_index', _id: '_id', ...(given as Fields) }
  for (const name of METADATA) if ((metadata[name] ?? null) !== null) dynamicField(name)!.set(record, metadata[name]!)
  return record
}

/** A record as a response shows it, with its metadata as text. */
export function documentOf(record: IngestRecord): Fields {
  const given: Fields = { _index: record.index, _id: record.id, _routing: record.routing, ...record.metadata }
  const asText = (value: Value = null): string | undefined => (value === null ? undefined : textOf(value))
  const metadata = Object.fromEntries(METADATA.map((name) => [name, asText(given[name])]))
  return { ...metadata, _source: deepCopy(record.doc), _ingest: deepCopy(record.ingestFields()) }
}
