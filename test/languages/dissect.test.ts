import fc from 'fast-check'
import { expect, it } from 'vitest'
import { compileDissect } from '../../src/languages/dissect/dissect.js'
import { detachedRecord } from '../../src/pipeline/detached.js'
import { ConfigError } from '../../src/support/errors.js'
import { textFrom } from '../support/values.js'

function dissect(pattern, text, separator = '') {
  const record = detachedRecord({})
  return { failure: compileDissect(pattern, separator)(text, record), doc: record.doc }
}

it.each([
  [
    '%{when} [%{log.level}] %{rest}',
    'noon [WARN] disk [sda] low',
    { when: 'noon', log: { level: 'WARN' }, rest: 'disk [sda] low' },
  ],
  ['%{a},%{b},%{c}', ',,', { a: '', b: '', c: '' }],
  ['%{a->} %{} %{?x} %{b}', 'one   two three four', { a: 'one', b: 'four' }],
  ['%{+n/2} %{n} %{+n/1}', 'c a b', { n: 'a_b_c' }],
  ['%{*k}=%{&k}', 'user.name=ann', { user: { name: 'ann' } }],
  ['<%{a}>', '<x> trailing', { a: 'x' }],
  ['%{a} %{b}:%{c}', 'x  y:z', { a: 'x', b: '', c: 'y:z' }],
  ['%{a} %{b}', 'x   ', { a: 'x', b: '' }],
])('splits by %j', (pattern, text, doc) => expect(dissect(pattern, text, '_')).toEqual({ doc, failure: undefined }))

it.each([
  ['%{level} %{message}', 'INFO  indented', { level: 'INFO', message: ' indented' }],
  ['100% %{a}% used', '100% 5% used', { a: '5' }],
  ['→%{a}', '→x', { a: 'x' }],
])('keeps the text that OpenSearch garbles with %j', (pattern, text, doc) =>
  expect(dissect(pattern, text).doc).toEqual(doc),
)

it('sets nothing when the text does not match', () => {
  const { doc, failure } = dissect('%{a}|%{b}|%{c}', 'x|y')
  expect([doc, failure.code]).toEqual([{}, 'DissectMismatch'])
  expect(failure.message).toContain('[x|y]')
})

it.each(['no keys', '%{} %{?a}', '%{+}', '%{a/1}', '%{*a} %{&b}', '%{+?a}', '%{a} '.repeat(2001)])(
  'refuses pattern %#',
  (pattern) => {
    expect(() => compileDissect(pattern)).toThrow(ConfigError)
  },
)

it('compiles a pattern of as many keys as it allows', () => {
  const names = Array.from({ length: 2000 }, (_, i) => `k${i}`)
  expect(Object.values(dissect(names.map((name) => `%{${name}}`).join(','), names.join(',')).doc)).toEqual(names)
})

it('runs any pattern on any text, or refuses it as a mistake', () => {
  const pieces = ['%{a}', '%{b->}', '%{+a}', '%{*k}', '%{&k}', '%{', '->', ...'}%+/1. ,"\\']
  fc.assert(
    fc.property(textFrom(pieces, 6), textFrom([...'x. ,%"']), (pattern, text) => {
      try {
        const { failure, doc } = dissect(pattern, text)
        return failure?.code !== 'DissectMismatch' || Object.keys(doc).length === 0
      } catch (error) {
        return error instanceof ConfigError
      }
    }),
    { seed: 25, numRuns: 5000 },
  )
})
