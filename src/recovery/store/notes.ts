import { sql } from 'kysely'
import type { Db, Engine } from './engine.js'
import type { Store } from './store.js'
import { seqsOf } from './tables.js'

/*
 * A replay notes what it is about to write. After a kill, or beside another replay, the notes tell a replayed record
 * from someone else's document.
 */
type Notes = ReadonlyMap<string, string>

const BATCHES_PER_TRANSACTION = 8

async function insertNotes(db: Db, engine: Engine, notes: Notes): Promise<void> {
  if (notes.size === 0) return
  // In one order, so that two writers cannot each wait for the other.
  const names = [...notes.keys()].sort()
  const given = engine.rows({ name: ['text', names], note: ['text', names.map((name) => notes.get(name))] })
  await sql`insert into lazaret_writes (name, note) select * from ${given} where true
    on conflict (name) do update set note = excluded.note`.execute(db)
}

export async function saveNotes(store: Store, notes: Notes, obsolete: readonly string[] = []): Promise<void> {
  if (notes.size + obsolete.length === 0) return
  const { engine } = store
  await store.write(async (db) => {
    if (obsolete.length > 0) await db.deleteFrom('lazaret_writes').where(engine.oneOf('name', obsolete)).execute()
    await insertNotes(db, engine, notes)
  })
}

/** Saves notes as one row. Most replays meet no taken id, so indexing each note is left to the first `readNotes`. */
export async function saveNoteBatch(store: Store, notes: Notes): Promise<void> {
  if (notes.size === 0) return
  const batch = { notes: JSON.stringify([...notes]) }
  await store.write((db) => db.insertInto('lazaret_write_batches').values(batch).execute())
}

/** Oldest first, so that the latest note under a name stands. */
async function indexBatches(db: Db, engine: Engine, upTo: number): Promise<number> {
  await engine.lock(db, 'notes')
  const waiting = db.selectFrom('lazaret_write_batches').selectAll().where('seq', '<=', upTo)
  const batches = await waiting.orderBy('seq').limit(BATCHES_PER_TRANSACTION).execute()
  if (batches.length === 0) return 0
  await insertNotes(db, engine, new Map(batches.flatMap(({ notes }): [string, string][] => JSON.parse(notes))))
  await db
    .deleteFrom('lazaret_write_batches')
    .where(engine.oneOf('seq', seqsOf(batches)))
    .execute()
  return batches.length
}

export async function readNotes(store: Store, names: readonly string[]): Promise<Map<string, string>> {
  if (names.length === 0) return new Map()
  const { engine } = store
  const last = await store.read((db) =>
    db.selectFrom('lazaret_write_batches').select('seq').orderBy('seq', 'desc').limit(1).executeTakeFirst(),
  )
  if (last !== undefined)
    while ((await store.write((db) => indexBatches(db, engine, last.seq))) === BATCHES_PER_TRANSACTION);
  const rows = await store.read((db) =>
    db.selectFrom('lazaret_writes').selectAll().where(engine.oneOf('name', names)).execute(),
  )
  return new Map(rows.map(({ name, note }) => [name, note]))
}

/** The notes named `prefix`, a holder and a space, whose holder has no lease. */
export async function orphanedNotes(store: Store, prefix: string): Promise<{ name: string; note: string }[]> {
  return store.read(async (db) => {
    const leases = await db.selectFrom('lazaret_leases').select('holder').execute()
    const notes = db.selectFrom('lazaret_writes').selectAll().where('name', '>', prefix)
    const rows = await notes.where('name', '<', `${prefix}~`).execute()
    return rows.filter(({ name }) => !leases.some(({ holder }) => name.startsWith(`${prefix}${holder} `)))
  })
}

/** Notes serve only while a replay is running, or has been cut short. */
export async function forgetNotes(store: Store): Promise<void> {
  await store.write(async (db) => {
    await store.engine.lock(db, 'notes')
    for (const table of ['lazaret_writes', 'lazaret_write_batches'] as const) {
      if ((await db.selectFrom(table).select(sql`1`.as('found')).limit(1).execute()).length === 0) continue
      await sql`delete from ${sql.table(table)} where not exists (select 1 from lazaret_leases) and not exists (
        select 1 from lazaret_records where resolved = 0 and outcome in ('interrupted', 'cancelled'))`.execute(db)
    }
  })
}
