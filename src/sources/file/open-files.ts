import { setTimeout as sleep } from 'node:timers/promises'
import type { Source } from '../../flow/source.js'
import type { Ledger } from '../../record/ledger.js'
import { FatalError, messageOf } from '../../support/errors.js'
import { type Checkpoint, Checkpoints } from './checkpoints.js'
import { openContent } from './content.js'
import { type FoundFile, neighboursOf } from './discover.js'
import { FileReader } from './file-reader.js'
import { leadOf } from './fingerprint.js'
import type { Position } from './frame.js'
import type { Framer } from './lines.js'
import { openFile } from './resume.js'

const SAVE_MILLIS = 200
const COMPONENT = 'the checkpoint file'
/** How long a file that starts like one being read is taken for a copy in the making, as rotation makes them. */
const COPY_WAIT_MILLIS = 10_000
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
  private readonly byIdentity = new Map<string, FileReader>()
  /** The files that the patterns name now, by identity. */
  private present = new Map<string, { path: string; firstSeenAt: number }>()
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

  /** Files that were rotated out of the patterns' reach while no run was reading them. */
  async rotatedAway(patterns: readonly string[], found: readonly FoundFile[]): Promise<FoundFile[]> {
    const paths = new Set([...patterns, ...found.map(({ path }) => path)])
    const identities = new Set(found.map(({ identity }) => identity))
    const gone = [...this.checkpoints.all()].filter(
      ({ path, identity }) => paths.has(path) && !identities.has(identity),
    )
    const neighbours = (await Promise.all([...new Set(gone.map(({ path }) => path))].map(neighboursOf))).flat()
    const wanted = new Set(gone.map(({ identity }) => identity))
    return neighbours.filter(({ identity }) => wanted.delete(identity))
  }

  see(found: readonly FoundFile[]): void {
    const firstSeen = (identity: string): number => this.present.get(identity)?.firstSeenAt ?? performance.now()
    this.present = new Map(found.map(({ identity, path }) => [identity, { path, firstSeenAt: firstSeen(identity) }]))
  }

  isPresent({ identity }: FileReader): boolean {
    return this.present.has(identity)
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
    const fromStart = settings.from_start && this.resumed !== undefined && !this.startedOver.has(file.identity)
    if (fromStart) this.startedOver.add(file.identity)
    const own = checkpoints.of(file.identity)
    if (own?.finishedAt === file.stamp && !fromStart) {
      if (Date.now() - own.seenAt > REFRESH_MILLIS) checkpoints.put({ ...own, seenAt: Date.now() })
      this.resumed?.push(own)
      return undefined
    }
    const isNew =
      this.resumed === undefined && performance.now() - this.present.get(file.identity)!.firstSeenAt < COPY_WAIT_MILLIS
    const opening = await openFile(file.path, {
      checkpoints,
      fromStart,
      isTaken: async (other) => this.readers.has(other.token) || this.isStillInItsFile(other),
      waitsFor: (other) => isNew && this.readers.has(other.token),
    })
    if (opening === undefined) return undefined
    // Two readers of one content would both move its checkpoint, so the second waits for the first to settle.
    if (this.readers.has(opening.token) || this.closing.signal.aborted) {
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
    this.byIdentity.delete(reader.identity)
    await reader.close()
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

  private async isStillInItsFile({ identity, fingerprint }: Checkpoint): Promise<boolean> {
    const path = this.present.get(identity)?.path
    const content = path === undefined ? undefined : (await openContent(path))?.content
    return content !== undefined && (await leadOf(content).finally(() => content.close())) === fingerprint.lead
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
    while (await sleep(SAVE_MILLIS, true, { signal }).catch(() => false)) {
      try {
        await this.save()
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
