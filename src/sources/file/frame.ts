import type { BlobReference, Coordinates, Format, Origin } from '../../record/origin.js'

/** A place in a file's content. */
export interface Position {
  readonly offset: number
  /** The number of the line that starts there, from 1. */
  readonly line: number
}

export const START: Position = { offset: 0, line: 1 }

/** A stretch of input, with the records in it as ranges. It may hold none, where the input was blank. */
export interface Frame {
  readonly buffer: Buffer
  /** The offset of `buffer` in the input. */
  readonly base: number
  readonly starts: number[]
  readonly ends: number[]
  readonly lines: number[]
  /** Each record's text, where all of it is ASCII. */
  readonly texts?: string[]
  /** Set where the frame is one oversized record. */
  readonly blob?: BlobReference
  /** Where the next frame starts. */
  readonly end: Position
}

export function blobFrame(blob: BlobReference, start: Position, end: Position): Frame {
  // The digest stands in for the content in the record's id.
  const buffer = Buffer.from(blob.sha256)
  return { buffer, base: start.offset, starts: [0], ends: [buffer.length], lines: [start.line], blob, end }
}

/** Names one stream of content: a file between two rotations, or one run's standard input. */
export const TOKEN_LENGTH = 11
const ID_LENGTH = TOKEN_LENGTH + 13

/** In ASCII order, so that a file's ids sort by offset, which is the cheapest order for Lucene. */
const DIGITS = Buffer.from('-0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ_abcdefghijklmnopqrstuvwxyz')

/** A token from random or hashed bytes. It starts with a letter, so that an id never looks like a flag. */
export function tokenFrom(bytes: Buffer): string {
  return `f${bytes.toString('base64url').slice(0, TOKEN_LENGTH - 1)}`
}

function checksum(view: DataView, start: number, end: number): number {
  let hash = end - start
  let at = start
  for (; at + 4 <= end; at += 4) {
    hash = Math.imul(hash ^ view.getInt32(at, true), 0x9e3779b1)
    hash ^= hash >>> 15
  }
  for (; at < end; at++) hash = Math.imul(hash ^ view.getUint8(at), 0x85ebca6b)
  return hash ^ (hash >>> 16)
}

/** Writes the low 24 bits as four digits. */
function writeDigits(ids: Buffer, at: number, bits: number): void {
  ids[at] = DIGITS[(bits >>> 18) & 63]!
  ids[at + 1] = DIGITS[(bits >>> 12) & 63]!
  ids[at + 2] = DIGITS[(bits >>> 6) & 63]!
  ids[at + 3] = DIGITS[bits & 63]!
}

/**
 * All the frame's ids, end to end: the token, the offset and a checksum of the record. The checksum keeps ids apart
 * even where a rewritten file could not be told from the old one.
 */
function idsOf({ buffer, base, starts, ends }: Frame, token: string): string {
  const ids = Buffer.allocUnsafe(starts.length * ID_LENGTH).fill(token.padEnd(ID_LENGTH), 'latin1')
  const view = new DataView(buffer.buffer, buffer.byteOffset, buffer.length)
  for (let slot = 0, at = TOKEN_LENGTH; slot < starts.length; slot++, at += ID_LENGTH) {
    const offset = base + starts[slot]!
    const sum = checksum(view, starts[slot]!, ends[slot]!)
    writeDigits(ids, at, Math.floor(offset / 2 ** 24))
    writeDigits(ids, at + 4, offset | 0)
    writeDigits(ids, at + 8, sum)
    ids[at + 12] = DIGITS[(sum >>> 24) & 63]!
  }
  return ids.toString('latin1')
}

export class FrameOrigin implements Origin {
  readonly size: number
  private readonly readAt = Date.now()
  private ids: string | undefined = undefined

  constructor(
    private readonly frame: Frame,
    readonly format: Format,
    private readonly token: string,
    /** `undefined` for standard input. */
    private readonly path: string | undefined,
  ) {
    this.size = frame.starts.length
  }

  bytes(slot: number): Buffer | null {
    const { buffer, starts, ends, blob } = this.frame
    return blob === undefined ? buffer.subarray(starts[slot], ends[slot]) : null
  }

  text(slot: number): string | undefined {
    return this.frame.texts?.[slot]
  }

  blob(): BlobReference | undefined {
    return this.frame.blob
  }

  coordinates(slot: number): Coordinates {
    const offset = this.frame.base + this.frame.starts[slot]!
    const line = this.frame.lines[slot]!
    return this.path === undefined ? { type: 'stdin', offset, line } : { type: 'file', path: this.path, offset, line }
  }

  derivedId(slot: number): string {
    this.ids ??= idsOf(this.frame, this.token)
    return this.ids.slice(slot * ID_LENGTH, (slot + 1) * ID_LENGTH)
  }

  receivedAt(): number {
    return this.readAt
  }
}
