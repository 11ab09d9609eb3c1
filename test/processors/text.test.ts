import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { compilePipeline } from '../../src/pipeline/compile.js'
import { catalog } from '../../src/processors/catalog.js'
import { runProcessors } from '../support/pipeline.js'
import { CSV_TEXT, HTML_TEXT, JSON_TEXT, KV_TEXT, SIZE_TEXT, sample, textFrom, URL_TEXT } from '../support/texts.js'

const run = (type, options, f, others = {}) => runProcessors([{ [type]: { field: 'f', ...options } }], { f, ...others })

/** The new value of `f`, or the failure's code. */
function mapped(type, options, f) {
  const { doc, failure } = run(type, options, f)
  return failure?.code ?? doc.f
}

/** The fields beside `f`, or the failure's code. */
function added(type, options, f, others) {
  const { doc, failure } = run(type, options, f, others)
  const { f: _, ...fields } = doc
  return failure?.code ?? fields
}

const KV = { field_split: ' ', value_split: '=' }
const CSV = { target_fields: ['a', 'b', 'c'] }

test.each([
  ['lowercase', {}, ['ÄB', 'C'], ['äb', 'c']],
  ['uppercase', {}, ['a', 1], 'WrongType'],
  ['trim', {}, '\0 a\u00a0\n', 'a\u00a0'],
  ['gsub', { pattern: '(\\d+)-(\\d+)', replacement: '$2/$1' }, '1-2 3-4', '2/1 4/3'],
  ['split', { separator: '\\s*;' }, 'a ;b;;', ['a', 'b']],
  ['split', { separator: ';', preserve_trailing: true }, 'a;', ['a', '']],
  ['join', { separator: '+' }, [1, 'a', [true]], '1+a+[true]'],
  ['join', { separator: '+' }, ['a', null], 'WrongType'],
  ['bytes', {}, ' 3 MB', 3145728],
  ['bytes', {}, '8192pb', 'InvalidSize'],
  ['urldecode', {}, 'a+%2B%C3%A9\ud800', 'a +é\ud800'],
  ['urldecode', {}, '5%', 'InvalidEncoding'],
  ['html_strip', {}, '<h1 a=">">R&amp;D</h1><script>x<y</script><i>!', '\nR&D\n\n!'],
  ['html_strip', {}, '1 < 2 > 0', '1 < 2 > 0'],
  ['json', {}, '\ufeff{"a":/* note */"//"}', { a: '//' }],
  ['json', {}, '{"a":1,"a":2}', 'DuplicateKey'],
  ['json', { allow_duplicate_keys: true }, '{"a":1,"a":2}', { a: 2 }],
  ['json', {}, '200 OK', 'InvalidJson'],
  ['json', { strict_json_parsing: false }, '{"a":"}"} and more', { a: '}' }],
  [
    'redact',
    { patterns: ['%{IP:ip}', '%{EMAILADDRESS:mail}'] },
    'é 192.0.2.1, kim@example.org, ::1',
    'é <ip>, <mail>, <ip>',
  ],
  ['redact', { patterns: ['(?<long>a.*z)', '(?<b>b)', '(?<c>c)'], prefix: '[', suffix: ']' }, '-a b c z-', '-[long]-'],
  ['redact', { patterns: ['(?<n>\\d*)'] }, '😀12😀', '😀<n>😀'],
])('%s %j on %j', (type, options, input, output) => {
  expect(mapped(type, options, input)).toEqual(output)
})

test.each([
  ['kv', KV, 'a=1 a=2 b.c=x=y', { a: ['1', '2'], b: { c: 'x=y' } }],
  ['kv', KV, 'a=1 b', 'NoMatch'],
  ['kv', { ...KV, field_split: ',', trim_key: '\\s', trim_value: '_', strip_brackets: true }, ' a =<_1_>', { a: '1' }],
  [
    'kv',
    { ...KV, target_field: 't', prefix: 'p', include_keys: ['a', 'b'], exclude_keys: ['b'] },
    'a=1 b=2 c=3',
    { t: { pa: '1' } },
  ],
  ['csv', CSV, '"x ""y"", z" , 2,3,4', { a: 'x "y", z', b: ' 2', c: '3' }],
  ['csv', CSV, '1, ,3', { a: '1', c: '3' }],
  ['csv', { ...CSV, empty_value: 0, trim: true, separator: '\t' }, '\t b \tc', { a: 0, b: 'b', c: 'c' }],
  ['csv', CSV, '1,"2', 'InvalidCsv'],
])('%s %j on %j', (type, options, input, output) => {
  expect(added(type, options, input)).toEqual(output)
})

test('keys from the record cannot reach a prototype', () => {
  expect(run('kv', KV, '__proto__.x=1 constructor=2').json).toContain('"__proto__":{"x":"1"},"constructor":"2"')
  const merge = { add_to_root: true, add_to_root_conflict_strategy: 'merge' }
  expect(run('json', merge, '{"__proto__":{"x":1}}').json).toContain(',"__proto__":{"x":1}}')
  expect({}.x).toBeUndefined()
})

test('kv takes its target from a template', () => {
  expect(added('kv', { ...KV, target_field: '{{kind}}' }, 'a=1', { kind: 'k' })).toEqual({ kind: 'k', k: { a: '1' } })
})

