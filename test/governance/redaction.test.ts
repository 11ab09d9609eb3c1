import fc from 'fast-check'
import { expect, test } from 'vitest'
import { redactedJson } from '../../src/fixtures/redaction.js'
import { protectionOf } from '../../src/governance/protection.js'
import { causeOf } from '../../src/recovery/cause.js'
import { previewOf } from '../../src/recovery/views.js'
import { finishesWithin } from '../../src/support/interrupt.js'

const { redactor } = protectionOf()
const message = (text, payload, using = redactor) =>
  using.messages([{ message: text, payload: Buffer.from(payload) }])[0]
/** Put together here, so that the file holds nothing that a secret scanner would take for real. */
const key = (prefix) => `${prefix}${'A1B2C3D4'.repeat(2)}`

/** The secret is between ‹ and ›. */
const SECRETS = [
  '{"user":"a","password":"‹hun ter\\"2›","n":1}',
  '{"Client_Secret" : ‹12345›',
  '{"m":"{\\"accessToken\\":\\"‹abc›\\",\\"b\\":1}"}',
  '{"credentials":{‹"user":"a","pw":"b"›}}',
  'GET /?a=1&api_key=‹zzz›&b=2',
  "pwd='‹a b c›' next",
  '<passwd>‹abc›</passwd>',
  'x|X-Api-Key: ‹abc›|y',
  'cvv=‹123›',
  'pin: ‹1234›',
  'Authorization: ‹Basic dXNlcjpwYXNz›',
  'sent bearer ‹abc.def-ghi› twice',
  'postgres://app:‹p@ss›@db/x',
  `‹${key('eyJ')}.${key('eyJ')}.sig›`,
  ...['AKIA', 'ghp_', 'github_pat_', 'glpat-', 'xoxb-', 'sk_live_', 'rk_test_', 'whsec_', 'npm_', 'sk-', 'AIza'].map(
    (prefix) => `a ‹${key(prefix)}› b`,
  ),
  '-----BEGIN RSA PRIVATE KEY-----‹\nMIIabc+/=\n›-----END',
  'paid|‹4111111111111111›|200',
  'order 77 ‹4111 1111 1111 1111› 12/25',
  'amex ‹3782-822463-10005›',
  '{"password":"‹cut short›',
  '{"pin":‹1234›,"n":1}',
  '{"auth":{‹"a":{"b":"}"},"c":"hunter2"›},"n":1}',
  '{"tokens":[‹["a"],"hunter2"›],"n":1}',
]

test.each(SECRETS)('hides %j, in the text and where a message repeats it', (marked) => {
  const text = marked.replace(/[‹›]/g, '')
  const hidden = marked.replace(/‹.*›/s, '«redacted»')
  expect(redactor.text(text)).toBe(hidden)
  expect(redactor.text(hidden)).toBe(hidden)
  expect(message(`cannot use (${/‹(.*)›/s.exec(marked)[1]})`, text)).toBe('cannot use («redacted»)')
})

test.each([
  '2026-09-11T08:00:00.123Z|checkout-api|INFO|tenant-7|200|18.2',
  '{"time":1789113600123,"id":4111111111111112,"author":"a","shipping":"x","passed":true}',
  'basic authentication failed for the task-scheduler-service at http://host:9200/a@b',
])('leaves %j alone', (text) => expect(redactor.text(text)).toBe(text))

test.each([
  ['{"password":"p\\u00e4ss\\/1"}', 'päss/1'],
  ['user=a,password=hunter2,n=1', 'hunter2'],
  ['Server=db;Pwd=hunter2;Port=1', 'hunter2'],
])('hides a secret of %j as a parser reads it', (payload, parsed) =>
  expect(message(`unable to convert [${parsed}] to integer`, payload)).toBe(
    'unable to convert [«redacted»] to integer',
  ),
)

test('hides all of a long secret', () =>
  expect(redactor.text(`{"token":"${'x'.repeat(9000)}","n":1}`)).toBe('{"token":"«redacted»","n":1}'))

