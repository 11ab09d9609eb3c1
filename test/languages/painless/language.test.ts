import { readFileSync } from 'node:fs'
import { isProxy } from 'node:util/types'
import { describe, expect, test } from 'vitest'
import { parseJson } from '../../../src/record/json-reader.js'
import { runProcessors } from '../../support/pipeline.js'
import { asScript, CONDITIONS, DOCUMENT, PARAMS, SCRIPTS } from './scripts.js'
import { condition, recordOf, runScript, script } from './support.js'

const answers = JSON.parse(readFileSync(new URL('answers.json', import.meta.url), 'utf8'))

describe.each(Object.entries(SCRIPTS))('%s, as OpenSearch answers', (_subject, sources) => {
  test.each(sources)('%s', (source) => {
    const { json, failure } = runScript(asScript(source), DOCUMENT, PARAMS)
    if (answers[source] === 'error') expect(failure).toMatchObject({ failureClass: 'TRANSFORM', code: 'ScriptError' })
    else {
      expect(failure).toBeUndefined()
      expect(parseJson(json).r).toStrictEqual(parseJson(answers[source]))
    }
  })
})

describe('what only Elasticsearch has', () => {
  test.each([
    ["new CIDR('10.0.0.0/8').contains('10.1.2.3') && !new CIDR('10.0.0.0/8').contains('::1')", true],
    ["[$('m.k', 0), $('m.none.x', 'else'), $('l', 0), field('l').size()]", ['v', 'else', 3, 3]],
    [
      "field('r.a.b').set(1); field('r.c').append(2).append(3); field('m.k').remove(); ctx.r.d = ctx.m.k",
      { a: { b: 1 }, c: [2, 3], d: null },
    ],
    ["Json.dump([1: new HashSet([Json.load('2.0')])])", '{"1":[2.0]}'],
    ["Processors.uriParts('https://example.org:8443/a.txt').port", 8443],
    [
      "Processors.communityId('128.232.110.120', '66.35.250.204', null, 'tcp', 34855, 80, null, null)",
      '1:LQU9qZlK+B5F3KDmev6m5PMibrg=',
    ],
    ["new String('é'.getBytes(StandardCharsets.UTF_8), StandardCharsets.ISO_8859_1)", 'Ã©'],
  ])('%s', (source, expected) => {
    expect(runScript(asScript(source), DOCUMENT).doc.r).toEqual(expected)
  })
})

test.each([
  ["new SimpleDateFormat('ss.SSSSSS')", '"SSSSSS" is not supported in a SimpleDateFormat'],
  ["def m = new TreeMap(String::compareToIgnoreCase); m.a = 1; m.A = 2; ctx.r = '' + m", 'two different keys alike'],
])('%s fails rather than differ from the engines', (source, message) => {
  expect(runScript(source).failure.message).toContain(message)
})

describe('conditions', () => {
  test.each(CONDITIONS)('%s is %s', (source, expected) => {
    expect(condition(source)(recordOf(DOCUMENT))).toBe(expected)
  })

  test('one that returns nothing is false', () => {
    expect(condition('if (!ctx.t) { return true }')(recordOf(DOCUMENT))).toBe(false)
  })

  test.each(['ctx.x.y == null', 'ctx.l.subList(0, 1).clear(); true', 'ctx.n', 'ctx.s > 1'])('%s fails', (source) => {
    expect(condition(source)(recordOf(DOCUMENT))).toMatchObject({ code: 'ScriptError' })
  })

  test('a removed key is absent', () => {
    const record = recordOf({ m: { gone: 1 } })
    record.doc.m.gone = undefined
    const source = "ctx.m.gone == null && !ctx.m.containsKey('gone') && ctx.m.isEmpty() && ctx.m.keySet().size() == 0"
    expect(condition(source)(record)).toBe(true)
  })
})

describe('what a script leaves', () => {
  test('is plain data for the next processor', () => {
    const source =
      "ctx.a = 'x,y'.splitOnToken(','); ctx.s = new HashSet([1]); ctx.c = 'z'.charAt(0); ctx.m = [1: new StringBuilder('b')]"
    const { record, doc } = runProcessors([{ script: { source } }, { append: { field: 'a', value: 'z' } }], {})
    expect(doc).toEqual({ a: ['x', 'y', 'z'], s: [1], c: 'z', m: { 1: 'b' } })
    expect(record.doc.c).toBe('z')
  })

  test('is a plain list in place of a sub-list', () => {
    const { record, doc } = runScript('ctx.part = ctx.all.subList(0, 1)', { all: [1, 2] })
    expect(doc).toEqual({ all: [1, 2], part: [1] })
    expect(isProxy(record.doc.part)).toBe(false)
  })

  test('has the metadata that a walk over ctx met on the record', () => {
    const record = Object.assign(recordOf({ a: 1 }), { index: 'logs', id: 'x' })
    expect(condition('ctx.size() == 3')(record)).toBe(true)
    const source =
      "def copy = new TreeMap(ctx); for (k in copy.keySet()) if (k.endsWith('x')) ctx[k] += '-2'; ctx.r = '' + copy"
    expect(script(source)(record)).toBeUndefined()
    expect(record).toMatchObject({ index: 'logs-2', id: 'x', routing: undefined })
    expect(JSON.stringify(record.doc)).toBe('{"a":1,"r":"{_id=x, _index=logs, a=1}"}')
  })

  test('keeps a date for the next script', () => {
    const sources = ["ctx.t = ZonedDateTime.parse('2026-01-01T00:00:00Z')", 'ctx.t = ctx.t.plusDays(1)']
    const { doc } = runProcessors(
      sources.map((source) => ({ script: { source } })),
      {},
    )
    expect(doc.t).toBe('2026-01-02T00:00:00.000Z')
  })

  test('cannot be a matcher or a stream', () => {
    const { failure, doc } = runScript('ctx.s = [1].stream(); ctx.kept = [1]')
    expect(failure.message).toBe('a Stream cannot be stored in a document')
    expect(doc).toEqual({ kept: [1] })
  })

  test('has metadata on the record and not in the document', () => {
    const record = Object.assign(recordOf({ a: 1 }), { index: 'logs', id: 'x' })
    expect(
      script("ctx._index += '-2'; ctx.was = ctx.remove('_id'); ctx[params.key] = 'r'", { key: '_routing' })(record),
    ).toBeUndefined()
    expect(record).toMatchObject({ index: 'logs-2', id: undefined, routing: 'r' })
    expect(JSON.stringify(record.doc)).toBe('{"a":1,"was":"x"}')
    expect(condition("ctx['_index'] == 'logs-2' && !ctx.containsKey('_id')")(record)).toBe(true)
  })

  test('takes the time from the receipt, so a replay gives the same', () => {
    const source = 'ctx.r = [System.currentTimeMillis(), new Date().getTime()]'
    expect(runProcessors([{ script: { source } }], {}, { receivedAt: 1234 }).doc.r).toEqual([1234, 1234])
  })
})
