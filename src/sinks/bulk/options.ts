import { z } from 'zod'
import { clusterOptions } from '../../cluster/options.js'
import { ConfigError } from '../../support/errors.js'
import { byteSize, duration, positive } from '../../support/options.js'

export const retryOptions = z.strictObject({
  max_attempts: positive
    .default(8)
    .describe('Failures of one record, while others get through, before it is quarantined.'),
  initial_backoff: duration
    .prefault('100ms')
    .describe('The first wait before a retry. It doubles each time, with jitter.'),
  max_backoff: duration.prefault('30s').describe('The longest wait before a retry.'),
  outage_grace: duration.prefault('5m').describe('How long capacity, shard and block errors spend no attempts.'),
  buffer: positive
    .default(20_000)
    .describe('Records that may wait for a retry. One index gets half, and one tenant a quarter.'),
  max_in_flight: positive.default(2000).describe('Records that may be on their way to the server again at one time.'),
})

export type RetryOptions = z.output<typeof retryOptions>

/** Capitals pass, because an alias may have them, and so does date math such as `<logs-{now/d}>`. */
const INDEX_NAME = /^(?:<.+>|[^-_+\\/*?"<>|,#: ][^\\/*?"<>|,#: ]*)$/

export const bulkSinkOptions = clusterOptions.extend({
  index: z
    .string()
    .regex(INDEX_NAME, 'expected one name, with no space or any of \\/*?"<>|,#: and no -, _ or + at its start')
    .default('lazaret')
    .describe('The index, alias or data stream, unless the pipeline sets `_index`.'),
  action: z
    .enum(['index', 'create'])
    .default('index')
    .describe('`create` refuses to replace a document. A data stream gets `create` by itself.'),
  batch_size: byteSize.prefault('2mb').describe('A request is sent when it is this large.'),
  batch_records: positive.default(10_000).describe('A request is sent when it holds this many records.'),
  linger: duration.prefault('10ms').describe('A request that is not full is sent after this long.'),
  concurrency: positive.default(4).describe('Requests in flight at one time.'),
})

export type BulkOptions = z.output<typeof bulkSinkOptions>

/** Each action line names its index, so the cluster would ignore one in the URL. `givenIndex` has no default. */
export function refuseIndexInUrl({ url }: Pick<BulkOptions, 'url'>, givenIndex: unknown): void {
  if (givenIndex === undefined && url?.some((node) => new URL(node).pathname !== '/'))
    throw new ConfigError("a path here is a proxy's prefix, and never the index; set index as well", ['url'])
}
