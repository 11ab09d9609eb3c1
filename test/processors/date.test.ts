import { describe, expect, it, vi } from 'vitest'
import { runProcessors } from '../support/pipeline.js'

const run = (f, options, { receivedAt = '2026-06-15T12:00:00Z', doc = {}, resources = {} } = {}) =>
  runProcessors(
    [{ date: { field: 'f', ...options } }],
    { f, ...doc },
    { receivedAt: Date.parse(receivedAt), resources },
  )
const stamp = (...args) => {
  const { doc, failure } = run(...args)
  return failure?.code ?? doc['@timestamp']
}

describe('date', () => {
  it.each([
    ['ISO8601', '2024-02-29T23:59:59.999Z', '2024-02-29T23:59:59.999Z'],
    ['ISO8601', '2100-02-29T00:00:00.000Z', 'InvalidTimestamp'],
    ['ISO8601', '2024-05-01T01:00:00.98765+0130', '2024-04-30T23:30:00.987Z'],
    ['ISO8601', '2024-05-01T01:00:00+19:00', 'InvalidTimestamp'],
    ['ISO_INSTANT', '2024-05-01T01:00:00Z', '2024-05-01T01:00:00.000Z'],
    ['UNIX', '1.001', '1970-01-01T00:00:01.001Z'],
    ['UNIX', 1714525200.25, '2024-05-01T01:00:00.250Z'],
    ['UNIX', 'NaN', 'InvalidTimestamp'],
    ['UNIX', '1e300', 'InvalidTimestamp'],
    ['epoch_second', 1714525200, '2024-05-01T01:00:00.000Z'],
    ['epoch_millis', '-1.5', '1969-12-31T23:59:59.998Z'],
    ['TAI64N', '@400000000000000b3b023380', '1970-01-01T00:00:01.990Z'],
    ['dd/MMM/YYYY:HH:mm:ss Z', '31/Dec/2018:23:00:00 -0200', '2019-01-01T01:00:00.000Z'],
    ["YYYY-'W'ww-e", '2020-W53-5', '2021-01-01T00:00:00.000Z'],
    ["YYYY-'W'ww-e", '2021-W53-5', 'InvalidTimestamp'],
    ['yyyy-MM-dd hh:mm', '2024-05-01 17:30', '2024-05-01T17:30:00.000Z'],
    ['MMMM d, yyyy', 'August 5, 2024', '2024-08-05T00:00:00.000Z'],
    ['yyyy-MM-dd HH:mm z', '2024-07-01 12:00 CEST', '2024-07-01T10:00:00.000Z'],
    ['yyyy-MM-dd HH:mm z', '2024-07-01 12:00 PDT', '2024-07-01T19:00:00.000Z'],
    ['yyyy-MM-dd HH:mm z', '2024-07-01 12:00 PST', '2024-07-01T19:00:00.000Z'],
    ['yyyy-MM-dd HH:mm z', '2024-07-01 12:00 MST', '2024-07-01T19:00:00.000Z'],
    ['yyyy-MM-dd HH:mm z', '2024-07-01 12:00 GMT+02:00', '2024-07-01T10:00:00.000Z'],
    ['yyyy-MM-dd HH:mm z', '2024-07-01 12:00 XYZ', 'InvalidTimestamp'],
    ['yyyy-MM-dd HH:mm zzzz', '2024-07-01 12:00 Eastern Daylight Time', '2024-07-01T16:00:00.000Z'],
    ['EEE, d MMM yyyy HH:mm:ss x (z)', 'Mon, 1 Jul 2024 12:00:00 -0700 (PDT)', '2024-07-01T19:00:00.000Z'],
    ['EEE MMM [ d][dd] HH:mm:ss uuuu XXX', 'Mon Jul  1 12:00:00 2024 +01:00', '2024-07-01T11:00:00.000Z'],
    ['date_optional_time', '2024-7-1T9:05', '2024-07-01T09:05:00.000Z'],
    ['strict_date', '1999-12-36', 'InvalidTimestamp'],
    ['strict_date||epoch_millis', '86400000', '1970-01-02T00:00:00.000Z'],
  ])('%s reads %s as %s', (format, text, expected) => {
    expect(stamp(text, { formats: [format] })).toBe(expected)
  })

  it.each([
    ['Dec 31 23:59:59', '2027-01-01T00:00:02Z', '2026-12-31T23:59:59.000Z'],
    ['Jan  1 00:00:01', '2026-12-31T23:59:58Z', '2027-01-01T00:00:01.000Z'],
    ['Mar  2 10:00:00', '2026-11-20T00:00:00Z', '2026-03-02T10:00:00.000Z'],
    ['Feb 29 10:00:00', '2025-01-10T00:00:00Z', '2024-02-29T10:00:00.000Z'],
    ['Feb 29 10:00:00', '2027-03-01T00:00:00Z', 'InvalidTimestamp'],
  ])('dates %s, received at %s, as %s', (text, receivedAt, expected) => {
    expect(stamp(text, { formats: ['MMM  d HH:mm:ss', 'MMM dd HH:mm:ss'] }, { receivedAt })).toBe(expected)
  })

  it('honours an offset in the text over the timezone', () => {
    const options = { formats: ['yyyy-MM-dd HH:mm Z'], timezone: 'Asia/Tokyo' }
    expect(stamp('2024-07-01 12:00 +0200', options)).toBe('2024-07-01T19:00:00.000+09:00')
  })

  it('settles an abbreviation with several meanings by the timezone', () => {
    const formats = ['yyyy-MM-dd HH:mm z']
    expect(stamp('2024-01-01 12:00 CST', { formats })).toBe('2024-01-01T18:00:00.000Z')
    expect(stamp('2024-01-01 12:00 CST', { formats, timezone: 'Asia/Shanghai' })).toBe('2024-01-01T12:00:00.000+08:00')
  })

  it('tells seconds from milliseconds when both are listed', () => {
    for (const text of ['1714525200', '1714525200000']) {
      expect(stamp(text, { formats: ['UNIX', 'UNIX_MS'] })).toBe('2024-05-01T01:00:00.000Z')
    }
  })

  it('takes a winter name in summer as written where the timezone keeps it', () => {
    const formats = ['yyyy-MM-dd HH:mm z']
    expect(stamp('2024-07-01 12:00 CST', { formats })).toBe('2024-07-01T17:00:00.000Z')
    expect(stamp('2024-07-01 12:00 CST', { formats, timezone: 'America/Regina' })).toBe('2024-07-01T12:00:00.000-06:00')
  })

  it('takes the zone and the locale from the record', () => {
    const options = { formats: ['d MMMM yyyy'], timezone: '{{tz}}', locale: '{{lang}}' }
    expect(stamp('2 maggio 2024', options, { doc: { tz: 'Europe/Rome', lang: 'it_IT' } })).toBe(
      '2024-05-02T00:00:00.000+02:00',
    )
    expect(stamp('2 maggio 2024', options, { doc: { tz: 'Europe/Nowhere', lang: 'it' } })).toBe('InvalidTimestamp')
    for (const lang of ['??', `it-x${'-private'.repeat(13)}`])
      expect(stamp('2 maggio 2024', options, { doc: { tz: 'UTC', lang } })).toBe('InvalidTimestamp')
  })

  it('writes zone names', () => {
    const options = { formats: ['ISO8601'], timezone: 'Europe/Paris', output_format: 'HH z, zzzz' }
    expect(stamp('2024-07-01T10:00:00.000Z', options)).toBe('12 CEST, Central European Summer Time')
  })

  it('skips a format that is not valid, with a warning, if another is', () => {
    const log = { warn: vi.fn() }
    expect(stamp('0', { formats: ['yyyy-MM-ddTHH', 'UNIX'] }, { resources: { log } })).toBe('1970-01-01T00:00:00.000Z')
    expect(log.warn).toHaveBeenCalledOnce()
  })

  it.each([
    [{ formats: ['yyyy-MM-ddTHH'] }, /single quotes/],
    [{ formats: ["yyyy 'at"] }, /never closed/],
    [{ formats: ['UNIX'], timezone: 'Europe/Pariss' }, /not a valid timezone/],
    [{ formats: ['UNIX'], timezone: 'BST' }, /not a valid timezone/],
    [{ formats: ['UNIX'], locale: 'zz' }, /not a valid locale/],
    [{ formats: ['UNIX'], output_format: 'HHH' }, /no meaning/],
  ])('refuses %j at load', (options, message) => {
    expect(() => run('0', options)).toThrow(message)
  })
})

describe('date_index_name', () => {
  const processors = [
    { date_index_name: { field: 'f', index_name_prefix: '{{app}}-', date_rounding: '{{unit}}', timezone: '+09:00' } },
  ]

  it('sets a date-math name', () => {
    const { record } = runProcessors(processors, { f: '2024-04-30T20:00:00.000Z', app: 'shop', unit: 'M' })
    expect(record.index).toBe('<shop-{2024-05-01||/M{yyyy-MM-dd|+09:00}}>')
  })

  it('fails on a format from the record that no index name could hold', () => {
    const templated = [{ date_index_name: { field: 'f', date_rounding: 'd', index_name_format: '{{format}}' } }]
    const failureOf = (format) => runProcessors(templated, { f: '2024-04-30T20:00:00.000Z', format }).failure?.code
    expect(['yyyy.MM', `${'y||'.repeat(100)}y`].map(failureOf)).toEqual([undefined, 'InvalidTimestamp'])
  })

  it('fails on a unit that the server would refuse', () => {
    expect(runProcessors(processors, { f: '2024-04-30T20:00:00.000Z', unit: 'x' }).failure.message).toMatch(
      /date_rounding/,
    )
  })
})
