import type { Config } from '../config/schema.js'
import { FileDeadLetterReader } from '../dead-letters/file-reader.js'
import type { DeadLetterReader } from '../dead-letters/reader.js'
import { type Protection, protectionOf, type StoredLetter } from '../governance/protection.js'
import { messageOf } from '../support/errors.js'
import type { Logger } from '../support/log.js'
import { deadLetterType } from '../topology/ends.js'
import { ForbiddenError, StoreError } from './store/engine.js'
import { importLetters } from './store/import.js'
import { reclaimExpired } from './store/leases.js'
import { positionsIn } from './store/positions.js'
import { openStore, type Store } from './store/store.js'

/** What each triage function works on. */
export interface Recovery {
  readonly config: Config
  readonly log: Logger
  readonly protection: Protection
  readonly store: Store
  readonly reader: DeadLetterReader
  close(): Promise<void>
}

/** Nothing is contacted until it is used. */
export async function openRecovery(config: Config, log: Logger): Promise<Recovery> {
  const protection = protectionOf(config)
  const store = await openStore({ ...config.recovery, data_dir: config.data_dir }, protection)
  const reader =
    deadLetterType(config) === 'kafka'
      ? (await import('../topology/kafka.js')).configuredKafkaDeadLetterReader(config, log)
      : new FileDeadLetterReader(config.data_dir, positionsIn(store, 'segment:'))
  return { config, log, protection, store, reader, close: () => reader.close().finally(() => store.close()) }
}

/** Imports letters from the reader. A topic keeps purged ones, and is read again if the brokers forget its offsets. */
export function importRead({ config, store }: Recovery, letters: readonly StoredLetter[]): Promise<number> {
  return importLetters(store, letters, { mayHoldPurged: deadLetterType(config) === 'kafka' })
}

/**
 * Imports the dead letters written so far, and frees the records of replays that have died. Where it cannot import,
 * triage goes on with what the store has, and the log says what is missing. `unread` is `null` if that is unknown.
 */
export async function catchUp(
  recovery: Recovery,
  signal?: AbortSignal,
): Promise<{ imported: number; unread: number | null }> {
  const { store, reader, log } = recovery
  let imported = 0
  let obstacle: unknown
  await reclaimExpired(store).catch((error) => {
    if (!(error instanceof ForbiddenError)) throw error
  })
  try {
    await reader.read(
      async (letters) => {
        const count = await importRead(recovery, letters)
        imported += count
      },
      { follow: false, signal },
    )
  } catch (error) {
    if (error instanceof StoreError) throw error
    obstacle = error
  }
  const mayAsk = obstacle === undefined || obstacle instanceof ForbiddenError
  const unread = mayAsk ? await reader.unread().catch(() => null) : null
  const why = obstacle === undefined ? '' : `: ${messageOf(obstacle)}`
  if (unread === null) log.warn({}, `some dead letters may not be imported yet${why}`)
  else if (unread > 0) log.warn({ unread }, `${unread} dead letters are not yet imported${why}`)
  return { imported, unread }
}

/** Removes the dead-letter files, which hold a second copy of what has been imported. */
export async function reclaimFiles({ reader, store }: Recovery): Promise<void> {
  if (reader instanceof FileDeadLetterReader)
    await reader.reclaim(async (letters) => void (await importLetters(store, letters)))
}
