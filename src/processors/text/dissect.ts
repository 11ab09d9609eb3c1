import { z } from 'zod'
import { compileDissect } from '../../languages/dissect/dissect.js'
import { defineProcessor, type Step } from '../../pipeline/processor.js'
import { generate, js } from '../../support/codegen.js'
import { under } from '../../support/errors.js'
import { fieldOption } from '../field-options.js'
import { ignoreMissing, sourceField, withString } from '../reading.js'

export const dissectProcessor = defineProcessor({
  name: 'dissect',
  summary: 'Splits text into fields at fixed delimiters, with no regular expression.',
  options: z.object({
    field: sourceField,
    pattern: z.string().describe('Keys and the text between them, such as `%{time} [%{level}] %{message}`.'),
    append_separator: z.string().default('').describe('What goes between the parts of an appended key, `%{+name}`.'),
    ignore_missing: ignoreMissing,
  }),
  create(options) {
    const dissect = under(['pattern'], () => compileDissect(options.pattern, options.append_separator))
    const source = fieldOption(options, 'field')
    // Text is the common case, and it gets call sites of its own.
    return generate<Step>(js`function (r) {
      const given = ${source}.get(r)
      return typeof given === 'string' ? ${dissect}(given, r) : ${withString(options, dissect)}(r)
    }`)
  },
})
