import { type FileHandle, mkdir, open } from 'node:fs/promises'
import { dirname } from 'node:path'
import { codeOf, FatalError } from './errors.js'

/** Errors that pass when someone frees space or closes files. Any other will not mend by waiting. */
const PASSING = new Set(['ENOSPC', 'EDQUOT', 'EFBIG', 'EIO', 'EMFILE', 'ENFILE', 'EAGAIN', 'EBUSY'])

/** What to throw for a failed write: the error itself where waiting can help, and a `FatalError` where it cannot. */
export function writeError(path: string, error: unknown): Error {
  const code = codeOf(error)
  if (code === undefined) return error as Error
  if (code === 'ENOSPC') return new Error(`the disk that holds ${path} is full`)
  return PASSING.has(code)
    ? new Error(`cannot write ${path} (${code})`)
    : new FatalError(`cannot write ${path} (${code}); check the path and its permissions`)
}

/** Makes a new or renamed file's name durable. */
export async function syncFolder(path: string): Promise<void> {
  if (process.platform === 'win32') return
  const folder = await open(path, 'r')
  await folder.sync().finally(() => folder.close())
}

/** A file of lines that only grows. An append is durable and whole, or it throws and leaves nothing behind. */
export class AppendFile {
  private handle: FileHandle | undefined
  private isRegular = true
  private wasWritten = false
  /** Where to cut back to before the next append, after a failed one. */
  private cutAt: number | undefined

  constructor(
    readonly path: string,
    private readonly mode: number = 0o666,
  ) {}

  async append(bytes: Uint8Array): Promise<void> {
    try {
      this.handle ??= await this.open()
      const { handle } = this
      if (!this.isRegular) return await handle.appendFile(bytes)
      const { size, nlink } = await handle.stat()
      // Nobody could read what is written to a file that has been removed.
      if (nlink === 0 && this.wasWritten) return await this.close().then(() => this.append(bytes))
      this.wasWritten = true
      if (this.cutAt !== undefined && this.cutAt < size) await handle.truncate(this.cutAt)
      else this.cutAt = size
      await handle.appendFile(bytes)
      await handle.datasync()
      this.cutAt = undefined
    } catch (error) {
      throw writeError(this.path, error)
    }
  }

  async close(): Promise<void> {
    const { handle, cutAt } = this
    this.handle = undefined
    this.cutAt = undefined
    this.wasWritten = false
    if (handle === undefined) return
    try {
      if (cutAt !== undefined && cutAt < (await handle.stat()).size) await handle.truncate(cutAt)
    } finally {
      await handle.close()
    }
  }

  private async open(): Promise<FileHandle> {
    await mkdir(dirname(this.path), { recursive: true, mode: this.mode === 0o600 ? 0o700 : 0o777 })
    const handle = await open(this.path, 'a+', this.mode)
    try {
      const stats = await handle.stat()
      this.isRegular = stats.isFile()
      if (this.isRegular) await syncFolder(dirname(this.path))
      if (stats.size > 0) {
        // A crash can cut the last line short. Ending it keeps the lines that follow whole.
        const { buffer } = await handle.read(Buffer.alloc(1), 0, 1, stats.size - 1)
        if (buffer[0] !== 0x0a) await handle.appendFile('\n')
      }
      return handle
    } catch (error) {
      await handle.close()
      throw error
    }
  }
}
