import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { detachedRecord } from '../../src/pipeline/detached.js'
import { parse } from '../../src/stages/parse.js'
import { validateOptions } from '../../src/stages/validate/options.js'
import { compileRules } from '../../src/stages/validate/rules.js'
import { validate } from '../../src/stages/validate/stage.js'
import { workspace } from '../support/cli.js'
import { ListSource, runTopology } from '../support/topology.js'

/** For each payload, the document that was delivered or the code that it was quarantined with. */
async function outcomes(options, payloads) {
  const { docs, letters } = await runTopology(new ListSource(payloads), [parse(), validate(options)])
  return payloads.map((_, i) => letters.find(({ source }) => source.item === i)?.code ?? docs.shift())
}

function reading(rules) {
  const { run } = compileRules(validateOptions.parse({ timestamps: 'at', ...rules }), undefined).before
  return (at) => {
    const record = detachedRecord({ at }, Date.now())
    return run(record)?.code ?? record.doc.at
  }
}

describe('timestamps', () => {
  const london = { formats: 'dd/MM/yyyy HH:mm', timezone: 'Europe/London' }
  test.each([
    [{}, '2026-09-11T08:00:00.123Z', '2026-09-11T08:00:00.123Z'],
    [{}, '2026-09-11T08:00:00+02:00', '2026-09-11T08:00:00+02:00'],
    [{}, '2026-09-11 08:00:00.123456789 +0200', '2026-09-11T06:00:00.123456789Z'],
    [{}, ' 2026-09-11t08:00:00z ', '2026-09-11T08:00:00.000Z'],
    [{}, '2026-02-30T08:00:00Z', 'ImpossibleTimestamp'],
    [{}, '2026-09-11T25:00:00Z', 'ImpossibleTimestamp'],
    [{}, '2026-09-11T08:00:00+25:00', 'ImpossibleTimestamp'],
    [{}, '31/31/2026', 'ImpossibleTimestamp'],
    [{}, '2026-09-11T08:00:00', 'ZonelessTimestamp'],
    [{}, '2026-09-11', 'ZonelessTimestamp'],
    [{}, '03/04/2026 10:00', 'AmbiguousTimestamp'],
    [{}, 1789113600, 'AmbiguousTimestamp'],
    [{}, '25/12/2026', 'InvalidTimestamp'],
    [{}, 'yesterday', 'InvalidTimestamp'],
    [{}, '', 'InvalidTimestamp'],
    [{}, { a: 1 }, 'InvalidTimestamp'],
    [{}, null, null],
    [{ timezone: '+02:00' }, ['2026-09-11T08:00:00'], ['2026-09-11T06:00:00.000Z']],
    [{ formats: 'UNIX' }, 1789113600, '2026-09-11T08:00:00.000Z'],
    [{ formats: 'UNIX' }, 1789113600000, 'ImpossibleTimestamp'],
    [{ formats: 'dd/MM/yyyy HH:mm' }, '03/04/2026 10:00', 'ZonelessTimestamp'],
    [{ formats: 'd MMMM yyyy', locale: 'de', timezone: 'UTC' }, '3 März 2026', '2026-03-03T00:00:00.000Z'],
    [london, '03/04/2026 10:00', '2026-04-03T09:00:00.000Z'],
    [london, '2026-04-03T10:00:00Z', '2026-04-03T10:00:00Z'],
    [london, '31/04/2026 10:00', 'ImpossibleTimestamp'],
    [london, '29/03/2026 01:30', 'ImpossibleTimestamp'],
    [london, '29/03/2026 02:30', '2026-03-29T01:30:00.000Z'],
    [london, '25/10/2026 01:30', 'AmbiguousTimestamp'],
  ])('%j reads %j as %j', (rules, given, expected) => {
    expect(reading(rules)(given)).toEqual(expected)
  })

  test('a local time is given its own instant, or is refused as ambiguous', () => {
    const read = reading({ timezone: 'America/New_York' })
    const clock = new Intl.DateTimeFormat('sv', {
      timeZone: 'America/New_York',
      dateStyle: 'short',
      timeStyle: 'medium',
    })
    const nearChange = fc.integer({ min: -9000, max: 9000 }).map((offset) => Date.UTC(2026, 10, 1, 6) / 1000 + offset)
    fc.assert(
      fc.property(fc.oneof(nearChange, fc.integer({ min: 0, max: 2e9 })), (seconds) => {
        const local = (shift) => clock.format((seconds + shift) * 1000)
        const isRepeated = local(0) === local(3600) || local(0) === local(-3600)
        expect(read(local(0))).toBe(isRepeated ? 'AmbiguousTimestamp' : new Date(seconds * 1000).toISOString())
      }),
      { seed: 1 },
    )
  })
})

test('a field is found in lists of objects and under dotted keys, as a mapping finds it', async () => {
  const [local, utc] = ['2026-09-11T08:00:00', '2026-09-11T06:00:00.000Z']
  const shapes = (at) => [{ a: [{ b: { at: utc } }, { b: [{ at }] }] }, { 'a.b': { at } }, { a: { 'b.at': at } }]
  const rules = { timestamps: 'a.b.at', timezone: '+02:00' }
  expect(await outcomes(rules, shapes(local))).toEqual(shapes(utc))
  expect(await outcomes(rules, shapes('soon'))).toEqual(Array(3).fill('InvalidTimestamp'))
})

