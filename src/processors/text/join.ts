import { z } from 'zod'
import { defineProcessor } from '../../pipeline/processor.js'
import { failed } from '../../record/failure.js'
import { textOf } from '../../record/value-text.js'
import { mappingOptions, mapValue, wrongType } from '../reading.js'

export const joinProcessor = defineProcessor({
  name: 'join',
  summary: 'Joins the items of a list into one string.',
  options: z.object({ ...mappingOptions, separator: z.string().describe('The text between items.') }),
  create: (options) =>
    mapValue(options, (value) => {
      if (!Array.isArray(value)) return wrongType(options.field, value, 'list')
      if (value.includes(null))
        return failed('WrongType', `field [${options.field}] holds a null, which cannot be joined`)
      return value.map(textOf).join(options.separator)
    }),
})
