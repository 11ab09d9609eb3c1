import { type Cluster, type ClusterRequest, connect } from '../cluster/client.js'
import { clusterOptions } from '../cluster/options.js'
import { parsedOrNothing } from '../dead-letters/codec.js'
import { ConfigError, LazaretError, under } from '../support/errors.js'
import { pick } from '../topology/ends.js'
import { FAILURE_MAPPING, failureDocument } from './failure-document.js'
import type { Recovery } from './recovery.js'
import { type Changes, changedSince, importedSince, latestChange } from './store/feed.js'
import { positionsIn } from './store/positions.js'

const REQUEST_CHARACTERS = 2 * 2 ** 20

interface Answer {
  error?: { type?: string }
  items?: Record<string, { status: number; error?: { type?: string } }>[]
}

function clusterOf({ config: { recovery, sink } }: Recovery): Cluster {
  const own = recovery.failure_index!
  if (own.url !== undefined || own.cloud_id !== undefined) return connect(own)
  if (sink.type !== 'elasticsearch' && sink.type !== 'opensearch')
    throw new ConfigError('the sink is not a cluster, so the failure index needs a url of its own', ['url'])
  const { username, password, api_key } = (own.username ?? own.api_key) === undefined ? sink : own
  return connect({ ...pick(clusterOptions, sink), username, password, api_key })
}

/** Keeps an index in step with the store. An index that has been deleted is made again, and filled from the start. */
export class FailureIndex {
  private readonly cluster: Cluster
  private readonly path: string

  constructor(private readonly recovery: Recovery) {
    this.cluster = under(['recovery', 'failure_index'], () => clusterOf(recovery))
    this.path = `/${recovery.config.recovery.failure_index!.index}`
  }

  /** Applies replays, corrections, discards and purges, and unless `changesOnly` is set, adds new records. */
  async sync({ changesOnly = false, signal }: { changesOnly?: boolean; signal?: AbortSignal } = {}): Promise<void> {
    const { store } = this.recovery
    const positions = positionsIn(store, `index:${await this.identity(signal)}:`)
    const saved = await positions.load()
    if (!saved.has('changes')) {
      // An index that this store has never filled holds none of its records, so earlier changes do not concern it.
      saved.set('changes', await latestChange(store))
      await positions.save('changes', saved.get('changes')!)
    }
    const feeds = changesOnly ? { changes: changedSince } : { changes: changedSince, imports: importedSince }
    for (const [name, since] of Object.entries(feeds)) {
      for (let page = await since(store, saved.get(name) ?? 0); page && !signal?.aborted; ) {
        await this.apply(page, signal)
        await positions.save(name, page.reached)
        page = await since(store, page.reached)
      }
    }
  }

  close(): Promise<void> {
    return this.cluster.close()
  }

  private async ask<Body = Answer>(request: ClusterRequest, tolerated?: string): Promise<Body | undefined> {
    const { status, body } = await this.cluster.request(request)
    const answer = parsedOrNothing(body) as Answer | undefined
    if (status < 300 && answer) return answer as Body
    const type = answer?.error?.type
    if (type !== undefined && type === tolerated) return undefined
    throw new LazaretError(`${this.cluster.address} answered ${status} ${type ?? ''}`.trim())
  }

  private async identity(signal?: AbortSignal): Promise<string> {
    type Settings = Record<string, { settings: { index: { uuid: string } } }>
    const settings = { method: 'GET', path: `${this.path}/_settings/index.uuid`, signal } as const
    let found = await this.ask<Settings>(settings, 'index_not_found_exception')
    if (found === undefined) {
      const body = JSON.stringify({ mappings: FAILURE_MAPPING })
      await this.ask({ method: 'PUT', path: this.path, body, signal }, 'resource_already_exists_exception')
      found = await this.ask<Settings>(settings)
    }
    return Object.values(found!)[0]!.settings.index.uuid
  }

  /** The time of reading is the version, so a slow writer cannot bring back what a later one has purged. */
  private async apply({ records, purged, readAt }: Changes, signal?: AbortSignal): Promise<void> {
    const action = (name: string, _id: string): string =>
      `${JSON.stringify({ [name]: { _id, version: readAt, version_type: 'external_gte' } })}\n`
    const wellFormed = (_key: string, value: unknown): unknown =>
      typeof value === 'string' ? value.toWellFormed() : value
    let body = purged.map((id) => action('delete', id)).join('')
    for (const record of records) {
      body += `${action('index', record.id)}${JSON.stringify(failureDocument(record, this.recovery.protection), wellFormed)}\n`
      if (body.length < REQUEST_CHARACTERS) continue
      await this.send(body, signal)
      body = ''
    }
    if (body !== '') await this.send(body, signal)
  }

  private async send(body: string, signal?: AbortSignal): Promise<void> {
    const query = { filter_path: 'error.type,items.*.status,items.*.error.type' }
    const answer = await this.ask({
      method: 'POST',
      path: `${this.path}/_bulk`,
      query,
      bulkBody: Buffer.from(body),
      signal,
    })
    if (answer?.items === undefined) throw new LazaretError(`${this.cluster.address} did not answer as a cluster does`)
    const refusal = answer.items
      .flatMap((item) => Object.values(item))
      .find(({ status, error }) => error !== undefined && status !== 409)
    // Every document fits the mapping, so a refusal is the index's fault and never one record's.
    if (refusal !== undefined)
      throw new LazaretError(`${this.cluster.address} refused a write with ${refusal.status} ${refusal.error?.type}`)
  }
}
