import type { Batch } from '../../flow/batch.js'
import { Stage } from '../../flow/stage.js'
import { asName } from '../../record/identity.js'
import type { IngestRecord } from '../../record/record.js'
import type { BulkOptions } from '../../sinks/bulk/options.js'
import { readNotes, saveNoteBatch } from '../store/notes.js'
import type { Store } from '../store/store.js'
import type { Attempt } from './attempt.js'
import type { Address, Sighting } from './documents.js'
import { decide, fingerprint, positionOf } from './ownership.js'

type AttemptOf = (record: IngestRecord) => Attempt

/** A record that is rescued again fails again. It has had its copy, and another would be growth. */
export class RescueGuard extends Stage {
  constructor() {
    super('replay')
  }

  protected process(batch: Batch): void {
    this.sift(batch, (record) => record.rescued)
  }
}

interface GuardSettings {
  store: Store
  sink: Pick<BulkOptions, 'index' | 'action'>
  overwrite: boolean
  /** It looks at every id, and neither notes nor audits. */
  isDryRun: boolean
  attemptOf: AttemptOf
  look(addresses: Address[], signal: AbortSignal): Promise<Sighting[]>
  /** Called before documents of others are replaced. */
  beforeOverwrite?(attempts: Attempt[]): Promise<void>
}

interface Write {
  record: IngestRecord
  attempt: Attempt
  address: Address
}

/** The record sets a condition of its own, which the cluster will not combine with another. */
function hasOwnCondition({ metadata }: IngestRecord): boolean {
  return (metadata?._version ?? metadata?._if_seq_no ?? undefined) !== undefined
}

/**
 * Makes each write conditional, so that a replay never replaces a document by accident. Most ids are free, so a record
 * is first sent as a `create`, and the holder of its id is looked at only once that has met a conflict.
 */
export class IdGuard extends Stage {
  /** The addresses that a looked-at record is being written to. Others wait, because their condition would be stale. */
  private readonly busy = new Set<string>()
  private readonly keys = new Map<Attempt, string>()

  constructor(private readonly settings: GuardSettings) {
    super('replay')
  }

  /** The attempt has come out of the topology. */
  release(attempt: Attempt): void {
    const key = this.keys.get(attempt)
    if (key === undefined) return
    this.keys.delete(attempt)
    this.busy.delete(key)
  }

  protected async process(batch: Batch): Promise<void> {
    const { store, attemptOf, isDryRun, beforeOverwrite } = this.settings
    const notes = new Map<string, string>()
    const contested: Write[] = []
    for (const record of batch.records) {
      batch.ledger.identity.identify(record)
      const attempt = attemptOf(record)
      const address = this.addressOf(record, attempt)
      if (address === undefined) continue
      const mayMeetCopy = attempt.letter.copy?.id === address.id
      // A delete must follow the writes before it, and they may still be in flight.
      if (record.action === 'delete' && !attempt.isRepeat && !isDryRun) attempt.ruling = 'again'
      else if (isDryRun || attempt.isRepeat || mayMeetCopy || hasOwnCondition(record))
        contested.push({ record, attempt, address })
      else {
        notes.set(fingerprint(address, record.doc), positionOf(attempt.record))
        this.create(record, attempt)
      }
    }
    if (contested.length > 0) await this.settleContests(contested, notes)
    if (!isDryRun) await saveNoteBatch(store, notes)
    const overwriting = contested.map(({ attempt }) => attempt).filter(({ ruling }) => ruling === 'overwritten')
    if (overwriting.length > 0) await beforeOverwrite?.(overwriting)
    this.sift(batch, (record) => (attemptOf(record).ruling ?? 'overwritten') === 'overwritten')
  }

  /** `undefined` where there is nothing to guard: a derived id with no copy under it, or names that the sink refuses. */
  private addressOf(record: IngestRecord, { letter }: Attempt): Address | undefined {
    if (letter.copy?.id === letter.id) record.id ??= letter.id
    const { id } = record
    const target = asName(record.index) ?? this.settings.sink.index
    const routing = asName(record.routing) || undefined
    if (!isName(id) || !isName(target) || !(routing === undefined || isName(routing))) return undefined
    return { target, id, routing }
  }

  private async settleContests(writes: Write[], notes: Map<string, string>): Promise<void> {
    const { store, sink, overwrite, isDryRun, look } = this.settings
    const addresses = writes.map(({ address }) => address)
    const sightings = await look(addresses, this.destroying)
    const founds = sightings.map(({ holder, isUnknown }, i) => {
      const source = holder === undefined && !isUnknown ? null : holder?.source
      return source === undefined ? undefined : fingerprint(addresses[i]!, source)
    })
    const authors = await readNotes(
      store,
      founds.filter((found) => found !== undefined),
    )
    const taken = new Set<string>()
    writes.forEach(({ record, attempt, address }, i) => {
      const [sighting, found] = [sightings[i]!, founds[i]]
      const wanted = fingerprint(address, record.action === 'delete' ? null : record.doc)
      const isWriteOnce = sighting.isDataStream || (record.action ?? sink.action) === 'create'
      const author = found && authors.get(found)
      const contest = { attempt, address, sighting, wanted, found, author, isWriteOnce, mayOverwrite: overwrite }
      let decision = decide(contest)
      if (decision === 'create' && record.action === 'delete') decision = overwrite ? 'overwritten' : 'held'
      attempt.home = attempt.letter.copy?.id === address.id ? sighting.index : undefined
      if (decision !== 'create' && decision !== 'replace') attempt.ruling = decision
      if (decision === 'replace') taken.add(keyOf(address))
      if (isDryRun || decision === 'held' || decision === 'superseded') return
      if (decision !== 'already there' && !this.reserve(address, attempt)) {
        attempt.ruling = 'again'
        return
      }
      notes.set(wanted, positionOf(attempt.record))
      if (decision === 'already there' || hasOwnCondition(record)) return
      if (decision === 'create') this.create(record, attempt)
      else replace(record, attempt, sighting, decision === 'overwritten')
    })
    // What holds the id may be the copy of a neighbour that is about to replace it.
    for (const { attempt, address } of writes) {
      if (attempt.ruling !== 'held') continue
      if (this.busy.has(keyOf(address))) attempt.ruling = 'again'
      else if (isDryRun && taken.has(keyOf(address))) attempt.ruling = 'superseded'
    }
  }

  private reserve(address: Address, attempt: Attempt): boolean {
    const key = keyOf(address)
    if (this.busy.has(key)) return false
    this.busy.add(key)
    this.keys.set(attempt, key)
    return true
  }

  private create(record: IngestRecord, attempt: Attempt): void {
    record.action = 'create'
    attempt.retriesAtCreate = record.receipt.ledger.retries
  }
}

function isName(value: unknown): value is string {
  return typeof value === 'string' && value !== '' && value.length <= 512 && value.isWellFormed()
}

function keyOf({ target, id }: Address): string {
  return `${target}\n${id}`
}

function replace(record: IngestRecord, attempt: Attempt, sighting: Sighting, isOverwrite: boolean): void {
  const seen = sighting.holder ?? (isOverwrite || attempt.conflicts > 0 ? undefined : attempt.letter.copy)
  if (record.action !== 'delete') record.action = 'index'
  // A data stream takes only `create`, but its backing index takes a conditional write.
  if (sighting.isDataStream) record.index = sighting.index
  if (seen !== undefined)
    Object.assign(record.metadataFields(), { _if_seq_no: seen.seqNo, _if_primary_term: seen.primaryTerm })
}
