import { resolve } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import type { z } from 'zod'
import type { Source, SourceReadings } from '../../flow/source.js'
import { ConfigError, FatalError } from '../../support/errors.js'
import { parseOptions } from '../../support/parse-options.js'
import { openDevice } from './device.js'
import { checkPath, discover, type FoundFile, isMissing } from './discover.js'
import type { FileReader } from './file-reader.js'
import { type Frame, FrameOrigin } from './frame.js'
import { FramedSource, framedSettings } from './framed-source.js'
import { OpenFiles } from './open-files.js'
import { fileSourceOptions } from './options.js'
import { StreamSource } from './stream-source.js'
import { UnreadableError } from './unreadable.js'

export const fileSourceSettings = fileSourceOptions.extend(framedSettings.shape)

const POLL_MILLIS = 100
const DISCOVER_MILLIS = 500
/** A program goes on writing to a rotated file until it is told to reopen its log. */
const ROTATED_QUIET_MILLIS = 5000
/** So that one busy file does not starve the others. */
const READS_PER_TURN = 8

/** How a reader's turn ended: with `more` to read, at the `end` for now, in a file that was `replaced`, or `stopped`. */
type Turn = 'more' | 'end' | 'replaced' | 'stopped'

class FileSource extends FramedSource<z.output<typeof fileSourceSettings>> {
  private readonly patterns = this.options.path.map((path) => resolve(path))
  private readonly files = new OpenFiles(this.options, this.ledger, (token, start) => this.framer(token, start))
  /** The stamp that each unreadable file had. It is tried again when that changes. */
  private readonly unreadable = new Map<string, string>()
  private progress: (() => number) | undefined

  override readings(): SourceReadings {
    return { progress: this.progress?.() }
  }

  protected async produce(): Promise<void> {
    const { patterns, options } = this
    const found = await discover(patterns, options.data_dir)
    if (found.length === 0) {
      if (!options.follow)
        throw new ConfigError(`no file matches ${patterns.join(' or ')}; check the path`, ['source', 'path'])
      this.ledger.log.warn({}, `no file matches ${patterns.join(' or ')} yet; waiting for one`)
    } else {
      for (const path of patterns.filter(isMissing))
        this.ledger.log.warn({ path }, `${path} does not exist; reading the other files`)
    }
    await this.files.start(this, this.destroying)
    const all = await this.files.withRotated(found, patterns)
    this.files.see(all)
    if (options.follow) await this.follow(all)
    else await this.readOnce(all)
  }

  protected override async close(): Promise<void> {
    await this.files.close()
    if (this.unreadable.size === 0 || this.options.follow || this.destroyed) return
    throw new FatalError(`${this.unreadable.size} of the files could not be read to the end; the log says why`)
  }

  private async readOnce(found: readonly FoundFile[]): Promise<void> {
    const total = found.reduce((sum, { size }) => sum + size, 1)
    let passed = 0
    for (const file of found) {
      for (let isDone = false; !isDone && !this.stopping.aborted; ) {
        const reader = await this.open(file)
        // A gzip file's offsets count unpacked bytes, which its size does not.
        const read = (): number => (reader === undefined || reader.isPacked ? 0 : Math.min(reader.offset, file.size))
        this.progress = () => (passed + read()) / total
        let result: Turn = 'more'
        while (reader !== undefined && result === 'more') result = await this.turn(reader, true)
        isDone = result !== 'replaced'
      }
      passed += file.size
    }
    this.files.reportResumed()
  }

  /** Files are opened as they appear, even while the sink is down, so that none is rotated away unseen. */
  private async follow(first: readonly FoundFile[]): Promise<void> {
    const rest = (millis: number): Promise<void> => sleep(millis, undefined, { signal: this.stopping }).catch(() => {})
    const watch = async (): Promise<void> => {
      for (await rest(DISCOVER_MILLIS); !this.stopping.aborted; await rest(DISCOVER_MILLIS)) {
        const found = await discover(this.patterns, this.options.data_dir)
        this.files.see(found)
        await this.openAll(found)
      }
    }
    const read = async (): Promise<void> => {
      while (!this.stopping.aborted) if (!(await this.poll())) await rest(POLL_MILLIS)
    }
    await this.openAll(first)
    this.files.reportResumed()
    await Promise.all([watch(), read()])
  }

