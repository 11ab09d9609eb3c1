import { z } from 'zod'
import { defineProcessor } from '../../pipeline/processor.js'
import { javaTrim } from '../../support/java-trim.js'
import { mappingOptions } from '../reading.js'
import { mapStrings } from './options.js'

export const trimProcessor = defineProcessor({
  name: 'trim',
  summary: 'Removes spaces and control characters from both ends of a string, or of each string in a list.',
  options: z.object(mappingOptions),
  create: (options) => mapStrings(options, javaTrim),
})
