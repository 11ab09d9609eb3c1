import { type FileHandle, open, readdir, rename, rm, stat } from 'node:fs/promises'
import { join, parse } from 'node:path'
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises'
import type { StoredLetter } from '../governance/protection.js'
import { codeOf } from '../support/errors.js'
import { unreadableLetter } from './codec.js'
import { decodeEntry } from './entry.js'
import type { DeadLetterReader, LetterHandler, ReadOptions } from './reader.js'
import { SEGMENT, segmentFolder, TAKEN } from './segments.js'

/** How far each segment has been read. It is kept beside what was imported, so that the two agree after a restore. */
export interface Positions {
  load(): Promise<Map<string, number>>
  save(segment: string, offset: number): Promise<void>
  forget(segment: string): Promise<void>
}

interface Segment {
  name: string
  path: string
  size: number
  changedAt: number
  /** Where its unread entries start. */
  offset: number
}

const CHUNK_BYTES = 2 * 2 ** 20
const LINES_PER_TURN = 64
const POLL_MILLIS = 500
/** Taking a segment from a live writer is safe, and costs it a second write. */
const IDLE_MILLIS = 3000

/** Another reader may reclaim a segment at any moment. */
function unlessGone<T>(attempt: Promise<T>): Promise<T | undefined> {
  return attempt.catch((error) => (codeOf(error) === 'ENOENT' ? undefined : Promise.reject(error)))
}

/** Runs of whole lines. What follows the last line ending is being written, or was torn and never acknowledged. */
async function* wholeLines(file: FileHandle, start: number, end: number): AsyncGenerator<Buffer> {
  for (let at = start, length = CHUNK_BYTES; at < end; ) {
    const wanted = Math.min(length, end - at)
    const { buffer, bytesRead } = await file.read(Buffer.allocUnsafe(wanted), 0, wanted, at)
    const whole = buffer.subarray(0, bytesRead).lastIndexOf(0x0a) + 1
    if (whole === 0 && bytesRead < length) return
    if (whole > 0) yield buffer.subarray(0, whole)
    length = whole > 0 ? CHUNK_BYTES : length * 2
    at += whole
  }
}

function* eachLine(lines: Buffer): Generator<[start: number, end: number]> {
  for (let start = 0, end = 0; start < lines.length; start = end + 1) {
    end = lines.indexOf(0x0a, start)
    if (end > start) yield [start, end]
  }
}

async function decodeLines(lines: Buffer, path: string, offset: number): Promise<StoredLetter[]> {
  const letters: StoredLetter[] = []
  for (const [start, end] of eachLine(lines)) {
    const count = letters.push(
      decodeEntry(lines.toString('utf8', start, end)) ??
        unreadableLetter(
          { payload: lines.subarray(start, end) },
          { type: 'file', path, offset: offset + start, line: 0 },
        ),
    )
    if (count % LINES_PER_TURN === 0) await nextTurn()
  }
  return letters
}

/** Reads the segments in a `data_dir`. Any number of readers and writers can share them. */
export class FileDeadLetterReader implements DeadLetterReader {
  private readonly folder: string

  constructor(
    dataDir: string,
    private readonly positions: Positions,
  ) {
    this.folder = segmentFolder(dataDir)
  }

  /** While it follows, it also reclaims the segments that have gone quiet. */
  async read(handle: LetterHandler, { follow, signal }: ReadOptions): Promise<void> {
    do {
      for (const segment of await this.segments()) {
        await this.readSegment(segment, handle, signal)
        if (signal?.aborted) return
        if (follow && Date.now() - segment.changedAt > IDLE_MILLIS) await this.reclaimSegment(segment, handle)
      }
      if (follow) await sleep(POLL_MILLIS, undefined, { signal }).catch(() => {})
    } while (follow && !signal?.aborted)
  }

  /** Removes every segment, after handing over what was still unread in it. */
  async reclaim(handle: LetterHandler): Promise<void> {
    for (const segment of await this.segments()) await this.reclaimSegment(segment, handle)
  }

  async unread(): Promise<number> {
    let count = 0
    for (const segment of await this.segments())
      for await (const lines of this.unreadLines(segment)) count += [...eachLine(lines)].length
    return count
  }

  async close(): Promise<void> {}

  private async segments(): Promise<Segment[]> {
    const files = (await unlessGone(readdir(this.folder))) ?? []
    if (files.length === 0) return []
    const offsets = await this.positions.load()
    const segments: Segment[] = []
    for (const file of files.sort()) {
      const { name, ext } = parse(file)
      const path = join(this.folder, file)
      const stats = ext === SEGMENT || ext === TAKEN ? await unlessGone(stat(path)) : undefined
      if (stats?.isFile())
        segments.push({ name, path, size: stats.size, changedAt: stats.mtimeMs, offset: offsets.get(name) ?? 0 })
    }
    return segments
  }

  private takenPath({ name }: Segment): string {
    return join(this.folder, name + TAKEN)
  }

  private async *unreadLines(segment: Segment): AsyncGenerator<Buffer> {
    if (segment.offset >= segment.size) return
    const file = (await unlessGone(open(segment.path))) ?? (await unlessGone(open(this.takenPath(segment))))
    if (file === undefined) return
    try {
      yield* wholeLines(file, segment.offset, segment.size)
    } finally {
      await file.close()
    }
  }

  /** Two batches are in hand at a time, so that the next is ready when the store has finished with one. */
  private async readSegment(segment: Segment, handle: LetterHandler, signal?: AbortSignal): Promise<void> {
    const path = join(this.folder, segment.name + SEGMENT)
    const store = async (letters: StoredLetter[], end: number, before: Promise<void>): Promise<void> => {
      await handle(letters).finally(() => before)
      await this.positions.save(segment.name, end)
      segment.offset = end
    }
    let offset = segment.offset
    let earlier = Promise.resolve()
    let latest = earlier
    try {
      for await (const lines of this.unreadLines(segment)) {
        await earlier
        const letters = await decodeLines(lines, path, offset)
        if (signal?.aborted) return
        offset += lines.length
        earlier = latest
        latest = store(letters, offset, earlier)
        latest.catch(() => {})
      }
    } finally {
      await latest
    }
  }

  private async reclaimSegment(segment: Segment, handle: LetterHandler): Promise<void> {
    const path = this.takenPath(segment)
    await unlessGone(rename(segment.path, path))
    await this.readSegment({ ...segment, path, size: Number.POSITIVE_INFINITY }, handle)
    await rm(path, { force: true })
    await this.positions.forget(segment.name)
  }
}
