import type { Protection } from '../governance/protection.js'
import type { BlobReference } from '../record/origin.js'
import { ConfigError } from '../support/errors.js'

/** Streams one oversized record to a file. After a failed call, such as on a full disk, the same call may be made again. */
export interface BlobWriter {
  write(bytes: Buffer): Promise<void>
  /** Makes the blob durable. */
  finish(): Promise<BlobReference>
  /** Removes what was written. */
  discard(): Promise<void>
}

/** Writing the same `name` again, as a redelivery does, leaves one blob. */
export function blobWriter(_dataDir: string, _name: string, _protection?: Protection): BlobWriter {
  throw new ConfigError('blobs are not supported yet')
}
