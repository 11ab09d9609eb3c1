/** What a pipeline definition may hold. */
import { z } from 'zod'
import { type Fields, isFields } from '../record/value.js'
import { count } from '../support/options.js'
import { parseOptions } from '../support/parse-options.js'
import type { Processor } from './processor.js'

const processorList = z.array(z.unknown(), { error: 'expected a list of processors' })
const handlerList = processorList.min(1, 'an on_failure list cannot be empty; add a processor or remove the key')

export const commonOptions = z.object({
  if: z
    .union([z.string(), z.looseObject({ source: z.string(), params: z.custom<Fields>(isFields).optional() })], {
      error: 'expected a Painless condition as text; put it in quotes',
    })
    .optional()
    .describe('A Painless condition. The processor runs only where it is true.'),
  tag: z.string().optional().describe('A name for this processor in dead letters and metrics.'),
  description: z.string().optional().describe('A note for readers.'),
  ignore_failure: z.boolean().default(false).describe('Go on with the next processor when this one fails.'),
  on_failure: handlerList.optional().describe('Processors to run when this one fails. The pipeline then goes on.'),
})

export const definitionSchema = z.strictObject({
  description: z.string().nullish(),
  version: z.union([z.number().int(), count], { error: 'expected a whole number' }).nullish(),
  processors: processorList,
  on_failure: handlerList.optional(),
  _meta: z.unknown().optional(),
  deprecated: z.boolean().optional(),
  created_date: z.unknown().optional(),
  created_date_millis: z.unknown().optional(),
  modified_date: z.unknown().optional(),
  modified_date_millis: z.unknown().optional(),
  field_access_pattern: z.literal('classic').optional(),
})

/** An option left empty in YAML is null, which Elasticsearch reads as not given. */
function withoutNulls(options: unknown): unknown {
  return isFields(options) ? Object.fromEntries(Object.entries(options).filter(([, value]) => value !== null)) : options
}

/** Making a schema ready costs far more than checking options against it. */
const schemas = new WeakMap<Processor, z.ZodObject>()

function schemaOf(processor: Processor): z.ZodObject {
  if (!schemas.has(processor))
    schemas.set(processor, z.strictObject({ ...processor.options.shape, ...commonOptions.shape }))
  return schemas.get(processor)!
}

/** A processor's own options and the common ones, checked. A `script` may be given as its source alone. */
export function optionsOf(processor: Processor, given: unknown): z.output<typeof commonOptions> {
  const input = processor.name === 'script' && typeof given === 'string' ? { source: given } : withoutNulls(given)
  return parseOptions(schemaOf(processor), input) as z.output<typeof commonOptions>
}
