import { z } from 'zod'
import { FORMATS } from '../record/origin.js'
import type { Logger } from '../support/log.js'
import { byteSize, filePath, positive, strings } from '../support/options.js'
import { DEFAULT_HIGH_WATER_MARK } from './batch.js'

export const highWaterMark = positive
  .default(DEFAULT_HIGH_WATER_MARK)
  .describe('How many batches of about 64 KB each stream buffers. A stage with regexes or loops holds about four more.')

export const format = z
  .enum(FORMATS)
  .describe('`lines`: the text becomes `message`. `json`: one object per record. `avro`.')

export const maxRecordSize = byteSize
  .prefault('10mb')
  .describe('A larger record is quarantined without being parsed, with all its bytes.')

/** The top-level keys of the config that every source takes. */
export const flowOptions = z.object({
  id_field: strings
    .optional()
    .describe('The field that gives `_id` where the pipeline sets none. A list makes one id of several fields.'),
  tenant_field: z
    .string()
    .min(1)
    .optional()
    .describe('The field that names the tenant, for rules, retries, metrics and triage.'),
  data_dir: filePath.prefault('.lazaret').describe('Holds checkpoints, dead letters and the default recovery store.'),
  high_water_mark: highWaterMark,
})

export const logOption = z
  .custom<Logger>()
  .optional()
  .describe('A logger such as pino. By default, warnings and errors go to standard error.')

/** What each source takes beside its own options. */
export const sourceSettings = flowOptions.extend({
  index: z.string().optional().describe('`_index` as the pipeline first sees it.'),
  log: logOption,
})

export type SourceSettings = z.output<typeof sourceSettings>