  /** Gives each file a turn, and says whether any has more to give. */
  private async poll(): Promise<boolean> {
    const behind = new Set<string>()
    for (const reader of this.files.reading()) {
      // What was written before a rotation comes before what was written after it.
      if (behind.has(reader.family) || this.stopping.aborted) continue
      if (this.files.isDormant(reader)) continue
      const quietSince = Math.max(reader.activeAt, reader.missingSince ?? Number.POSITIVE_INFINITY)
      const isRotated = performance.now() - quietSince > ROTATED_QUIET_MILLIS
      if ((await this.turn(reader, isRotated || reader.isPacked)) === 'more') behind.add(reader.family)
    }
    return behind.size > 0
  }

  private async openAll(found: readonly FoundFile[]): Promise<void> {
    for (const file of found) if (!this.files.isReading(file) && !this.stopping.aborted) await this.open(file)
  }

  private async open(file: FoundFile): Promise<FileReader | undefined> {
    if (this.unreadable.get(file.identity) === file.stamp) return undefined
    this.unreadable.delete(file.identity)
    try {
      return await this.files.open(file)
    } catch (error) {
      this.giveUp(file, file.stamp, error)
      return undefined
    }
  }

  /** Reads for a while. With `isFinal`, the end of the file is the end of its last record too. */
  private async turn(reader: FileReader, isFinal: boolean): Promise<Turn> {
    try {
      for (let reads = 0; reads < READS_PER_TURN; reads++) {
        let result = await reader.read()
        const laterRotations = result === 'replaced' ? await reader.moveToCopy() : undefined
        if (laterRotations !== undefined) {
          if (this.options.follow) await this.openAll(laterRotations)
          continue
        }
        if (result === 'end' && reader.isInCopy) result = 'replaced'
        if (typeof result !== 'string') {
          if (!(await this.sendAll(reader, result))) return 'stopped'
          continue
        }
        const isOver = isFinal || result === 'replaced'
        await this.sendAll(reader, await (isOver ? reader.end() : reader.idle()))
        if (result === 'replaced')
          this.ledger.log.info(
            { path: reader.path },
            `${reader.path} was truncated or rewritten; reading it from its start`,
          )
        if (isOver) await this.files.retire(reader)
        return result
      }
      return 'more'
    } catch (error) {
      this.giveUp(reader, reader.stamp, error)
      await this.files.retire(reader)
      return 'stopped'
    }
  }

  private async sendAll(reader: FileReader, frames: Frame[]): Promise<boolean> {
    for (const frame of frames) {
      if (!(await this.room())) return false
      if (frame.starts.length === 0) reader.lane.add(undefined, frame.end)
      else
        this.send(new FrameOrigin(frame, this.options, reader.token, reader.path), (receipt) =>
          reader.lane.add(receipt, frame.end),
        )
    }
    return !this.stopping.aborted
  }

  private giveUp({ path, identity }: { path: string; identity: string }, stamp: string, error: unknown): void {
    if (!(error instanceof UnreadableError)) throw error
    if (this.destroyed) return
    this.unreadable.set(identity, stamp)
    this.ledger.log.error({ path }, `cannot read ${path}: ${error.message}`)
  }
}

/** Reads files, and keeps a checkpoint for each in `data_dir`. */
export function fileSource(options: z.input<typeof fileSourceSettings>): Source {
  const settings = parseOptions(fileSourceSettings, options)
  const [stats, ...others] = settings.path.map(checkPath)
  const isStream = others.length === 0 && stats !== undefined && !stats.isFile() && !stats.isDirectory()
  if (isStream) return new StreamSource(settings, () => openDevice(settings.path[0]!, settings.follow))
  return new FileSource(settings)
}
