import fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { engineDifferences } from '../support/engine.js'
import { runProcessors } from '../support/pipeline.js'

const SEED = 20_260_911
const ZONES = ['UTC', 'Europe/Berlin', 'America/Sao_Paulo', 'Australia/Lord_Howe', 'Asia/Kathmandu', '-03:30', 'GMT+2']
const NANOS = "uuuu-MM-dd'T'HH:mm:ss.SSSSSSSSSXXXXX"

const instants = (count) =>
  fc
    .sample(fc.tuple(fc.integer({ min: 946_684_800, max: 1_700_000_000 }), fc.nat(999_999_999), fc.nat(9)), {
      seed: SEED,
      numRuns: count,
    })
    .map(([seconds, nanos, digits]) => {
      const fraction = String(nanos).padStart(9, '0').slice(0, digits)
      return new Date(seconds * 1000).toISOString().replace('.000', fraction && `.${fraction}`)
    })

const date = (options) => [{ date: { field: 'f', target_field: 't', ...options } }]
const docs = (texts) => texts.map((f) => ({ f }))
const written = (format, options, count) =>
  instants(count).map(
    (f) => runProcessors(date({ formats: ['ISO8601'], output_format: format, ...options }), { f }).doc.t,
  )

/** Each text with one character dropped, doubled or replaced. */
function damaged(texts) {
  const edits = fc.sample(fc.tuple(fc.nat(), fc.nat(2), fc.constantFrom(...'0123569 :-.T')), {
    seed: SEED,
    numRuns: texts.length,
  })
  return texts.map((text, i) => {
    const [place, kind, character] = edits[i]
    const at = place % text.length
    return text.slice(0, at) + ['', text[at].repeat(2), character][kind] + text.slice(at + 1)
  })
}

const LOCAL_FORMATS = [
  'yyyy-MM-dd HH:mm:ss,SSS',
  'EEE MMM ppd HH:mm:ss uuuu',
  'M/d/yy h:mm:ss a',
  'yyyyMMddHHmmssSS',
  'yyyy-DDD kk:mm',
  "dd.MM.uuuu[ 'at' HH:mm[:ss]]",
  'yyyy/MM/dd K:m:s.n a',
  'basic_ordinal_date',
  'strict_date_hour_minute',
  'strict_date_hour_minute_second_fraction',
  'strict_year_month',
  'strict_week_date',
]

const OFFSET_FORMATS = [
  'dd/MMM/yyyy:HH:mm:ss Z',
  'yyyy-MM-dd HH:mm:ssX',
  'yyyy-MM-dd HH:mm:ss xxx',
  'yyyy-MM-dd HH:mm:ss ZZZZZ',
  'yyyy-MM-dd HH:mm O',
  'yyyy-MM-dd HH:mm ZZZZ',
  'strict_date_optional_time',
  'strict_date_optional_time_nanos',
  'strict_date_time_no_millis',
  'basic_date_time_no_millis',
]

