import { sql } from 'kysely'
import type { State } from '../filter.js'
import type { Column, Db, Engine } from './engine.js'
import { entryOf, newMap } from './maps.js'
import type { Store } from './store.js'
import { columnText, nullableText, type RecordRow } from './tables.js'

/** Who acts, and why. */
export interface Actor {
  name: string
  reason?: string
  /** The version of the pipeline in force. */
  pipelineVersion?: string
}

export type Action = 'correct' | 'discard' | 'replay' | 'override' | 'overwrite' | 'export' | 'view' | 'purge' | 'rekey'

export interface AuditEntry {
  at: string
  actor: string
  action: string
  reason: string | null
  pipeline_version: string | null
  outcome: string
}

export type Counted = Pick<RecordRow, 'group_id' | 'tenant' | 'failed_at'>

/** Counts are kept by the day on which records first failed, so that a time filter reads only the days that it cuts. */
export const DAY = 86_400_000

interface Tally {
  group: string
  state: State
  tenant: string
  day: number
  total: number
  first: number
  last: number
}

/** The audit rows and the changes to the counts that go with one transaction. */
export class Journal {
  private readonly tallies: Tally[] = []
  /** By day, group and tenant. Joining them into one key would cost more than the rest of the counting. */
  private readonly cells = new Map<number, Map<string, Map<string, Partial<Record<State, Tally>>>>>()
  private readonly entries: { actor: Actor; action: Action; ids: (string | null)[]; outcomes: string[] }[] = []

  constructor(
    private readonly store: Store,
    readonly now: number,
  ) {}

  /** A `null` id is for an act that concerns no single record. An outcome must hold no record content. */
  audit(actor: Actor, action: Action, ids: (string | null)[], outcome: string | string[]): void {
    const outcomes = typeof outcome === 'string' ? ids.map(() => outcome) : outcome.map(columnText)
    if (ids.length > 0) this.entries.push({ actor, action, ids, outcomes })
  }

  enter(row: Counted, state: State): void {
    const tally = this.tallyOf(row, state)
    tally.total++
    tally.first = Math.min(tally.first, row.failed_at)
    tally.last = Math.max(tally.last, row.failed_at)
  }

  leave(row: Counted, state: State): void {
    this.tallyOf(row, state).total--
  }

  move(rows: readonly Counted[], from: State, to: State): void {
    for (const row of rows) {
      this.leave(row, from)
      this.enter(row, to)
    }
  }

  /** One writer at a time: the counts cannot deadlock, and audit rows are numbered in the order that they commit. */
  async save(db: Db): Promise<void> {
    if (this.tallies.length + this.entries.length === 0) return
    const { engine, protection } = this.store
    await engine.lock(db, 'journal')
    for (const { actor, action, ids, outcomes } of this.entries) {
      const reason = actor.reason && protection.redactor.text(actor.reason)
      await sql`insert into lazaret_audit (record_id, at, actor, action, reason, pipeline_version, outcome)
        select id, ${this.now}, ${nullableText(actor.name)}, ${action}, ${nullableText(reason)}, ${nullableText(actor.pipelineVersion)}, outcome
        from ${engine.rows({ id: ['text', ids], outcome: ['text', outcomes] })}`.execute(db)
    }
    if (this.tallies.length > 0) await saveTallies(db, engine, this.tallies)
  }

  private tallyOf({ group_id: group, tenant, failed_at }: Counted, state: State): Tally {
    const day = Math.floor(failed_at / DAY)
    const cell = entryOf(entryOf(entryOf(this.cells, day, newMap), group, newMap), tenant, newCell)
    let tally = cell[state]
    if (tally === undefined) {
      tally = { group, state, tenant, day, total: 0, first: Number.MAX_SAFE_INTEGER, last: 0 }
      cell[state] = tally
      this.tallies.push(tally)
    }
    return tally
  }
}

function newCell(): Partial<Record<State, Tally>> {
  return { PENDING_REVIEW: undefined, REPLAYING: undefined, REPLAYED: undefined, DISCARDED: undefined }
}

function keysOf(tallies: Tally[]): Record<string, Column> {
  return {
    group_id: ['text', tallies.map(({ group }) => group)],
    state: ['text', tallies.map(({ state }) => state)],
    tenant: ['text', tallies.map(({ tenant }) => tenant)],
    day: ['bigint', tallies.map(({ day }) => day)],
  }
}

async function saveTallies(db: Db, engine: Engine, tallies: Tally[]): Promise<void> {
  const given = engine.rows({
    ...keysOf(tallies),
    total: ['bigint', tallies.map(({ total }) => total)],
    first_at: ['bigint', tallies.map(({ first }) => first)],
    last_at: ['bigint', tallies.map(({ last }) => last)],
  })
  await sql`insert into lazaret_tallies as old (group_id, state, tenant, day, total, first_at, last_at)
    select * from ${given} where true
    on conflict (group_id, state, tenant, day) do update set total = old.total + excluded.total,
      first_at = case when excluded.first_at < old.first_at then excluded.first_at else old.first_at end,
      last_at = case when excluded.last_at > old.last_at then excluded.last_at else old.last_at end`.execute(db)
  const lowered = tallies.filter(({ total }) => total <= 0)
  if (lowered.length > 0)
    await sql`delete from lazaret_tallies
      where total = 0 and (group_id, state, tenant, day) in (select * from ${engine.rows(keysOf(lowered))})`.execute(db)
}

/** A transaction whose audit rows and counts commit with it, or not at all. */
export function change<T>(store: Store, work: (db: Db, journal: Journal) => Promise<T>): Promise<T> {
  return store.write(async (db) => {
    const journal = new Journal(store, await store.engine.now(db))
    const result = await work(db, journal)
    await journal.save(db)
    return result
  })
}

/** Audits an act that changes nothing, such as a view. Call it before the act. */
export function audit(
  store: Store,
  actor: Actor,
  action: Action,
  ids: (string | null)[],
  outcome: string | string[],
): Promise<void> {
  return change(store, async (_db, journal) => journal.audit(actor, action, ids, outcome))
}

/** Oldest first. It outlives the record. `null` gives the acts that concern no single record. */
export async function auditTrail(store: Store, id: string | null): Promise<AuditEntry[]> {
  const rows = await store.read((db) =>
    db
      .selectFrom('lazaret_audit')
      .select(['at', 'actor', 'action', 'reason', 'pipeline_version', 'outcome'])
      .where('record_id', id === null ? 'is' : '=', id && columnText(id))
      .orderBy('seq')
      .execute(),
  )
  return rows.map((row) => ({ ...row, at: new Date(row.at).toISOString() }))
}
