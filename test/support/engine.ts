import { parseJson } from '../../src/record/json-reader.js'
import { jsonText } from '../../src/record/json-writer.js'
import { responseDifferences } from '../../src/simulate/differences.js'
import { refusal } from '../../src/simulate/errors.js'
import { simulate } from '../../src/simulate/simulate.js'

const asText = (value) => (typeof value === 'string' ? value : jsonText(value))

/** A `_simulate` request as text. `processors` is a list or a whole definition. Any part may be given as JSON text. */
export function requestText(processors, docs) {
  const pipeline = asText(Array.isArray(processors) ? { processors } : processors)
  const entries = docs.map((doc) => `{"_index":"logs","_id":"1","_source":${asText(doc)}}`)
  return `{"pipeline":${pipeline},"docs":[${entries.join(',')}]}`
}

/** The real server's response, with each number's type and digits kept. */
export async function askEngine(processors, docs, { verbose = false } = {}) {
  const url = process.env.OPENSEARCH_URL
  if (!url) throw new Error('OPENSEARCH_URL is not set')
  const response = await fetch(`${url}/_ingest/pipeline/_simulate?verbose=${verbose}`, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: requestText(processors, docs),
  })
  const text = await response.text()
  if (text.includes('Too many dynamic script compilations')) throw new Error('the server limits script compilations')
  return parseJson(text)
}

/** Our response to the same request. */
export function askLazaret(processors, docs, resources = {}, options = {}) {
  return simulate(parseJson(requestText(processors, docs)), resources, options).catch(refusal)
}

/**
 * Runs documents through the real server and through lazaret, and returns each difference as JSON texts:
 * `{ input, path, cluster, lazaret }`. Both refusing the pipeline, or both failing a document, is agreement.
 */
export async function engineDifferences(processors, docs, resources = {}) {
  const [theirs, ours] = await Promise.all([askEngine(processors, docs), askLazaret(processors, docs, resources)])
  const show = (value) => (value === undefined ? undefined : jsonText(value))
  return responseDifferences(theirs, ours).map(({ doc, path, cluster, lazaret }) => ({
    input: asText(doc === undefined ? processors : docs[doc]),
    path,
    cluster: show(cluster),
    lazaret: show(lazaret),
  }))
}
