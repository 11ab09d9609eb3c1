import { setTimeout as sleep } from 'node:timers/promises'
import type { Source } from '../../flow/source.js'
import type { Ledger } from '../../record/ledger.js'
import { FatalError, messageOf } from '../../support/errors.js'
import { type Checkpoint, Checkpoints } from './checkpoints.js'
import type { FoundFile } from './discover.js'
import { FileReader } from './file-reader.js'
import type { Position } from './frame.js'
import type { Framer } from './lines.js'
import { openFile } from './resume.js'
import { holds, withRotated } from './rotation.js'

const SAVE_MILLIS = 200
const COMPONENT = 'the checkpoint file'
/** How long a file that starts like one being read is taken for a copy in the making, as rotation makes them. */
const COPY_WAIT_MILLIS = 10_000
const DORMANT_MILLIS = 3000
const REFRESH_MILLIS = 86_400_000

interface Settings {
  readonly data_dir: string
  readonly follow: boolean
  readonly from_start: boolean
}

/** The files that a source is reading, and their checkpoints. */
export class OpenFiles {
  private checkpoints!: Checkpoints
  /** By token. A reader stays after it closes, until its records have settled. */
  private readonly readers = new Map<string, FileReader>()
  private readonly noted = new WeakMap<FileReader, string>()
  private readonly polledStamps = new WeakMap<FileReader, string>()
  private readonly byIdentity = new Map<string, FileReader>()
  /** The files that the patterns name now, by identity. */
  private present = new Map<string, { file: FoundFile; since: number }>()
  private readonly startedOver = new Set<string>()
  private resumed: Checkpoint[] | undefined = []
  private readonly closing = new AbortController()
  private saving: Promise<void> | undefined
  private destroying: AbortSignal | undefined

  constructor(
    private readonly settings: Settings,
    private readonly ledger: Ledger,
    private readonly framer: (token: string, start: Position) => Framer,
  ) {}

  async start(source: Source, destroying: AbortSignal): Promise<void> {
    this.checkpoints = await this.ledger.health.persist(COMPONENT, destroying, () =>
      Checkpoints.open(this.settings.data_dir),
    )
    if (destroying.aborted) {
      this.checkpoints.unlock()
      throw destroying.reason
    }
    this.destroying = destroying
    await this.saveDurably()
    this.saving = this.keepSaving(source)
  }

  withRotated(found: readonly FoundFile[], patterns: readonly string[]): Promise<FoundFile[]> {
    return withRotated(found, patterns, this.checkpoints)
  }

  see(found: readonly FoundFile[]): void {
    const now = performance.now()
    const seenSince = ({ identity, path, stamp }: FoundFile): number => {
      const earlier = this.present.get(identity)
      // A gzip file that grows is still being made.
      return earlier === undefined || (path.endsWith('.gz') && earlier.file.stamp !== stamp) ? now : earlier.since
    }
    this.present = new Map(found.map((file) => [file.identity, { file, since: seenSince(file) }]))
    for (const reader of this.byIdentity.values())
      reader.missingSince = this.present.has(reader.identity) ? undefined : (reader.missingSince ?? now)
  }

  /** A quiet file that has been read to its end needs no polling, until `see` finds a change. */
  isDormant(reader: FileReader): boolean {
    const file = this.present.get(reader.identity)?.file
    if (file?.size !== reader.offset || reader.isPacked || reader.holdsRecord) return false
    if (performance.now() - reader.activeAt < DORMANT_MILLIS) return false
    // It is polled once more for each change, which catches a rewrite that keeps the size.
    const polled = this.polledStamps.get(reader)
    this.polledStamps.set(reader, file.stamp)
    return polled === file.stamp
  }

  isReading({ identity }: FoundFile): boolean {
    return this.byIdentity.has(identity)
  }

  reading(): FileReader[] {
    return [...this.byIdentity.values()]
  }

