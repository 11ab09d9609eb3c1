import type { Copy } from '../../record/dead-letter.js'
import type { Fate } from '../../sources/evidence.js'
import { entryOf, newList } from '../maps.js'
import type { Claim, Setback } from '../store/claims.js'
import type { StoredRecord } from '../store/records.js'
import type { Attempt } from './attempt.js'
import { HELD } from './tally.js'

export interface Result {
  attempt: Attempt
  fate: Fate
}

export interface Books {
  claim: Claim
  /** Says of each copy whether it is gone. Only a cluster has copies. */
  removeCopies?(copies: Copy[]): Promise<boolean[]>
}

/** A copy at the record's own address has been replaced, and a delete there could only hit the good document. */
function leftoverCopy({ letter: { copy, id }, home }: Attempt): Copy | undefined {
  if (copy === undefined || copy.index === home) return undefined
  return copy.seqNo !== undefined || copy.id === id ? copy : undefined
}

/** Puts results in the store. Copies go first, so that a kill in between leaves the record to be replayed again. */
export async function saveResults({ claim, removeCopies }: Books, results: Result[]): Promise<void> {
  const setbacks: Setback[] = []
  const held: StoredRecord[] = []
  const successes: Result[] = []
  for (const result of results) {
    const { attempt, fate } = result
    if (typeof fate !== 'string') setbacks.push({ record: attempt.record, letter: fate })
    else if (attempt.ruling === 'held') held.push(attempt.record)
    else successes.push(result)
  }
  const withCopies = successes.filter(({ attempt }) => leftoverCopy(attempt) !== undefined)
  const areGone =
    withCopies.length === 0 ? [] : await removeCopies?.(withCopies.map(({ attempt }) => leftoverCopy(attempt)!))
  const remaining = new Set(withCopies.filter((_, i) => !areGone?.[i]))
  const byOutcome = new Map<string, StoredRecord[]>()
  for (const result of successes) {
    const { ruling, record } = result.attempt
    const outcome = `${ruling ?? result.fate}${remaining.has(result) ? '; its rescued copy remains' : ''}`
    entryOf(byOutcome, outcome, newList).push(record)
  }
  for (const [outcome, records] of byOutcome) await claim.markReplayed(records, outcome)
  await claim.returnToPending(setbacks)
  await claim.passOver(held, `held: ${HELD}`)
}
