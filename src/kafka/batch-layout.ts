import { lazyPackage } from '../support/lazy.js'

const crc = lazyPackage<typeof import('@node-rs/crc32')>('@node-rs/crc32')

/** Where each field lies in the header of a record batch, in the format of Kafka 0.11 and later. */
export const BATCH = {
  BASE_OFFSET: 0,
  LENGTH: 8,
  LEADER_EPOCH: 12,
  MAGIC: 16,
  CRC: 17,
  ATTRIBUTES: 21,
  LAST_OFFSET_DELTA: 23,
  BASE_TIMESTAMP: 27,
  MAX_TIMESTAMP: 35,
  PRODUCER_ID: 43,
  PRODUCER_EPOCH: 51,
  BASE_SEQUENCE: 53,
  COUNT: 57,
  RECORDS: 61,
} as const

export const MAGIC = 2

export const ATTRIBUTE = { CODEC: 0x07, APPEND_TIME: 0x08, TRANSACTIONAL: 0x10, CONTROL: 0x20 } as const

/** Offsets and timestamps stay far below 2^53, so they are numbers. */
export function int64At(bytes: Buffer, at: number): number {
  return bytes.readInt32BE(at) * 2 ** 32 + bytes.readUInt32BE(at + 4)
}

/** Where the batch that starts at `at` ends, or `undefined` if the fetch cut it short. */
export function batchEnd(bytes: Buffer, at: number): number | undefined {
  if (at + BATCH.CRC > bytes.length) return undefined
  const end = at + BATCH.LEADER_EPOCH + bytes.readUInt32BE(at + BATCH.LENGTH)
  return end <= bytes.length ? end : undefined
}

export function checksumOf(batch: Buffer): number {
  return crc().crc32c(batch.subarray(BATCH.ATTRIBUTES))
}

export function isModern(batch: Buffer): boolean {
  return batch.length >= BATCH.RECORDS && batch[BATCH.MAGIC] === MAGIC
}

/** The offset to read after this batch. Compaction keeps it when it removes the batch's last records. */
export function offsetAfter(batch: Buffer): number {
  const delta = isModern(batch) ? Math.max(0, batch.readInt32BE(BATCH.LAST_OFFSET_DELTA)) : 0
  return int64At(batch, BATCH.BASE_OFFSET) + delta + 1
}
