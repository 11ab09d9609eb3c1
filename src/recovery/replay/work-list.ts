import { setTimeout as sleep } from 'node:timers/promises'
import type { Evidence } from '../../record/evidence.js'
import type { Fate, Feed } from '../../sources/evidence.js'
import { type Filter, inStates } from '../filter.js'
import { entryOf, newList } from '../maps.js'
import type { Recovery } from '../recovery.js'
import { reclaimFromDead } from '../store/leases.js'
import type { StoredRecord } from '../store/records.js'
import { countRecords } from '../store/summaries.js'
import { type Attempt, attemptsAt } from './attempt.js'
import { type Books, type Result, saveResults } from './outcomes.js'
import { positionOf } from './ownership.js'
import type { Tally } from './tally.js'

const PAGE_RECORDS = 4000
/** What a replay may hold unfinished, beside the page that it claims ahead. This bounds its memory and what a kill interrupts. */
const MAX_HELD_RECORDS = 8000
const MAX_HELD_BYTES = 32 * 2 ** 20
const PAGES_PER_SECOND = 10
/** An id that keeps changing under a replay is left to its other writer. */
const MAX_CONFLICTS = 10
const POLL_MILLIS = 200
/** Results wait this long for more, since much of a transaction's cost is the same whatever its size. */
const SAVE_MILLIS = 250

interface WorkSettings extends Books {
  recovery: Recovery
  filter: Filter
  rate: number | undefined
  tally: Tally
  /** The sink's count of retries so far. */
  retries(): number
  cameOut(attempt: Attempt): void
  saved(): void
  failed(error: Error): void
}

function pause(millis: number, signal: AbortSignal): Promise<void> {
  return sleep(millis, undefined, { signal }).catch(() => {})
}

/** Claims records for a replay's source, and sees each one through to the store. */
export class WorkList implements Feed<Attempt> {
  private inFlight = 0
  private heldRecords = 0
  private heldBytes = 0
  private repeats: Attempt[] = []
  private results: Result[] = []
  private saving: Promise<void> = Promise.resolve()
  private wake: (() => void) | undefined
  private nextPageAt = 0
  private saveTimer: NodeJS.Timeout | undefined
  private pageAhead: Promise<StoredRecord[]> | undefined

  constructor(private readonly settings: WorkSettings) {}

  evidenceOf({ letter }: Attempt): Evidence {
    return letter
  }

  async *items(stopping: AbortSignal): AsyncGenerator<Attempt[]> {
    const { claim } = this.settings
    stopping.addEventListener('abort', () => this.wake?.())
    const until = async (isMet: () => boolean): Promise<void> => {
      while (!isMet() && !stopping.aborted)
        await new Promise<void>((resolve) => {
          this.wake = resolve
        })
    }
    for (let isLastPass = false; ; ) {
      await until(() => this.repeats.length > 0 || this.hasRoom)
      if (this.repeats.length > 0) await until(() => this.inFlight === 0)
      if (stopping.aborted) return
      if (this.repeats.length > 0) {
        yield this.send(this.takeRepeats())
        continue
      }
      const records = await this.claimPage(stopping)
      yield* this.open(records)
      if (records.length > 0) isLastPass = false
      else {
        await until(() => this.repeats.length > 0 || this.heldRecords === 0)
        if (this.repeats.length > 0) continue
        if (isLastPass) return
        isLastPass = await this.othersHaveEnded(stopping)
        claim.rewind()
      }
    }
  }

  settled(attempts: readonly Attempt[], fates: readonly Fate[]): void {
    this.inFlight -= attempts.length
    attempts.forEach((attempt, i) => {
      this.settings.cameOut(attempt)
      if (this.mustRepeat(attempt, fates[i]!)) this.repeats.push(attempt)
      else this.results.push({ attempt, fate: fates[i]! })
    })
    if (this.inFlight === 0 || this.results.length >= PAGE_RECORDS / 2) this.startSaving()
    else this.saveTimer ??= setTimeout(() => this.startSaving(), SAVE_MILLIS)
    this.wake?.()
  }

  /** Resolves once the store has each result so far, and no claim is under way. */
  async flushed(): Promise<void> {
    await this.pageAhead?.catch(() => {})
    this.startSaving()
    return this.saving
  }

