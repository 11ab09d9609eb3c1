import { z } from 'zod'
import { compileDateFormat } from '../../languages/dates/format.js'
import { ISO_MILLIS_PATTERN, isUtcMillisText } from '../../languages/dates/iso.js'
import { zoneOf } from '../../languages/dates/zone.js'
import { isTemplate } from '../../languages/template/template.js'
import { defineProcessor, type Step } from '../../pipeline/processor.js'
import { Failure } from '../../record/failure.js'
import { field } from '../../record/field.js'
import { generate, js } from '../../support/codegen.js'
import { under } from '../../support/errors.js'
import { mapValue, sourceField } from '../reading.js'
import { dateFormats, dateReader, zoneAndLocale } from './date-reader.js'

const READS_ISO = /^(?:ISO8601|iso8601|(?:strict_)?date_optional_time(?:_nanos)?)(?:$|\|\|)/

export const dateProcessor = defineProcessor({
  name: 'date',
  summary:
    'Reads a date and writes it as a timestamp. A date with no year is the latest such date when the record came.',
  options: z.object({
    field: sourceField,
    target_field: z.string().default('@timestamp').describe('Where the timestamp goes.'),
    formats: dateFormats,
    ...zoneAndLocale,
    output_format: z.string().default(ISO_MILLIS_PATTERN).describe('How the timestamp is written.'),
  }),
  create(options, { resources }): Step {
    const read = dateReader('formats', options.formats, options, resources.log)
    const { print } = under(['output_format'], () => compileDateFormat(options.output_format))
    const rewrite = mapValue(options, (value, record) => {
      const time = read(value, record)
      return time instanceof Failure ? time : print(time)
    })
    const keepsUtcText =
      READS_ISO.test(options.formats[0]!) &&
      options.output_format === ISO_MILLIS_PATTERN &&
      zoneOf(options.timezone)?.fixedOffset === 0 &&
      !isTemplate(options.locale)
    if (!keepsUtcText) return rewrite
    return generate<Step>(js`(r) => {
      const v = ${field(options.field)}.get(r)
      return typeof v === 'string' && ${isUtcMillisText}(v) ? ${field(options.target_field)}.set(r, v) : ${rewrite}(r)
    }`)
  },
})
