import { describe, expect, it } from 'vitest'
import { compilePipeline } from '../../src/pipeline/compile.js'
import { detachedRecord } from '../../src/pipeline/detached.js'
import { catalog } from '../../src/processors/catalog.js'
import { runProcessors } from '../support/pipeline.js'

/** Each row is options, a document, and the document or the failure's code. A failure must leave the document alone. */
function cases(type, rows) {
  describe(type, () => {
    it.each(rows)('%j on %j', (options, input, expected) => {
      const { doc, failure } = runProcessors([{ [type]: options }], input)
      expect([failure?.code, doc]).toEqual(typeof expected === 'string' ? [expected, input] : [undefined, expected])
    })
  })
}

cases('set', [
  [
    { field: 'to.{{key}}', value: { '{{key}}': ['{{n}}', 2] } },
    { key: 'k', n: 1 },
    { key: 'k', n: 1, to: { k: { k: ['1', 2] } } },
  ],
  [{ field: 'a', value: 2, override: false }, { a: false }, { a: false }],
  [{ field: 'a', value: 2, override: false }, { a: null }, { a: 2 }],
  [{ field: 'a', value: '{{b}}', ignore_empty_value: true }, {}, {}],
  [{ field: 'a', value: '{{b}}', media_type: 'text/plain' }, { b: '"' }, { a: '"', b: '"' }],
  [{ field: 'a', copy_from: 'b' }, { b: [1] }, { a: [1], b: [1] }],
  [{ field: 'a', copy_from: 'b' }, {}, 'MissingField'],
  [{ field: 'a', copy_from: 'b', ignore_empty_value: true }, {}, {}],
  [{ field: 'a.b', value: 1 }, { a: 'text' }, 'InvalidPath'],
  [{ field: 'a', value: '{{list.1}}' }, { list: [1] }, 'InvalidPath'],
  [{ field: 'a', value: '{{list.1}}', ignore_failure: true }, { list: [1] }, { list: [1] }],
  [{ field: '{{absent}}', value: 1 }, {}, 'InvalidPath'],
])

cases('dissect', [
  [{ field: 'a', pattern: '%{a} %{b}' }, { a: 'x y' }, { a: 'x', b: 'y' }],
  [{ field: 'a', pattern: '%{a} %{b}' }, { a: 'xy' }, 'DissectMismatch'],
  [{ field: 'a', pattern: '%{b}' }, { a: 7 }, 'WrongType'],
  [{ field: 'a', pattern: '%{b}', ignore_missing: true }, { a: null }, { a: null }],
])

cases('append', [
  [{ field: 'a', value: ['y', '{{a}}'] }, { a: 'x' }, { a: ['x', 'y', 'x'] }],
  [{ field: 'a', value: 'x', allow_duplicates: false }, { a: 'x' }, { a: 'x' }],
  [{ field: 'a', value: ['x', 'x', 1, '1'], allow_duplicates: false }, {}, { a: ['x', 1, '1'] }],
  [{ field: 'a', value: { p: 1, q: 2 }, allow_duplicates: false }, { a: [{ q: 2, p: 1 }] }, { a: [{ p: 1, q: 2 }] }],
  [{ field: 'a', copy_from: 'a' }, { a: [1] }, { a: [1, 1] }],
  [{ field: 'a', value: '{{b}}', ignore_empty_values: true }, {}, {}],
])

cases('remove', [
  [{ field: ['a.b', 'list.0'] }, { a: { b: null }, list: [1, 2] }, { a: {}, list: [2] }],
  [{ field: 'a' }, {}, 'MissingField'],
  [{ field: ['{{absent}}', 'x', 'a'], ignore_missing: true }, { a: 1 }, {}],
  [{ keep: ['a.b', 'c'] }, { a: { b: { deep: 1 }, x: 1 }, c: [1], 'd.e': 1, ab: 1 }, { a: { b: { deep: 1 } }, c: [1] }],
  [{ exclude_field: 'a.b' }, { a: { b: 1, x: 1 }, c: 1 }, { a: { b: 1 } }],
  [{ exclude_field: 'a' }, { c: 1, 'd.e': 1 }, 'InvalidPath'],
])

