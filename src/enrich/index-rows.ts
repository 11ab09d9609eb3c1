import { type Cluster, type ClusterRequest, connect } from '../cluster/client.js'
import { Failure } from '../record/failure.js'
import { parseJson } from '../record/json-reader.js'
import { jsonText } from '../record/json-writer.js'
import { type Fields, isFields, type Value } from '../record/value.js'
import { AuthError, LazaretError } from '../support/errors.js'
import type { EnrichPolicy } from './options.js'
import { type Row, valueAt } from './row.js'

const PAGE_SIZE = 1000
const SCROLL = '2m'
const MAX_ROWS = 2_000_000

async function pageOf(cluster: Cluster, request: ClusterRequest): Promise<{ page: Fields; hits: Value[] }> {
  const { status, body } = await cluster.request(request)
  if (status === 401 || status === 403) {
    throw new AuthError(`${cluster.address} answered ${status}; give credentials that may read the index`)
  }
  const parsed = parseJson(body)
  const page = parsed instanceof Failure || !isFields(parsed) ? {} : parsed
  const hits = valueAt(page, 'hits.hits')
  if (status !== 200 || !Array.isArray(hits)) {
    throw new LazaretError(
      `${cluster.address} answered ${status} (${valueAt(page, 'error.type') ?? 'no search result'})`,
    )
  }
  if (page.timed_out === true || Number(valueAt(page, '_shards.failed')) > 0)
    throw new LazaretError('some shards did not answer')
  return { page, hits }
}

/** Reads all the rows as they were at one moment. A scroll is the one way to do that which both engines share. */
export async function* indexRows(policy: EnrichPolicy, signal: AbortSignal): AsyncGenerator<Row> {
  const { index = [], query = { match_all: {} }, match_field, enrich_fields } = policy
  const cluster = connect(policy.cluster!)
  const search = {
    size: PAGE_SIZE,
    sort: ['_doc'],
    query,
    _source: enrich_fields ? [match_field, ...enrich_fields] : true,
  }
  let request: ClusterRequest = {
    method: 'POST',
    path: `/${index.map(encodeURIComponent).join(',')}/_search`,
    query: { scroll: SCROLL, allow_partial_search_results: 'false', allow_no_indices: 'false' },
    body: String(jsonText(search as Value)),
  }
  let scrollId: Value | undefined
  try {
    for (let isDone = false; !isDone; ) {
      const { page, hits } = await pageOf(cluster, { ...request, signal })
      scrollId = page._scroll_id
      if (Number(valueAt(page, 'hits.total.value')) > MAX_ROWS) {
        throw new LazaretError(`it has over ${MAX_ROWS} rows, which is the limit; select fewer with "query"`)
      }
      for (const hit of hits) {
        const fields = valueAt(hit, '_source')
        yield { fields: isFields(fields) ? fields : {}, place: `a document of ${valueAt(hit, '_index')}` }
      }
      isDone = hits.length === 0
      request = {
        method: 'POST',
        path: '/_search/scroll',
        body: JSON.stringify({ scroll: SCROLL, scroll_id: scrollId }),
      }
    }
  } finally {
    const body = JSON.stringify({ scroll_id: scrollId })
    // A scroll that is not cleared expires by itself.
    if (scrollId !== undefined)
      await cluster.request({ method: 'DELETE', path: '/_search/scroll', body }).catch(() => {})
    await cluster.close()
  }
}
