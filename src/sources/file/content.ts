import type { BigIntStats } from 'node:fs'
import { type FileHandle, open } from 'node:fs/promises'
import { createGunzip } from 'node:zlib'
import { codeOf, messageOf } from '../../support/errors.js'
import { UnreadableError } from './unreadable.js'

/** A file's bytes, unpacked if it is gzip. */
export interface Content {
  readonly isPacked: boolean
  /** Fewer bytes than asked for means the end, for now. */
  read(offset: number, length: number): Promise<Buffer>
  close(): Promise<void>
}

const GZIP_MAGIC = '1f8b'
/** Gzip packs at most about a thousand to one, so this also bounds what is unpacked at once. */
const PACKED_READ_BYTES = 32 * 1024

class PlainContent implements Content {
  readonly isPacked = false

  constructor(private readonly handle: FileHandle) {}

  async read(offset: number, length: number): Promise<Buffer> {
    try {
      const { buffer, bytesRead } = await this.handle.read(Buffer.allocUnsafe(length), 0, length, offset)
      // A followed file gives a few bytes at a time, and they should not each hold a large buffer.
      return bytesRead < length / 2 ? Buffer.from(buffer.subarray(0, bytesRead)) : buffer.subarray(0, bytesRead)
    } catch (error) {
      throw new UnreadableError(`reading it failed (${codeOf(error)})`)
    }
  }

  close(): Promise<void> {
    return this.handle.close()
  }
}

class GzipContent implements Content {
  readonly isPacked = true
  private chunks: AsyncIterator<Buffer> | undefined
  /** Unpacked bytes that have not been asked for yet, and their offset. */
  private held: Buffer = Buffer.alloc(0)
  private heldAt = 0

  constructor(private readonly packed: Content) {}

  async read(offset: number, length: number): Promise<Buffer> {
    if (this.chunks === undefined || offset < this.heldAt) await this.rewind()
    const parts: Buffer[] = []
    for (const end = offset + length; this.heldAt < end; ) {
      if (this.held.length === 0) {
        const next = await this.chunks!.next().catch((error) => {
          this.chunks = undefined
          // What came before the damage is given first. The next read meets the damage again.
          if (parts.length > 0) return undefined
          throw new UnreadableError(`its gzip data is damaged or cut short (${messageOf(error)})`)
        })
        if (next === undefined || next.done) break
        this.held = next.value
      }
      const taken = this.held.subarray(0, end - this.heldAt)
      if (this.heldAt + taken.length > offset) parts.push(taken.subarray(Math.max(0, offset - this.heldAt)))
      this.held = this.held.subarray(taken.length)
      this.heldAt += taken.length
    }
    return Buffer.concat(parts)
  }

  async close(): Promise<void> {
    await this.chunks?.return?.()
    await this.packed.close()
  }

  /** A stream that fails forgets what it has buffered, so this one is fed by hand and emptied after each piece. */
  private async *unpack(): AsyncGenerator<Buffer> {
    const gunzip = createGunzip({ chunkSize: 64 * 1024 })
    const unpacked: Buffer[] = []
    let wake = (): void => {}
    const notify = (): void => wake()
    gunzip.on('data', (chunk: Buffer) => unpacked.push(chunk))
    gunzip.on('error', notify).on('end', notify)
    try {
      for (let offset = 0; !gunzip.readableEnded; ) {
        const piece = await this.packed.read(offset, PACKED_READ_BYTES)
        offset += piece.length
        await new Promise<void>((resolve) => {
          wake = resolve
          if (gunzip.readableEnded || gunzip.destroyed) resolve()
          else if (piece.length === 0) gunzip.end()
          else gunzip.write(piece, () => resolve())
        })
        yield* unpacked.splice(0)
        if (gunzip.errored) throw gunzip.errored
      }
      yield* unpacked
    } finally {
      gunzip.destroy()
    }
  }

  private async rewind(): Promise<void> {
    await this.chunks?.return?.()
    this.chunks = this.unpack()
    this.held = Buffer.alloc(0)
    this.heldAt = 0
  }
}

/** What the file system says of a file. */
export interface FileFacts {
  /** The same through renames, and different for a new file that reuses the inode. */
  readonly identity: string
  /** Changes whenever the file is written. */
  readonly stamp: string
  readonly size: number
  readonly modifiedAt: number
}

export function factsOf(stats: BigIntStats): FileFacts {
  const { ino, birthtimeNs, dev, size, mtimeNs, mtimeMs } = stats
  return {
    identity: `${ino}:${birthtimeNs || dev}`,
    stamp: `${size}:${mtimeNs}`,
    size: Number(size),
    modifiedAt: Number(mtimeMs),
  }
}

/** `undefined` where the file has gone. */
export async function openContent(path: string): Promise<{ content: Content; facts: FileFacts } | undefined> {
  let handle: FileHandle
  try {
    handle = await open(path, 'r')
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return undefined
    throw new UnreadableError(`opening it failed (${codeOf(error)})`)
  }
  const plain = new PlainContent(handle)
  const facts = factsOf(await handle.stat({ bigint: true }))
  // A gzip file that is being made may not have its first bytes yet.
  const isPacked = (facts.size < 2 && path.endsWith('.gz')) || (await plain.read(0, 2)).toString('hex') === GZIP_MAGIC
  return { content: isPacked ? new GzipContent(plain) : plain, facts }
}
