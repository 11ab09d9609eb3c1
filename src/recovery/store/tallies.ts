import { sql } from 'kysely'
import type { State } from '../filter.js'
import { entryOf, newMap } from '../maps.js'
import type { Column, Db, Engine } from './engine.js'
import type { RecordRow } from './tables.js'

export type Counted = Pick<RecordRow, 'seq' | 'group_id' | 'tenant' | 'failed_at'>

/**
 * Counts are kept for each block of this many `seq`, with its earliest and latest failure. A time filter then reads
 * only the blocks that it cuts, however fast their records failed. Changing it takes a migration.
 */
export const BLOCK = 131_072

interface Tally {
  group: string
  state: State
  tenant: string
  block: number
  total: number
  first: number
  last: number
}

type Cell = Partial<Record<State, Tally>>

function newCell(): Cell {
  return { PENDING_REVIEW: undefined, REPLAYING: undefined, REPLAYED: undefined, DISCARDED: undefined }
}

function keysOf(tallies: Tally[]): Record<string, Column> {
  return {
    group_id: ['text', tallies.map(({ group }) => group)],
    state: ['text', tallies.map(({ state }) => state)],
    tenant: ['text', tallies.map(({ tenant }) => tenant)],
    block: ['bigint', tallies.map(({ block }) => block)],
  }
}

/** What one transaction changes in the kept counts. */
export class Tallies {
  private readonly all: Tally[] = []
  /** By block, group and tenant. Joining them into one key would cost more than the rest of the counting. */
  private readonly cells = new Map<number, Map<string, Map<string, Cell>>>()

  get isEmpty(): boolean {
    return this.all.length === 0
  }

  enter(row: Counted, state: State): void {
    const tally = this.tallyOf(row, state)
    tally.total++
    tally.first = Math.min(tally.first, row.failed_at)
    tally.last = Math.max(tally.last, row.failed_at)
  }

  /** The earliest and latest times stay as they are, so they are only bounds. */
  leave(row: Counted, state: State): void {
    this.tallyOf(row, state).total--
  }

  move(rows: readonly Counted[], from: State, to: State): void {
    for (const row of rows) {
      this.leave(row, from)
      this.enter(row, to)
    }
  }

  async save(db: Db, engine: Engine): Promise<void> {
    const { all } = this
    if (all.length === 0) return
    const given = engine.rows({
      ...keysOf(all),
      total: ['bigint', all.map(({ total }) => total)],
      first_at: ['bigint', all.map(({ first }) => first)],
      last_at: ['bigint', all.map(({ last }) => last)],
    })
    // Without a `where`, SQLite reads the `on` as part of a join.
    await sql`insert into lazaret_tallies as old (group_id, state, tenant, block, total, first_at, last_at)
      select * from ${given} where true
      on conflict (group_id, state, tenant, block) do update set total = old.total + excluded.total,
        first_at = case when excluded.first_at < old.first_at then excluded.first_at else old.first_at end,
        last_at = case when excluded.last_at > old.last_at then excluded.last_at else old.last_at end`.execute(db)
    const lowered = all.filter(({ total }) => total <= 0)
    if (lowered.length > 0)
      await sql`delete from lazaret_tallies where total = 0
        and (group_id, state, tenant, block) in (select * from ${engine.rows(keysOf(lowered))})`.execute(db)
  }

  private tallyOf({ seq, group_id: group, tenant }: Counted, state: State): Tally {
    const block = Math.floor(seq / BLOCK)
    const cell = entryOf(entryOf(entryOf(this.cells, block, newMap), group, newMap), tenant, newCell)
    let tally = cell[state]
    if (tally === undefined) {
      tally = { group, state, tenant, block, total: 0, first: Number.MAX_SAFE_INTEGER, last: 0 }
      cell[state] = tally
      this.all.push(tally)
    }
    return tally
  }
}