test('json adds to the root by either strategy, keeping numbers exact', () => {
  const text = '{"m":{"b":18.0},"_id":"x"}'
  const replaced = run('json', { add_to_root: true }, text, { m: { a: 1 } })
  const merged = run('json', { add_to_root: true, add_to_root_conflict_strategy: 'merge' }, text, { m: { a: 1 } })
  expect(replaced.json).toContain(',"m":{"b":18.0}}')
  expect(merged.json).toContain(',"m":{"a":1,"b":18.0}}')
  expect(merged.record.id).toBe('x')
})

test('redact says when it hid something', () => {
  const trace = (text) => run('redact', { patterns: ['%{INT:n}'], trace_redact: true }, text).record.ingest?._redact
  expect([trace('1'), trace('a')]).toEqual([{ _is_redacted: true }, undefined])
})

describe('uri_parts', () => {
  const none = { scheme: null, domain: null }

  test.each([
    [
      'https://kim:p%40ss@Example.org:8443/a%20b/../c.tar.gz?q=%C3%A9+1#top',
      {
        ...{ scheme: 'https', domain: 'Example.org', port: 8443, path: '/a b/../c.tar.gz', extension: 'gz' },
        ...{ query: 'q=é+1', fragment: 'top', user_info: 'kim:p@ss', username: 'kim', password: 'p@ss' },
      },
    ],
    ['/v1.2/list?', { ...none, path: '/v1.2/list', query: '' }],
    ['//[::1]:80', { scheme: null, domain: '[::1]', port: 80, path: '' }],
    ['http://my_host/', { scheme: 'http', domain: null, path: '/' }],
    ['mailto:kim@example.org', { scheme: 'mailto', domain: null }],
    ['HTTP://my_host/a b%20c', { scheme: 'http', domain: 'my_host', path: '/a b%20c' }],
    ['/a b', 'InvalidUri'],
    ['/100%', 'InvalidUri'],
  ])('%s', (uri, parts) => {
    const result = added('uri_parts', { keep_original: false }, uri)
    expect(result.url ?? result).toEqual(parts)
  })

  test('can move the original', () => {
    const { doc } = run('uri_parts', { target_field: 'u', remove_if_successful: true }, '/')
    expect(doc).toEqual({ u: { ...none, path: '/', original: '/' } })
  })
})

test('only work that can outgrow the record asks for a time budget', () => {
  const needsBudget = (type, options) =>
    compilePipeline('p', { processors: [{ [type]: { field: 'f', ...options } }] }, catalog).needsBudget
  expect([needsBudget('split', { separator: '\\|' }), needsBudget('kv', KV)]).toEqual([false, false])
  expect(needsBudget('kv', { ...KV, target_field: '{{parent}}' })).toBe(true)
  expect(needsBudget('gsub', { pattern: 'a+', replacement: '' })).toBe(true)
  for (const type of ['grok', 'redact']) expect(needsBudget(type, { patterns: ['%{INT:n}'] })).toBe(true)
})

const URI_TEXT = textFrom([...'/:?#@[]%. a1é', '//', 'http:', '%41', '::1'])
const BROKEN_HTML = textFrom([...'<>/"\'= &;!-a', '<a ', '<script>', '<!--', '&#', '<![CDATA['])

test.each([
  ['kv', { ...KV, trim_value: '"', strip_brackets: true }, KV_TEXT],
  ['csv', CSV, CSV_TEXT],
  ['json', { strict_json_parsing: false }, JSON_TEXT],
  ['urldecode', {}, URL_TEXT],
  ['bytes', {}, SIZE_TEXT],
  ['html_strip', {}, fc.oneof(HTML_TEXT, BROKEN_HTML)],
  ['uri_parts', {}, URI_TEXT],
])('%s gives a document or a TRANSFORM failure for random text', (type, options, texts) => {
  for (const text of sample(fc.oneof(texts, texts, fc.string({ unit: 'binary' })), 600)) {
    expect([undefined, 'TRANSFORM']).toContain(run(type, options, text).failure?.failureClass)
  }
})

// Quadratic work on any of these would take hours.
test.each([
  ['html_strip', {}, '>', '<a b="<a " '],
  ['html_strip', {}, '>', "<a b='"],
  ['html_strip', {}, '><a ', '= '],
  ['html_strip', {}, '><script>', '< '],
  ['html_strip', {}, '>', '<!'],
  ['kv', { ...KV, field_split: ';', trim_value: ' ' }, 'a=x', ' '],
  ['kv', KV, '', 'a=1 '],
  ['json', {}, '"', '\\\\'],
  ['json', {}, '', '/**/'],
  ['csv', CSV, '"', '""'],
  ['bytes', {}, '', '0'],
  ['urldecode', {}, '', '%41'],
  ['uri_parts', {}, 'http://', '1.'],
  ['uri_parts', {}, 'http://', '0'],
  ['uri_parts', {}, 'http://', 'a@'],
  ['redact', { patterns: ['%{INT:n}'] }, 'é', '1 '],
])(
  '%s %j finishes on %j followed by many of %j',
  (type, options, start, unit) => {
    const { failure } = run(type, options, `${start}${unit.repeat(300_000)}x`)
    expect([undefined, 'TRANSFORM']).toContain(failure?.failureClass)
  },
  60_000,
)
