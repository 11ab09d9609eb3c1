import { z } from 'zod'
import { defineProcessor } from '../../pipeline/processor.js'
import { Failure } from '../../record/failure.js'
import type { Field } from '../../record/field.js'
import { absentField, fieldOption, occupiedField } from './options.js'

/** Whether one path lies within the other, as `a` and `a.b` do. */
function overlap({ path: a }: Field, { path: b }: Field): boolean {
  return a.length < b.length ? b[a.length] === '.' && b.startsWith(a) : (a[b.length] ?? '.') === '.' && a.startsWith(b)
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
    const sourceOf = fieldOption(options, 'field')
    const targetOf = fieldOption(options, 'target_field')
    const ignoreMissing = options.ignore_missing
    const override = options.override || options.override_target
    return (record) => {
      const source = sourceOf(record)
      if (source instanceof Failure) return ignoreMissing ? undefined : source
      const value = source.get(record)
      if (value === undefined) return ignoreMissing ? undefined : absentField(source.path)
      const target = targetOf(record)
      if (target instanceof Failure) return target
      if (!override && target.get(record) !== undefined) return occupiedField(target.path)
      if (overlap(source, target)) {
        source.remove(record)
        return target.set(record, value)
      }
      // Setting first keeps the value in place when the target cannot be set.
      const failure = target.set(record, value)
      if (failure === undefined) source.remove(record)
      return failure
    }
  },
})
