import { sql } from 'kysely'
import type { Store } from '../store/store.js'

/**
 * A replay notes what it is about to write. After a kill, or beside another replay, the notes tell a replayed record
 * from someone else's document.
 */
export async function saveNotes(
  store: Store,
  notes: ReadonlyMap<string, string>,
  obsolete: readonly string[] = [],
): Promise<void> {
  if (notes.size + obsolete.length === 0) return
  const { engine } = store
  // In one order, so that two writers cannot each wait for the other.
  const names = [...notes.keys()].sort()
  await store.write(async (db) => {
    if (obsolete.length > 0) await db.deleteFrom('lazaret_writes').where(engine.oneOf('name', obsolete)).execute()
    if (names.length === 0) return
    const given = engine.rows({ name: ['text', names], note: ['text', names.map((name) => notes.get(name))] })
    await sql`insert into lazaret_writes (name, note) select * from ${given} where true
      on conflict (name) do update set note = excluded.note`.execute(db)
  })
}

export async function readNotes(store: Store, names: readonly string[]): Promise<Map<string, string>> {
  if (names.length === 0) return new Map()
  const rows = await store.read((db) =>
    db.selectFrom('lazaret_writes').selectAll().where(store.engine.oneOf('name', names)).execute(),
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
    if ((await db.selectFrom('lazaret_writes').select('name').limit(1).execute()).length === 0) return
    await sql`delete from lazaret_writes where not exists (select 1 from lazaret_leases) and not exists (
      select 1 from lazaret_records where state = 'PENDING_REVIEW' and outcome in ('interrupted', 'cancelled'))`.execute(
      db,
    )
  })
}
