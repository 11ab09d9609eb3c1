import { z } from 'zod'
import { type MediaType, mediaType } from '../../languages/template/template.js'
import { compileValueTemplate } from '../../languages/template/value-template.js'
import type { Failure } from '../../record/failure.js'
import { field } from '../../record/field.js'
import type { IngestRecord } from '../../record/record.js'
import { deepCopy, type Value } from '../../record/value.js'
import { under } from '../../support/errors.js'
import { missingField } from '../reading.js'
import { exactlyOne } from './options.js'

/** The options by which `set` and `append` are given their value. */
export const valueOptions = {
  value: z.custom<Value>().optional().describe('The value. Any string in it may be a template.'),
  copy_from: z.string().optional().describe('A field whose value is copied, in place of `value`.'),
  media_type: mediaType,
}

interface ValueOptions {
  value?: Value
  copy_from?: string
  media_type: MediaType
}

/** Gives a value that the record may keep. A missing `copy_from` field is `null` where `missingIsNull`. */
export function valueSource(options: ValueOptions, missingIsNull: boolean): (record: IngestRecord) => Value | Failure {
  if (exactlyOne(options, ['value', 'copy_from']) === 'value')
    return under(['value'], () => compileValueTemplate(options.value!, options.media_type))
  const source = under(['copy_from'], () => field(options.copy_from!))
  return (record) => {
    const value = source.get(record)
    if (value !== undefined) return deepCopy(value)
    return missingIsNull ? null : missingField(source.path, value)
  }
}
