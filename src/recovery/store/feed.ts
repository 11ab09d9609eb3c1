import { sql } from 'kysely'
import type { Action } from './journal.js'
import { type StoredRecord, selectRows, withEvidence, withinBytes } from './records.js'
import type { Store } from './store.js'

/** A page of what has happened since a position. Records and audit rows are numbered in the order that they commit. */
export interface Changes {
  /** As they are now. */
  records: StoredRecord[]
  purged: string[]
  /** The position to go on from. */
  reached: number
  readAt: number
}

const PAGE = 1000
const CHANGING: readonly string[] = ['correct', 'discard', 'replay', 'purge'] satisfies Action[]

export function importedSince(store: Store, seq: number): Promise<Changes | undefined> {
  const { engine } = store
  return store.read(async (db) => {
    const readAt = await engine.now(db)
    const rows = withinBytes(await selectRows(db, engine, {}, { order: 'oldest', after: { seq }, limit: PAGE }))
    if (rows.length === 0) return undefined
    return { records: await withEvidence(db, engine, rows), purged: [], reached: rows.at(-1)!.seq, readAt }
  })
}

export function changedSince(store: Store, seq: number): Promise<Changes | undefined> {
  const { engine } = store
  return store.read(async (db) => {
    const readAt = await engine.now(db)
    const trail = db.selectFrom('lazaret_audit').select(['seq', 'record_id', 'action'])
    const entries = await trail.where('seq', '>', seq).orderBy('seq').limit(PAGE).execute()
    if (entries.length === 0) return undefined
    const changes = entries.filter(({ record_id, action }) => record_id !== null && CHANGING.includes(action))
    const ids = [...new Set(changes.map(({ record_id }) => record_id!))]
    const byId = new Map((await selectRows(db, engine, { ids }, { order: 'oldest' })).map((row) => [row.id, row]))
    const rows = withinBytes(ids.flatMap((id) => byId.get(id) ?? []))
    const taken = new Set(rows.map(({ id }) => id))
    const firstLeft = changes.find(({ record_id }) => byId.has(record_id!) && !taken.has(record_id!))
    return {
      records: await withEvidence(db, engine, rows),
      purged: ids.filter((id) => !byId.has(id)),
      reached: firstLeft === undefined ? entries.at(-1)!.seq : firstLeft.seq - 1,
      readAt,
    }
  })
}

export async function latestChange(store: Store): Promise<number> {
  const latest = await store.read((db) =>
    db.selectFrom('lazaret_audit').select('seq').orderBy('seq', 'desc').limit(1).executeTakeFirst(),
  )
  return latest?.seq ?? 0
}

/** How many replays of a record had each outcome, in the audit rows after `after` and up to `last`. */
export async function replayOutcomes(
  store: Store,
  after: number,
  last: number,
): Promise<{ outcome: string; total: number }[]> {
  const query = sql<{ outcome: string; total: number }>`select outcome, count(*) as total from lazaret_audit
    where seq > ${after} and seq <= ${last} and action = 'replay' and record_id is not null group by outcome`
  return (await store.read((db) => query.execute(db))).rows
}
