import { z } from 'zod'
import { type EnrichOptions, type EnrichPolicy, enrichPolicy } from '../../enrich/options.js'
import { openSnapshot } from '../../enrich/snapshot.js'
import { defineProcessor, type ProcessorContext, type Step } from '../../pipeline/processor.js'
import { Failure, failed, quoted } from '../../record/failure.js'
import { deepCopy } from '../../record/value.js'
import { textOf } from '../../record/value-text.js'
import { ConfigError } from '../../support/errors.js'
import { suggest } from '../../support/suggest.js'
import { templatedFieldOption } from '../field-options.js'
import { ignoreMissing, missingField } from '../reading.js'

function namedPolicy(name: string | undefined, { resources }: ProcessorContext): EnrichPolicy {
  if (name === undefined) throw new ConfigError('this key is required; add it', ['policy_name'])
  const policies = (resources.enrich ?? {}) as EnrichOptions
  if (Object.hasOwn(policies, name)) return policies[name]!
  const known = Object.keys(policies)
  const fix = known.length === 0 ? 'define it under "enrich:" in the config' : suggest(name, known)
  throw new ConfigError(`there is no enrich policy "${name}"; ${fix}`, ['policy_name'])
}

export const enrichProcessor = defineProcessor({
  name: 'enrich',
  summary:
    'Copies the matching rows of a table into the record. The table is held in memory and refreshed in the background.',
  options: z.object({
    policy_name: z.string().optional().describe("A policy in the config's `enrich` section."),
    policy: enrichPolicy.optional().describe('The policy itself, in place of one from the config.'),
    field: z.string().describe('The field that holds the key, or a list of keys. A template.'),
    target_field: z.string().describe('Where the row goes. A template.'),
    max_matches: z
      .number()
      .int()
      .min(1)
      .max(128)
      .default(1)
      .describe('Above 1, the result is a list of up to this many rows.'),
    override: z.boolean().default(true).describe('`false` leaves a `target_field` that is already there.'),
    ignore_missing: ignoreMissing,
  }),
  create(options, context): Step {
    const policy = options.policy ?? namedPolicy(options.policy_name, context)
    const name = options.policy_name ?? policy.match_field
    const sourceOf = templatedFieldOption(options, 'field')
    const targetOf = templatedFieldOption(options, 'target_field')
    const snapshot = openSnapshot(name, policy, context)
    return (record) => {
      const source = sourceOf(record)
      if (source instanceof Failure) return source
      const key = source.get(record)
      if (key === undefined || key === null) return options.ignore_missing ? undefined : missingField(source.path, key)
      const { table } = snapshot
      const rows = table.find(key, options.max_matches)
      if (rows === undefined) {
        return failed(
          'InvalidEnrichKey',
          `${quoted(textOf(key))} is not a key of type ${table.keyType} for policy [${name}]`,
        )
      }
      if (rows.length === 0) {
        return policy.required
          ? failed('NoEnrichMatch', `${quoted(textOf(key))} has no match in policy [${name}]`)
          : undefined
      }
      const target = targetOf(record)
      if (target instanceof Failure) return target
      if (!options.override && target.get(record) !== undefined) return undefined
      return target.set(record, deepCopy(options.max_matches === 1 ? rows[0]! : rows))
    }
  },
})
