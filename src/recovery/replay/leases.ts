import { createHash, randomBytes } from 'node:crypto'
import { readFileSync, readlinkSync } from 'node:fs'
import { hostname } from 'node:os'
import { sql } from 'kysely'
import { codeOf } from '../../support/errors.js'
import { lazy } from '../../support/lazy.js'
import { reclaimExpired } from '../store/claims.js'
import { type Actor, change } from '../store/journal.js'
import type { Store } from '../store/store.js'
import { columnText, type RecordRow } from '../store/tables.js'

/** Names the space in which a process id means one process. Containers can share a host name and not their ids. */
const machine = lazy((): string => {
  const hash = createHash('sha256').update(hostname())
  try {
    hash.update(readlinkSync('/proc/self/ns/pid')).update(readFileSync('/proc/sys/kernel/random/boot_id'))
  } catch {
    // Only Linux has these.
  }
  return hash.digest('hex').slice(0, 16)
})

export function newHolder(): string {
  return `${machine()}:${process.pid}:${randomBytes(6).toString('hex')}`
}

function hasDied(holder: string): boolean {
  const [where, pid] = holder.split(':')
  if (where !== machine()) return false
  try {
    return !process.kill(Number(pid), 0)
  } catch (error) {
    return codeOf(error) === 'ESRCH'
  }
}

/** Frees the records of replays whose lease has run out, or whose process on this machine is gone. */
export async function reclaimFromDead(store: Store): Promise<number> {
  const leases = await store.read((db) => db.selectFrom('lazaret_leases').select('holder').execute())
  const dead = leases.map(({ holder }) => holder).filter(hasDied)
  if (dead.length > 0)
    await store.write((db) =>
      db.updateTable('lazaret_leases').set({ expires_at: 0 }).where('holder', 'in', dead).execute(),
    )
  return reclaimExpired(store)
}

/** Returns records whose trouble is not in them. Each keeps its cause, so that the same filter finds it again. */
export function passOver(
  store: Store,
  holder: string,
  actor: Actor,
  records: readonly RecordRow[],
  outcome: string,
): Promise<void> {
  const seqs = records.map(({ seq }) => seq)
  return change(store, async (db, journal) => {
    const { rows } = await sql<Pick<RecordRow, 'id' | 'group_id' | 'tenant' | 'failed_at'>>`update lazaret_records
      set state = 'PENDING_REVIEW', holder = null, outcome = ${columnText(outcome)}, replay_count = replay_count + 1,
        changed_at = ${journal.now}, attempted_at = ${journal.now}
      where ${store.engine.oneOf('seq', seqs)} and coalesce(holder, '') = ${holder}
      returning id, group_id, tenant, failed_at`.execute(db)
    journal.move(rows, 'REPLAYING', 'PENDING_REVIEW')
    const ids = rows.map(({ id }) => id)
    journal.audit(actor, 'replay', ids, columnText(outcome))
  })
}
