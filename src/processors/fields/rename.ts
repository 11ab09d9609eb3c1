import { z } from 'zod'
import { fieldCode } from '../../languages/template/field-template.js'
import { defineProcessor, type Step } from '../../pipeline/processor.js'
import type { Field } from '../../record/field.js'
import { generate, js } from '../../support/codegen.js'
import { templatedFieldOption } from '../field-options.js'
import { absentField, occupiedField } from './options.js'
import { isWithin } from './paths.js'

function overlap(a: Field, b: Field): boolean {
  return isWithin(a.path, b.path) || isWithin(b.path, a.path)
}

export const renameProcessor = defineProcessor({
  name: 'rename',
  summary: 'Moves a field to a new name.',
  options: z.object({
    field: z.string().describe('The field to move. It may be a template.'),
    target_field: z.string().describe('Its new name. It may be a template.'),
    ignore_missing: z.boolean().default(false).describe('Do nothing when `field` is missing.'),
    override: z.boolean().default(false).describe('Replace `target_field` when it exists, instead of failing.'),
    override_target: z.boolean().default(false).describe("OpenSearch's name for `override`."),
  }),
  create(options) {
    const sourceOf = templatedFieldOption(options, 'field')
    const targetOf = templatedFieldOption(options, 'target_field')
    const ignoreMissing = options.ignore_missing
    const override = options.override || options.override_target
    const overlaps =
      sourceOf.constant && targetOf.constant ? overlap(sourceOf.constant, targetOf.constant) : js`${overlap}(from, to)`
    // Setting first keeps the value in place when the target cannot be set.
    return generate<Step>(js`function (r) {
      ${fieldCode(js`from`, sourceOf, ignoreMissing)}
      const value = from.get(r)
      if (value === undefined) return ${ignoreMissing ? undefined : js`${absentField}(from.path)`};
      ${fieldCode(js`to`, targetOf)}
      if (${!override} && to.get(r) !== undefined) return ${occupiedField}(to.path)
      if (${overlaps}) { from.remove(r); return to.set(r, value) }
      const failure = to.set(r, value)
      if (failure === undefined) from.remove(r)
      return failure
    }`)
  },
})
