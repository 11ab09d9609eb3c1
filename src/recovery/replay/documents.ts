import { type Cluster, type ClusterRequest, type ClusterResponse, UnreachableError } from '../../cluster/client.js'
import type { Copy } from '../../record/dead-letter.js'
import { Failure } from '../../record/failure.js'
import { parseJson } from '../../record/json-reader.js'
import type { Fields } from '../../record/value.js'
import { type ItemResult, readResponse, typeOf } from '../../sinks/bulk/response.js'
import { AuthError } from '../../support/errors.js'

export interface Address {
  /** An index, an alias or a data stream. */
  target: string
  id: string
  routing: string | undefined
}

/** What the index that takes a target's writes holds under an id. */
export interface Sighting {
  index: string
  isDataStream: boolean
  /** The cluster would not say. */
  isUnknown: boolean
  holder?: { seqNo: number; primaryTerm: number; source: Fields | undefined }
}

type WriteIndex = Pick<Sighting, 'index' | 'isDataStream'>

interface Fetched extends Pick<ItemResult, 'error' | '_index' | '_seq_no' | '_primary_term'> {
  found?: boolean
  _source?: Fields
}

/** Short, because a rollover changes the answer. */
const WRITE_INDEX_MILLIS = 2000
/** The documents that hold ids may be much larger than the records that want them. */
const IDS_PER_REQUEST = 500

/** Exact numbers where the document allows them, so that two longs are never taken for one. */
function bodyOf<Body>({ status, body }: ClusterResponse): Partial<Body> {
  if (status !== 200) return {}
  const exact = parseJson(body, true)
  return ((exact instanceof Failure ? undefined : exact) ?? {}) as Partial<Body>
}

/** Reads and removes documents by id. An `UnreachableError` means that the same call should be made again. */
export class Documents {
  private readonly writeIndices = new Map<string, WriteIndex>()
  private resolvedAt = 0

  constructor(private readonly cluster: Cluster) {}

  async look(addresses: readonly Address[], signal?: AbortSignal): Promise<Sighting[]> {
    if (performance.now() - this.resolvedAt > WRITE_INDEX_MILLIS) {
      this.writeIndices.clear()
      this.resolvedAt = performance.now()
    }
    for (const { target } of addresses)
      if (!this.writeIndices.has(target)) this.writeIndices.set(target, await this.writeIndexOf(target, signal))
    const sightings: Sighting[] = []
    for (let start = 0; start < addresses.length; start += IDS_PER_REQUEST)
      sightings.push(...(await this.fetch(addresses.slice(start, start + IDS_PER_REQUEST), signal)))
    return sightings
  }

  /** Says of each copy whether it is gone. One that has been written over since is no longer a copy, and stays. */
  async remove(copies: readonly Copy[], signal?: AbortSignal): Promise<boolean[]> {
    const lines = copies.map(({ index, id, routing, seqNo, primaryTerm }) => {
      const action = { _index: index, _id: id, routing, if_seq_no: seqNo, if_primary_term: primaryTerm }
      return `${JSON.stringify({ delete: action })}\n`
    })
    const response = await this.ask({ method: 'POST', path: '/_bulk', bulkBody: Buffer.from(lines.join('')), signal })
    const items = readResponse(response, copies.length)
    return copies.map((_, i) => Array.isArray(items) && [200, 404, 409].includes(items[i]!.status))
  }

  close(): Promise<void> {
    return this.cluster.close()
  }

  private async fetch(addresses: readonly Address[], signal?: AbortSignal): Promise<Sighting[]> {
    const places = addresses.map(({ target }) => this.writeIndices.get(target)!)
    const docs = addresses.map(({ id, routing }, i) => ({ _index: places[i]!.index, _id: id, routing }))
    const response = await this.ask({ method: 'POST', path: '/_mget', body: JSON.stringify({ docs }), signal })
    const answers = bodyOf<{ docs: Fetched[] }>(response).docs
    return places.map(({ index, isDataStream }, i) => {
      const { found, error, _index = index, _seq_no, _primary_term, _source } = answers?.[i] ?? {}
      const isAbsent = found === false || typeOf(error) === 'index_not_found_exception'
      const holder =
        found && _seq_no !== undefined ? { seqNo: _seq_no, primaryTerm: _primary_term!, source: _source } : undefined
      return { index: _index, isDataStream, isUnknown: !isAbsent && holder === undefined, holder }
    })
  }

  /** A read by id cannot go through a data stream, or an alias of several indices. */
  private async writeIndexOf(target: string, signal?: AbortSignal): Promise<WriteIndex> {
    const get = (kind: string): Promise<ClusterResponse> =>
      this.ask({ method: 'GET', path: `/${kind}/${encodeURIComponent(target)}`, signal })
    // These names would be read as patterns, and date math resolves by itself.
    if (/[*,<]|^[_.]*$|^_/.test(target)) return { index: target, isDataStream: false }
    type Streams = { data_streams: { indices: { index_name: string }[] }[] }
    const backing = bodyOf<Streams>(await get('_data_stream')).data_streams?.[0]?.indices.at(-1)?.index_name
    if (backing !== undefined) return { index: backing, isDataStream: true }
    type Aliased = Record<string, { aliases?: Record<string, { is_write_index?: boolean }> }>
    const aliased = Object.entries(bodyOf<Aliased>(await get('_alias')))
    const index = aliased.find(([, entry]) => entry?.aliases?.[target]?.is_write_index)?.[0]
    return { index: index ?? target, isDataStream: false }
  }

  private async ask(request: ClusterRequest): Promise<ClusterResponse> {
    const response = await this.cluster.request(request)
    const { status } = response
    if (status === 401)
      throw new AuthError(`${this.cluster.address} refused the credentials (401); check those of the sink`)
    if (status === 429 || status >= 502) throw new UnreachableError(`the server answered ${status}`, false)
    return response
  }
}
