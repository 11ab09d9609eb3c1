import { z } from 'zod'
import { clusterOptions } from '../cluster/options.js'
import { accessToken, listenAddress, listenerOptions } from '../listener/options.js'
import { duration, filePath } from '../support/options.js'

/** Elsewhere a bare number is milliseconds. Here, one meant as days would purge the records at once. */
const period = z.union(
  [
    z.literal('never'),
    z
      .string()
      .meta({ title: 'duration' })
      .pipe(duration as z.ZodType<number, string>),
  ],
  {
    error: 'expected a time with its unit, such as 30d, or never',
  },
)

/** A password with an unescaped `/`, `?` or `#` can still parse, with its rest in a part that messages show. */
function isPostgresUrl(text: string): boolean {
  if (!/^postgres(ql)?:\/\//.test(text) || !URL.canParse(text)) return false
  const { pathname, searchParams, hash } = new URL(text)
  return ![pathname, hash, ...searchParams.keys()].some((part) => part.includes('@'))
}

const retentionOptions = z.strictObject({
  resolved: period
    .prefault('30d')
    .describe('How long replayed and discarded records are kept, or `never` to keep them.'),
  pending: period.prefault('never').describe('Purges records that nobody has resolved this long after they failed.'),
})

const failureIndexOptions = clusterOptions.extend({
  index: z
    .string()
    .regex(/^[a-z0-9][a-z0-9._-]{0,199}$/, 'expected an index name in lower case, such as lazaret-failures')
    .default('lazaret-failures')
    .describe("The index. Without `url` or `cloud_id` it is kept in the sink's cluster."),
})

export const recoveryOptions = z.strictObject({
  url: z
    .string()
    .refine(
      isPostgresUrl,
      'expected a URL such as postgres://user:password@host/database, with special characters percent-encoded',
    )
    .optional()
    .describe('A PostgreSQL database. Without it, the store is a SQLite file in `data_dir`.'),
  ca: filePath
    .optional()
    .describe("A PEM file with the authority that signed PostgreSQL's certificate. It turns TLS on."),
  ...listenerOptions.shape,
  listen: listenAddress
    .prefault('127.0.0.1:9601')
    .describe('Where `recover` serves the console and its metrics. Any address but loopback needs a token.'),
  operators: z
    .record(z.string().min(1), accessToken)
    .default({})
    .describe('Console tokens that may reveal, correct, replay and discard, by the name that the audit trail shows.'),
  viewers: z
    .record(z.string().min(1), accessToken)
    .default({})
    .describe('Console tokens that may only read redacted views, by name.'),
  retention: retentionOptions.prefault({}).describe('When `recover` and `dlq purge` remove records.'),
  failure_index: failureIndexOptions
    .optional()
    .describe('Has `recover` keep a redacted copy of each record in Elasticsearch or OpenSearch.'),
})
