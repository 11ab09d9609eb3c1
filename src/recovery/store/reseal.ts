import { sql } from 'kysely'
import type { Protection } from '../../governance/protection.js'
import type { Db, Engine } from './engine.js'
import { evidenceColumns, evidenceRow } from './evidence.js'
import { type Actor, change } from './journal.js'
import { latestDiagnosis, revisionContext, type StoredRecord } from './records.js'
import type { Store } from './store.js'
import { bufferOf, idsOf, seqsOf } from './tables.js'

async function resealDiagnoses(db: Db, engine: Engine, protection: Protection, records: StoredRecord[]): Promise<void> {
  if (records.length === 0) return
  const resealed = records.map((record) => {
    const diagnosis = latestDiagnosis(record)
    const message = protection.sealMessage(protection.openMessage(diagnosis, record.id), record.id)
    return JSON.stringify({ ...diagnosis, message, keyId: protection.keyring!.activeId })
  })
  const given = engine.rows({
    target: ['bigint', seqsOf(records)],
    was: ['text', records.map(({ diagnosis }) => diagnosis)],
    resealed: ['text', resealed],
  })
  await sql`update lazaret_records set diagnosis = given.resealed
    from ${given} where seq = given.target and diagnosis = given.was`.execute(db)
}

async function resealRevisions(db: Db, protection: Protection, record: StoredRecord): Promise<boolean> {
  const { activeId } = protection.keyring!
  let changed = false
  for (let revision = 1; revision <= record.revision; revision++) {
    const it = sql<boolean>`seq = ${record.seq} and revision = ${revision}`
    const row = await db.selectFrom('lazaret_revisions').selectAll().where(it).executeTakeFirst()
    if (row === undefined || row.key_id === activeId) continue
    const context = revisionContext(record.id, revision)
    const payload = protection.sealBytes(
      protection.openBytes(bufferOf(row.payload), context, row.key_id ?? undefined),
      context,
    )
    await db.updateTable('lazaret_revisions').set({ payload, key_id: activeId }).where(it).execute()
    changed = true
  }
  return changed
}

/** Encrypts with the current key whatever these records hold under another key or none. Says how many changed. */
export function resealRecords(store: Store, records: StoredRecord[], actor: Actor): Promise<number> {
  const { engine, protection } = store
  const { activeId } = protection.keyring!
  return change(store, async (db, journal) => {
    const stale = records.filter(({ original }) => original.keyId !== activeId)
    const rows = stale.map(({ original }) => evidenceRow(protection.seal(protection.open(original))))
    if (stale.length > 0)
      await sql`update lazaret_evidence set metadata = given.metadata, envelope = given.envelope, payload = given.payload
        from ${engine.rows(evidenceColumns(seqsOf(stale), rows))} where lazaret_evidence.seq = given.seq`.execute(db)
    const rediagnosed = records.filter(
      (record) => record.diagnosis !== null && latestDiagnosis(record).keyId !== activeId,
    )
    await resealDiagnoses(db, engine, protection, rediagnosed)
    const changed = new Set(idsOf([...stale, ...rediagnosed]))
    for (const record of records)
      if (record.revision > 0 && (await resealRevisions(db, protection, record))) changed.add(record.id)
    journal.audit(actor, 'rekey', [...changed], `key ${activeId}`)
    return changed.size
  })
}
