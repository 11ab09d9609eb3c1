import { z } from 'zod'
import { defineProcessor } from '../../pipeline/processor.js'
import { mappingOptions } from '../reading.js'
import { mapStrings, regexOption } from './options.js'

export const gsubProcessor = defineProcessor({
  name: 'gsub',
  summary: 'Replaces each match of a regular expression in a string, or in each string in a list.',
  options: z.object({
    ...mappingOptions,
    pattern: z.string().describe('A Java regular expression.'),
    replacement: z.string().describe('The new text. `$1` stands for a group, and `\\$` for a dollar sign.'),
  }),
  create: (options, context) =>
    mapStrings(options, regexOption('pattern', options.pattern, context).replacer(options.replacement)),
})
