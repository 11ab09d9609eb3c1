import { sql } from 'kysely'
import type { BlobReference } from '../../record/origin.js'
import { type Filter, inStates, type State } from '../filter.js'
import type { Db } from './engine.js'
import { type Actor, change, type Journal } from './journal.js'
import { type Cursor, revisionContext, selectRows } from './records.js'
import type { Store } from './store.js'
import { idsOf, type RecordRow, seqsOf } from './tables.js'

type Row = Pick<RecordRow, 'seq' | 'id' | 'state' | 'group_id' | 'tenant' | 'failed_at'>

/** Changes the matching records a page at a time, so that no transaction is long, and says how many there were. */
async function changeEach(
  store: Store,
  filter: Filter,
  apply: (db: Db, journal: Journal, rows: Row[]) => Promise<void>,
  { lock, signal }: { lock?: 'import'; signal?: AbortSignal } = {},
): Promise<number> {
  const { engine } = store
  const clauses = { columns: 'seq, id, state, group_id, tenant, failed_at', ending: engine.forUpdate }
  let count = 0
  for (let after: Cursor | undefined; ; ) {
    const rows: Row[] = await change(store, async (db, journal) => {
      if (lock !== undefined) await engine.lock(db, lock)
      const page = await selectRows<Row>(db, engine, filter, { order: 'oldest', after }, clauses)
      if (page.length > 0) await apply(db, journal, page)
      return page
    })
    count += rows.length
    if (rows.length === 0 || signal?.aborted) return count
    after = rows.at(-1)
  }
}

export function discardRecords(store: Store, filter: Filter, actor: Actor): Promise<number> {
  return changeEach(store, inStates(filter, ['PENDING_REVIEW']), async (db, journal, rows) => {
    await db
      .updateTable('lazaret_records')
      .set({ state: 'DISCARDED', resolved: 1, changed_at: journal.now })
      .where(store.engine.oneOf('seq', seqsOf(rows)))
      .execute()
    journal.tallies.move(rows, 'PENDING_REVIEW', 'DISCARDED')
    journal.audit(actor, 'discard', idsOf(rows), 'discarded')
  })
}

const PURGEABLE: readonly State[] = ['PENDING_REVIEW', 'REPLAYED', 'DISCARDED']

/** Removes records with their evidence and revisions. Their audit trail stays. A record being replayed is left. */
export function purgeRecords(
  store: Store,
  filter: Filter,
  actor: Actor,
  removeBlob: (blob: BlobReference) => Promise<void>,
  signal?: AbortSignal,
): Promise<number> {
  const remove = async (db: Db, journal: Journal, rows: Row[]): Promise<void> => {
    const these = store.engine.oneOf('seq', seqsOf(rows))
    const withBlobs = await db
      .selectFrom('lazaret_evidence')
      .select('metadata')
      .where(these)
      .where(sql<boolean>`metadata like '%"blob":{%'`)
      .execute()
    for (const table of ['lazaret_records', 'lazaret_evidence', 'lazaret_revisions'] as const)
      await db.deleteFrom(table).where(these).execute()
    // Before the commit: afterwards, a crash would leave a blob that nothing refers to.
    for (const { metadata } of withBlobs) await removeBlob(JSON.parse(metadata).blob)
    for (const row of rows) journal.tallies.leave(row, row.state)
    const outcomes = rows.map(({ state }) => `purged while ${state}`)
    journal.audit(actor, 'purge', idsOf(rows), outcomes)
  }
  // Otherwise an import could find a record not yet purged, and then put it back.
  return changeEach(store, inStates(filter, PURGEABLE), remove, { lock: 'import', signal })
}

/**
 * Adds a revision to a pending record, and gives its number. `undefined` means that the record is not pending, or that
 * its latest revision is no longer `basedOn`.
 */
export function addRevision(
  store: Store,
  id: string,
  payload: Buffer,
  actor: Actor,
  basedOn?: number,
): Promise<number | undefined> {
  const { protection } = store
  return change(store, async (db, journal) => {
    const row = await db
      .updateTable('lazaret_records')
      .set({ revision: sql`revision + 1`, size: sql`size + ${payload.length}`, changed_at: journal.now })
      .where('id', '=', id)
      .where('state', '=', 'PENDING_REVIEW')
      .$if(basedOn !== undefined, (update) => update.where('revision', '=', basedOn!))
      .returning(['seq', 'revision'])
      .executeTakeFirst()
    if (row === undefined) return undefined
    const sealed = protection.sealBytes(payload, revisionContext(id, row.revision))
    await db
      .insertInto('lazaret_revisions')
      .values({ ...row, payload: sealed, key_id: protection.keyring?.activeId ?? null })
      .execute()
    journal.audit(actor, 'correct', [id], `revision ${row.revision}`)
    return row.revision
  })
}
