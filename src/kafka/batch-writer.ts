import { ByteWriter } from '../record/byte-writer.js'
import { BATCH, checksumOf, MAGIC } from './batch-layout.js'
import { CODECS, type Compression, compress } from './codecs.js'
import { escapedBytes } from './header-name.js'
import type { Message } from './messages.js'

/** What lets a broker tell a batch that is sent again from a new one. */
export interface Stamp {
  producerId: bigint
  producerEpoch: number
  sequence: number
}

function varintSize(value: number): number {
  return value < 64 ? 1 : Math.ceil((33 - Math.clz32(value)) / 7)
}

function fieldSize(length: number): number {
  return varintSize(length) + length
}

function writeVarint(out: ByteWriter, value: number): void {
  let rest = ((value << 1) ^ (value >> 31)) >>> 0
  for (; rest >= 0x80; rest >>>= 7) out.byte((rest & 0x7f) | 0x80)
  out.byte(rest)
}

function writeField(out: ByteWriter, bytes: Buffer | null): void {
  writeVarint(out, bytes === null ? -1 : bytes.length)
  if (bytes !== null) out.raw(bytes)
}

function writeName(out: ByteWriter, name: string): void {
  const bytes = escapedBytes(name)
  writeVarint(out, Buffer.byteLength(bytes ?? name))
  if (bytes === undefined) out.utf8(name)
  else out.raw(bytes)
}

/** The bytes that `writeMessage` writes. */
export function messageSize({ key, value, headers }: Message): number {
  let size = fieldSize(key?.length ?? 0) + fieldSize(value?.length ?? 0) + varintSize(headers.length)
  for (const [name, content] of headers)
    size += fieldSize(Buffer.byteLength(escapedBytes(name) ?? name)) + fieldSize(content?.length ?? 0)
  return size
}

export function writeMessage(out: ByteWriter, { key, value, headers }: Message): void {
  writeField(out, key)
  writeField(out, value)
  writeVarint(out, headers.length)
  for (const [name, content] of headers) {
    writeName(out, name)
    writeField(out, content)
  }
}

/** kafkajs's encoder takes headers as an object, which loses their order, and throws on a null one. */
export function encodeBatch(
  messages: readonly Message[],
  stamp: Stamp,
  compression: Compression,
  time: number,
): Buffer {
  const out = new ByteWriter()
  messages.forEach((message, offsetDelta) => {
    // The two bytes are the record's attributes and its time relative to the batch.
    writeVarint(out, 2 + varintSize(offsetDelta) + messageSize(message))
    out.byte(0)
    out.byte(0)
    writeVarint(out, offsetDelta)
    writeMessage(out, message)
  })
  const batch = Buffer.concat([Buffer.alloc(BATCH.RECORDS), compress(compression, out.written())])
  batch.writeInt32BE(batch.length - BATCH.LEADER_EPOCH, BATCH.LENGTH)
  batch.writeInt32BE(-1, BATCH.LEADER_EPOCH)
  batch.writeInt8(MAGIC, BATCH.MAGIC)
  batch.writeInt16BE(CODECS.indexOf(compression), BATCH.ATTRIBUTES)
  batch.writeInt32BE(messages.length - 1, BATCH.LAST_OFFSET_DELTA)
  batch.writeBigInt64BE(BigInt(time), BATCH.BASE_TIMESTAMP)
  batch.writeBigInt64BE(BigInt(time), BATCH.MAX_TIMESTAMP)
  batch.writeBigInt64BE(stamp.producerId, BATCH.PRODUCER_ID)
  batch.writeInt16BE(stamp.producerEpoch, BATCH.PRODUCER_EPOCH)
  batch.writeInt32BE(stamp.sequence, BATCH.BASE_SEQUENCE)
  batch.writeInt32BE(messages.length, BATCH.COUNT)
  batch.writeUInt32BE(checksumOf(batch), BATCH.CRC)
  return batch
}
