import { z } from 'zod'
import { fieldCode } from '../../languages/template/field-template.js'
import { isTemplate } from '../../languages/template/template.js'
import { defineProcessor, type Step } from '../../pipeline/processor.js'
import { Failure } from '../../record/failure.js'
import { generate, js } from '../../support/codegen.js'
import { templatedFieldOption } from '../field-options.js'
import { valueOptions, valueSource } from './value-source.js'

export const setProcessor = defineProcessor({
  name: 'set',
  summary: 'Sets a field to a value, a template or a copy of another field.',
  options: z.object({
    field: z.string().describe('The field to set. It may be a template.'),
    ...valueOptions,
    override: z.boolean().default(true).describe('Replace a value that is already there and is not null.'),
    ignore_empty_value: z
      .boolean()
      .default(false)
      .describe('Do nothing when the template or `copy_from` gives nothing, null or an empty string.'),
  }),
  create(options) {
    const { value, override, ignore_empty_value } = options
    const target = templatedFieldOption(options, 'field')
    const source = valueSource(options, ignore_empty_value)
    const isConstant = typeof value === 'string' ? !isTemplate(value) : typeof value !== 'object' && value !== undefined
    return generate<Step>(js`function (r) {
      ${fieldCode(js`f`, target)}
      ${override ? js`` : js`if ((f.get(r) ?? null) !== null) return;`}
      const v = ${isConstant ? js`${value}` : js`${source}(r)`};
      ${value === undefined ? js`if (v instanceof ${Failure}) return v;` : js``}
      ${ignore_empty_value && !isConstant ? js`if (v === null || v === '') return;` : js``}
      return f.set(r, v)
    }`)
  },
})
