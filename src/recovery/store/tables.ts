import type { Generated, Selectable } from 'kysely'
import type { FailureClass } from '../../record/failure.js'
import type { State } from '../filter.js'

/** SQLite gives an `ArrayBuffer`, and PostgreSQL a `Buffer`. */
export type Bytes = Buffer | ArrayBuffer

/** What changes about a record. It is narrow, so that a million rows are quick to scan and to update. */
interface Records {
  /** The order of import. */
  seq: Generated<number>
  id: string
  event_id: string
  state: State
  group_id: string
  /** Empty for none. */
  tenant: string
  failure_class: FailureClass
  /** Sorts in source order. */
  place: string
  size: number
  failed_at: number
  changed_at: number
  attempted_at: number
  replay_count: number
  revision: number
  /** 1 once it is `REPLAYED` or `DISCARDED`. */
  resolved: number
  holder: string | null
  outcome: string | null
  /** JSON: why the last replay failed. */
  diagnosis: string | null
  /** JSON: where the rescued copy is. */
  copy: string | null
}

export interface Tables {
  lazaret_version: { version: number }
  lazaret_records: Records
  /** The dead letter as it arrived. Only a change of key rewrites it. */
  lazaret_evidence: { seq: number; metadata: string; payload: Bytes | null; envelope: string | null }
  lazaret_revisions: { seq: number; revision: number; payload: Bytes; key_id: string | null }
  lazaret_audit: {
    seq: Generated<number>
    record_id: string | null
    at: number
    actor: string
    action: string
    reason: string | null
    pipeline_version: string | null
    outcome: string
  }
  lazaret_groups: {
    id: string
    /** What the groups of one failing step share. */
    site: string
    failure_class: FailureClass
    code: string
    stage: string | null
    tag: string | null
    pipeline: string | null
    step: string | null
    last_replayed_at: number | null
  }
  lazaret_tallies: {
    group_id: string
    state: State
    tenant: string
    block: number
    total: number
    first_at: number
    last_at: number
  }
  lazaret_timeline: { span: number; bucket: number; group_id: string; total: number }
  lazaret_leases: { holder: string; actor: string; expires_at: number }
  /** What replays were about to write, as digests, kept until none is unfinished. */
  lazaret_writes: { name: string; note: string }
  /** JSON: entries for `lazaret_writes` that nobody has yet needed to search. */
  lazaret_write_batches: { seq: Generated<number>; notes: string }
  lazaret_positions: { name: string; reached: number }
}

export type RecordRow = Selectable<Records>

/** PostgreSQL refuses NUL and long index keys, and SQLite cuts text at a NUL. The evidence keeps the exact text. */
export function columnText(text: string): string {
  return text.slice(0, 512).replaceAll('\0', '␀').toWellFormed()
}

export function bufferOf(bytes: Bytes): Buffer {
  return Buffer.isBuffer(bytes) ? bytes : Buffer.from(bytes)
}

export function nullableText(text: string | undefined): string | null {
  return text === undefined ? null : columnText(text)
}

export function seqsOf(rows: readonly { seq: number }[]): number[] {
  return rows.map(({ seq }) => seq)
}

export function idsOf(rows: readonly { id: string }[]): string[] {
  return rows.map(({ id }) => id)
}
