import { buffer } from 'node:stream/consumers'
import { readBlob } from '../../dead-letters/blob.js'
import { UNREADABLE } from '../../dead-letters/codec.js'
import type { DeadLetter } from '../../record/dead-letter.js'
import { LazaretError } from '../../support/errors.js'
import type { Recovery } from '../recovery.js'
import { currentLetter, type StoredRecord } from '../store/records.js'

/** Why a record was delivered with no write, or by a write that needed permission. */
export type Remark = 'already there' | 'superseded' | 'overwritten'

/** One record's way through one replay. It may pass through the topology more than once, if its id is contested. */
export class Attempt {
  /** Set by a guard. `again` is for a record that must pass once more, after all that is in flight has settled. */
  ruling: Remark | 'held' | 'again' | undefined = undefined
  /** It has passed before, so the holder of its id must be looked at. */
  isRepeat = false
  conflicts = 0
  /** The sink's count of retries when a `create` was sent with a contestable id. */
  retriesAtCreate: number | undefined = undefined
  /** The sink took a `create` for done after a retry, when it may have met another document. */
  isDoubtful = false
  /** The concrete index that holds its id, where that has been looked up and is also the id of its rescued copy. */
  home: string | undefined = undefined
  /** The store has its outcome. */
  isFinished = false

  constructor(
    readonly record: StoredRecord,
    readonly letter: DeadLetter,
  ) {}
}

/** The record as a replay runs it. A blob stays one, and fails as too large again, unless it now fits. */
export async function withBlobRead({ config, protection }: Recovery, letter: DeadLetter): Promise<DeadLetter> {
  const { blob } = letter
  if (blob === undefined || blob.size > config.source.max_record_size) return letter
  return { ...letter, blob: undefined, payload: await buffer(readBlob(config.data_dir, blob, protection)) }
}

/** A damaged line of a dead-letter file is only the wrapping of a record, and must not be delivered as one. */
function isWrapping({ original, revision }: StoredRecord): boolean {
  return original.code === UNREADABLE && original.source.type === 'file' && revision === 0
}

/** Opens a page of records, holding one blob at a time. A missing key or blob is only that record's trouble. */
export async function* attemptsAt(
  recovery: Recovery,
  records: readonly StoredRecord[],
  unreadable: (record: StoredRecord, problem: string) => void,
): AsyncGenerator<Attempt[]> {
  let attempts: Attempt[] = []
  for (const record of records) {
    try {
      if (isWrapping(record))
        throw new LazaretError('it is a damaged dead letter; correct it to the record that it held')
      const letter = currentLetter(record, recovery.protection)
      attempts.push(new Attempt(record, letter.blob ? await withBlobRead(recovery, letter) : letter))
      if (letter.blob === undefined) continue
    } catch (error) {
      if (!(error instanceof LazaretError)) throw error
      unreadable(record, error.message)
      continue
    }
    yield attempts
    attempts = []
  }
  if (attempts.length > 0) yield attempts
}
