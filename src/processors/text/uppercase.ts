import { z } from 'zod'
import { defineProcessor } from '../../pipeline/processor.js'
import { mappingOptions } from '../reading.js'
import { mapStrings } from './options.js'

export const uppercaseProcessor = defineProcessor({
  name: 'uppercase',
  summary: 'Turns a string, or each string in a list, to upper case.',
  options: z.object(mappingOptions),
  create: (options) => mapStrings(options, (text) => text.toUpperCase()),
})
