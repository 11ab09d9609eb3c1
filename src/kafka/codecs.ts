import { lazyPackage } from '../support/lazy.js'

const zlib = lazyPackage<typeof import('node:zlib')>('node:zlib')
const lz4 = lazyPackage<{ compressFrameSync(bytes: Buffer): Buffer; decompressFrameSync(bytes: Buffer): Buffer }>(
  'lz4-napi',
)
const zstd = lazyPackage<typeof import('fzstd')>('fzstd')
const snappy = lazyPackage<{ compress(bytes: Buffer): Buffer; uncompress(bytes: Buffer, limit: number): Buffer }>(
  'snappyjs',
)

/** kafkajs has only gzip, with no limit on what it unpacks. These are in the order of their numbers in a batch's attributes. */
export const CODECS = ['none', 'gzip', 'snappy', 'lz4', 'zstd'] as const

export type Compression = Exclude<(typeof CODECS)[number], 'zstd'>

/** Producers cut batches at about a megabyte. One that unpacks past this is refused before it can fill memory. */
export const MAX_UNPACKED_BYTES = 256 * 2 ** 20

const XERIAL_MAGIC = Buffer.from('\x82SNAPPY\0', 'latin1')
const XERIAL_HEADER_BYTES = 16

const LZ4 = { HEADER_BYTES: 7, CONTENT_SIZE: 0x08, BLOCK_CHECKSUMS: 0x10, SIZE_MASK: 0x7fffffff, BEST_RATIO: 255 }

/** Java clients frame their snappy blocks, and the others write one bare block. */
function unsnappy(bytes: Buffer): Buffer {
  if (!XERIAL_MAGIC.equals(bytes.subarray(0, XERIAL_MAGIC.length)))
    return snappy().uncompress(bytes, MAX_UNPACKED_BYTES)
  const blocks: Buffer[] = []
  let room = MAX_UNPACKED_BYTES
  for (let at = XERIAL_HEADER_BYTES; at < bytes.length; ) {
    const end = at + 4 + bytes.readUInt32BE(at)
    blocks.push(snappy().uncompress(bytes.subarray(at + 4, end), room))
    room -= blocks.at(-1)!.length
    at = end
  }
  return Buffer.concat(blocks)
}

/** The library takes no limit, so the headers of the frame's blocks are added up first. */
function unlz4(frame: Buffer): Buffer {
  const flags = frame.readUInt8(4)
  const blockLimit = 2 ** (8 + 2 * (frame.readUInt8(5) >> 4))
  const checksumBytes = flags & LZ4.BLOCK_CHECKSUMS ? 4 : 0
  let at = LZ4.HEADER_BYTES + (flags & LZ4.CONTENT_SIZE ? 8 : 0)
  for (let room = MAX_UNPACKED_BYTES; frame.readUInt32LE(at) !== 0; ) {
    const size = frame.readUInt32LE(at) & LZ4.SIZE_MASK
    room -= Math.min(blockLimit, size * LZ4.BEST_RATIO)
    if (room < 0) throw new RangeError('too large')
    at += 4 + size + checksumBytes
  }
  return lz4().decompressFrameSync(frame)
}

function unzstd(bytes: Buffer): Buffer {
  const blocks: Uint8Array[] = []
  let room = MAX_UNPACKED_BYTES
  const stream = new (zstd().Decompress)((block) => {
    room -= block.length
    if (room < 0) throw new RangeError('too large')
    blocks.push(block)
  })
  stream.push(bytes, true)
  return Buffer.concat(blocks)
}

export function decompress(codec: number, bytes: Buffer): Buffer {
  switch (CODECS[codec]) {
    case 'none':
      return bytes
    case 'gzip':
      return zlib().gunzipSync(bytes, { maxOutputLength: MAX_UNPACKED_BYTES })
    case 'snappy':
      return unsnappy(bytes)
    case 'lz4':
      return unlz4(bytes)
    case 'zstd':
      return unzstd(bytes)
    default:
      throw new RangeError('unknown codec')
  }
}

export function compress(codec: Compression, bytes: Buffer): Buffer {
  switch (codec) {
    case 'none':
      return bytes
    case 'gzip':
      return zlib().gzipSync(bytes)
    case 'snappy':
      return snappy().compress(bytes)
    case 'lz4':
      return lz4().compressFrameSync(bytes)
  }
}
