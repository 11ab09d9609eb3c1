import { ByteWriter, Packed } from '../../record/byte-writer.js'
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
  texts?: string[]
  /** Set where the frame is one oversized record. */
  readonly blob?: BlobReference
  /** Where the next frame starts. */
  readonly end: Position
}

export function blobFrame(blob: BlobReference, start: Position, end: Position): Frame {
  return { buffer: Buffer.alloc(0), base: start.offset, starts: [0], ends: [0], lines: [start.line], blob, end }
}

/** Names one stream of content: a file between two rotations, or one run's standard input. */
const TOKEN_LENGTH = 11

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

/** The low 24 bits as four digits, in one big-endian word. */
function fourDigits(bits: number): number {
  return (
    (DIGITS[(bits >>> 18) & 63]! << 24) |
    (DIGITS[(bits >>> 12) & 63]! << 16) |
    (DIGITS[(bits >>> 6) & 63]! << 8) |
    DIGITS[bits & 63]!
  )
}

const scratch = new ByteWriter(64)

export class FrameOrigin implements Origin {
  readonly size: number
  readonly format: Format
  private readonly limit: number
  private readonly readAt = Date.now()
  private readonly token: Packed
  private readonly view: DataView

  constructor(
    private readonly frame: Frame,
    options: { format: Format; max_record_size: number },
    token: string,
    /** `undefined` for standard input. */
    private readonly path: string | undefined,
  ) {
    this.size = frame.starts.length
    this.format = options.format
    this.limit = options.max_record_size
    this.token = new Packed(token)
    this.view = new DataView(frame.buffer.buffer, frame.buffer.byteOffset, frame.buffer.length)
  }

  bytes(slot: number): Buffer | null {
    const { buffer, starts, ends, blob } = this.frame
    return blob === undefined ? buffer.subarray(starts[slot], ends[slot]) : null
  }

  text(slot: number): string | undefined {
    const { texts } = this.frame
    // The texts are read once, in order. Letting them go then spares the collector from copying them.
    if (slot === this.size - 1) this.frame.texts = undefined
    return texts?.[slot]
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
    scratch.length = 0
    this.writeDerivedId(slot, scratch)
    return scratch.bytes.toString('latin1', 0, scratch.length)
  }

  /**
   * The token, the offset and a checksum of the record. The checksum keeps ids apart even where a rewritten file could
   * not be told from the old one.
   */
  writeDerivedId(slot: number, out: ByteWriter): void {
    const { base, starts, ends } = this.frame
    const offset = base + starts[slot]!
    // Where a chunk ends decides whether an oversized record is here or in a blob, so its bytes cannot count.
    const sum = ends[slot]! - starts[slot]! > this.limit ? 0 : checksum(this.view, starts[slot]!, ends[slot]!)
    out.packed(this.token)
    out.reserve(13)
    const { view, length } = out
    view.setInt32(length, fourDigits(Math.floor(offset / 2 ** 24)))
    view.setInt32(length + 4, fourDigits(offset | 0))
    view.setInt32(length + 8, fourDigits(sum))
    view.setUint8(length + 12, DIGITS[(sum >>> 24) & 63]!)
    out.length = length + 13
  }

  receivedAt(): number {
    return this.readAt
  }
}
