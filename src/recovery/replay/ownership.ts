import { createHash } from 'node:crypto'
import { jsonText } from '../../record/json-writer.js'
import type { Fields } from '../../record/value.js'
import type { RecordRow } from '../store/tables.js'
import type { Attempt, Remark } from './attempt.js'
import type { Address, Sighting } from './documents.js'

/** The name of the note for one document at one address. `null` is the address with no document. */
export function fingerprint({ target, id }: Address, source: Fields | null): string {
  return createHash('sha256')
    .update(`${target}\n${id.length}\n${id}${jsonText(source)}`)
    .digest('base64url')
    .slice(0, 22)
}

/** A record's place in source order, as text that sorts. */
export function positionOf({ place, seq }: RecordRow): string {
  return `${place}/${String(seq).padStart(16, '0')}`
}

/** Offsets of different partitions are never compared. */
function laneOf(position: string): string {
  return position.slice(0, position.lastIndexOf(' ') + 1)
}

interface Contest {
  attempt: Attempt
  address: Address
  sighting: Sighting
  /** The fingerprints of what the record would leave there, and of what is there. */
  wanted: string
  found: string | undefined
  /** The position of the replayed record that left what is there. */
  author: string | undefined
  /** The first write to an id stands, as with `create`. */
  isWriteOnce: boolean
  mayOverwrite: boolean
}

/** Whether the sighting is of the place where the record's rescued copy was written. */
function isAtCopy({ letter: { copy } }: Attempt, { id }: Address, { index }: Sighting): boolean {
  return copy?.index === index && copy.id === id
}

function holdsOwnCopy({ attempt, address, sighting }: Contest): boolean {
  const { copy } = attempt.letter
  if (!isAtCopy(attempt, address, sighting)) return false
  // The write is made on condition of the copy's sequence number, so it is safe to try unseen.
  if (sighting.isUnknown) return attempt.conflicts === 0 && copy!.seqNo !== undefined
  return sighting.holder!.seqNo === copy!.seqNo && sighting.holder!.primaryTerm === copy!.primaryTerm
}

/** Who may have an id. */
export function decide(contest: Contest): 'create' | 'replace' | 'held' | Remark {
  const { attempt, address, sighting, wanted, found, author, isWriteOnce, mayOverwrite } = contest
  const position = positionOf(attempt.record)
  const followsSourceOrder =
    author !== undefined && laneOf(author) === laneOf(position) && (!isWriteOnce || mayOverwrite)
  if (found === wanted || (sighting.isUnknown && attempt.isDoubtful)) return 'already there'
  if (followsSourceOrder && author > position) return 'superseded'
  if (sighting.holder === undefined && !sighting.isUnknown) return 'create'
  if (holdsOwnCopy(contest) || author === position || followsSourceOrder) return 'replace'
  if (sighting.isUnknown && attempt.conflicts === 0) return 'create'
  // No other record has a derived id.
  if (address.id === attempt.letter.id) return 'replace'
  return mayOverwrite ? 'overwritten' : 'held'
}
