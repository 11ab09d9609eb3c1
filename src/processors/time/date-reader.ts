import { z } from 'zod'
import { compileDateFormat, firstOf } from '../../languages/dates/format.js'
import { type DateLocale, localeOf, ROOT } from '../../languages/dates/locale.js'
import type { DateFormat } from '../../languages/dates/pattern.js'
import { ZonedTime } from '../../languages/dates/time.js'
import { zoneOf } from '../../languages/dates/zone.js'
import { Failure, failed, quoted } from '../../record/failure.js'
import type { IngestRecord } from '../../record/record.js'
import type { Value } from '../../record/value.js'
import { textOf } from '../../record/value-text.js'
import { ConfigError, under } from '../../support/errors.js'
import { defaultLogger, type Logger } from '../../support/log.js'
import { memoize } from '../../support/memoize.js'
import { templatedSetting } from './templated-setting.js'

export const dateFormats = z
  .array(z.string())
  .min(1)
  .describe('Tried in order: Java patterns, `ISO8601`, `UNIX`, `UNIX_MS`, `TAI64N`, or names such as `epoch_second`.')

export const zoneAndLocale = {
  timezone: z
    .string()
    .default('UTC')
    .describe('The zone of the result, and of a text that carries none: an offset or an IANA name. A template.'),
  locale: z
    .string()
    .default('ROOT')
    .describe(
      'The names and week numbers in the text, such as `de` or `pt-BR`. `ROOT` is English with ISO weeks. A template.',
    ),
}

interface ReaderOptions {
  timezone: string
  locale: string
}

/** The engines pass over a format that is not valid, so working pipelines hold some. One that can never work is refused. */
function usableFormats(key: string, formats: readonly string[], log: Logger): string[] {
  const mistakes: ConfigError[] = []
  const usable = formats.filter((format, i) => {
    try {
      return under([key, i], () => compileDateFormat(format, ROOT))
    } catch (error) {
      if (!(error instanceof ConfigError)) throw error
      mistakes.push(error)
      return false
    }
  })
  if (usable.length === 0) throw mistakes[0]
  for (const { path, message } of mistakes)
    log.warn({ format: formats[path[1] as number] }, `skipping a date format: ${message}`)
  return usable
}

/** Reads a field's value as a time, and gives it in the zone that the options name. */
export function dateReader(
  formatsKey: string,
  formats: readonly string[],
  options: ReaderOptions,
  log: Logger = defaultLogger,
): (value: Value, record: IngestRecord) => ZonedTime | Failure {
  const usable = usableFormats(formatsKey, formats, log)
  const compile = (locale: DateLocale | undefined): DateFormat | undefined =>
    locale && firstOf(usable.map((format) => compileDateFormat(format, locale)))
  const formatOf = templatedSetting(
    'locale',
    options.locale,
    memoize((name: string) => compile(localeOf(name)), 64),
    'de or pt-BR',
  )
  const zoneFor = templatedSetting('timezone', options.timezone, zoneOf, 'Europe/Paris or +02:00')
  return (value, record) => {
    const zone = zoneFor(record)
    if (zone instanceof Failure) return zone
    const format = formatOf(record)
    if (format instanceof Failure) return format
    const text = textOf(value)
    const time = format.parse(text, zone, record.receivedAt)
    if (time === undefined) return failed('InvalidTimestamp', `unable to parse date ${quoted(text)}`)
    return new ZonedTime(time.seconds, time.nanos, zone)
  }
}
