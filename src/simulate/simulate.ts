import { compilePipeline } from '../pipeline/compile.js'
import { detachedRecord } from '../pipeline/detached.js'
import { DROP, type Resources } from '../pipeline/processor.js'
import { catalog } from '../processors/catalog.js'
import { Failure, unexpected } from '../record/failure.js'
import type { Fields, Value } from '../record/value.js'

/** Answers an `_ingest/pipeline/_simulate` request body as the engine does. */
export async function simulate(request: Fields, resources: Resources = {}): Promise<Fields> {
  const pipeline = compilePipeline('_simulate_pipeline', request.pipeline, catalog, resources)
  await pipeline.ready
  const docs = (request.docs as Fields[]).map((given): Value => {
    const record = detachedRecord(given._source as Fields)
    record.index = given._index ?? '_index'
    record.id = given._id ?? '_id'
    record.routing = given._routing
    let signal: unknown
    try {
      signal = pipeline.run(record)
    } catch (thrown) {
      signal = unexpected(thrown)
    }
    if (signal === DROP) return null
    if (signal instanceof Failure) return { error: { type: signal.code, reason: signal.message } }
    const { index, id, routing, metadata, doc } = record
    return {
      doc: { _index: index, _id: id, _routing: routing, ...metadata, _source: doc, _ingest: record.ingestFields() },
    }
  })
  pipeline.close()
  return { docs }
}
