import { z } from 'zod'
import { format, maxRecordSize } from '../../flow/options.js'
import { duration, filePath } from '../../support/options.js'

function compiles(source: string): boolean {
  try {
    return new RegExp(source) instanceof RegExp
  } catch {
    return false
  }
}

const pattern = z.string().refine(compiles, 'this is not a valid regular expression')

const multilineOptions = z
  .strictObject({
    start: pattern.optional().describe('A line that matches starts a record. Other lines join the one before.'),
    continues: pattern.optional().describe('A line that matches joins the one before. Other lines start a record.'),
    timeout: duration.prefault('2s').describe('When following, a record is complete after this long with no new line.'),
  })
  .refine(
    ({ start, continues }) => (start === undefined) !== (continues === undefined),
    'give either start or continues',
  )

export const stdinSourceOptions = z.strictObject({
  format: format
    .exclude(['avro'])
    .default('lines')
    .describe('`lines`: the text becomes `message`. `json`: one object per record.'),
  multiline: multilineOptions.optional().describe('Joins lines into one record, as for stack traces.'),
  max_record_size: maxRecordSize,
})

export const fileSourceOptions = stdinSourceOptions.extend({
  path: z
    .union([filePath.transform((path) => [path]), z.array(filePath).min(1)], {
      error: 'expected a path or a list of paths',
    })
    .describe('A file or a glob, or a list of them. Gzip files are unpacked.'),
  follow: z.boolean().default(false).describe('Keep reading as files grow, rotate, are truncated or appear.'),
  from_start: z.boolean().default(false).describe('Read each file again from its start. Records keep their ids.'),
})

export type FramingOptions = z.output<typeof stdinSourceOptions>
