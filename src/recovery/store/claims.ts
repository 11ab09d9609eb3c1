import { sql } from 'kysely'
import type { DeadLetter } from '../../record/dead-letter.js'
import { LazaretError } from '../../support/errors.js'
import { type Filter, inStates } from '../filter.js'
import type { Db } from './engine.js'
import { type Diagnosis, diagnosisWith, fingerprintOf, groupsOf } from './grouping.js'
import { type Actor, change } from './journal.js'
import { giveBack, newHolder } from './leases.js'
import {
  type Cursor,
  type StoredDiagnosis,
  type StoredRecord,
  selectRows,
  withEvidence,
  withinBytes,
} from './records.js'
import type { Store } from './store.js'
import { columnText, idsOf, type RecordRow, seqsOf } from './tables.js'
import type { Counted } from './tallies.js'

const LEASE_MILLIS = 10_000

/** A record that failed again. */
export interface Setback {
  record: StoredRecord
  /** The new dead letter, as the topology made it. Its message is redacted here, and its `copy`, if any, is kept. */
  letter: Diagnosis & Pick<DeadLetter, 'payload' | 'copy'>
}

/** Another process has taken this replay's records for abandoned. To go on would write them twice. */
export class LostLeaseError extends LazaretError {
  constructor() {
    super('this replay stalled and lost its records; run it again')
  }
}

/** One replay's hold on records. Each change applies only to the records that it still holds. */
export class Claim {
  private startedAt: number | undefined
  private after: Cursor | undefined
  private hasLease = false

  constructor(
    private readonly store: Store,
    private readonly filter: Filter,
    private readonly actor: Actor,
    private readonly leaseMillis: number = LEASE_MILLIS,
    readonly holder: string = newHolder(),
  ) {}

  /**
   * Takes the next pending records in source order, or none at the end. It passes over those that any replay has tried
   * since this one began, so two at once try each record once.
   */
  async next(limit?: number): Promise<StoredRecord[]> {
    const { engine } = this.store
    const records = await change(this.store, async (db, journal) => {
      this.startedAt ??= journal.now
      if (!this.hasLease) await this.takeLease(db, journal.now)
      else if (!(await this.extendLease(db, journal.now))) throw new LostLeaseError()
      const page = { order: 'source', after: this.after, limit } as const
      const clauses = { more: sql`attempted_at < ${this.startedAt}`, ending: engine.skipLocked }
      const rows = withinBytes(await selectRows(db, engine, inStates(this.filter, ['PENDING_REVIEW']), page, clauses))
      if (rows.length === 0) return []
      await sql`update lazaret_records set state = 'REPLAYING', holder = ${this.holder}
        where ${engine.oneOf('seq', seqsOf(rows))}`.execute(db)
      journal.tallies.move(rows, 'PENDING_REVIEW', 'REPLAYING')
      return withEvidence(db, engine, rows)
    })
    this.hasLease = true
    this.after = records.at(-1) ?? this.after
    return records
  }

  /** Has `next` start from the beginning again, to find records that another replay has given back. */
  rewind(): void {
    this.after = undefined
  }

  /** `false` means that the lease ran out and its records were reclaimed. */
  async renew(): Promise<boolean> {
    return !this.hasLease || change(this.store, (db, { now }) => this.extendLease(db, now))
  }

  /** Says how many were still held. `outcome` might instead be `dropped` or `overwritten`. */
  async markReplayed(records: readonly RecordRow[], outcome = 'delivered'): Promise<number> {
    if (records.length === 0) return 0
    const { engine } = this.store
    return change(this.store, async (db, journal) => {
      const { rows } = await sql<{ seq: number }>`update lazaret_records
        set state = 'REPLAYED', resolved = 1, holder = null, outcome = ${outcome}, replay_count = replay_count + 1,
          changed_at = ${journal.now}, attempted_at = ${journal.now}
        where ${engine.oneOf('seq', seqsOf(records))} and holder = ${this.holder} returning seq`.execute(db)
      const held = new Set(seqsOf(rows))
      const done = records.filter(({ seq }) => held.delete(seq))
      journal.tallies.move(done, 'REPLAYING', 'REPLAYED')
      journal.audit(this.actor, 'replay', idsOf(done), outcome)
      await engine.lock(db, 'journal')
      await sql`update lazaret_groups set last_replayed_at = ${journal.now}
        where ${engine.oneOf('id', [...new Set(done.map(({ group_id }) => group_id))])}`.execute(db)
      return done.length
    })
  }

