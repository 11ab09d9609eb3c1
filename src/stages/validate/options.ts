import { z } from 'zod'
import { byteSize, filePath, strings } from '../../support/options.js'

/** What the config can ask of every record, and the partners file of one partner's records. */
export const ruleOptions = z.strictObject({
  schema: filePath.optional().describe('A JSON Schema file: draft 6, 7, 2019-09 or 2020-12.'),
  required: strings.optional().describe('Fields that must be there, and neither null nor empty text.'),
  max_size: byteSize.optional().describe('The most bytes that a record may have as it arrived.'),
  ip_addresses: strings.optional().describe('Fields that hold IPv4 or IPv6 addresses.'),
  timestamps: strings
    .optional()
    .describe('Fields that must name one instant. Any that is not ISO 8601 with a zone is rewritten as that, in UTC.'),
  formats: strings.optional().describe('Timestamp formats beside ISO 8601, written as for the `date` processor.'),
  timezone: z.string().optional().describe('The zone of a timestamp that carries none: an IANA name or an offset.'),
  locale: z.string().optional().describe('The language of month names in `formats`, such as `de`.'),
})

export const ruleSetOptions = z.strictObject({
  ...ruleOptions.shape,
  partners: filePath.optional().describe('A JSON or YAML file of further rules for each value of `tenant_field`.'),
  unknown_partners: z
    .enum(['allow', 'quarantine'])
    .default('allow')
    .describe('What happens to a record whose tenant is not in `partners`. `allow` applies the common rules.'),
})

export const validateOptions = z.strictObject({
  ...ruleSetOptions.shape,
  after: ruleSetOptions.optional().describe('The same rules, run after the pipeline, for fields that it makes.'),
})

export type RuleOptions = z.output<typeof ruleOptions>
export type RuleSetOptions = z.output<typeof ruleSetOptions>
