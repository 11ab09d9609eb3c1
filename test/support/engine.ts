import { parseJson } from '../../src/record/json-reader.js'
import { jsonText } from '../../src/record/json-writer.js'
import { answerDifferences } from '../../src/simulate/differences.js'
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
export function askLazaret(processors, docs, resources = {}) {
  return simulate(parseJson(requestText(processors, docs)), resources).catch((error) => ({
    error: { reason: error.message },
  }))
}

/**
 * Runs documents through the real server and through lazaret, and returns each difference as JSON texts:
 * `{ input, path, cluster, lazaret }`. Both refusing the pipeline, or both failing a document, is agreement.
 */
export async function engineDifferences(processors, docs, resources = {}) {
  const [theirs, ours] = await Promise.all([askEngine(processors, docs), askLazaret(processors, docs, resources)])
  if (theirs.error || ours.error) {
    const verdict = ({ error }) => (error ? `refused: ${error.reason}` : 'accepted')
    if (theirs.error && ours.error) return []
    return [{ input: asText(processors), path: '', cluster: verdict(theirs), lazaret: verdict(ours) }]
  }
  const show = (value) => (value === undefined ? undefined : jsonText(value))
  return docs.flatMap((doc, i) =>
    answerDifferences(theirs.docs[i], ours.docs[i]).map(({ path, cluster, lazaret }) => ({
      input: asText(doc),
      path,
      cluster: show(cluster),
      lazaret: show(lazaret),
    })),
  )
}