  private get hasRoom(): boolean {
    return this.heldRecords < MAX_HELD_RECORDS && this.heldBytes < MAX_HELD_BYTES
  }

  private async claimPage(stopping: AbortSignal): Promise<StoredRecord[]> {
    const { claim, rate } = this.settings
    if (rate === undefined) {
      const page = await (this.pageAhead ?? claim.next(PAGE_RECORDS))
      // A database server claims the next page while the topology works on this one.
      this.pageAhead = page.length === PAGE_RECORDS && !stopping.aborted ? claim.next(PAGE_RECORDS) : undefined
      this.pageAhead?.catch(() => {})
      return page
    }
    await pause(Math.max(0, this.nextPageAt - performance.now()), stopping)
    if (stopping.aborted) return []
    const startedAt = performance.now()
    const records = await claim.next(Math.min(PAGE_RECORDS, Math.ceil(rate / PAGES_PER_SECOND)))
    this.nextPageAt = startedAt + (records.length * 1000) / rate
    return records
  }

  private async *open(records: StoredRecord[]): AsyncGenerator<Attempt[]> {
    const { recovery, claim, tally } = this.settings
    const unreadable = new Map<string, StoredRecord[]>()
    const setAside = (record: StoredRecord, problem: string): void => {
      entryOf(unreadable, problem, newList).push(record)
      tally.addUnreadable(record.id, problem)
    }
    for await (const attempts of attemptsAt(recovery, records, setAside)) {
      this.count(attempts, 1)
      yield this.send(attempts)
    }
    for (const [problem, some] of unreadable) await claim.passOver(some, `unreadable: ${problem}`)
  }

  private send(attempts: Attempt[]): Attempt[] {
    this.inFlight += attempts.length
    return attempts
  }

  private count(attempts: readonly Attempt[], sign: 1 | -1): void {
    this.heldRecords += sign * attempts.length
    for (const { letter } of attempts) this.heldBytes += sign * (letter.payload?.length ?? 0)
  }

  /** The latest first: once it has its id, the earlier ones are superseded and need no write each. */
  private takeRepeats(): Attempt[] {
    const repeats = this.repeats.map((attempt) => ({ attempt, position: positionOf(attempt.record) }))
    this.repeats = []
    return repeats
      .sort((a, b) => (a.position < b.position ? 1 : -1))
      .map(({ attempt }) => Object.assign(attempt, { isRepeat: true, ruling: undefined, retriesAtCreate: undefined }))
  }

  private mustRepeat(attempt: Attempt, fate: Fate): boolean {
    if (typeof fate !== 'string') return fate.code === 'VersionConflictEngine' && ++attempt.conflicts < MAX_CONFLICTS
    if (attempt.ruling === 'again') return true
    attempt.isDoubtful = attempt.retriesAtCreate !== undefined && attempt.retriesAtCreate !== this.settings.retries()
    return attempt.isDoubtful
  }

  private startSaving(): void {
    clearTimeout(this.saveTimer)
    this.saveTimer = undefined
    this.saving = this.saving.then(() => this.save())
    this.saving.catch(this.settings.failed)
  }

  private async save(): Promise<void> {
    const results = this.results.splice(0)
    if (results.length === 0) return
    await saveResults(this.settings, results)
    for (const { attempt, fate } of results) {
      attempt.isFinished = true
      this.settings.tally.add(attempt, fate)
    }
    const attempts = results.map(({ attempt }) => attempt)
    this.count(attempts, -1)
    this.settings.saved()
    this.wake?.()
  }

  /** Waits for other replays, which may yet die or be cancelled. `false` means that one has left records to take over. */
  private async othersHaveEnded(stopping: AbortSignal): Promise<boolean> {
    const { filter, recovery } = this.settings
    const { store } = recovery
    for (let polls = 0; !stopping.aborted; polls++) {
      if ((await reclaimFromDead(store)) > 0) return false
      const held = await countRecords(store, inStates(filter, ['REPLAYING']))
      if (held === 0) break
      if (polls === 10) recovery.log.info({ held }, `waiting for another replay, which holds ${held} of the records`)
      await pause(POLL_MILLIS, stopping)
    }
    return true
  }
}
