import { describe, expect, test } from 'vitest'
import { grok, parse } from '../../src/index.js'
import { standardPatterns } from '../../src/languages/grok/patterns/index.js'
import { ConfigError } from '../../src/support/errors.js'
import { runProcessors } from '../support/pipeline.js'
import { sample, textFrom } from '../support/texts.js'
import { ListSource, runTopology } from '../support/topology.js'

const run = (patterns, f, options = {}) =>
  runProcessors([{ grok: { field: 'f', patterns: [patterns].flat(), ...options } }], { f })

function captured(patterns, text, options) {
  const { doc, failure } = run(patterns, text, options)
  const { f: _, ...fields } = doc
  return failure?.code ?? fields
}

function mistake(patterns, options) {
  try {
    run(patterns, '', options)
  } catch (error) {
    expect(error).toBeInstanceOf(ConfigError)
    return `${error.path.slice(3).join('.')}: ${error.message}`
  }
}

describe('captures', () => {
  test('keep each type and its digits', () => {
    const { json } = run(
      '%{INT:a:int} %{INT:b:long} %{NUMBER:c:float} %{INT:d:double} %{WORD:e:boolean}',
      '7 9007199254740993 0.1 18 TRUE',
    )
    expect(json).toContain('"a":7,"b":9007199254740993,"c":0.1,"d":18.0,"e":true')
  })

  test.each(['2147483648', '0x10', '1.5'])('leave the record alone when %s is no int', (text) => {
    const { doc, failure } = run('%{WORD:a} %{NOTSPACE:b:int}', `x ${text}`)
    expect(failure.code).toBe('InvalidNumber')
    expect(doc).toEqual({ f: `x ${text}` })
  })

  test('of one field make a list where the patterns differ, or with capture_all_matches', () => {
    expect(captured('%{INT:a} %{INT:a}', '1 2')).toEqual({ a: '1' })
    expect(captured('%{INT:a:int} %{WORD:a}', '1 b')).toEqual({ a: [1, 'b'] })
    expect(captured('%{INT:a} %{INT:a} %{INT:a}', '1 2 3', { capture_all_matches: true })).toEqual({
      a: ['1', '2', '3'],
    })
  })

  test('named __proto__ are plain data', () => {
    expect(run('%{WORD:__proto__.x}', 'a').json).toBe('{"f":"a","__proto__":{"x":"a"}}')
    expect({}.x).toBeUndefined()
  })

  test('keep a lone surrogate', () => {
    expect(captured('é%{GREEDYDATA:a}', 'é\ud800x')).toEqual({ a: '\ud800x' })
  })
})

describe('the dialect', () => {
  test.each([
    ['x(%{DATA:a})?', 'xy', { a: '' }],
    ['(?:n=%{INT:n} |w=%{WORD:w} |\\S+ )+', `n=1 w=a n=2 ${'x '.repeat(200)}`, { n: '2', w: 'a' }],
    ['^(?:a=%{DATA:a}|b=%{DATA:b})+$', 'a=1b=2', { a: '1', b: '2' }],
    ['^%{WORD:a}$', '- -\nsecond\n', { a: 'second' }],
    ['(?m)a%{GREEDYDATA:a}', 'a\nb', { a: '\nb' }],
    ['%{WORD:a}', 'héllo you', { a: 'you' }],
    ['(?i)%{MONTH:a}', 'OCTOBER', { a: 'OCTOBER' }],
    ['a(?i)b|(?<x>c)', 'aC', { x: 'C' }],
    ['(?x) (?<a> b ) # ( comment\n c', 'bc', { a: 'b' }],
    [`(?<q>["'])%{DATA:a}\\k<q>`, `'x"y'`, { q: "'", a: 'x"y' }],
    ['(?<a>\\d)-\\g<a>', '1-2', { a: '2' }],
    ['(?>a+)(?<b>b)c++(?<d>d)', 'aabccd', { b: 'b', d: 'd' }],
    ['^*\\y(?<a>[[:alpha:]]+)', 'yné', { a: 'né' }],
    ['(a)\\1', 'aa', {}],
  ])('%j on %j', (pattern, text, fields) => {
    expect(captured(pattern, text)).toEqual(fields)
  })

  test('the leftmost match wins, and trace_match says which', () => {
    const { record, doc } = run(['%{INT:n}', '(?<w>[a-z]+)'], 'ab 12', { trace_match: true })
    expect([doc.w, doc.n, record.ingest._grok_match_index]).toEqual(['ab', undefined, '1'])
  })

  test('a leading wildcard fails a long line without trying each place in it', () => {
    expect(captured('%{DATA:a};', 'x'.repeat(2_000_000))).toBe('NoMatch')
  })
})