cases('remove_by_pattern', [
  [{ field_pattern: ['tmp*', 'a*b*b'] }, { tmp1: 1, ab: 1, axbb: 1, x: { tmp: 1 } }, { ab: 1, x: { tmp: 1 } }],
  [{ exclude_field_pattern: '*_id' }, { user_id: 1, name: 1 }, { user_id: 1 }],
])

cases('rename', [
  [{ field: 'a', target_field: 'b.c' }, { a: null }, { b: { c: null } }],
  [{ field: 'a', target_field: 'a.raw' }, { a: 'x' }, { a: { raw: 'x' } }],
  [{ field: 'a.a', target_field: 'a', override: true }, { a: { a: { a: 1 } } }, { a: { a: 1 } }],
  [{ field: 'a', target_field: 'ab', override_target: true }, { a: 1, ab: 2 }, { ab: 1 }],
  [{ field: 'a', target_field: 'b' }, { a: 1, b: null }, 'FieldExists'],
  [{ field: 'a.0', target_field: 'b.c' }, { a: [1, 2], b: 'text' }, 'InvalidPath'],
  [{ field: 'a', target_field: 'b' }, {}, 'MissingField'],
  [{ field: 'a', target_field: 'b', ignore_missing: true }, {}, {}],
])

cases('copy', [
  [{ source_field: 'a', target_field: 'a.self' }, { a: { k: 1 } }, { a: { k: 1, self: { k: 1 } } }],
  [{ source_field: 'a', target_field: 'b', remove_source: true }, { a: 1, b: null }, { b: 1 }],
  [{ source_field: 'a', target_field: 'b' }, { a: 1, b: 2 }, 'FieldExists'],
  [
    { source_field: 'a', target_field: 'b', override_target: true },
    { a: 1, b: 2 },
    { a: 1, b: 1 },
  ],
  [{ source_field: 'a', target_field: 'b' }, {}, 'MissingField'],
])

cases('dot_expander', [
  [{ field: 'a.b' }, { 'a.b': [1], a: { b: 0 }, 'c.d': 1 }, { a: { b: [0, 1] }, 'c.d': 1 }],
  [
    { field: '*', path: 'p', override: true },
    { p: { 'a.b': 1, a: { b: 0 }, '.x': 1 } },
    { p: { a: { b: 1 }, '.x': 1 } },
  ],
  [{ field: '*' }, { '_source._index': 'other' }, { _source: { _index: 'other' } }],
  [{ field: '*' }, { 'a.b': 1, 'a.b.': [2, 3], 'a.b..': 4 }, { a: { b: [1, 2, 3, 4] } }],
  [{ field: 'a.b' }, { 'a.b': 1, a: 'text' }, 'InvalidPath'],
  [{ field: '*' }, { [`${'a.'.repeat(300)}a`]: 1 }, 'InvalidPath'],
])

it('dot_expander ends where a script has left one list under both keys', () => {
  const processors = [{ script: "ctx['a.b'] = ctx.a.b" }, { dot_expander: { field: 'a.b' } }]
  expect(runProcessors(processors, { a: { b: [1] } }).doc).toEqual({ a: { b: [1, 1] } })
})

const each = (processor) => ({ field: 'a', processor })
const toLong = { convert: { field: '_ingest._value', type: 'long' } }

cases('foreach', [
  [each({ foreach: { field: '_ingest._value', processor: toLong } }), { a: [['1'], ['2', '3']] }, { a: [[1], [2, 3]] }],
  [each({ append: { field: 'b', value: '{{_ingest._value.k}}' } }), { a: [{ k: 1 }] }, { a: [{ k: 1 }], b: ['1'] }],
  [each({ append: { field: 'a', value: 0 } }), { a: [1, 2] }, { a: [1, 2] }],
  [
    each({ set: { field: '_ingest._key', value: '{{_ingest._value}}' } }),
    { a: { x: 'new', y: '' } },
    { a: { new: 'new' } },
  ],
  [
    each({ append: { field: 'b', value: '{{_ingest._key}}' } }),
    { a: { zeta: 1, k: 2, alpha: 3 } },
    { a: { zeta: 1, k: 2, alpha: 3 }, b: ['zeta', 'alpha', 'k'] },
  ],
  [each(toLong), { a: ['1', 'x'] }, 'InvalidConversion'],
  [each(toLong), { a: '1' }, 'WrongType'],
  [{ ...each(toLong), ignore_missing: true }, { a: null }, { a: null }],
])

