import type { z } from 'zod'
import type { Batch } from '../../flow/batch.js'
import type { Failure } from '../../record/failure.js'
import type { Fields } from '../../record/value.js'
import { ConfigError } from '../../support/errors.js'
import type { avroOptions } from './options.js'

export interface AvroDecoder {
  /** Fetches the schemas that the batch needs, waiting out a registry outage. */
  prepare(batch: Batch, signal: AbortSignal): Promise<void>
  decode(bytes: Buffer): Fields | Failure
}

export function avroDecoder(_options: z.output<typeof avroOptions> | undefined): AvroDecoder {
  throw new ConfigError('avro is not supported yet')
}
