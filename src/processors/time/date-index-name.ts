import { z } from 'zod'
import { compileDateFormat } from '../../languages/dates/format.js'
import type { DateFormat } from '../../languages/dates/pattern.js'
import { compileTemplate, isTemplate } from '../../languages/template/template.js'
import { defineProcessor, type Step } from '../../pipeline/processor.js'
import { Failure } from '../../record/failure.js'
import { ConfigError, under } from '../../support/errors.js'
import { memoize } from '../../support/memoize.js'
import { sourceField, withValue } from '../reading.js'
import { dateFormats, dateReader, zoneAndLocale } from './date-reader.js'
import { templatedSetting } from './templated-setting.js'

interface NameFormat extends Pick<DateFormat, 'print'> {
  pattern: string
}

function nameFormat(given: string): NameFormat {
  // The server reads the date back with this pattern. With `YYYY` and no week, it would put a whole year in one index.
  const pattern = /w|'/.test(given) ? given : given.replaceAll('Y', 'y')
  return { pattern, print: compileDateFormat(pattern).print }
}

/** No index has a longer name, and a pattern from a record is compiled while other records wait. */
const LONGEST_TEMPLATED_FORMAT = 255

function nameFormatIfValid(pattern: string): NameFormat | undefined {
  if (pattern.length > LONGEST_TEMPLATED_FORMAT) return undefined
  try {
    return nameFormat(pattern)
  } catch (error) {
    if (error instanceof ConfigError) return undefined
    throw error
  }
}

const validRounding = (unit: string): string | undefined => (/^[yMwdhHms]$/.test(unit) ? unit : undefined)

export const dateIndexNameProcessor = defineProcessor({
  name: 'date_index_name',
  summary:
    'Sets `_index` to a date-math name, such as `<logs-{2026-09-11||/M{yyyy-MM-dd|UTC}}>`, which the server resolves.',
  options: z.object({
    field: sourceField,
    index_name_prefix: z.string().default('').describe('What comes before the date. A template.'),
    date_rounding: z.string().describe('The unit to round down to: `y`, `M`, `w`, `d`, `h`, `m` or `s`. A template.'),
    date_formats: dateFormats.default(["yyyy-MM-dd'T'HH:mm:ss.SSSXX"]),
    ...zoneAndLocale,
    index_name_format: z.string().default('yyyy-MM-dd').describe('How the date is written in the name. A template.'),
  }),
  create(options, { resources }): Step {
    const read = dateReader('date_formats', options.date_formats, options, resources.log)
    const prefix = under(['index_name_prefix'], () => compileTemplate(options.index_name_prefix))
    const roundingOf = templatedSetting('date_rounding', options.date_rounding, validRounding, 'd or M')
    const find = isTemplate(options.index_name_format) ? memoize(nameFormatIfValid, 64) : nameFormat
    const formatOf = templatedSetting('index_name_format', options.index_name_format, find, 'yyyy-MM-dd')
    return withValue(options, (value, record) => {
      const time = read(value, record)
      if (time instanceof Failure) return time
      const rounding = roundingOf(record)
      if (rounding instanceof Failure) return rounding
      const format = formatOf(record)
      if (format instanceof Failure) return format
      record.index = `<${prefix(record)}{${format.print(time)}||/${rounding}{${format.pattern}|${time.zone.id}}}>`
      return undefined
    })
  },
})
