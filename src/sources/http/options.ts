import { z } from 'zod'
import { listenAddress, listenerOptions } from '../../listener/options.js'
import { byteSize, duration } from '../../support/options.js'

/** A body is held as one string, and V8 has none longer than 512 MB. */
const LARGEST_REQUEST = 500 * 2 ** 20

export const httpSourceOptions = z.strictObject({
  ...listenerOptions.shape,
  listen: listenAddress.prefault('127.0.0.1:9700').describe(listenAddress.description!),
  max_request_size: byteSize
    .pipe(z.number().min(1).max(LARGEST_REQUEST, 'expected 500mb or less'))
    .prefault('100mb')
    .describe('A larger body, before or after it is uncompressed, gets 413.'),
  max_buffered: byteSize
    .prefault('128mb')
    .describe('The bytes of unanswered requests to hold. A request that would pass it gets 429, unless it is alone.'),
  max_wait: duration.prefault('5s').describe('How long a request may wait for its turn before it gets 429.'),
  version: z
    .string()
    .regex(/^\d+\.\d+\.\d+$/, 'expected a version such as 8.19.0')
    .default('8.19.0')
    .describe('The Elasticsearch version that shippers are told, which some check against their own.'),
})
