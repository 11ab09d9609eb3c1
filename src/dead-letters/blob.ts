import { createHash, randomBytes } from 'node:crypto'
import { type FileHandle, mkdir, open, readdir, rename, rm, stat } from 'node:fs/promises'
import { basename, dirname, resolve } from 'node:path'
import { LockedError } from '../governance/keyring.js'
import type { Protection } from '../governance/protection.js'
import type { BlobReference } from '../record/origin.js'
import { syncFolder, writeError } from '../support/append-file.js'
import { codeOf, LazaretError } from '../support/errors.js'

/** Streams one oversized record to a file. After a failed call, such as on a full disk, the same call may be made again. */
export interface BlobWriter {
  write(bytes: Buffer): Promise<void>
  /** Makes the blob durable. */
  finish(): Promise<BlobReference>
  /** Removes what was written. */
  discard(): Promise<void>
}

/** A plain blob is the record's bytes. A sealed one is a series of sealed frames, each after its 4-byte length. */
const PLAIN = '.blob'
const SEALED = '.sealed'
const UNFINISHED = '.part'
const ABANDONED_MILLIS = 7 * 86_400_000
const FRAME_BYTES = 2 ** 20

function blobFolder(dataDir: string): string {
  return resolve(dataDir, 'blobs')
}

function safeName(name: string): string {
  return name.replace(/[^\w-]/g, '_').slice(0, 200)
}

/** Only the name counts, so a `data_dir` can be moved and a forged reference cannot lead outside it. */
export function blobName({ path }: BlobReference): string {
  return safeName(basename(path).replace(/\.[a-z]+$/, ''))
}

function blobPath(dataDir: string, blob: BlobReference, extension: string): string {
  return resolve(blobFolder(dataDir), blobName(blob) + extension)
}

/** Writing the same `name` again, as a redelivery does, leaves one blob. */
export function blobWriter(dataDir: string, name: string, protection?: Protection): BlobWriter {
  const keyring = protection?.keyring
  const stem = safeName(name)
  const path = resolve(blobFolder(dataDir), stem + (keyring ? SEALED : PLAIN))
  const draft = `${path}.${randomBytes(6).toString('hex')}${UNFINISHED}`
  const hash = createHash('sha256')
  let file: FileHandle | undefined
  let size = 0
  let position = 0
  let isNamed = false

  function framed(bytes: Buffer): Buffer {
    if (keyring === undefined) return bytes
    const frames: Buffer[] = []
    for (let at = 0; at < bytes.length; at += FRAME_BYTES) {
      const sealed = keyring.seal(bytes.subarray(at, at + FRAME_BYTES), `${stem} blob ${size + at}`)
      const length = Buffer.alloc(4)
      length.writeUInt32BE(sealed.length)
      frames.push(length, sealed)
    }
    return Buffer.concat(frames)
  }

  async function withFile(use: (file: FileHandle) => Promise<void>): Promise<void> {
    try {
      if (file === undefined) await mkdir(dirname(path), { recursive: true, mode: 0o700 })
      file ??= await open(draft, 'w', 0o600)
      await use(file)
    } catch (error) {
      throw writeError(path, error)
    }
  }

  return {
    write: (bytes) =>
      withFile(async (file) => {
        const stored = framed(bytes)
        for (let done = 0; done < stored.length; )
          done += (await file.write(stored, done, stored.length - done, position + done)).bytesWritten
        position += stored.length
        size += bytes.length
        hash.update(bytes)
      }),
    async finish(): Promise<BlobReference> {
      await withFile(async (file) => {
        if (!isNamed) await file.datasync().then(() => rename(draft, path))
        isNamed = true
        await rm(resolve(dirname(path), stem + (keyring ? PLAIN : SEALED)), { force: true })
        await syncFolder(dirname(path))
        await file.close()
      })
      return { path, size, sha256: hash.copy().digest('hex') }
    },
    async discard(): Promise<void> {
      await file?.close()
      await rm(draft, { force: true })
    },
  }
}

async function* openFrames(file: FileHandle, name: string, protection?: Protection): AsyncGenerator<Buffer> {
  const next = async (length: number): Promise<Buffer> => {
    const { buffer, bytesRead } = await file.read(Buffer.allocUnsafe(length), 0, length, null)
    return buffer.subarray(0, bytesRead)
  }
  if (protection?.keyring === undefined)
    throw new LockedError('the record is encrypted; add its key under encryption in the config')
  for (let size = 0, length = await next(4); length.length === 4; length = await next(4)) {
    const sealed = await next(Math.min(length.readUInt32BE(), 2 * FRAME_BYTES))
    const plain = protection.keyring.open(sealed, `${name} blob ${size}`)
    size += plain.length
    yield plain
  }
}

/** Streams a blob's original bytes, and throws at the end if they are not the ones that were written. */
export async function* readBlob(dataDir: string, blob: BlobReference, protection?: Protection): AsyncGenerator<Buffer> {
  const sealed = await open(blobPath(dataDir, blob, SEALED)).catch(() => undefined)
  const file =
    sealed ??
    (await open(blobPath(dataDir, blob, PLAIN)).catch((error) => {
      const where = `${blobName(blob)} in ${blobFolder(dataDir)}`
      throw new LazaretError(`cannot read the blob ${where} (${codeOf(error)}); use the data_dir that \`run\` wrote to`)
    }))
  try {
    const hash = createHash('sha256')
    const chunks = sealed
      ? openFrames(file, blobName(blob), protection)
      : file.createReadStream({ highWaterMark: FRAME_BYTES, autoClose: false })
    for await (const chunk of chunks) {
      hash.update(chunk)
      yield chunk
    }
    if (hash.digest('hex') !== blob.sha256)
      throw new LazaretError(`the blob ${blobName(blob)} has been damaged or altered; restore it from a backup`)
  } finally {
    await file.close()
  }
}

export async function removeBlob(dataDir: string, blob: BlobReference): Promise<void> {
  for (const extension of [PLAIN, SEALED]) await rm(blobPath(dataDir, blob, extension), { force: true })
}

/** Removes what writers that crashed had begun. Their records were read again. */
export async function removeAbandonedBlobs(dataDir: string): Promise<void> {
  const folder = blobFolder(dataDir)
  for (const name of await readdir(folder).catch(() => [])) {
    const path = resolve(folder, name)
    const stats = name.endsWith(UNFINISHED) ? await stat(path).catch(() => undefined) : undefined
    if (stats !== undefined && Date.now() - stats.mtimeMs > ABANDONED_MILLIS) await rm(path, { force: true })
  }
}
