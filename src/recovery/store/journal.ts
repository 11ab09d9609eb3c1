import { sql } from 'kysely'
import type { Db } from './engine.js'
import type { Store } from './store.js'
import { columnText, nullableText } from './tables.js'
import { Tallies } from './tallies.js'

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

/** The audit rows and the changes to the counts that go with one transaction. */
export class Journal {
  readonly tallies = new Tallies()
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

  /** One writer at a time: the counts cannot deadlock, and audit rows are numbered in the order that they commit. */
  async save(db: Db): Promise<void> {
    if (this.tallies.isEmpty && this.entries.length === 0) return
    const { engine, protection } = this.store
    await engine.lock(db, 'journal')
    for (const { actor, action, ids, outcomes } of this.entries) {
      const reason = actor.reason && protection.redactor.text(actor.reason)
      await sql`insert into lazaret_audit (record_id, at, actor, action, reason, pipeline_version, outcome)
        select id, ${this.now}, ${nullableText(actor.name)}, ${action}, ${nullableText(reason)}, ${nullableText(actor.pipelineVersion)}, outcome
        from ${engine.rows({ id: ['text', ids], outcome: ['text', outcomes] })}`.execute(db)
    }
    await this.tallies.save(db, engine)
  }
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
