import { setImmediate as nextTurn } from 'node:timers/promises'
import { sql } from 'kysely'
import { LockedError } from '../../governance/keyring.js'
import type { Protection, StoredLetter } from '../../governance/protection.js'
import type { Db, Engine } from './engine.js'
import { type EvidenceRow, evidenceColumns, evidenceRow } from './evidence.js'
import { type Diagnosis, groupsOf } from './grouping.js'
import { type Counted, change } from './journal.js'
import type { Store } from './store.js'
import { columnText } from './tables.js'

export const MINUTE = 60_000
export const HOUR = 60 * MINUTE

/**
 * Text that sorts in source order. A Kafka partition goes by offset. Files go by when they were read and then by
 * offset, because offsets start again when a file is rotated.
 */
function placeOf({ source, receivedAt }: StoredLetter): string {
  if (source.type === 'kafka')
    return `k${columnText(source.topic)} ${source.partition} ${source.offset.padStart(19, '0')}`
  const digits = (count: number): string => Math.floor(count).toString(36).padStart(10, '0')
  return `t${digits(receivedAt)}${digits('offset' in source ? source.offset : source.item)}`
}

/** Without its key, a letter is still imported, and is grouped by the step that failed. */
function diagnosisOf(letter: StoredLetter, protection: Protection): Diagnosis {
  if (letter.keyId === undefined) return letter
  try {
    return { ...letter, message: protection.openText(letter.message, `${letter.id} message`, letter.keyId) }
  } catch (error) {
    if (error instanceof LockedError) return { ...letter, message: '' }
    throw error
  }
}

async function addToTimeline(db: Db, engine: Engine, rows: readonly Counted[]): Promise<void> {
  const cells = new Map<string, { span: number; bucket: number; group: string; total: number }>()
  for (const { group_id: group, failed_at } of rows) {
    for (const span of [MINUTE, HOUR]) {
      const bucket = Math.floor(failed_at / span)
      const key = `${span} ${bucket} ${group}`
      if (!cells.has(key)) cells.set(key, { span, bucket: bucket * span, group, total: 0 })
      cells.get(key)!.total++
    }
  }
  const all = [...cells.values()]
  const given = engine.rows({
    span: ['bigint', all.map(({ span }) => span)],
    bucket: ['bigint', all.map(({ bucket }) => bucket)],
    group_id: ['text', all.map(({ group }) => group)],
    total: ['bigint', all.map(({ total }) => total)],
  })
  await sql`insert into lazaret_timeline as old (span, bucket, group_id, total) select * from ${given} where true
    on conflict (span, bucket, group_id) do update set total = old.total + excluded.total`.execute(db)
}

/** A redelivery writes the rescued copy again, and a replay must know its latest sequence number to replace it. */
async function refreshCopies(db: Db, engine: Engine, letters: readonly StoredLetter[]): Promise<void> {
  const copies = new Map(letters.flatMap(({ id, copy }) => (copy ? [[id, JSON.stringify(copy)]] : [])))
  if (copies.size === 0) return
  await sql`update lazaret_records set copy = given.copy
    from ${engine.rows({ id: ['text', [...copies.keys()]], copy: ['text', [...copies.values()]] })}
    where lazaret_records.id = given.id and state = 'PENDING_REVIEW'`.execute(db)
}

/** Adds a record for each letter whose id is new, and says how many that was. */
export async function importLetters(store: Store, arrived: readonly StoredLetter[]): Promise<number> {
  if (arrived.length === 0) return 0
  const { engine, protection } = store
  const open = arrived.filter(({ keyId }) => keyId === undefined)
  const secured = protection.protect(open)
  let next = 0
  const letters = arrived.map((letter) => (letter.keyId === undefined ? secured[next++]! : letter))
  const diagnoses = arrived.map((letter) => diagnosisOf(letter, protection))
  return change(store, async (db, journal) => {
    // One import at a time, so that records are numbered in the order that they commit.
    await engine.lock(db, 'import')
    const groups = await groupsOf(db, engine, diagnoses)
    const rows = letters.map(({ tenant, failedAt }, i) => ({
      group_id: groups[i]!,
      tenant: columnText(tenant ?? ''),
      failed_at: Math.floor(failedAt),
    }))
    const given = engine.rows({
      id: ['text', letters.map(({ id }) => id)],
      event_id: ['text', letters.map(({ eventId }) => columnText(eventId))],
      group_id: ['text', groups],
      tenant: ['text', rows.map(({ tenant }) => tenant)],
      failure_class: ['text', letters.map(({ failureClass }) => failureClass)],
      place: ['text', letters.map(placeOf)],
      size: ['bigint', letters.map(({ payload }) => payload?.length ?? 0)],
      failed_at: ['bigint', rows.map(({ failed_at }) => failed_at)],
      copy: ['text', letters.map(({ copy }) => copy && JSON.stringify(copy))],
    })
    const inserting = sql<{ id: string; seq: number }>`
      insert into lazaret_records
        (id, event_id, group_id, tenant, failure_class, place, size, failed_at, copy, state, changed_at)
      select given.*, 'PENDING_REVIEW', ${journal.now} from ${given} where true
      on conflict (id) do nothing returning id, seq`.execute(db)
    // The evidence is encoded while a server works on that.
    const [inserted, evidence] = await Promise.all([inserting, nextTurn().then(() => letters.map(evidenceRow))])
    const seqOf = new Map(inserted.rows.map(({ id, seq }) => [id, seq]))
    const fresh = { seqs: [] as number[], evidence: [] as EvidenceRow[], rows: [] as Counted[] }
    const repeated: StoredLetter[] = []
    for (const [i, letter] of letters.entries()) {
      const seq = seqOf.get(letter.id)
      if (seq === undefined) {
        repeated.push(letter)
        continue
      }
      seqOf.delete(letter.id)
      fresh.seqs.push(seq)
      fresh.evidence.push(evidence[i]!)
      fresh.rows.push(rows[i]!)
      journal.enter(rows[i]!, 'PENDING_REVIEW')
    }
    await refreshCopies(db, engine, repeated)
    if (fresh.seqs.length === 0) return 0
    await sql`insert into lazaret_evidence (seq, metadata, envelope, payload)
      select * from ${engine.rows(evidenceColumns(fresh.seqs, fresh.evidence))}`.execute(db)
    await addToTimeline(db, engine, fresh.rows)
    return fresh.seqs.length
  })
}