  /** Each stays the same record, with its new diagnosis in place of the last, in the group of its new cause. */
  async returnToPending(setbacks: readonly Setback[]): Promise<number> {
    if (setbacks.length === 0) return 0
    const { engine, protection } = this.store
    const messages = protection.redactor.messages(setbacks.map(({ letter }) => letter))
    const diagnoses = setbacks.map(({ letter }, i) => diagnosisWith(letter, messages[i]!))
    const stored = diagnoses.map((diagnosis, i): StoredDiagnosis => {
      const message = protection.sealMessage(diagnosis.message, setbacks[i]!.record.id)
      return { ...diagnosis, message, keyId: protection.keyring?.activeId }
    })
    const outcomes = diagnoses.map(({ failureClass, code }) => columnText(`failed: ${failureClass} ${code}`))
    const groups = await this.store.write((db) => groupsOf(db, engine, diagnoses.map(fingerprintOf)))
    return change(this.store, async (db, journal) => {
      const given = engine.rows({
        target: ['bigint', setbacks.map(({ record }) => record.seq)],
        group_id: ['text', groups],
        failure_class: ['text', diagnoses.map(({ failureClass }) => failureClass)],
        diagnosis: ['text', stored.map((diagnosis) => JSON.stringify(diagnosis))],
        outcome: ['text', outcomes],
        copy: ['text', setbacks.map(({ letter }) => letter.copy && JSON.stringify(letter.copy))],
      })
      // `holder` is mostly null. Without `coalesce`, PostgreSQL plans the join for a single matching row.
      const { rows } = await sql<{ seq: number }>`update lazaret_records
        set state = 'PENDING_REVIEW', holder = null, replay_count = replay_count + 1, group_id = given.group_id,
          failure_class = given.failure_class, diagnosis = given.diagnosis, outcome = given.outcome,
          copy = coalesce(given.copy, lazaret_records.copy), changed_at = ${journal.now}, attempted_at = ${journal.now}
        from ${given} where seq = given.target and coalesce(holder, '') = ${this.holder} returning seq`.execute(db)
      const held = new Set(seqsOf(rows))
      const done = setbacks.flatMap(({ record }, i) => (held.delete(record.seq) ? [{ record, i }] : []))
      for (const { record, i } of done) {
        journal.tallies.leave(record, 'REPLAYING')
        journal.tallies.enter({ ...record, group_id: groups[i]! }, 'PENDING_REVIEW')
      }
      const ids = done.map(({ record }) => record.id)
      const results = done.map(({ i }) => outcomes[i]!)
      journal.audit(this.actor, 'replay', ids, results)
      return done.length
    })
  }

  /** Returns records whose trouble is not in them. Each keeps its cause, so that the same filter finds it again. */
  async passOver(records: readonly RecordRow[], reason: string): Promise<void> {
    if (records.length === 0) return
    const outcome = columnText(reason)
    await change(this.store, async (db, journal) => {
      const { rows } = await sql<Counted & { id: string }>`update lazaret_records
        set state = 'PENDING_REVIEW', holder = null, outcome = ${outcome}, replay_count = replay_count + 1,
          changed_at = ${journal.now}, attempted_at = ${journal.now}
        where ${this.store.engine.oneOf('seq', seqsOf(records))} and holder = ${this.holder}
        returning seq, id, group_id, tenant, failed_at`.execute(db)
      journal.tallies.move(rows, 'REPLAYING', 'PENDING_REVIEW')
      journal.audit(this.actor, 'replay', idsOf(rows), outcome)
    })
  }

  /** Gives back whatever is still held, with the outcome `cancelled`, and ends the lease. */
  release(): Promise<number> {
    this.hasLease = false
    return change(this.store, async (db, journal) => {
      await db.deleteFrom('lazaret_leases').where('holder', '=', this.holder).execute()
      return giveBack(db, journal, this.holder, this.actor, 'cancelled')
    })
  }

  private async takeLease(db: Db, now: number): Promise<void> {
    const lease = { holder: this.holder, actor: columnText(this.actor.name), expires_at: now + this.leaseMillis }
    await db.insertInto('lazaret_leases').values(lease).execute()
  }

  private async extendLease(db: Db, now: number): Promise<boolean> {
    const lease = db.updateTable('lazaret_leases').set({ expires_at: now + this.leaseMillis })
    return (await lease.where('holder', '=', this.holder).executeTakeFirst()).numUpdatedRows > 0n
  }
}
