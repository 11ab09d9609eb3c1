import type { BlobWriter } from '../../dead-letters/blob.js'
import type { BlobReference } from '../../record/origin.js'

/** Where oversized records go. */
export interface Spill {
  readonly limit: number
  open(offset: number): BlobWriter
  /** Repeats a write while the disk is full. */
  persist<T>(write: () => Promise<T>): Promise<T>
}

/** The length of `\r\n`. */
const LINE_ENDING = 2

/** The bytes of a record whose end has not been read. Past the size limit they stream to a blob. */
export class Unfinished {
  size = 0
  private parts: Buffer[] = []
  private blob: BlobWriter | undefined

  constructor(private readonly spill: Spill) {}

  /** `offset` is where the record starts. */
  async add(bytes: Buffer, offset: number): Promise<void> {
    if (bytes.length === 0) return
    // A short piece is copied, or it would keep its whole chunk alive while the input is quiet.
    this.parts.push(bytes.length < 4096 ? Buffer.from(bytes) : bytes)
    this.size += bytes.length
    if (this.size <= this.spill.limit + LINE_ENDING) return
    this.blob ??= this.spill.open(offset)
    const { blob } = this
    const held = Buffer.concat(this.parts)
    // The last bytes wait, because they may turn out to be the line ending.
    this.parts = [held.subarray(-LINE_ENDING)]
    await this.spill.persist(() => blob.write(held.subarray(0, -LINE_ENDING)))
  }

  /** The bytes with their line ending, or the blob without it. */
  async take(): Promise<Buffer | BlobReference> {
    const { blob } = this
    const held = Buffer.concat(this.parts)
    this.parts = []
    this.size = 0
    this.blob = undefined
    if (blob === undefined) return held
    await this.spill.persist(() => blob.write(held.subarray(0, held.toString('latin1').replace(/\r?\n?$/, '').length)))
    return this.spill.persist(() => blob.finish())
  }

  async discard(): Promise<void> {
    await this.blob?.discard()
  }
}
