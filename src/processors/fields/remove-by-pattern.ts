import { z } from 'zod'
import { defineProcessor } from '../../pipeline/processor.js'
import { keysOf, removeKey } from '../../record/value.js'
import { dottedKeyFailure, exactlyOne, stringList } from './options.js'
import { matchesPieces } from './paths.js'

const patterns = stringList
  .refine(
    (list) => list.every((pattern) => !/^_|[\\/?"<>| ,#:]/.test(pattern)),
    'a pattern cannot start with _ or hold a space or any of \\ / ? " < > | , # :',
  )
  .optional()

export const removeByPatternProcessor = defineProcessor({
  name: 'remove_by_pattern',
  summary: 'Removes top-level fields by name, where `*` stands for any text.',
  options: z.object({
    field_pattern: patterns.describe('The pattern or patterns of the fields to remove.'),
    exclude_field_pattern: patterns.describe('The pattern or patterns of the fields to keep. All others are removed.'),
  }),
  create(options) {
    const option = exactlyOne(options, ['field_pattern', 'exclude_field_pattern'])
    const wildcards = options[option]!.map((pattern) => pattern.split('*'))
    const removesMatches = option === 'field_pattern'
    if (wildcards.length === 0) return () => undefined
    return ({ doc }) => {
      const doomed = keysOf(doc).filter(
        (key) => wildcards.some((pieces) => matchesPieces(pieces, key)) === removesMatches,
      )
      const failure = dottedKeyFailure(doomed)
      if (failure === undefined) for (const key of doomed) removeKey(doc, key)
      return failure
    }
  },
})
