import { readBlob } from '../dead-letters/blob.js'
import { LockedError } from '../governance/keyring.js'
import { ownerOf } from '../governance/owners.js'
import { REDACTED } from '../governance/redactor.js'
import type { DeadLetter } from '../record/dead-letter.js'
import type { FailureClass } from '../record/failure.js'
import type { BlobReference } from '../record/origin.js'
import { LazaretError, messageOf, UsageError } from '../support/errors.js'
import { causeOf, OTHER_CAUSES } from './cause.js'
import { type Filter, STATES, type State, UNRESOLVED } from './filter.js'
import type { Recovery } from './recovery.js'
import { type AuditEntry, auditTrail } from './store/journal.js'
import { type StoredRecord, scan } from './store/records.js'
import { countsByStateAndClass, type GroupRow, groupRows, narrowed, oldestUnresolved } from './store/summaries.js'
import {
  isoTime,
  LONG_PREVIEW,
  PREVIEW_MARGIN,
  type Preview,
  previewOf,
  type RecordView,
  SHORT_PREVIEW,
  tryOpen,
  viewOf,
} from './views.js'

export class NotFoundError extends LazaretError {}

export interface GroupView {
  group: string
  count: number
  failure_class: FailureClass
  code: string
  /** The message that its records share, less their values. */
  cause: string
  stage: string | null
  tag: string | null
  pipeline: string | null
  step: string | null
  /** The largest few, of `tenant_count`. */
  tenants: GroupRow['tenants']
  tenant_count: number
  owner: string | null
  first_seen: string
  last_seen: string
  last_replayed_at: string | null
  /** New records have failed this way since some were replayed. */
  came_back: boolean
  sample: RecordView
}

export interface RecordDetail extends RecordView {
  owner: string | null
  key: Preview | null
  headers: { name: string; value: Preview | null }[]
  traceparent: string | null
  audit: AuditEntry[]
}

export interface Stats {
  total: number
  /** Pending, or being replayed. */
  backlog: number
  by_state: Record<State, number>
  /** Of the backlog. */
  by_class: Partial<Record<FailureClass, number>>
  /** How many causes have pending records. */
  groups: number
  /** Of the whole store, whatever the filter. */
  oldest_unreplayed_at: string | null
}

async function firstOf(recovery: Recovery, filter: Filter, limit: number): Promise<StoredRecord[]> {
  const found: StoredRecord[] = []
  for await (const records of scan(recovery.store, filter, { order: 'newest', limit })) found.push(...records)
  return found
}

/** Finds a record by its id, or else by its event id where only one record has that. */
export async function findRecord(recovery: Recovery, id: string): Promise<StoredRecord> {
  const [exact] = await firstOf(recovery, { ids: [id] }, 1)
  const [record, another] = exact ? [exact] : await firstOf(recovery, { eventIds: [id] }, 2)
  if (record === undefined) throw new NotFoundError(`there is no record ${id}; see the ids with: lazaret dlq list`)
  if (another !== undefined)
    throw new UsageError(`several records have the event id ${id}; see their ids with: lazaret dlq list --event-id ID`)
  return record
}

/** The pipeline that failed may have no owner of its own, and then that of the one that called it answers. */
function ownedPipeline({ owner }: Recovery['config'], names: (string | null)[]): string | undefined {
  return names.find((name) => name !== null && owner && Object.hasOwn(owner.pipelines, name)) ?? undefined
}

function ownersOf({ config }: Recovery, { pipeline, tenants }: GroupRow, sample: RecordView): string | null {
  const byPipeline = ownedPipeline(config, [pipeline, sample.pipeline])
  const names = tenants.length === 0 ? [undefined] : tenants.map(({ name }) => name)
  const owners = names.flatMap((tenant) => ownerOf(config, { pipeline: byPipeline, tenant }) ?? [])
  return [...new Set(owners)].join(', ') || null
}

