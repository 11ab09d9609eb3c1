import { z } from 'zod'
import { defineProcessor } from '../../pipeline/processor.js'
import { Failure, failed } from '../../record/failure.js'
import { deepCopy } from '../../record/value.js'
import { templatedFieldOption } from '../field-options.js'
import { absentField, occupiedField } from './options.js'

export const copyProcessor = defineProcessor({
  name: 'copy',
  summary: 'Copies a field, with all that it holds, to another field.',
  options: z.object({
    source_field: z.string().describe('The field to copy. It may be a template.'),
    target_field: z.string().describe('Where the copy goes. It may be a template.'),
    ignore_missing: z.boolean().default(false).describe('Do nothing when `source_field` is missing.'),
    override_target: z
      .boolean()
      .default(false)
      .describe('Replace `target_field` when it has a value, instead of failing.'),
    remove_source: z.boolean().default(false).describe('Remove `source_field` afterwards.'),
  }),
  create(options) {
    const { ignore_missing, override_target, remove_source } = options
    const sourceOf = templatedFieldOption(options, 'source_field')
    const targetOf = templatedFieldOption(options, 'target_field')
    return (record) => {
      const source = sourceOf(record)
      if (source instanceof Failure) return ignore_missing ? undefined : source
      const value = source.get(record)
      if (value === undefined) return ignore_missing ? undefined : absentField(source.path)
      const target = targetOf(record)
      if (target instanceof Failure) return target
      if (source.path === target.path)
        return failed('InvalidPath', 'source field path and target field path cannot be same')
      if (!override_target && (target.get(record) ?? null) !== null) return occupiedField(target.path)
      const failure = target.set(record, deepCopy(value))
      if (failure === undefined && remove_source) source.remove(record)
      return failure
    }
  },
})
