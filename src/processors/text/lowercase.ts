import { z } from 'zod'
import { defineProcessor } from '../../pipeline/processor.js'
import { mappingOptions } from '../reading.js'
import { mapStrings } from './options.js'

export const lowercaseProcessor = defineProcessor({
  name: 'lowercase',
  summary: 'Turns a string, or each string in a list, to lower case.',
  options: z.object(mappingOptions),
  create: (options) => mapStrings(options, (text) => text.toLowerCase()),
})
