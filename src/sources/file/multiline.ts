import { finishesWithin } from '../../support/interrupt.js'
import { blobFrame, type Frame, type Position } from './frame.js'
import type { Framer } from './lines.js'
import type { FramingOptions } from './options.js'
import { type Spill, Unfinished } from './unfinished.js'

type MultilineOptions = NonNullable<FramingOptions['multiline']>

/** The pattern sees this much of each line. */
const MATCHED_BYTES = 4096
const MATCH_BUDGET_MILLIS = 1000

/** Where the last line that is not blank ends, less its line ending. */
function withoutTrailingBlankLines(bytes: Buffer): number {
  let last = bytes.length - 1
  while (last > 0 && ' \t\r\n'.includes(String.fromCharCode(bytes[last]!))) last--
  const newline = bytes.indexOf(0x0a, last)
  const end = newline === -1 ? bytes.length : newline
  return bytes[end - 1] === 0x0d ? end - 1 : end
}

/** Joins lines into records. A record stays open until the next one starts, or the input ends or falls quiet. */
export class MultilineFramer implements Framer {
  position: Position
  private readonly open: Unfinished
  /** The end of the last line in the open record. */
  private openEnd: Position
  private readonly pattern: RegExp

  constructor(
    private readonly lines: Framer,
    private readonly options: MultilineOptions,
    spill: Spill,
  ) {
    this.position = lines.position
    this.openEnd = lines.position
    this.open = new Unfinished(spill)
    this.pattern = new RegExp(options.start ?? options.continues!)
  }

  async push(chunk: Buffer): Promise<Frame[]> {
    return this.join(await this.lines.push(chunk))
  }

  async idle(millis: number): Promise<Frame[]> {
    return millis >= this.options.timeout ? this.close(this.openEnd) : []
  }

  async end(): Promise<Frame[]> {
    return [...(await this.join(await this.lines.end())), ...(await this.close(this.openEnd))]
  }

  async discard(): Promise<void> {
    await this.lines.discard()
    await this.open.discard()
  }

  /** The slots of the lines that start a record. A line on which the pattern runs away starts one too. */
  private firstLines({ buffer, starts, ends, texts }: Frame): number[] {
    const startsOnMatch = this.options.start !== undefined
    const isFirst = new Uint8Array(starts.length).fill(1)
    for (let slot = 0, budget = MATCH_BUDGET_MILLIS; slot < starts.length; ) {
      const from = slot
      const finished = finishesWithin(budget, () => {
        for (; slot < starts.length; slot++) {
          const end = Math.min(ends[slot]!, starts[slot]! + MATCHED_BYTES)
          const text =
            texts?.[slot]?.slice(0, MATCHED_BYTES) ?? buffer.toString('utf8', starts[slot], end).replace(/^\ufeff/, '')
          isFirst[slot] = Number(this.pattern.test(text) === startsOnMatch)
        }
      })
      // Only a line that had the whole budget to itself is given up on.
      if (finished || slot > from) continue
      slot++
      budget = Math.max(10, budget / 4)
    }
    if (this.open.size === 0) isFirst[0] = 1
    return [...isFirst.keys()].filter((slot) => isFirst[slot] === 1)
  }

  private async join(frames: Frame[]): Promise<Frame[]> {
    const joined: Frame[] = []
    for (const frame of frames) {
      if (frame.blob === undefined && (frame.starts.length > 0 || this.open.size > 0))
        joined.push(...(await this.joinFrame(frame)))
      else {
        joined.push(...(await this.close(this.openEnd)), frame)
        this.position = frame.end
      }
      this.openEnd = frame.end
    }
    return joined
  }

  private async joinFrame(frame: Frame): Promise<Frame[]> {
    const { buffer, base, starts, ends, lines } = frame
    const at = (slot: number): Position => ({ offset: base + starts[slot]!, line: lines[slot]! })
    const firsts = this.firstLines(frame)
    const last = firsts.at(-1)
    const continued = last === undefined ? buffer : buffer.subarray(0, starts[firsts[0]!])
    if (this.open.size > 0) await this.open.add(continued, this.position.offset)
    if (last === undefined) return []
    const closed = await this.close(at(firsts[0]!))
    const whole = firsts.slice(0, -1)
    this.position = at(last)
    await this.open.add(buffer.subarray(starts[last]), this.position.offset)
    const records: Frame = {
      buffer,
      base,
      starts: whole.map((slot) => starts[slot]!),
      ends: whole.map((_, i) => ends[firsts[i + 1]! - 1]!),
      lines: whole.map((slot) => lines[slot]!),
      end: this.position,
    }
    return [...closed, records]
  }

  private async close(end: Position): Promise<Frame[]> {
    if (this.open.size === 0) return []
    const start = this.position
    const taken = await this.open.take()
    this.position = end
    if (!Buffer.isBuffer(taken)) return [blobFrame(taken, start, end)]
    return [
      {
        buffer: taken,
        base: start.offset,
        starts: [0],
        ends: [withoutTrailingBlankLines(taken)],
        lines: [start.line],
        end,
      },
    ]
  }
}
