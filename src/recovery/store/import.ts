import { setImmediate as nextTurn } from 'node:timers/promises'
import { sql } from 'kysely'
import { UNREADABLE } from '../../dead-letters/codec.js'
import { LockedError } from '../../governance/keyring.js'
import type { Protection, StoredLetter } from '../../governance/protection.js'
import type { Db, Engine } from './engine.js'
import { type EvidenceRow, evidenceColumns, evidenceRow } from './evidence.js'
import { type Diagnosis, type Fingerprint, fingerprintOf, groupsOf } from './grouping.js'
import { change } from './journal.js'
import type { Store } from './store.js'
import { columnText, seqsOf } from './tables.js'
import type { Counted } from './tallies.js'
import { addToTimeline } from './timeline.js'

const LETTERS_PER_TURN = 128

/** Its `seq` and `group_id` are filled in as it is saved. */
interface Arrival extends Counted {
  letter: StoredLetter
  fingerprint: Fingerprint
  evidence: EvidenceRow
  place: string
}

const FIVE_DIGITS = 36 ** 5

/** In two halves, because small integers turn into text several times faster than large ones. */
function digits(count: number): string {
  const [high, low] = [(count / FIVE_DIGITS) | 0, (count % FIVE_DIGITS) | 0]
  return high.toString(36).padStart(5, '0') + low.toString(36).padStart(5, '0')
}

/**
 * Text that sorts in source order. A Kafka partition goes by offset. Files go by when they were read and then by
 * offset, because offsets start again when a file is rotated.
 */
function placeOf({ source, receivedAt }: StoredLetter): string {
  if (source.type === 'kafka')
    return `k${columnText(source.topic)} ${source.partition} ${source.offset.padStart(19, '0')}`
  return `t${digits(receivedAt)}${digits('offset' in source ? source.offset : source.item)}`
}

/** Without its key, a letter is still imported, and is grouped by the step that failed. */
function diagnosisOf(letter: StoredLetter, protection: Protection): Diagnosis {
  if (letter.keyId === undefined) return letter
  try {
    return { ...letter, message: protection.openMessage(letter, letter.id) }
  } catch (error) {
    if (error instanceof LockedError) return { ...letter, message: '' }
    throw error
  }
}

/** A redelivery writes the rescued copy again, and a replay must know its latest sequence number to replace it. */
async function refreshCopies(db: Db, engine: Engine, letters: readonly StoredLetter[]): Promise<void> {
  const copies = new Map(letters.flatMap(({ id, copy }) => (copy ? [[id, JSON.stringify(copy)]] : [])))
  if (copies.size === 0) return
  await sql`update lazaret_records set copy = given.copy
    from ${engine.rows({ id: ['text', [...copies.keys()]], copy: ['text', [...copies.values()]] })}
    where lazaret_records.id = given.id and state = 'PENDING_REVIEW'`.execute(db)
}

/** Yields as it goes, so that an import ahead of this one can keep a server busy meanwhile. */
async function prepare(arrived: readonly StoredLetter[], protection: Protection): Promise<Arrival[]> {
  const arrivals: Arrival[] = []
  for (let at = 0; at < arrived.length; at += LETTERS_PER_TURN) {
    const letters = arrived.slice(at, at + LETTERS_PER_TURN)
    const secured = protection.protect(letters.filter(({ keyId }) => keyId === undefined)).values()
    for (const letter of letters)
      arrivals.push({
        letter,
        fingerprint: fingerprintOf(diagnosisOf(letter, protection)),
        evidence: evidenceRow(letter.keyId === undefined ? secured.next().value! : letter),
        place: placeOf(letter),
        seq: 0,
        group_id: '',
        tenant: columnText(letter.tenant ?? ''),
        failed_at: Math.floor(letter.failedAt),
      })
    await nextTurn()
  }
  return arrivals
}

