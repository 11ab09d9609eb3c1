import { onTestFinished } from 'vitest'
import { compilePipeline } from '../../src/pipeline/compile.js'
import { detachedRecord } from '../../src/pipeline/detached.js'
import { catalog } from '../../src/processors/catalog.js'
import { parseJson } from '../../src/record/json-reader.js'
import { jsonText } from '../../src/record/json-writer.js'

/** A pipeline that has loaded its tables and stays open for the test. It gives the document, or the failure's code. */
export async function livePipeline(processors, resources = {}) {
  const pipeline = compilePipeline('test', { processors }, catalog, resources)
  onTestFinished(() => pipeline.close())
  await pipeline.ready
  return (input) => {
    const record = detachedRecord(parseJson(typeof input === 'string' ? input : JSON.stringify(input)))
    return pipeline.run(record)?.code ?? parseJson(jsonText(record.doc))
  }
}
