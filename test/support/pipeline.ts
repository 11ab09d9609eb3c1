import { compilePipeline } from '../../src/pipeline/compile.js'
import { detachedRecord } from '../../src/pipeline/detached.js'
import { DROP } from '../../src/pipeline/processor.js'
import { catalog } from '../../src/processors/catalog.js'
import { Failure } from '../../src/record/failure.js'
import { parseJson } from '../../src/record/json-reader.js'
import { jsonText } from '../../src/record/json-writer.js'

/**
 * Runs processors on one document, given as an object or, where `18.0` matters, as JSON text.
 * `json` is the exact output, and `doc` is that output parsed.
 */
export function runProcessors(processors, input, { receivedAt = Date.now(), resources = {} } = {}) {
  const definition = Array.isArray(processors) ? { processors } : processors
  const pipeline = compilePipeline('test', definition, catalog, resources)
  const record = detachedRecord(parseJson(typeof input === 'string' ? input : JSON.stringify(input)), receivedAt)
  const signal = pipeline.run(record)
  pipeline.close()
  const json = jsonText(record.doc)
  return {
    record,
    json,
    doc: JSON.parse(json),
    dropped: signal === DROP,
    failure: signal instanceof Failure ? signal : undefined,
  }
}
