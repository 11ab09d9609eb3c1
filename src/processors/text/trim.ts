import { z } from 'zod'
import { defineProcessor } from '../../pipeline/processor.js'
import { mappingOptions } from '../shared.js'
import { mapStrings } from './options.js'

/** Java's `trim`: it takes control characters too, and leaves a no-break space. */
export function javaTrim(text: string): string {
  let start = 0
  let end = text.length
  while (start < end && text.charCodeAt(start) <= 0x20) start++
  while (end > start && text.charCodeAt(end - 1) <= 0x20) end--
  return text.slice(start, end)
}

export const trimProcessor = defineProcessor({
  name: 'trim',
  summary: 'Removes spaces and control characters from both ends of a string, or of each string in a list.',
  options: z.object(mappingOptions),
  create: (options) => mapStrings(options, javaTrim),
})
