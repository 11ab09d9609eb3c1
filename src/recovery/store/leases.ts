import { createHash, randomBytes } from 'node:crypto'
import { readFileSync, readlinkSync } from 'node:fs'
import { hostname } from 'node:os'
import { codeOf } from '../../support/errors.js'
import { lazy } from '../../support/lazy.js'
import type { Db } from './engine.js'
import { type Actor, change, type Journal } from './journal.js'
import type { Store } from './store.js'
import { idsOf } from './tables.js'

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

/** Returns what `holder` still has to `PENDING_REVIEW`, and says how many that was. */
export async function giveBack(
  db: Db,
  journal: Journal,
  holder: string,
  actor: Actor,
  outcome: string,
): Promise<number> {
  // Finding them takes a scan, which a replay that has finished its records is spared.
  const held = db.selectFrom('lazaret_tallies').select('total').where('state', '=', 'REPLAYING').limit(1)
  if ((await held.executeTakeFirst()) === undefined) return 0
  const rows = await db
    .updateTable('lazaret_records')
    .set({ state: 'PENDING_REVIEW', holder: null, outcome, changed_at: journal.now })
    .where('holder', '=', holder)
    .returning(['seq', 'id', 'group_id', 'tenant', 'failed_at'])
    .execute()
  journal.tallies.move(rows, 'REPLAYING', 'PENDING_REVIEW')
  journal.audit(actor, 'replay', idsOf(rows), outcome)
  return rows.length
}

/** Returns the records of replays that have died to `PENDING_REVIEW`, with the outcome `interrupted`. */
export async function reclaimExpired(store: Store): Promise<number> {
  const anyLease = await store.read((db) => db.selectFrom('lazaret_leases').select('holder').executeTakeFirst())
  if (anyLease === undefined) return 0
  return change(store, async (db, journal) => {
    const expired = await db.deleteFrom('lazaret_leases').where('expires_at', '<', journal.now).returningAll().execute()
    let count = 0
    for (const { holder, actor } of expired)
      count += await giveBack(db, journal, holder, { name: actor }, 'interrupted')
    return count
  })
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
