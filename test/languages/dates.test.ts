import fc from 'fast-check'
import { expect, it } from 'vitest'
import { compileDateFormat } from '../../src/languages/dates/format.js'
import { ISO_MILLIS_PATTERN, isUtcMillisText } from '../../src/languages/dates/iso.js'
import { instantOfMillis, millisOf, ZonedTime } from '../../src/languages/dates/time.js'
import { UTC, zoneOf } from '../../src/languages/dates/zone.js'
import { ConfigError } from '../../src/support/errors.js'

const check = (...parts) => fc.assert(fc.property(...parts), { seed: 11, numRuns: 2000 })
const millis = fc.integer({ min: Date.parse('0001-01-02'), max: Date.parse('9999-12-30') })
const iso = compileDateFormat('ISO8601')
const at = (time, zone = UTC) => new ZonedTime(instantOfMillis(time).seconds, instantOfMillis(time).nanos, zone)

it('agrees with Date on the calendar', () => {
  const { print } = compileDateFormat(ISO_MILLIS_PATTERN)
  check(millis, (time) => {
    const text = new Date(time).toISOString()
    expect([print(at(time)), millisOf(iso.parse(text, UTC, 0))]).toEqual([text, time])
  })
})

it('reuses exactly the texts that rewriting would leave unchanged', () => {
  const { print } = compileDateFormat(ISO_MILLIS_PATTERN)
  check(millis, fc.nat(23), fc.constantFrom(...'0123469/:-TZ.,٣'), (time, place, character) => {
    const whole = new Date(time).toISOString()
    const text = whole.slice(0, place) + character + whole.slice(place + 1)
    const parsed = iso.parse(text, UTC, 0)
    fc.pre(!text.startsWith('00'))
    expect(isUtcMillisText(text)).toBe(parsed !== undefined && print(at(millisOf(parsed))) === text)
  })
})

it('reads back what it writes, in any zone', () => {
  const formats = ['ISO_ZONED_DATE_TIME', 'ISO_INSTANT', 'epoch_second', 'epoch_millis', 'TAI64N', 'G y D A xxxxx'].map(
    (name) => compileDateFormat(name),
  )
  const zones = fc.constantFrom('UTC', '-09:30', 'Europe/Dublin', 'Pacific/Apia')
  check(fc.integer({ min: 0, max: 4e12 }), zones, fc.constantFrom(...formats), (time, zone, { parse, print }) => {
    expect(millisOf(parse(print(at(time, zoneOf(zone))), UTC, 0))).toBe(time)
  })
})

it('says whether a text carried a zone', () => {
  const zoneIn = (text) => iso.parse(text, zoneOf('Asia/Tokyo'), 0).zone?.id
  expect(['2024-05-01T10:00', '2024-05-01T10:00Z', '2024-05-01T10:00-03'].map(zoneIn)).toEqual([
    undefined,
    'Z',
    '-03:00',
  ])
})

it('survives random patterns and texts', () => {
  const pattern = fc.string({ unit: fc.constantFrom(..."GuyYDMLdQwWEecFahKkHmsSAnNVzOXxZp'[]{} -:|8"), maxLength: 8 })
  const text = fc.string({ unit: fc.constantFrom(...'0123456789+-:. Z', 'GMT', 'Jan', '\0', '\ud800', '9'.repeat(20)) })
  check(pattern, text, millis, (source, input, time) => {
    let format: ReturnType<typeof compileDateFormat>
    try {
      format = compileDateFormat(source)
    } catch (error) {
      expect(error).toBeInstanceOf(ConfigError)
      return
    }
    const printed = format.print(at(time, zoneOf('Europe/Lisbon')))
    expect(printed).not.toMatch(/NaN|undefined/)
    for (const parsed of [input, printed].map((each) => format.parse(each, zoneOf('Europe/Lisbon'), time))) {
      if (parsed !== undefined) expect([parsed.seconds, parsed.nanos].every(Number.isSafeInteger)).toBe(true)
    }
  })
})