describe('the standard patterns', () => {
  const LINE = '2001:db8::7 - kim@example.org [04/Mar/2026:05:06:07 +0100] "PUT /a?b HTTP/2.0" 201 - "-" "probe/1"'

  test('capture under their legacy names', () => {
    expect(captured('%{COMBINEDAPACHELOG}', LINE)).toMatchObject({
      clientip: '2001:db8::7',
      auth: 'kim@example.org',
      agent: '"probe/1"',
    })
  })

  test('capture under ECS names', () => {
    expect(captured('%{COMBINEDAPACHELOG}', LINE, { ecs_compatibility: 'v1' })).toEqual({
      source: { address: '2001:db8::7' },
      user: { name: 'kim@example.org' },
      timestamp: '04/Mar/2026:05:06:07 +0100',
      http: { request: { method: 'PUT' }, version: '2.0', response: { status_code: 201 } },
      url: { original: '/a?b' },
      user_agent: { original: 'probe/1' },
    })
  })

  test('give way to a definition of the same name, even inside another', () => {
    expect(captured('%{IPORHOST:a}', 'db_1', { pattern_definitions: { HOSTNAME: '\\w+' } })).toEqual({ a: 'db_1' })
  })

  test.each(['disabled', 'v1'])(
    'all compile with ecs_compatibility %s',
    (edition) => {
      for (const name of standardPatterns(edition === 'v1').keys()) {
        expect(captured(`^%{${name}}!`, '', { ecs_compatibility: edition }), name).toBe('NoMatch')
      }
    },
    120_000,
  )
})

describe('mistakes', () => {
  test.each([
    [['a', '%{GREDYDATA}'], {}, 'patterns.1: there is no grok pattern named GREDYDATA; did you mean "GREEDYDATA"?'],
    [['a', 'b', '(c'], {}, 'patterns.2: a ( is never closed'],
    [['a', '[z-a]'], {}, 'patterns.1: it is not a regular expression that can be run'],
    [['%{INT:a}\\1'], {}, 'patterns.0: a numbered back-reference'],
    [['a'], { pattern_definitions: { A: '%{B}', B: '%{A}' } }, 'cycle: A -> B -> A'],
  ])('%j %j', (patterns, options, message) => {
    expect(mistake(patterns, options)).toContain(message)
  })

  test('definitions that double at each level are refused', () => {
    const doubling = Object.fromEntries(
      Array.from({ length: 60 }, (_, i) => [`P${i}`, i === 0 ? 'x' : `%{P${i - 1}}%{P${i - 1}}`]),
    )
    expect(mistake(['%{P59}'], { pattern_definitions: doubling })).toContain('too large')
  })

  test('random text is either a pattern that runs or a ConfigError', () => {
    const pieces = [
      ...'()[]{}|*+?^$\\.-,a1é😀',
      '(?<n>',
      '(?<=',
      '(?i)',
      '(?x)',
      '%{INT:n}',
      '%{',
      '\\k<n>',
      '\\b',
      '\\p{',
      '(?#',
      '&&',
    ]
    const outcomes = sample(textFrom(pieces, 7), 2000).map(
      (pattern) => mistake([pattern]) ?? run([pattern], 'a1\né😀').json,
    )
    expect(outcomes.filter((outcome) => outcome.startsWith('{')).length).toBeGreaterThan(200)
  }, 120_000)
})

describe('a repeat of a repeat', () => {
  test.for(['%{SPACE}*', '%{SPACE}+', '(?:(?:\\s+)*)+'])('as %s fails on long padding with no timeout', async (gap) => {
    const patterns = [`<%{DATA:tag}${gap}> first`, `<%{DATA:tag}${gap}> %{WORD:rest}`]
    const source = new ListSource([{ f: `<gc${' '.repeat(60)}> second` }])
    const { docs } = await runTopology(source, [parse(), grok({ field: 'f', patterns })])
    expect(docs).toMatchObject([{ tag: 'gc', rest: 'second' }])
  })

  test('needs one pass only where both repeats do', () => {
    const gaps = ['(?:a+)+', '(?:a+)*', '(?:a*)+', '(?:a*)*']
    expect(gaps.map((gap) => captured(`^(?<x>${gap}b)$`, 'b').x)).toEqual([undefined, 'b', 'b', 'b'])
    expect(gaps.map((gap) => captured(`^(?<x>${gap})ab$`, 'aaab').x)).toEqual(['aa', 'aa', 'aa', 'aa'])
  })
})
