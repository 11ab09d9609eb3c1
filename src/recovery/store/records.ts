import { type RawBuilder, sql } from 'kysely'
import type { Protection, StoredLetter } from '../../governance/protection.js'
import type { Copy, DeadLetter } from '../../record/dead-letter.js'
import type { Filter } from '../filter.js'
import type { Db, Engine } from './engine.js'
import { letterIn } from './evidence.js'
import { type Diagnosis, diagnosisWith } from './grouping.js'
import type { Store } from './store.js'
import { bufferOf, type RecordRow, seqsOf } from './tables.js'
import { whereRecords } from './where.js'

/** A record as the store holds it. Its content may be encrypted: read it with `currentLetter`. */
export interface StoredRecord extends RecordRow {
  /** The dead letter as it arrived. */
  original: StoredLetter
  /** The latest revision, if there is one. */
  correction?: { payload: Buffer; keyId?: string }
}

export type StoredDiagnosis = Diagnosis & { keyId?: string }

/** Where a page ended. */
export type Cursor = Pick<RecordRow, 'seq'> & Partial<Pick<RecordRow, 'place'>>

interface PageRequest {
  /** `source` suits only a filter on `PENDING_REVIEW`. The others go by the order of import. */
  order: 'oldest' | 'newest' | 'source'
  after?: Cursor
  limit?: number
}

const PAGE_RECORDS = 2000
const PAGE_BYTES = 8 * 2 ** 20

export function revisionContext(id: string, revision: number): string {
  return `${id} revision ${revision}`
}

export function latestDiagnosis(record: StoredRecord): StoredDiagnosis {
  return record.diagnosis === null ? record.original : JSON.parse(record.diagnosis)
}

export function copyOf(record: RecordRow): Copy | undefined {
  return record.copy === null ? undefined : JSON.parse(record.copy)
}

/**
 * The record as it stands, decrypted: its latest correction in place of its bytes, its latest diagnosis and its latest
 * `copy`. This is what a replay runs. It throws a `LockedError` without the key.
 */
export function currentLetter(record: StoredRecord, protection: Protection): DeadLetter {
  const { id, correction, revision } = record
  let letter = protection.open(record.original)
  if (record.copy !== null) letter = { ...letter, copy: copyOf(record) }
  if (record.diagnosis !== null) {
    const latest = latestDiagnosis(record)
    letter = { ...letter, ...diagnosisWith(latest, protection.openMessage(latest, id)) }
  }
  if (correction === undefined) return letter
  const payload = protection.openBytes(correction.payload, revisionContext(id, revision), correction.keyId)
  return { ...letter, payload, blob: undefined }
}

async function tableFor(db: Db, engine: Engine, filter: Filter, order: string): Promise<RawBuilder<unknown>> {
  if (filter.ids !== undefined || filter.eventIds !== undefined) return sql`lazaret_records`
  if (order !== 'source') return engine.along(db, filter.groups?.length === 1 ? 'lazaret_by_group' : undefined)
  return filter.states?.join() === 'PENDING_REVIEW' ? engine.along(db, 'lazaret_by_place') : sql`lazaret_records`
}

/** The next rows. `more` is added to the conditions, and `ending` to the statement. */
export async function selectRows<Row extends Pick<RecordRow, 'seq'> = RecordRow>(
  db: Db,
  engine: Engine,
  filter: Filter,
  { order, after, limit = PAGE_RECORDS }: PageRequest,
  { columns = '*', more = sql`true`, ending = sql`` } = {},
): Promise<Row[]> {
  const [past, sorting] = {
    oldest: [sql`seq > ${after?.seq}`, sql`seq`],
    newest: [sql`seq < ${after?.seq}`, sql`seq desc`],
    source: [sql`(place, seq) > (${after?.place}, ${after?.seq})`, sql`place, seq`],
  }[order]
  const table = await tableFor(db, engine, filter, order)
  const { rows } = await sql<Row>`select ${sql.raw(columns)} from ${table}
    where ${whereRecords(engine, filter)} and ${after ? past : sql`true`} and ${more}
    order by ${sorting} limit ${sql.lit(limit)} ${ending}`.execute(db)
  return rows
}

/** The first of `rows` whose payloads can be held together. */
export function withinBytes(rows: RecordRow[]): RecordRow[] {
  let bytes = 0
  const over = rows.findIndex(({ size }) => {
    bytes += size
    return bytes > PAGE_BYTES
  })
  return over === -1 ? rows : rows.slice(0, Math.max(1, over))
}

export async function withEvidence(db: Db, engine: Engine, rows: RecordRow[]): Promise<StoredRecord[]> {
  if (rows.length === 0) return []
  const records = new Map(rows.map((row) => [row.seq, row as StoredRecord]))
  const evidence = db.selectFrom('lazaret_evidence').selectAll()
  for (const row of await evidence.where(engine.oneOf('seq', [...records.keys()])).execute())
    records.get(row.seq)!.original = letterIn(row)
  const corrected = rows.filter(({ revision }) => revision > 0)
  if (corrected.length > 0) {
    const latest = engine.rows({
      seq: ['bigint', seqsOf(corrected)],
      revision: ['bigint', corrected.map(({ revision }) => revision)],
    })
    const revisions = db.selectFrom('lazaret_revisions').selectAll()
    for (const row of await revisions.where(sql<boolean>`(seq, revision) in (select * from ${latest})`).execute())
      records.get(row.seq)!.correction = { payload: bufferOf(row.payload), keyId: row.key_id ?? undefined }
  }
  return [...records.values()]
}

/** Matching records, a bounded page at a time. `limit` ends it after that many. Nothing is held between pages. */
export async function* scan(store: Store, filter: Filter, request: PageRequest): AsyncGenerator<StoredRecord[]> {
  const { engine } = store
  let { after, limit: left = Number.POSITIVE_INFINITY } = request
  for (let limit = PAGE_RECORDS; left > 0; ) {
    const page = { order: request.order, after, limit: Math.min(limit, left) }
    const records = await store.read(async (db) =>
      withEvidence(db, engine, withinBytes(await selectRows(db, engine, filter, page))),
    )
    if (records.length === 0) return
    after = records.at(-1)
    left -= records.length
    limit = Math.min(PAGE_RECORDS, records.length * 2)
    yield records
  }
}
