import { resolve } from 'node:path'
import { setImmediate as nextTurn } from 'node:timers/promises'
import { Kysely } from 'kysely'
import type { Protection } from '../../governance/protection.js'
import { LazaretError } from '../../support/errors.js'
import type { Db, Engine } from './engine.js'
import { migrate } from './migrations.js'
import type { Tables } from './tables.js'

/** A discard, a purge, a change of key and an import can each meet the same records in another order. */
const DEADLOCK_ATTEMPTS = 5

/** The recovery database. It connects and migrates on first use, and again after a failure to. */
export class Store {
  private db: Promise<Db> | undefined
  private lastTurn: Promise<unknown> = Promise.resolve()

  constructor(
    readonly engine: Engine,
    readonly protection: Protection,
  ) {}

  /** `work` sees one moment of the store. It must use only the `db` it is given. */
  read<T>(work: (db: Db) => Promise<T>): Promise<T> {
    return this.use((db) =>
      db.transaction().setAccessMode('read only').setIsolationLevel('repeatable read').execute(work),
    )
  }

  /** `work` is one durable transaction. It must use only the `db` it is given, and may be run again. */
  write<T>(work: (db: Db) => Promise<T>): Promise<T> {
    return this.use(async (db) => {
      for (let attempt = 1; ; attempt++) {
        try {
          return await db.transaction().execute(work)
        } catch (error) {
          if (attempt === DEADLOCK_ATTEMPTS || !this.engine.isDeadlock(error)) throw error
        }
      }
    })
  }

  /** Starts `work` when all that was given here before it has ended. */
  inTurn<T>(work: () => Promise<T>): Promise<T> {
    const turn = this.lastTurn.then(work)
    this.lastTurn = turn.catch(() => {})
    return turn
  }

  scrub(): Promise<void> {
    return this.use((db) => this.engine.scrub(db))
  }

  async close(): Promise<void> {
    const db = await this.db?.catch(() => undefined)
    await db?.destroy()
  }

  private async use<T>(work: (db: Db) => Promise<T>): Promise<T> {
    // SQLite answers at once, so a loop of queries would otherwise starve timers and signals.
    await nextTurn()
    try {
      this.db ??= this.connect()
      return await work(await this.db)
    } catch (error) {
      throw error instanceof LazaretError ? error : this.engine.explain(error)
    }
  }

  private async connect(): Promise<Db> {
    const db = new Kysely<Tables>({ dialect: this.engine.dialect })
    try {
      await migrate(db, this.engine)
      return db
    } catch (error) {
      this.db = undefined
      await db.destroy().catch(() => {})
      throw error
    }
  }
}

export async function openStore(
  { url, ca, data_dir }: { url?: string; ca?: string; data_dir: string },
  protection: Protection,
): Promise<Store> {
  const engine =
    url === undefined
      ? (await import('./sqlite.js')).sqlite(resolve(data_dir, 'recovery.db'))
      : (await import('./postgres.js')).postgres(url, ca)
  return new Store(engine, protection)
}