test('redacted JSON is still JSON, whatever a telling name holds', () =>
  fc.assert(
    fc.property(fc.jsonValue(), fc.constantFrom(0, 2), (password, indent) => {
      const json = JSON.stringify({ password, card: -4111111111111111, n: 1, last: { password } }, null, indent)
      expect(JSON.parse(redactedJson(redactor, json))).toMatchObject({ card: '«redacted»', n: 1 })
    }),
    { seed: 4, numRuns: 300 },
  ))

test('hides a secret that also stands under an innocent name', () => {
  const text = '{"amount":"correct-horse","password":"correct-horse"}'
  expect(previewOf(redactor, Buffer.from(text), 15).text).toBe('{"amount":"«redacted»')
  expect(redactor.text(text)).not.toContain('horse')
})

test('hides the value that a server quotes for a field with a telling name', () => {
  const text = "failed to parse field [user.password] of type [long]. Preview of field's value: 'it's me'"
  expect(message(text, "a|it's me")).toBe(text.replace("it's me", '«redacted»'))
})

test('hides a secret that a message has cut short, and keeps the cause the same', () => {
  expect(message('bad [abcdefghijklmnop…]', 'token=abcdefghijklmnopqrstuvwxyz')).toBe('bad [«redacted»…]')
  expect(causeOf(message('cannot convert [token=abc] to long', 'token=abc'))).toBe('cannot convert […] to long')
})

test("applies users' fields and patterns, and hides a text on which a pattern runs away", () => {
  const own = protectionOf({
    redact: { fields: ['user.id', 'geheimnis'], patterns: ['(?i)emp-\\d+', '(a+)+b'] },
  }).redactor
  expect(own.texts(['EMP-12 id=7', `${'a'.repeat(60)}!`, 'fine'])).toEqual([
    '«redacted» id=«redacted»',
    '«redacted»',
    'fine',
  ])
  expect(message('bad [xyz]', '{"geheimnis":"xyz"}', own)).toBe('bad [«redacted»]')
  expect(() => protectionOf({ redact: { patterns: ['('] } })).toThrow(/regular expression/)
})

test('finishes on half a megabyte of any near miss, which a quadratic scan would not', () => {
  const units = [
    'password',
    'token="',
    'token=]',
    '1 ',
    '4111 ',
    '://a:',
    'eyJ-',
    'Basic ',
    'bearer ',
    'sk-',
    "' ",
    '[',
    '\\"',
  ]
  for (const unit of [...units, 'PRIVATE KEY-----', 'cookie: ', 'a']) {
    const text = `token] ${unit.repeat(2 ** 19 / unit.length)}`
    expect(
      finishesWithin(20_000, () => redactor.text(text) + message(text.slice(0, 1024), text)),
      unit,
    ).toBe(true)
  }
})

test('a preview never shows part of a card number, wherever it is cut and whatever bytes surround it', () => {
  const around = fc.record({ before: fc.nat(300), hidden: fc.oneof(fc.nat(240), fc.nat(1400)), binary: fc.boolean() })
  const property = fc.property(around, ({ before, hidden, binary }) => {
    const text = `token=${'t'.repeat(hidden)} ${'é'.repeat(before >> 1)} 4111111111111111 ${'z'.repeat(2000)}`
    const preview = previewOf(redactor, Buffer.concat([Buffer.from(binary ? [255] : []), Buffer.from(text)]), 240)
    expect(preview.encoding).toBe(binary ? 'hex' : 'text')
    expect(preview.text).not.toMatch(binary ? /34 31/ : /41/)
  })
  fc.assert(property, { seed: 1, numRuns: 2000 })
})

test('no value in a message splits its cause, and field names do', () => {
  const shapes = [
    (value) => `unable to convert [${value}] to integer`,
    (value) => `[1:${value.length}] failed to parse field [n] of type [long] in document with id '${value}'`,
    (value) => `queue has ${value.length} tasks at node-${value.length}`,
  ]
  const property = fc.property(fc.string(), (value) =>
    shapes.every((shape) => causeOf(shape(value)) === causeOf(shape('x'))),
  )
  fc.assert(property, { seed: 1, numRuns: 2000 })
  expect(causeOf('index [logs-7] blocked by: [FORBIDDEN/8/index write (api)];')).toBe('index blocked: index write')
  expect(causeOf('failed to parse field [a] of type [long]')).not.toBe(
    causeOf('failed to parse field [b] of type [long]'),
  )
})