/** The `seq` of each arrival, or `undefined` where its id is not new. The caller holds the import lock. */
async function insertRecords(
  db: Db,
  engine: Engine,
  arrivals: Arrival[],
  now: number,
): Promise<(number | undefined)[]> {
  const given = engine.rows({
    id: ['text', arrivals.map(({ letter }) => letter.id)],
    event_id: ['text', arrivals.map(({ letter }) => columnText(letter.eventId))],
    group_id: ['text', arrivals.map(({ group_id }) => group_id)],
    tenant: ['text', arrivals.map(({ tenant }) => tenant)],
    failure_class: ['text', arrivals.map(({ letter }) => letter.failureClass)],
    place: ['text', arrivals.map(({ place }) => place)],
    size: [
      'bigint',
      arrivals.map(({ evidence }) => (evidence.payload?.length ?? 0) + (evidence.envelope?.length ?? 0)),
    ],
    failed_at: ['bigint', arrivals.map(({ failed_at }) => failed_at)],
    copy: ['text', arrivals.map(({ letter }) => letter.copy && JSON.stringify(letter.copy))],
  })
  const { numAffectedRows } = await sql`
    insert into lazaret_records
      (id, event_id, group_id, tenant, failure_class, place, size, failed_at, copy, state, changed_at)
    select given.*, 'PENDING_REVIEW', ${now} from ${given} where true
    on conflict (id) do nothing`.execute(db)
  const count = Number(numAffectedRows)
  const newest = db.selectFrom('lazaret_records').select(['id', 'seq']).orderBy('seq', 'desc')
  // Where all are new they were numbered in turn, which saves reading each number back.
  if (count === arrivals.length) {
    const first = (await newest.limit(1).executeTakeFirstOrThrow()).seq - count + 1
    return arrivals.map((_, i) => first + i)
  }
  const seqs = new Map((await newest.limit(count).execute()).map(({ id, seq }) => [id, seq]))
  return arrivals.map(({ letter: { id } }) => {
    const seq = seqs.get(id)
    seqs.delete(id)
    return seq
  })
}

/**
 * A letter that failed after the purge of its id is a new failure, and stays. An unreadable entry never is, though each
 * reading dates it anew. The caller holds the import lock, so no purge is under way.
 */
async function withoutPurged(db: Db, engine: Engine, arrivals: Arrival[]): Promise<Arrival[]> {
  const ids = arrivals.map(({ letter }) => letter.id)
  const { rows } = await sql<{ record_id: string; at: number }>`select record_id, max(at) as at from lazaret_audit
    where ${engine.oneOf('record_id', ids)} and action = 'purge' group by record_id`.execute(db)
  const purges = new Map(rows.map(({ record_id, at }) => [record_id, at]))
  return arrivals.filter(({ letter, failed_at }) => {
    const purgedAt = purges.get(letter.id)
    return purgedAt === undefined || (failed_at > purgedAt && letter.code !== UNREADABLE)
  })
}

function save(store: Store, prepared: Arrival[], mayHoldPurged: boolean): Promise<number> {
  const { engine } = store
  return change(store, async (db, journal) => {
    // One import at a time, so that records are numbered in the order that they commit.
    await engine.lock(db, 'import')
    const arrivals = mayHoldPurged ? await withoutPurged(db, engine, prepared) : prepared
    if (arrivals.length === 0) return 0
    const fingerprints = arrivals.map(({ fingerprint }) => fingerprint)
    for (const [i, group] of (await groupsOf(db, engine, fingerprints)).entries()) arrivals[i]!.group_id = group
    const inserted = await insertRecords(db, engine, arrivals, journal.now)
    const fresh: Arrival[] = []
    const repeated: StoredLetter[] = []
    for (const [i, arrival] of arrivals.entries()) {
      const seq = inserted[i]
      if (seq === undefined) repeated.push(arrival.letter)
      else {
        arrival.seq = seq
        fresh.push(arrival)
        journal.tallies.enter(arrival, 'PENDING_REVIEW')
      }
    }
    await refreshCopies(db, engine, repeated)
    if (fresh.length === 0) return 0
    const rows = fresh.map(({ evidence }) => evidence)
    await sql`insert into lazaret_evidence (seq, metadata, envelope, payload)
      select * from ${engine.rows(evidenceColumns(seqsOf(fresh), rows))}`.execute(db)
    await addToTimeline(db, engine, fresh)
    return fresh.length
  })
}

/**
 * Adds a record for each letter whose id is new, and says how many that was. Calls that overlap are stored in order.
 * `mayHoldPurged` is for letters from a place that a purge does not empty.
 */
export async function importLetters(
  store: Store,
  letters: readonly StoredLetter[],
  { mayHoldPurged = false }: { mayHoldPurged?: boolean } = {},
): Promise<number> {
  if (letters.length === 0) return 0
  const prepared = prepare(letters, store.protection)
  prepared.catch(() => {})
  return store.inTurn(async () => save(store, await prepared, mayHoldPurged))
}
