import { z } from 'zod'
import { compileDissect } from '../../languages/dissect/dissect.js'
import { defineProcessor } from '../../pipeline/processor.js'
import { under } from '../../support/errors.js'
import { ignoreMissing, sourceField, withString } from '../shared.js'

export const dissectProcessor = defineProcessor({
  name: 'dissect',
  summary: 'Splits text into fields at fixed delimiters, with no regular expression.',
  options: z.object({
    field: sourceField,
    pattern: z.string().describe('Keys and the text between them, such as `%{time} [%{level}] %{message}`.'),
    append_separator: z.string().default('').describe('What goes between the parts of an appended key, `%{+name}`.'),
    ignore_missing: ignoreMissing,
  }),
  create: (options) =>
    withString(
      options,
      under(['pattern'], () => compileDissect(options.pattern, options.append_separator)),
    ),
})
