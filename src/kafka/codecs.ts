import { lazyPackage } from '../support/lazy.js'

const zlib = lazyPackage<typeof import('node:zlib')>('node:zlib')
const lz4 = lazyPackage<{ compressFrameSync(bytes: Buffer): Buffer; decompressFrameSync(bytes: Buffer): Buffer }>(
  'lz4-napi',
)
const zstd = lazyPackage<typeof import('fzstd')>('fzstd')
const snappy = lazyPackage<{ compress(bytes: Buffer): Buffer; uncompress(bytes: Buffer, limit: number): Buffer }>(
  'snappyjs',
)

/** In the order of their numbers in a batch's attributes. */
export const CODECS = ['none', 'gzip', 'snappy', 'lz4', 'zstd'] as const

export type Compression = Exclude<(typeof CODECS)[number], 'zstd'>

/** Producers cut batches at about a megabyte. One that unpacks past this is refused before it can fill memory. */
export const MAX_UNPACKED_BYTES = 256 * 2 ** 20

const XERIAL_MAGIC = Buffer.from('\x82SNAPPY\0', 'latin1')
const XERIAL_HEADER_BYTES = 16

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
      // The format cannot unpack to more than 255 times its size.
      return lz4().decompressFrameSync(bytes)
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
