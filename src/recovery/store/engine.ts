import type { Dialect, Kysely, RawBuilder } from 'kysely'
import { FatalError, LazaretError } from '../../support/errors.js'
import type { Tables } from './tables.js'

export type Db = Kysely<Tables>

export type Column =
  | readonly ['text', readonly (string | null | undefined)[]]
  | readonly ['bigint', readonly number[]]
  | readonly ['bytea', readonly (Buffer | null)[]]

/** The store cannot be used just now. */
export class StoreError extends LazaretError {}

/** The database role may not do this. */
export class ForbiddenError extends FatalError {}

/** All that differs between PostgreSQL and SQLite. */
export interface Engine {
  /** For messages. It holds no credentials. */
  readonly address: string
  readonly dialect: Dialect
  /** Column types and statements for migrations. */
  readonly ddl: {
    serial: string
    rowId: string
    bytes: string
    key: string
    /** Ends the definition of a table whose rows are all updated at once. */
    roomToUpdate: string
    appendOnly(table: string): string[]
  }
  /** End a `select` that locks its rows, where rows can be locked at all. The second passes over those in use. */
  readonly forUpdate: RawBuilder<unknown>
  readonly skipLocked: RawBuilder<unknown>
  /** A table named `given`, from one bound value per column or fewer, so that a batch is one short statement. */
  rows(columns: Record<string, Column>): RawBuilder<unknown>
  oneOf(column: string, values: readonly (string | number)[]): RawBuilder<boolean>
  /** What to `group by` for these text columns, of which only the first may hold a space. */
  groupKey(columns: readonly string[]): RawBuilder<unknown>
  /** Epoch milliseconds on the one clock that every process shares. */
  now(db: Db): Promise<number>
  /** Waits for other transactions that hold the same lock, and holds it to the end of this one. */
  lock(db: Db, name: 'schema' | 'import' | 'journal' | 'notes'): Promise<void>
  /** The records table, read along an index. Planners otherwise sort all the matches again for each page. */
  along(db: Db, index: string | undefined): Promise<RawBuilder<unknown>>
  hasTable(db: Db, name: string): Promise<boolean>
  /** Throws if the store should not be created in this database. */
  checkNew(db: Db): Promise<void>
  /** Clears what deleted rows have left in the database's own files, as far as it can. */
  scrub(db: Db): Promise<void>
  /** The transaction was undone so that another could go on, and can be run again. */
  isDeadlock(error: unknown): boolean
  /** A driver's error as one sentence that quotes no record. */
  explain(error: unknown): Error
}
