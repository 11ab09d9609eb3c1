import { isUtf8 } from 'node:buffer'
import { type Failure, invalid } from '../../record/failure.js'

/** Nulls and empty records take no bytes, so a count of them could otherwise claim any amount of memory. */
const FREE_VALUES = 1024
const VALUES_PER_BYTE = 16
const MAX_VALUES = 5_000_000

export function malformed(problem: string): Failure {
  return invalid('InvalidAvro', `the record does not fit its Avro schema: ${problem}`)
}

/** Reads Avro's primitives, trusting no length. Each method throws a `Failure`, which costs no stack trace. */
export class Cursor {
  private valuesLeft: number

  constructor(
    readonly buffer: Buffer,
    private at: number,
  ) {
    this.valuesLeft = Math.min(MAX_VALUES, FREE_VALUES + VALUES_PER_BYTE * buffer.length)
  }

  get remaining(): number {
    return this.buffer.length - this.at
  }

  /** Passes over `length` bytes, and gives the position of the first. */
  take(length: number): number {
    if (length < 0 || length > this.remaining) throw malformed('a value runs past its end')
    this.at += length
    return this.at - length
  }

  claimValues(count: number): void {
    this.valuesLeft -= count
    if (this.valuesLeft < 0) throw malformed('it claims more values than its size allows')
  }

  byte(): number {
    return this.buffer[this.take(1)]!
  }

  /** Seven bytes hold 49 bits, which a `number` keeps exactly. A longer one is a `bigint`. */
  long(): number | bigint {
    let zigzag = 0
    for (let scale = 1; scale < 2 ** 49; scale *= 128) {
      const byte = this.byte()
      zigzag += (byte & 0x7f) * scale
      if (byte < 0x80) return zigzag % 2 === 0 ? zigzag / 2 : -(zigzag + 1) / 2
    }
    let wide = BigInt(zigzag)
    for (let shift = 49n; shift < 64n; shift += 7n) {
      const byte = this.byte()
      wide |= BigInt(byte & 0x7f) << shift
      if (byte < 0x80 && wide >> 64n === 0n) return (wide >> 1n) ^ -(wide & 1n)
    }
    throw malformed('a number has over 64 bits')
  }

  int(): number {
    const value = Number(this.long())
    if ((value | 0) !== value) throw malformed('an int or a length has over 32 bits')
    return value | 0
  }

  bytes(length: number = this.int()): Buffer {
    return this.buffer.subarray(this.take(length), this.at)
  }

  string(): string {
    const start = this.take(this.int())
    const text = this.buffer.toString('utf8', start, this.at)
    if (!text.includes('\ufffd') || isUtf8(this.buffer.subarray(start, this.at))) return text
    throw invalid('InvalidUtf8', 'an Avro string is not valid UTF-8')
  }

  /** The items in the next block of an array or a map. */
  blockCount(): number {
    const count = this.int()
    // A negative count is followed by the block's size, for readers that skip it.
    if (count < 0) this.long()
    this.claimValues(Math.abs(count))
    return Math.abs(count)
  }
}
