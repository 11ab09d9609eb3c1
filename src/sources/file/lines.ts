import { isAscii } from 'node:buffer'
import split2 from 'split2'
import { BATCH_BYTES } from '../../flow/batch.js'
import { blobFrame, type Frame, type Position } from './frame.js'
import { type Spill, Unfinished } from './unfinished.js'
import { refuseForeignFormat } from './unreadable.js'

/** Cuts a stream of chunks into frames of whole records. */
export interface Framer {
  /** Where the first record that has not been given out starts. */
  readonly position: Position
  push(chunk: Buffer): Promise<Frame[]>
  /** The input has been quiet for `millis`, which may complete a multi-line record. */
  idle(millis: number): Promise<Frame[]>
  /** The input is over, so a last line needs no line ending. */
  end(): Promise<Frame[]>
  /** Forgets the unfinished record, which will be read again. */
  discard(): Promise<void>
}

const NEWLINE = 0x0a
/** As latin1 text, so the byte-order mark is three characters. */
const BLANK = /^(?:\xef\xbb\xbf)?[ \t\r]*$/

let splitLines: string[] = []
const splitter = split2('\n', (line: string) => void splitLines.push(line), { decodeStrings: false })

/** split2 is given latin1 text, which keeps every byte, and whole lines, so that it never holds or rescans a long one. */
function split(block: Buffer): string[] {
  const text = block.toString('latin1')
  splitter.write(block.at(-1) === NEWLINE ? text : `${text}\n`)
  const lines = splitLines
  splitLines = []
  return lines
}

function frameOf(buffer: Buffer, start: Position): Frame {
  const texts = split(buffer)
  const count = texts.length
  const starts = new Array<number>(count)
  const ends = new Array<number>(count)
  const lines = new Array<number>(count)
  let kept = 0
  for (let i = 0, at = 0; i < count; i++) {
    const text = texts[i]!
    const from = at
    const first = buffer[from]!
    at += text.length + 1
    if ((first <= 0x20 || first === 0xef) && BLANK.test(text)) continue
    const hasReturn = buffer[at - 2] === 0x0d
    starts[kept] = from
    ends[kept] = at - (hasReturn ? 2 : 1)
    lines[kept] = start.line + i
    texts[kept++] = hasReturn ? text.slice(0, -1) : text
  }
  if (kept < count) for (const column of [texts, starts, ends, lines]) column.length = kept
  const end = { offset: start.offset + buffer.length, line: start.line + count }
  return { buffer, base: start.offset, starts, ends, lines, texts: isAscii(buffer) ? texts : undefined, end }
}

export class LineFramer implements Framer {
  private readonly partial: Unfinished

  constructor(
    public position: Position,
    spill: Spill,
  ) {
    this.partial = new Unfinished(spill)
  }

  async push(chunk: Buffer): Promise<Frame[]> {
    if (this.position.offset + this.partial.size === 0) refuseForeignFormat(chunk)
    const frames: Frame[] = []
    const whole = chunk.lastIndexOf(NEWLINE) + 1
    let from = 0
    if (whole > 0 && this.partial.size > 0) {
      from = chunk.indexOf(NEWLINE) + 1
      await this.partial.add(chunk.subarray(0, from), this.position.offset)
      frames.push(await this.finishPartial())
    }
    while (from < whole) {
      const to = chunk.indexOf(NEWLINE, Math.min(from + BATCH_BYTES, whole - 1)) + 1
      frames.push(this.advance(frameOf(chunk.subarray(from, to), this.position)))
      from = to
    }
    await this.partial.add(chunk.subarray(whole), this.position.offset)
    return frames
  }

  async idle(): Promise<Frame[]> {
    return []
  }

  async end(): Promise<Frame[]> {
    return this.partial.size === 0 ? [] : [await this.finishPartial()]
  }

  discard(): Promise<void> {
    return this.partial.discard()
  }

  private advance(frame: Frame): Frame {
    this.position = frame.end
    return frame
  }

  private async finishPartial(): Promise<Frame> {
    const start = this.position
    const end = { offset: start.offset + this.partial.size, line: start.line + 1 }
    const taken = await this.partial.take()
    if (!Buffer.isBuffer(taken)) return this.advance(blobFrame(taken, start, end))
    // In a whole input with no newline, carriage returns end the lines, as in a spreadsheet's Macintosh format.
    if (start.offset === 0 && taken.at(-1) !== NEWLINE) {
      const withNewlines = Buffer.from(taken.toString('latin1').replaceAll('\r', '\n'), 'latin1')
      return this.advance({ ...frameOf(withNewlines, start), buffer: taken })
    }
    return this.advance(frameOf(taken, start))
  }
}
