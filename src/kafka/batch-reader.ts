import { ATTRIBUTE, BATCH, batchEnd, checksumOf, int64At, isModern, offsetAfter } from './batch-layout.js'
import { CODECS, decompress, MAX_UNPACKED_BYTES } from './codecs.js'
import {
  END,
  FieldReader,
  KEY_AT,
  KEY_LENGTH,
  Messages,
  OFFSET,
  ROW,
  TIMESTAMP,
  VALUE_AT,
  VALUE_LENGTH,
} from './messages.js'

export interface AbortedTransaction {
  producerId: number
  firstOffset: number
}

/** A batch that cannot be read. `reason` holds none of its content. */
export class Undecodable {
  constructor(
    readonly bytes: Buffer,
    readonly offset: number,
    readonly reason: string,
  ) {}
}

/** The next stretch of a partition. Reading goes on at `next`, which is past any gap or marker after the messages. */
export interface Stretch {
  content: Messages | Undecodable
  next: number
}

interface OpenBatch {
  data: Buffer
  rows: number[]
  next: number
}

function rowsOf(batch: Buffer, data: Buffer, from: number): number[] {
  const baseOffset = int64At(batch, BATCH.BASE_OFFSET)
  const isAppendTime = (batch.readInt16BE(BATCH.ATTRIBUTES) & ATTRIBUTE.APPEND_TIME) !== 0
  const baseTime = int64At(batch, isAppendTime ? BATCH.MAX_TIMESTAMP : BATCH.BASE_TIMESTAMP)
  const fields = new FieldReader(data, 0, data.length)
  const rows: number[] = []
  for (let left = batch.readInt32BE(BATCH.COUNT); left > 0; left--) {
    fields.end = data.length
    const length = fields.skip()
    fields.end = fields.at
    fields.at -= length - 1
    const timeDelta = fields.varint()
    const offset = baseOffset + fields.varint()
    const keyLength = fields.skip()
    const keyAt = fields.at - Math.max(0, keyLength)
    const valueLength = fields.skip()
    const valueAt = fields.at - Math.max(0, valueLength)
    fields.skipHeaders(fields.varint())
    if (fields.at !== fields.end) throw new RangeError('a record has bytes left over')
    if (offset >= from)
      rows.push(
        offset,
        isAppendTime ? baseTime : baseTime + timeDelta,
        keyAt,
        keyLength,
        valueAt,
        valueLength,
        fields.end,
      )
  }
  if (fields.at !== data.length) throw new RangeError('the batch has bytes left over')
  return rows
}

/**
 * Reads what one fetch brought for one partition. It unpacks one batch at a time, as the messages are asked for.
 * kafkajs's reader shows some aborted records, and fails the whole fetch for one damaged batch.
 */
export class BatchReader {
  /** The offset at which the next fetch starts. */
  readonly end: number
  private readonly batches: Buffer[] = []
  private readonly abortedAhead: AbortedTransaction[]
  private readonly abortedProducers = new Set<number>()
  private opened = 0
  private open: OpenBatch | Undecodable | undefined
  private row = 0

  constructor(
    bytes: Buffer,
    private position: number,
    aborted: readonly AbortedTransaction[] = [],
  ) {
    for (let at = 0, end = batchEnd(bytes, 0); end !== undefined; at = end, end = batchEnd(bytes, at))
      this.batches.push(bytes.subarray(at, end))
    this.end = this.batches.length === 0 ? position : Math.max(position, offsetAfter(this.batches.at(-1)!))
    this.abortedAhead = aborted.toSorted((a, b) => b.firstOffset - a.firstOffset)
  }

  get isDone(): boolean {
    return this.open === undefined && this.opened === this.batches.length
  }

  /** About `limit` bytes of messages, copied so that a slow one does not hold the whole fetch in memory. */
  read(limit: number): Stretch {
    const pieces: Buffer[] = []
    const taken: number[] = []
    let size = 0
    while (size < limit && !this.isDone) {
      this.open ??= this.openBatch(this.batches[this.opened++]!)
      if (this.open instanceof Undecodable) {
        if (taken.length > 0) break
        const content = this.open
        this.open = undefined
        // Its own header may be what is damaged.
        const following = this.batches[this.opened]
        this.position = Math.max(this.position, following ? int64At(following, BATCH.BASE_OFFSET) : this.end)
        return { content, next: this.position }
      }
      const { data, rows, next } = this.open
      let { row } = this
      if (row < rows.length) {
        const start = rows[row + KEY_AT]!
        const shift = size - start
        for (; row < rows.length && size < limit; row += ROW) {
          size = rows[row + END]! + shift
          const keyAt = rows[row + KEY_AT]! + shift
          const valueAt = rows[row + VALUE_AT]! + shift
          taken.push(
            rows[row + OFFSET]!,
            rows[row + TIMESTAMP]!,
            keyAt,
            rows[row + KEY_LENGTH]!,
            valueAt,
            rows[row + VALUE_LENGTH]!,
            size,
          )
        }
        pieces.push(data.subarray(start, size - shift))
      }
      const isSpent = row === rows.length
      this.position = Math.max(this.position, isSpent ? next : rows[row + OFFSET]!)
      this.row = isSpent ? 0 : row
      if (isSpent) this.open = undefined
    }
    return { content: new Messages(Buffer.concat(pieces, size), taken), next: this.position }
  }

  private openBatch(batch: Buffer): OpenBatch | Undecodable {
    const refuse = (reason: string): Undecodable =>
      new Undecodable(batch, Math.max(this.position, int64At(batch, BATCH.BASE_OFFSET)), reason)
    if (!isModern(batch)) return refuse('it is not in the record format of Kafka 0.11 and later')
    if (checksumOf(batch) !== batch.readUInt32BE(BATCH.CRC)) return refuse('its checksum does not match')
    const next = offsetAfter(batch)
    const attributes = batch.readInt16BE(BATCH.ATTRIBUTES)
    if (this.isHidden(batch, attributes, next)) return { data: batch, rows: [], next }
    const codec = attributes & ATTRIBUTE.CODEC
    let data: Buffer
    try {
      data = decompress(codec, batch.subarray(BATCH.RECORDS))
    } catch {
      const name = CODECS[codec] ?? `codec ${codec}`
      return refuse(`its ${name} data is invalid, or unpacks to over ${MAX_UNPACKED_BYTES / 2 ** 20} MB`)
    }
    try {
      return { data, rows: rowsOf(batch, data, this.position), next }
    } catch {
      return refuse('its records are malformed')
    }
  }

  /** Markers and aborted records. A marker is known by its batch's flag, never by its key, which any record may have. */
  private isHidden(batch: Buffer, attributes: number, next: number): boolean {
    if ((attributes & (ATTRIBUTE.TRANSACTIONAL | ATTRIBUTE.CONTROL)) === 0) return false
    const { abortedAhead, abortedProducers } = this
    while (abortedAhead.length > 0 && abortedAhead.at(-1)!.firstOffset < next)
      abortedProducers.add(abortedAhead.pop()!.producerId)
    const producerId = int64At(batch, BATCH.PRODUCER_ID)
    if ((attributes & ATTRIBUTE.CONTROL) === 0) return abortedProducers.has(producerId)
    abortedProducers.delete(producerId)
    return true
  }
}
