import { z } from 'zod'
import { defineProcessor, type Step } from '../../pipeline/processor.js'
import { mappingOptions, mapValue, wrongType } from '../reading.js'
import { regexOption } from './options.js'

export const splitProcessor = defineProcessor({
  name: 'split',
  summary: 'Splits a string into a list.',
  options: z.object({
    ...mappingOptions,
    separator: z.string().describe('A Java regular expression, such as `,` or `\\s+`.'),
    preserve_trailing: z.boolean().default(false).describe('Keep empty strings at the end of the list.'),
  }),
  create(options, context): Step {
    const separator = regexOption('separator', options.separator, context)
    const limit = options.preserve_trailing ? -1 : 0
    return mapValue(options, (value) =>
      typeof value === 'string' ? separator.split(value, limit) : wrongType(options.field, value, 'string'),
    )
  },
})