test('required fields, addresses and size', async () => {
  const rules = { required: 'a.b', ip_addresses: 'client.ip', max_size: 60 }
  const good = { 'a.b': 0, client: { ip: ['::1', '10.0.0.1'] } }
  const a = { b: false }
  expect(
    await outcomes(rules, [
      good,
      { a: { b: null } },
      { a: { b: '' } },
      { a, client: { ip: '10.0.0.256' } },
      { a, 'client.ip': 'example.org' },
      { a, pad: 'é'.repeat(25) },
    ]),
  ).toEqual([good, 'MissingField', 'MissingField', 'InvalidIpAddress', 'InvalidIpAddress', 'TooLarge'])
})

describe('JSON Schema', () => {
  test('sees every kind of number, and follows references to files', async () => {
    const dir = workspace({
      'schema.json': {
        $schema: 'https://json-schema.org/draft/2020-12/schema',
        required: ['constructor'],
        properties: {
          amount: { $ref: 'money.json' },
          id: { type: 'integer', minimum: 1 },
          code: { pattern: '^a\\-b$' },
        },
      },
      'money.json': { type: 'number', multipleOf: 0.01 },
    })
    const payloads = ['18.0', '19.99', '1234567890.07', '0.001', '"1"'].map(
      (amount) => `{"constructor":1,"id":9007199254740993,"code":"a-b","amount":${amount}}`,
    )
    const results = await outcomes({ schema: `${dir}/schema.json` }, [...payloads, '{}'])
    expect(results.map((result) => result.amount ?? result)).toEqual([
      18,
      19.99,
      1234567890.07,
      ...Array(3).fill('SchemaViolation'),
    ])
  })

  test('takes a removed key as absent', () => {
    const dir = workspace({ 'schema.json': { additionalProperties: false } })
    const { run } = compileRules(validateOptions.parse({ after: { schema: `${dir}/schema.json` } }), undefined).after
    expect(run(detachedRecord({ gone: undefined }, 0))).toBeUndefined()
    expect(run(detachedRecord({ here: 1 }, 0)).message).toContain('such as [here]')
  })

  test('a runaway pattern times out alone', async () => {
    const dir = workspace({ 'schema.json': { properties: { a: { pattern: '^(a+)+$' } } } })
    const payloads = [{ a: 'a' }, { a: `${'a'.repeat(50)}!` }, { a: 'aa' }]
    expect(await outcomes({ schema: `${dir}/schema.json`, budget: 100 }, payloads)).toEqual([
      payloads[0],
      'BudgetExceeded',
      payloads[2],
    ])
  })

  test.each([
    ['properties:\n  a:\n    type: text\n', /schema.yaml:3: properties.a.type: .*string/],
    ['$ref: absent.json\n', /save that schema in a file/],
    ['$ref: "#/definitions/absent"\n', /can't resolve reference/],
    ['$schema: http://json-schema.org/draft-04/schema#\n', /schema.yaml:1: \$schema: this draft is not supported/],
  ])('a mistake in %j is explained', (text, message) => {
    expect(() => validate({ schema: `${workspace({ 'schema.yaml': text })}/schema.yaml` })).toThrow(message)
  })
})

describe('partners', () => {
  const withPartners = (text) => ({
    timestamps: 'at',
    tenant_field: 'partner',
    partners: `${workspace({ 'partners.yaml': text })}/partners.yaml`,
  })

  test('each has its own reading of one text', async () => {
    const rules = withPartners(
      'uk: { formats: dd/MM/yyyy, timezone: UTC }\n7: { formats: MM/dd/yyyy, timezone: "-05:00", required: ref }\nplain:\n',
    )
    const at = '03/04/2026'
    const payloads = [
      { partner: 'uk', at },
      { partner: 7, at, ref: 1 },
      { partner: 7, at },
      { partner: 'plain', at },
      { at },
    ]
    const results = (await outcomes(rules, payloads)).map((result) => (typeof result === 'string' ? result : result.at))
    expect(results).toEqual([
      '2026-04-03T00:00:00.000Z',
      '2026-03-04T05:00:00.000Z',
      'MissingField',
      'AmbiguousTimestamp',
      'AmbiguousTimestamp',
    ])
    expect(await outcomes({ ...rules, unknown_partners: 'quarantine' }, [{ partner: 'constructor' }])).toEqual([
      'UnknownPartner',
    ])
  })

  test.each([
    ['a: {}\nb:\n  timezone: Mars/Olympus\n', /partners.yaml:3: b.timezone: "Mars\/Olympus" is not a valid timezone/],
    ['a:\n  format: UNIX\n', /partners.yaml:2: a.format: unknown key; did you mean "formats"/],
    ['- a\n', /expected each partner's name/],
  ])('a mistake in %j names its line', (text, message) => {
    expect(() => validate(withPartners(text))).toThrow(message)
  })
})
