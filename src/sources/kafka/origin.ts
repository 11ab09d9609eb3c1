import { isUtf8 } from 'node:buffer'
import { createHash } from 'node:crypto'
import { KEY_AT, KEY_LENGTH, lastHeader, type Messages, ROW, VALUE_AT, VALUE_LENGTH } from '../../kafka/messages.js'
import { partitionName, type TopicPartition } from '../../kafka/partitions.js'
import type { Coordinates, Format, Header, Origin, Requested } from '../../record/origin.js'

const DIGITS = Buffer.from('-0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ_abcdefghijklmnopqrstuvwxyz')
const PREFIX_LENGTH = 12
const ID_LENGTH = PREFIX_LENGTH + 19
const TRACEPARENT = /^[\da-f]{2}-[\da-f]{32}-[\da-f]{16}-[\da-f]{2}$/
const NOT_ASCII = 0x80808080

/** Writes the low `6 * count` bits. */
function writeDigits(id: Buffer, at: number, count: number, bits: number): void {
  for (let i = 0; i < count; i++) id[at + i] = DIGITS[(bits >>> (6 * (count - 1 - i))) & 63]!
}

function mix(hash: number, word: number): number {
  const product = Math.imul(hash ^ word, 0x9e3779b1)
  return product ^ (product >>> 15)
}

/** What the batches of one partition share. */
export class PartitionIdentity {
  private readonly id = Buffer.alloc(ID_LENGTH)

  constructor(
    clusterId: string,
    readonly place: TopicPartition,
  ) {
    const digest = createHash('sha256').update(`${clusterId}:${partitionName(place)}`)
    // The letter keeps a command line from reading an id as a flag.
    this.id.write(`k${digest.digest('base64url')}`.slice(0, PREFIX_LENGTH))
  }

  /**
   * The time and the checksum tell a record from the one that had its offset before the topic was recreated.
   * Stored documents have these ids, so the derivation must never change.
   */
  idOf(offset: number, timestamp: number, checksum: number): string {
    const { id } = this
    writeDigits(id, PREFIX_LENGTH, 4, offset / 2 ** 30)
    writeDigits(id, PREFIX_LENGTH + 4, 5, offset)
    writeDigits(id, PREFIX_LENGTH + 9, 5, timestamp)
    writeDigits(id, PREFIX_LENGTH + 14, 5, mix(checksum, timestamp / 2 ** 30))
    return id.toString('latin1')
  }

  coordinates(offset: number, timestamp: number): Coordinates {
    const { topic, partition } = this.place
    return { type: 'kafka', topic, partition, offset: String(offset), timestamp }
  }
}

export class KafkaOrigin implements Origin {
  readonly size: number
  private readonly time = Date.now()
  private readonly view: DataView
  private readonly checksums: Int32Array
  private readonly isAscii: Uint8Array
  private latin1: string | undefined
  /** The bits of all the bytes that `digest` last read. */
  private bits = 0

  constructor(
    private readonly identity: PartitionIdentity,
    private readonly messages: Messages,
    readonly format: Format,
    /** What names the document that a tombstone deletes, if it deletes one. */
    private readonly deletesBy: 'key' | 'id_field' | false,
  ) {
    const { size, rows, data } = messages
    this.size = size
    this.view = new DataView(data.buffer, data.byteOffset, data.length)
    this.checksums = new Int32Array(size)
    this.isAscii = new Uint8Array(size)
    for (let slot = 0, row = 0; slot < size; slot++, row += ROW) {
      const ofKey = this.digest(0, rows[row + KEY_AT]!, rows[row + KEY_LENGTH]!)
      this.checksums[slot] = this.digest(ofKey, rows[row + VALUE_AT]!, rows[row + VALUE_LENGTH]!)
      if ((this.bits & NOT_ASCII) === 0 && rows[row + VALUE_LENGTH]! >= 0 && format !== 'avro') this.isAscii[slot] = 1
    }
  }

  bytes(slot: number): Buffer | null {
    return this.messages.value(slot)
  }

  /** Decoding the whole batch once and slicing it is several times cheaper than decoding each value. */
  text(slot: number): string | undefined {
    if (this.isAscii[slot] === 0) return undefined
    const { data, rows } = this.messages
    this.latin1 ??= data.toString('latin1')
    const at = rows[slot * ROW + VALUE_AT]!
    return this.latin1.slice(at, at + rows[slot * ROW + VALUE_LENGTH]!)
  }

  coordinates(slot: number): Coordinates {
    return this.identity.coordinates(this.messages.offset(slot), this.messages.timestamp(slot))
  }

  derivedId(slot: number): string {
    return this.identity.idOf(this.messages.offset(slot), this.messages.timestamp(slot), this.checksums[slot]!)
  }

  receivedAt(): number {
    return this.time
  }

  key(slot: number): Buffer | null {
    return this.messages.key(slot)
  }

  headers(slot: number): readonly Header[] {
    return this.messages.headers(slot)
  }

  /** The slots of the records that have too many headers. */
  crowded(): Set<number> | undefined {
    let slots: Set<number> | undefined
    for (let slot = 0; slot < this.size; slot++)
      if (this.messages.hasTooManyHeaders(slot)) slots = (slots ?? new Set<number>()).add(slot)
    return slots
  }

  /** A tombstone with no key names nothing to delete, so it is quarantined. */
  requested(slot: number): Requested | undefined {
    const key = this.deletesBy && this.messages.isTombstone(slot) ? this.key(slot) : null
    if (key === null) return undefined
    return { action: 'delete', id: this.deletesBy === 'key' && isUtf8(key) ? key.toString() : undefined }
  }

  traceparent(slot: number): string | undefined {
    const value = lastHeader(this.headers(slot), 'traceparent')
    return value !== undefined && TRACEPARENT.test(value) ? value : undefined
  }

  private digest(seed: number, start: number, length: number): number {
    const { view } = this
    const end = start + length
    let hash = mix(seed, length)
    let bits = 0
    let at = start
    for (; at + 4 <= end; at += 4) {
      const word = view.getInt32(at, true)
      bits |= word
      hash = mix(hash, word)
    }
    for (; at < end; at++) {
      const byte = view.getUint8(at)
      bits |= byte
      hash = mix(hash, byte)
    }
    this.bits = bits
    return hash
  }
}