/** Causes, the largest first. Unless the filter names states, it counts the records that are not resolved. */
export async function listGroups(recovery: Recovery, given: Filter = {}, limit = 100): Promise<GroupView[]> {
  const { store, protection } = recovery
  const filter = { ...given, states: given.states ?? UNRESOLVED }
  // Otherwise the search for each sample would start with all that failed after `until`.
  const sampled = filter.until === undefined ? filter : ((await narrowed(store, filter)) ?? filter)
  const views: GroupView[] = []
  for (const row of await store.read((db) => groupRows(db, store.engine, filter, limit))) {
    const [record] = await firstOf(recovery, { ...sampled, groups: [row.id] }, 1)
    if (record === undefined) continue
    const sample = viewOf(record, protection)
    views.push({
      group: row.id,
      count: row.total,
      failure_class: row.failure_class,
      code: row.code,
      cause: row.id === row.site ? OTHER_CAUSES : sample.locked ? sample.message : causeOf(sample.message),
      stage: row.stage,
      tag: row.tag,
      pipeline: row.pipeline,
      step: sample.step,
      tenants: row.tenants.map(({ name, count }) => ({ name: protection.redactor.tenant(name), count })),
      tenant_count: row.tenant_count,
      owner: ownersOf(recovery, row, sample),
      first_seen: isoTime(row.first_at),
      last_seen: isoTime(row.last_at),
      last_replayed_at: row.last_replayed_at === null ? null : isoTime(row.last_replayed_at),
      came_back: row.last_replayed_at !== null && row.last_at > row.last_replayed_at,
      sample,
    })
  }
  return views
}

/** A page of records, the newest first. Pass `next` as `after` for the following page. */
export async function listRecords(
  { store, protection }: Recovery,
  given: Filter = {},
  { limit = 50, after }: { limit?: number; after?: number } = {},
): Promise<{ records: RecordView[]; next: number | null }> {
  const filter = await narrowed(store, given)
  if (filter === undefined) return { records: [], next: null }
  const records: RecordView[] = []
  let last: number | null = null
  const request = { order: 'newest', limit: limit + 1, after: after === undefined ? after : { seq: after } } as const
  for await (const page of scan(store, filter, request)) {
    for (const record of page) {
      if (records.length === limit) return { records, next: last }
      records.push(viewOf(record, protection))
      last = record.seq
    }
  }
  return { records, next: null }
}

async function blobPreview({ config, protection, log }: Recovery, blob: BlobReference): Promise<Preview | null> {
  const chunks: Buffer[] = []
  let length = 0
  try {
    for await (const chunk of readBlob(config.data_dir, blob, protection)) {
      chunks.push(chunk)
      length += chunk.length
      if (length > LONG_PREVIEW + PREVIEW_MARGIN) break
    }
  } catch (error) {
    if (!(error instanceof LazaretError)) throw error
    log.warn({}, messageOf(error))
    return null
  }
  return previewOf(protection.redactor, Buffer.concat(chunks), LONG_PREVIEW, blob.size)
}

/** A header's name can be all that marks its value as a secret. */
function headerViews({ protection: { redactor } }: Recovery, letter: DeadLetter): RecordDetail['headers'] {
  return (letter.headers ?? []).map(([name, bytes]) => {
    const value = bytes && previewOf(redactor, bytes, SHORT_PREVIEW)
    const isSecret = !redactor.text(`${name}=value`).endsWith('=value')
    return { name, value: value && isSecret ? { ...value, encoding: 'text', text: REDACTED } : value }
  })
}

export async function showRecord(recovery: Recovery, id: string): Promise<RecordDetail> {
  const { config, store, protection } = recovery
  const record = await findRecord(recovery, id)
  const view = viewOf(record, protection, LONG_PREVIEW)
  const opened = tryOpen(record, protection)
  const letter = opened instanceof LockedError ? undefined : opened
  const pipeline = ownedPipeline(config, [view.failed_pipeline, view.pipeline])
  return {
    ...view,
    preview: letter?.blob ? await blobPreview(recovery, letter.blob) : view.preview,
    owner: ownerOf(config, { pipeline, tenant: record.original.tenant }) ?? null,
    key: letter?.key ? previewOf(protection.redactor, letter.key, SHORT_PREVIEW) : null,
    headers: letter ? headerViews(recovery, letter) : [],
    traceparent: record.original.traceparent ?? null,
    audit: await auditTrail(store, record.id),
  }
}

export function statsOf({ store }: Recovery, filter: Filter = {}): Promise<Stats> {
  return store.read(async (db) => {
    const oldest = await oldestUnresolved(db)
    const stats: Stats = {
      total: 0,
      backlog: 0,
      by_state: Object.fromEntries(STATES.map((state) => [state, 0])) as Stats['by_state'],
      by_class: {},
      groups: 0,
      oldest_unreplayed_at: oldest === undefined ? null : isoTime(oldest),
    }
    for (const { state, failure_class, total, causes } of await countsByStateAndClass(db, store.engine, filter)) {
      stats.total += total
      stats.by_state[state] += total
      if (state === 'PENDING_REVIEW') stats.groups += causes
      if (!UNRESOLVED.includes(state)) continue
      stats.backlog += total
      stats.by_class[failure_class] = (stats.by_class[failure_class] ?? 0) + total
    }
    return stats
  })
}
