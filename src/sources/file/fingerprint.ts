import { createHash, type Hash } from 'node:crypto'
import type { Content } from './content.js'

/** How much of a file's start is compared. A rewrite beyond it is caught by the tail. */
const HEAD_BYTES = 4 * 2 ** 20
/** The length of the lead and of the tail. */
const SAMPLE_BYTES = 1024

/** What has been read of a file, so that a later run can tell whether the file still starts with it. */
export interface SavedFingerprint {
  readonly length: number
  /** The first kilobyte, for finding a copy quickly. Absent for shorter content, which is too easily alike by chance. */
  readonly lead?: string
  readonly head: string
  readonly tail: string
}

function digest(hash: Hash): string {
  return hash.copy().digest('base64url').slice(0, 22)
}

function digestOf(bytes: Buffer): string {
  return digest(createHash('sha256').update(bytes))
}

export async function leadOf(content: Content): Promise<string | undefined> {
  const bytes = await content.read(0, SAMPLE_BYTES)
  return bytes.length < SAMPLE_BYTES ? undefined : digestOf(bytes)
}

export class Fingerprint {
  length = 0
  private lead: string | undefined
  private tail: Buffer = Buffer.alloc(0)
  private readonly head = createHash('sha256')

  /** `undefined` where the content does not start with what was saved. */
  static async verified(saved: SavedFingerprint, content: Content): Promise<Fingerprint | undefined> {
    const fingerprint = new Fingerprint()
    fingerprint.extend(0, await content.read(0, Math.min(saved.length, HEAD_BYTES)))
    if (digest(fingerprint.head) !== saved.head) return undefined
    if (saved.length > HEAD_BYTES) fingerprint.tail = await content.read(saved.length - SAMPLE_BYTES, SAMPLE_BYTES)
    fingerprint.length = saved.length
    return digestOf(fingerprint.tail) === saved.tail ? fingerprint : undefined
  }

  /** Takes in bytes read at `offset`. Any that it has already seen are passed over. */
  extend(offset: number, bytes: Buffer): void {
    const fresh = bytes.subarray(this.length - offset)
    if (fresh.length === 0) return
    if (this.length < HEAD_BYTES) this.head.update(fresh.subarray(0, HEAD_BYTES - this.length))
    if (this.length < SAMPLE_BYTES && this.length + fresh.length >= SAMPLE_BYTES) {
      this.lead = digestOf(Buffer.concat([this.tail, fresh], SAMPLE_BYTES))
    }
    this.tail = Buffer.concat([this.tail, fresh.subarray(-SAMPLE_BYTES)]).subarray(-SAMPLE_BYTES)
    this.length += fresh.length
  }

  /** The last bytes read, which a file that has not been truncated still holds. */
  get lastBytes(): Buffer {
    return this.tail
  }

  save(): SavedFingerprint {
    return { length: this.length, lead: this.lead, head: digest(this.head), tail: digestOf(this.tail) }
  }
}
