import { z } from 'zod'
import { clusterOptions } from '../cluster/options.js'
import { duration, filePath, strings } from '../support/options.js'

export const enrichPolicy = z
  .strictObject({
    type: z
      .enum(['match', 'range'])
      .default('match')
      .describe('`match` finds rows whose key equals the value, and `range` finds rows whose range holds it.'),
    file: filePath.optional().describe('A `.csv`, `.tsv` or JSON Lines file that holds the table.'),
    index: strings.optional().describe('The indices that hold the table.'),
    cluster: clusterOptions.optional().describe('With `index`, the cluster that holds it.'),
    query: z.record(z.string(), z.unknown()).optional().describe('With `index`, a query that selects the rows.'),
    match_field: z.string().min(1).describe("The table's key column."),
    enrich_fields: strings.optional().describe('The columns to copy beside `match_field`. By default, all.'),
    key_type: z
      .enum(['keyword', 'long', 'double', 'date', 'ip'])
      .optional()
      .describe(
        'What keys are. A record whose key is not of this type fails. By default `keyword` for `match`, and what the table holds for `range`.',
      ),
    required: z.boolean().default(false).describe('Fail a record whose key matches no row.'),
    refresh: duration
      .optional()
      .describe(
        'How often the table is read again: by default `30s` for a file that has changed, and `5m` for an index. `0` reads it once.',
      ),
  })
  .refine(({ file, index }) => (file === undefined) !== (index === undefined), 'give either "file" or "index"')
  .refine(
    ({ index, cluster }) => (index === undefined) === (cluster === undefined),
    'give "index" and "cluster: { url: … }" together',
  )

export type EnrichPolicy = z.output<typeof enrichPolicy>

export const enrichOptions = z.record(z.string(), enrichPolicy)

export type EnrichOptions = z.output<typeof enrichOptions>