describe('date, against the server', () => {
  it.each(ZONES)('reads ISO8601 and epoch counts in %s', async (timezone) => {
    const texts = [...written(NANOS, { timezone: 'Asia/Tehran' }, 100), ...instants(100)]
    const all = [...texts, ...damaged(texts), ...instants(100).map((text) => text.slice(0, -1))]
    expect(await engineDifferences(date({ formats: ['ISO8601'], timezone, output_format: NANOS }), docs(all))).toEqual(
      [],
    )
    for (const [format, count] of [
      ['UNIX', 'epoch_second'],
      ['UNIX_MS', 'epoch_millis'],
      ['epoch_millis', 'epoch_millis'],
    ]) {
      // With no zone, OpenSearch reads `epoch_millis` as the first of January.
      if (format === 'epoch_millis' && timezone === 'UTC') continue
      expect(await engineDifferences(date({ formats: [format], timezone }), docs(written(count, {}, 100)))).toEqual([])
    }
  })

  it.each(['Europe/Berlin', 'America/Sao_Paulo', 'Australia/Lord_Howe'])(
    'settles skipped and repeated times in %s',
    async (timezone) => {
      const days = ['2017-02-18', '2017-03-26', '2017-04-02', '2017-10-01', '2017-10-15', '2017-10-29']
      const times = ['00:00', '00:30', '01:29', '01:30', '01:59', '02:00', '02:15', '02:59', '03:00', '23:30']
      const texts = days.flatMap((day) => times.map((time) => `${day}T${time}`))
      expect(await engineDifferences(date({ formats: ['ISO8601'], timezone }), docs(texts))).toEqual([])
    },
  )

  it.each([...LOCAL_FORMATS, ...OFFSET_FORMATS])('reads %s, whole and damaged', async (format) => {
    const texts = written(format, { timezone: 'America/St_Johns' }, 150)
    // OpenSearch lets `timezone` override an offset in the text.
    const timezone = LOCAL_FORMATS.includes(format) ? 'Europe/Berlin' : undefined
    const options = { formats: [format], output_format: NANOS, ...(timezone && { timezone }) }
    expect(await engineDifferences(date(options), docs([...texts, ...damaged(texts)]))).toEqual([])
  })

  it.each([
    ...LOCAL_FORMATS,
    ...OFFSET_FORMATS,
    'epoch_second',
    'epoch_millis',
    'basic_date_time',
    'basic_week_date',
    'date_time',
    'strict_date_time',
    'strict_date',
    'date_hour_minute_second_millis',
    'ordinal_date_time',
    't_time',
    "YYYY-'W'ww-e",
    'W F Q QQQ D A N VV',
  ])('writes %s', async (format) => {
    for (const timezone of ['UTC', 'Asia/Kathmandu']) {
      const processors = date({ formats: ['ISO8601'], timezone, output_format: format })
      expect(await engineDifferences(processors, docs(instants(100)))).toEqual([])
    }
  })

  it.each(['de', 'fr', 'es', 'ru', 'pt-BR', 'ja', 'nl', 'it', 'pl', 'en-US'])(
    'reads names in the locale %s',
    async (locale) => {
      const names = (width) =>
        new Intl.DateTimeFormat(locale, { day: 'numeric', month: width, weekday: width, timeZone: 'UTC' })
      for (const [width, pattern] of [
        ['long', 'EEEE|MMMM'],
        ['short', 'EEE|MMM'],
      ]) {
        const texts = instants(60).map((text) => {
          const parts = Object.fromEntries(
            names(width)
              .formatToParts(new Date(text))
              .map(({ type, value }) => [type, value]),
          )
          return `${parts.weekday}|${parts.month}${locale === 'ja' ? '月' : ''} ${parts.day} ${text.slice(0, 4)}`
        })
        const processors = date({ formats: [`${pattern} d yyyy`], locale })
        expect(runProcessors(processors, { f: texts[0] }).failure).toBeUndefined()
        expect(await engineDifferences(processors, docs(texts))).toEqual([])
      }
    },
  )

  it.each(ZONES)('names indices in %s', async (timezone) => {
    const options = {
      field: 'f',
      index_name_prefix: 'a-',
      date_rounding: 'M',
      index_name_format: 'yyyy.MM.dd',
      timezone,
    }
    const texts = instants(40).map((text) => new Date(text).toISOString())
    expect(
      await engineDifferences([{ date_index_name: { ...options, date_formats: ['ISO8601'] } }], docs(texts)),
    ).toEqual([])
  })
})

it.each([undefined, 'en', 'en-GB', 'de', 'pt-BR'])(
  'reads weeks as the server does in the locale %s',
  async (locale) => {
    const texts = ['2027-01-1', '2027-02-7', '2026-52-3', '2021-01-1']
    expect(await engineDifferences(date({ formats: ['YYYY-ww-e'], locale }), docs(texts))).toEqual([])
  },
)