  /** `undefined` where there is nothing to read for now. */
  async open(file: FoundFile): Promise<FileReader | undefined> {
    const { checkpoints, settings } = this
    const resumed = file.rotatedFrom === undefined ? this.resumed : undefined
    const fromStart = settings.from_start && resumed !== undefined && !this.startedOver.has(file.identity)
    if (fromStart) this.startedOver.add(file.identity)
    const own = checkpoints.of(file.identity)
    if (own?.finishedAt === file.stamp && !fromStart) {
      if (Date.now() - own.seenAt > REFRESH_MILLIS) checkpoints.put({ ...own, seenAt: Date.now() })
      resumed?.push(own)
      return undefined
    }
    const isNew = performance.now() - (this.present.get(file.identity)?.since ?? 0) < COPY_WAIT_MILLIS
    const opening = await openFile(file, {
      checkpoints,
      fromStart,
      isTaken: async (other) => this.readers.has(other.token) || this.isStillInItsFile(other),
      waitsFor: ({ token }) => {
        const reader =
          this.resumed === undefined && file.rotatedFrom === undefined ? this.readers.get(token) : undefined
        return (
          reader !== undefined && (isNew || reader.isClosed || reader.isInCopy || reader.missingSince !== undefined)
        )
      },
    })
    if (opening === undefined) return undefined
    // Two readers of one content would both move its checkpoint, so the second waits for the first to settle.
    const isStale = checkpoints.withToken(opening.token) !== opening.checkpoint
    const isOpen = this.readers.has(opening.token) || this.byIdentity.has(opening.facts.identity)
    if (isOpen || isStale || this.closing.signal.aborted) {
      await opening.content.close()
      return undefined
    }
    const reader = new FileReader(opening, this.framer(opening.token, opening.start))
    this.readers.set(reader.token, reader)
    this.byIdentity.set(reader.identity, reader)
    this.note(reader)
    if (opening.start.offset > 0) this.resumed?.push(reader.checkpoint())
    return reader
  }

  async retire(reader: FileReader): Promise<void> {
    await reader.close()
    if (this.byIdentity.get(reader.identity) === reader) this.byIdentity.delete(reader.identity)
    this.note(reader)
  }

  /** Says once, after the first look at the files, which of them an earlier run had read. */
  reportResumed(): void {
    const [first, ...others] = this.resumed ?? []
    this.resumed = undefined
    if (first === undefined) return
    const what =
      others.length === 0 ? `${first.path} after line ${first.position.line - 1}` : `${others.length + 1} files`
    this.ledger.log.info(
      { files: others.length + 1 },
      `resumed ${what}, where an earlier run left off; to start over, run with --from-start`,
    )
  }

  async close(): Promise<void> {
    this.closing.abort()
    if (this.destroying === undefined) return
    await this.saving
    try {
      for (const reader of this.reading()) await this.retire(reader)
      await this.saveDurably()
    } finally {
      this.checkpoints.unlock()
    }
  }

  private async isStillInItsFile({ path, identity, fingerprint, finishedAt }: Checkpoint): Promise<boolean> {
    const file = this.present.get(identity)?.file
    return (file !== undefined && file.stamp === finishedAt) || holds(file?.path ?? path, fingerprint, identity)
  }

  private note(reader: FileReader): void {
    const state = `${reader.lane.position().offset} ${reader.offset} ${reader.isClosed} ${Math.floor(Date.now() / REFRESH_MILLIS)}`
    if (state !== this.noted.get(reader)) this.checkpoints.put(reader.checkpoint())
    this.noted.set(reader, state)
    if (reader.isClosed && reader.lane.isIdle) this.readers.delete(reader.token)
  }

  private save(): Promise<void> {
    for (const reader of this.readers.values()) this.note(reader)
    return this.checkpoints.save()
  }

  private saveDurably(): Promise<void> {
    return this.ledger.health.persist(COMPONENT, this.destroying!, () => this.save())
  }

  private async keepSaving(source: Source): Promise<void> {
    const { signal } = this.closing
    for (let pause = SAVE_MILLIS; await sleep(pause, true, { signal }).catch(() => false); ) {
      try {
        const startedAt = performance.now()
        const saved = this.save()
        // Each save writes out every checkpoint, so with very many files it is done less often.
        pause = Math.max(SAVE_MILLIS, 20 * (performance.now() - startedAt))
        await saved
        this.ledger.health.up(COMPONENT)
        source.release(COMPONENT)
      } catch (error) {
        if (error instanceof FatalError) source.destroy(error)
        else this.ledger.health.down(COMPONENT, messageOf(error))
        source.hold(COMPONENT)
      }
    }
  }
}