cases('sort', [
  [{ field: 'a' }, { a: [10, 9, -1] }, { a: [-1, 9, 10] }],
  [{ field: 'a', order: 'desc', target_field: 'b' }, { a: ['B', 'a'] }, { a: ['B', 'a'], b: ['a', 'B'] }],
  [{ field: 'a' }, { a: [1, 'x'] }, 'WrongType'],
])

describe('convert', () => {
  const convert = (type, json) => runProcessors([{ convert: { field: 'a', type } }], `{"a":${json}}`)

  it.each([
    ['integer', '["200","-0x1f",7]', '[200,-31,7]'],
    ['long', '"9007199254740993"', '9007199254740993'],
    ['double', '["18",18," 1e3 ","-0"]', '[18.0,18.0,1000.0,-0.0]'],
    ['float', '"0.123456789"', '0.12345679'],
    ['boolean', '["TRUE",false]', '[true,false]'],
    ['string', '[18.0,{"k":[1]}]', '["18.0","{k=[1]}"]'],
    ['ip', '["10.0.0.1","::1"]', '["10.0.0.1","::1"]'],
    ['auto', '["false","12","1789113600.123","18.0","n/a",null]', '[false,12,1789113600.123,18.0,"n/a",null]'],
  ])('to %s turns %s into %s', (type, json, expected) => expect(convert(type, json).json).toBe(`{"a":${expected}}`))

  it.each([
    ['integer', '"2147483648"'],
    ['integer', '18.0'],
    ['long', '["1",null]'],
    ['double', '""'],
    ['boolean', '"yes"'],
    ['ip', '"10.0.0.256"'],
  ])('to %s refuses %s', (type, json) => {
    expect(convert(type, json)).toMatchObject({ json: `{"a":${json}}`, failure: { code: 'InvalidConversion' } })
  })
})

describe('reroute', () => {
  const reroute = (options, doc, index = 'logs-generic-my-team') =>
    runProcessors(
      [{ set: { field: '_index', value: index } }, { reroute: options }, { fail: { message: 'ran on' } }],
      doc,
    )

  it('takes the first choice that has a value, cleans it, and updates the fields that name the stream', () => {
    const { record, doc, failure } = reroute(
      { dataset: ['{{absent}}', '{{app}}', 'other'] },
      { app: 'Web-Shop', 'event.dataset': 'old' },
    )
    expect([record.index, failure]).toEqual(['logs-web_shop-my-team', undefined])
    expect(doc).toMatchObject({
      data_stream: { type: 'logs', dataset: 'web_shop', namespace: 'my-team' },
      'event.dataset': 'web_shop',
    })
  })

  it("follows the document's data_stream fields by default", () => {
    expect(reroute({}, { 'data_stream.namespace': 'prod' }).record.index).toBe('logs-generic-prod')
  })

  it('fails on an index that is no data stream, and refuses a name that cannot be one', () => {
    expect(reroute({}, {}, 'plain').failure.code).toBe('InvalidDataStream')
    expect(() => reroute({ dataset: 'Web-Shop' }, {})).toThrow('write "web_shop"')
    expect(() => reroute({ dataset: 'a', destination: 'b' }, {})).toThrow('not both')
  })
})

it('gives each record its own copy of a constant', () => {
  const processors = [{ set: { field: 'a', value: { list: [] } } }, { append: { field: 'a.list', value: 1 } }]
  const { run } = compilePipeline('test', { processors }, catalog)
  const records = [detachedRecord({}), detachedRecord({})]
  for (const record of records) run(record)
  expect(records.map(({ doc }) => doc.a.list)).toEqual([[1], [1]])
})
