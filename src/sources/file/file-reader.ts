import { Lane } from '../../flow/lane.js'
import type { Checkpoint } from './checkpoints.js'
import { type Content, type FileFacts, openContent } from './content.js'
import { type FoundFile, family } from './discover.js'
import { Fingerprint } from './fingerprint.js'
import type { Frame, Position } from './frame.js'
import type { Framer } from './lines.js'
import { rotatedCopies } from './rotation.js'

/** Each read lets the sink take its answers, so with small ones fewer records live long enough to reach the old heap. */
const READ_BYTES = 128 * 1024
/** Most polls of a followed file find little, so they ask for little. */
const POLL_BYTES = 16 * 1024

/** Where reading of a file begins. */
export interface Opening {
  readonly path: string
  readonly facts: FileFacts
  readonly content: Content
  readonly token: string
  readonly start: Position
  /** What `start` was taken from, unless the content is new. */
  readonly checkpoint?: Checkpoint
  readonly cutShortAt?: Position
  readonly fingerprint?: Fingerprint
}

/** Reads one file's content from a position, and knows how much of it has settled. */
export class FileReader {
  readonly lane: Lane<Position>
  readonly token: string
  readonly identity: string
  readonly path: string
  readonly family: string
  /** How far it has read. */
  offset: number
  /** `performance.now()` when it last found new bytes. */
  activeAt = performance.now()
  /** `performance.now()` since when the patterns have not named its file. */
  missingSince: number | undefined
  /** Its file was truncated, and it is reading the rest from the copy that rotation made. */
  isInCopy = false
  isClosed = false
  private content: Content
  private readonly fingerprint: Fingerprint
  readonly stamp: string
  private isCaughtUp = false
  private isComplete = false
  private cutShortAt: Position | undefined

  constructor(
    opening: Opening,
    private readonly framer: Framer,
  ) {
    this.lane = new Lane(opening.start, (record) => {
      const { offset, line } = record as Position
      return { offset, line }
    })
    this.token = opening.token
    this.identity = opening.facts.identity
    this.stamp = opening.facts.stamp
    this.path = opening.path
    this.family = family(opening.path)
    this.offset = opening.start.offset
    this.content = opening.content
    this.fingerprint = opening.fingerprint ?? new Fingerprint()
    this.cutShortAt = opening.cutShortAt
  }

  get isPacked(): boolean {
    return this.content.isPacked
  }

  /** Some of what it has read is waiting for more input, or for a timeout. */
  get holdsRecord(): boolean {
    return this.framer.position.offset < this.offset
  }

  /** The next frames. `'end'` is the end for now, and `'replaced'` means that the file was truncated or rewritten. */
  async read(): Promise<Frame[] | 'end' | 'replaced'> {
    // Reading the last bytes again, in the same call, catches a truncation even after the file has grown back.
    const known =
      this.offset === this.fingerprint.length && !this.isPacked ? this.fingerprint.lastBytes : Buffer.alloc(0)
    const wanted = known.length + (this.isCaughtUp ? POLL_BYTES : READ_BYTES)
    const bytes = await this.content.read(this.offset - known.length, wanted)
    if (!known.equals(bytes.subarray(0, known.length))) return 'replaced'
    this.isCaughtUp = bytes.length < wanted
    const chunk = bytes.subarray(known.length)
    if (chunk.length === 0) return this.offset < this.fingerprint.length ? 'replaced' : 'end'
    this.fingerprint.extend(this.offset, chunk)
    this.offset += chunk.length
    this.activeAt = performance.now()
    this.cutShortAt = undefined
    return this.framer.push(chunk)
  }

  /** After `'replaced'`, carries on in the rotated copy of the file, if there is one. Returns the later rotations. */
  async moveToCopy(): Promise<FoundFile[] | undefined> {
    const [copy, ...later] = this.isInCopy ? [] : await rotatedCopies(this.path, this.fingerprint.save())
    const content = copy && (await openContent(copy.path))?.content
    if (content === undefined) return undefined
    // The run may have ended while the copy was being looked for.
    if (this.isClosed) await content.close()
    else {
      const truncated = this.content
      this.content = content
      this.isInCopy = true
      await truncated.close()
    }
    return later.map((file) => ({ ...file, rotatedFrom: this.path }))
  }

  idle(): Promise<Frame[]> {
    return this.framer.idle(performance.now() - this.activeAt)
  }

  /** The frames that were waiting for more input. */
  async end(): Promise<Frame[]> {
    const frames = await this.framer.end()
    const last = frames.findLast(({ starts }) => starts.length > 0)
    if (last !== undefined && this.fingerprint.lastBytes.at(-1) !== 0x0a) {
      this.cutShortAt = { offset: last.base + last.starts.at(-1)!, line: last.lines.at(-1)! }
    }
    this.isComplete = true
    return frames
  }

  async close(): Promise<void> {
    if (this.isClosed) return
    this.isClosed = true
    await this.framer.discard()
    await this.content.close()
  }

  checkpoint(): Checkpoint {
    const { path, identity, token } = this
    const position = this.lane.position()
    const isSettled = position.offset === this.offset
    return {
      path,
      identity,
      token,
      position,
      cutShortAt: isSettled ? this.cutShortAt : undefined,
      fingerprint: this.fingerprint.save(),
      finishedAt: isSettled && this.isComplete ? this.stamp : undefined,
      seenAt: Date.now(),
    }
  }
}
