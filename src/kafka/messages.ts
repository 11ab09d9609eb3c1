import type { Header } from '../record/origin.js'
import { headerName } from './header-name.js'

export interface Message {
  key: Buffer | null
  value: Buffer | null
  headers: readonly Header[]
}

/** The columns of one message's row. A length of -1 is a null, and the headers follow the value. */
export const OFFSET = 0
export const TIMESTAMP = 1
export const KEY_AT = 2
export const KEY_LENGTH = 3
export const VALUE_AT = 4
export const VALUE_LENGTH = 5
export const END = 6
export const ROW = 7

/** A header can be two bytes on the wire and a hundred times that as objects. */
export const MAX_HEADERS = 10_000
/** Holds the wire form of the headers of a message that has too many. */
const PACKED_HEADERS = 'x-lazaret-headers'
/** The last ones are not packed, because the last of a name is the one that counts. */
const UNPACKED_HEADERS = 100

const NO_HEADERS: readonly Header[] = []

/** Reads the zigzag varints and sized fields of records. It throws where a field would pass `end`. */
export class FieldReader {
  constructor(
    private readonly data: Buffer,
    public at: number,
    public end: number,
  ) {}

  varint(): number {
    const { data } = this
    let byte = data[this.at++]!
    let value = byte & 0x7f
    // The sign is taken from the first byte, which a double would lose from a value beyond 2^53.
    const isNegative = (byte & 1) === 1
    value >>>= 1
    for (let scale = 64; byte >= 0x80 && scale < 2 ** 64; scale *= 128) {
      byte = data[this.at++]!
      value += (byte & 0x7f) * scale
    }
    if (this.at > this.end) throw new RangeError('a number is cut short')
    return isNegative ? -value - 1 : value
  }

  /** Passes over a sized field and gives its length. */
  skip(): number {
    const length = this.varint()
    if (length > 0) this.at += length
    if (length < -1 || this.at > this.end) throw new RangeError('a field is cut short')
    return length
  }

  bytes(): Buffer | null {
    const length = this.skip()
    return length < 0 ? null : this.data.subarray(this.at - length, this.at)
  }

  skipHeaders(count: number): void {
    for (let fields = 2 * count; fields > 0; fields--) this.skip()
  }

  /** In their order, with repeats and null values. Of more than `most`, all but the last few are packed into one. */
  headers(most: number): readonly Header[] {
    let count = this.varint()
    if (count <= 0) return NO_HEADERS
    const headers: Header[] = []
    if (count > most) {
      const start = this.at
      this.skipHeaders(count - UNPACKED_HEADERS)
      headers.push([PACKED_HEADERS, this.data.subarray(start, this.at)])
      count = UNPACKED_HEADERS
    }
    for (; count > 0; count--) headers.push([headerName(this.bytes() ?? Buffer.alloc(0)), this.bytes()])
    return headers
  }
}

/** Messages of one partition, left in their wire form, so that one that is never asked about costs no objects. */
export class Messages {
  readonly size: number

  constructor(
    readonly data: Buffer,
    readonly rows: readonly number[],
  ) {
    this.size = rows.length / ROW
  }

  offset(slot: number): number {
    return this.rows[slot * ROW + OFFSET]!
  }

  timestamp(slot: number): number {
    return this.rows[slot * ROW + TIMESTAMP]!
  }

  key(slot: number): Buffer | null {
    return this.field(slot * ROW + KEY_AT)
  }

  value(slot: number): Buffer | null {
    return this.field(slot * ROW + VALUE_AT)
  }

  isTombstone(slot: number): boolean {
    return this.rows[slot * ROW + VALUE_LENGTH]! < 0
  }

  headers(slot: number, most: number = MAX_HEADERS): readonly Header[] {
    return this.headerReader(slot).headers(most)
  }

  hasTooManyHeaders(slot: number): boolean {
    const isLong = this.rows[slot * ROW + END]! - this.headersAt(slot) > MAX_HEADERS
    return isLong && this.headerReader(slot).varint() > MAX_HEADERS
  }

  message(slot: number, mostHeaders?: number): Message {
    return { key: this.key(slot), value: this.value(slot), headers: this.headers(slot, mostHeaders) }
  }

  filter(keep: (slot: number) => boolean): Messages {
    return new Messages(
      this.data,
      this.rows.filter((_, at) => keep(Math.floor(at / ROW))),
    )
  }

  private headersAt(slot: number): number {
    return this.rows[slot * ROW + VALUE_AT]! + Math.max(0, this.rows[slot * ROW + VALUE_LENGTH]!)
  }

  private headerReader(slot: number): FieldReader {
    return new FieldReader(this.data, this.headersAt(slot), this.rows[slot * ROW + END]!)
  }

  private field(column: number): Buffer | null {
    const at = this.rows[column]!
    const length = this.rows[column + 1]!
    return length < 0 ? null : this.data.subarray(at, at + length)
  }
}

export function lastHeader(headers: readonly Header[], name: string): string | undefined {
  return headers.findLast(([key]) => key === name)?.[1]?.toString()
}
