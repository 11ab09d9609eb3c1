import { describe, expect, test } from 'vitest'
import { compileScript } from '../../../src/languages/painless/compile.js'
import { jsonText } from '../../../src/record/json-writer.js'
import { ConfigError } from '../../../src/support/errors.js'
import { runProcessors } from '../../support/pipeline.js'
import { condition, recordOf, runScript, script } from './support.js'

describe('the host is out of reach', () => {
  test.each(['constructor', '__proto__', 'prototype', 'toString', 'valueOf'])('%s is a plain key', (key) => {
    const reads = `[ctx.${key}, ctx.m.${key}, ctx['${key}'], ctx.m[ctx.key], ctx.get(ctx.key), params.${key}, $(ctx.key, null), ctx.getByPath(ctx.key, null)]`
    expect(runScript(`ctx.r = ${reads}`, { m: {}, key }).doc.r).toEqual(Array(8).fill(null))

    const writes = `ctx.a.${key} = ['x': 1]; ctx.b[ctx.key] = ['x': 1]; ctx.c = [ctx.key: ['x': 1]]; ctx.d = new HashMap(ctx.a); ctx.a.${key}.x++; ctx.r = [ctx.a.x, ctx.b.size()]`
    const held = (x) => `{"${key}":{"x":${x}}}`
    expect(runScript(writes, { a: {}, b: {}, key }).json).toBe(
      `{"a":${held(2)},"b":${held(1)},"key":"${key}","c":${held(1)},"d":${held(2)},"r":[null,1]}`,
    )
    expect({}.x).toBeUndefined()
  })

  test.each(["'a'", '[1]', '1L', '/a/', 'Function.identity()', 'new int[1]', 'Instant.EPOCH'])(
    'the properties of %s are not fields',
    (value) => {
      for (const key of ['constructor', '__proto__', 'call', 'items', 'className']) {
        for (const use of [`ctx.r = v.${key}`, `ctx.r = v['${key}']`, `v.${key} = 1`])
          expect(runScript(`def v = ${value}; ${use}`).failure?.code).toBe('ScriptError')
      }
    },
  )

  test.each([
    'process',
    'globalThis',
    'r',
    't',
    'scope',
    'v0',
    'eval("1")',
    'ctx.constructor()',
    'ctx.getClass()',
    'Object.constructor',
    'this',
  ])('%s is refused', (source) => expect(() => script(`ctx.r = ${source}`)).toThrow(ConfigError))

  test("a script's names and strings never become code", () => {
    const text = '` + r + `"); throw 1; // \u2028 */'
    const source = `def r = 1, t = 2, e = 3, var = 4, v0 = 5; ctx['${text}'] = [r, t, e, var, v0, '${text}']`
    expect(runScript(source).doc).toEqual({ [text]: [1, 2, 3, 4, 5, text] })
  })
})

describe('a condition cannot change the document', () => {
  test.each([
    'ctx.a = 1',
    "ctx.m['k'] += 1",
    "ctx._id = 'x'",
    'ctx.l.add(1)',
    'ctx.l[0] = 5',
    'ctx.l.removeIf(x -> true)',
    'Collections.sort(ctx.l)',
    'ctx.l.subList(0, 1).clear()',
    'ctx.l.poll()',
    'ctx.m.keySet().clear()',
    'for (e in ctx.m.entrySet()) { e.setValue(2) }',
    'def i = ctx.l.iterator(); i.next(); i.remove()',
    'def alias = [ctx.m]; alias[0].clear()',
    "field('m.k').set(2)",
  ])('%s', (change) => {
    const record = recordOf({ l: [2, 1], m: { k: 1 } })
    expect(condition(`${change}; return true`)(record).message).toContain('a condition cannot change the document')
    expect(jsonText(record.doc)).toBe('{"l":[2,1],"m":{"k":1}}')
    expect(record.id).toBeUndefined()
  })
})

describe('records share nothing', () => {
  test.each([
    'ctx.r = params.m; ctx.r.tags.add(ctx.n)',
    'params.m.tags.add(ctx.n); ctx.r = params.m',
    'ctx.r = new HashMap(params.m); ctx.r.tags.add(ctx.n)',
    "ctx.r = params.m; field('r.tags').set([params.m.tags[-1], ctx.n])",
    "ctx.r = ['tags': Collections.EMPTY_LIST]; ctx.r.tags.addAll(['a', ctx.n])",
  ])('%s', (source) => {
    const run = script(source, { m: { tags: ['a'] } })
    const records = [1, 2].map((n) => recordOf({ n }))
    for (const record of records) expect(run(record)).toBeUndefined()
    expect(records.map(({ doc }) => doc.r)).toEqual([{ tags: ['a', 1] }, { tags: ['a', 2] }])
  })

  test.each(['ctx.r = params.m', 'ctx.r = [:]; ctx.r.putAll(params.m); ctx.none.fails = 1'])(
    'a later processor cannot reach params after %s',
    (source) => {
      const run = script(source, { m: { tags: ['a'] } })
      const [first, second] = [recordOf({}), recordOf({})]
      run(first)
      first.doc.r.tags.push('b')
      run(second)
      expect(second.doc.r).toEqual({ tags: ['a'] })
    },
  )

  test('a later processor cannot reach params through _ingest', () => {
    const run = script("field('_ingest.m').set(params.m)", { m: { tags: ['a'] } })
    const [first, second] = [recordOf({}), recordOf({})]
    run(first)
    first.ingest.m.tags.push('b')
    run(second)
    expect(second.ingest.m).toEqual({ tags: ['a'] })
  })
})

describe('budgets', () => {
  test.each([
    ['a loop', 'while (true) {}', 'steps'],
    ['a loop that catches', 'while (true) { try { for (;;) {} } catch (Exception e) {} }', 'steps'],
    ['a range', 'ctx.r = IntStream.range(0, Integer.MAX_VALUE).anyMatch(i -> false)', 'steps'],
    ['recursion', 'int f(int n) { try { return f(n + 1) } catch (Exception e) { return 0 } } f(0)', 'recursed'],
    ['wide recursion', 'int f(int n) { n == 0 ? 0 : f(n - 1) + f(n - 1) } f(60)', 'steps'],
    ['doubling a string', `def s = 'ab'; ${'s += s;'.repeat(40)}`, 'made a string'],
    ['replacing', `def s = 'aaaaaaaaaa'; ${"s = s.replace('a', s);".repeat(5)}`, 'made a string'],
    ['splitting', "','.repeat(30000000).splitOnToken(',')", 'pieces'],
    ['replacing with groups', "/(.)/.matcher('a'.repeat(4000000)).replaceAll('$1$1')", 'memory'],
    ['padding', "String.format('%2000000000d', new def[] {1})", 'made a string'],
    ['keeping strings', "def s = 'a'.repeat(1000000); def l = []; for (int i = 0; ; i++) l.add(s + i)", 'memory'],
    ['doubling a list', `def l = [1]; ${'l.addAll(l);'.repeat(40)}`, 'memory'],
    ['a huge array', 'def a = new int[2000000000]', 'memory'],
    ['a huge grid', 'def a = new int[50000][50000]', 'memory'],
    ['a huge number', 'BigInteger.TEN.pow(1000000000)', 'bits'],
    ['a document that holds itself', 'ctx.self = ctx', 'holds itself'],
    ['printing a list that holds itself', "def l = []; l.add(l); ctx.r = '' + l", 'recursed'],
    ['a value that is vast as text', `def l = [1]; ${'l = [l, l];'.repeat(60)} ctx.r = l`, 'steps'],
  ])('%s is a TIMEOUT that no handler takes', (_name, source, reason) => {
    const { failure, doc } = runProcessors([{ script: { source, ignore_failure: true } }], { tenant: { id: 7 } })
    expect(failure).toMatchObject({ failureClass: 'TIMEOUT', message: expect.stringContaining(reason) })
    expect(doc).toEqual({ tenant: { id: 7 } })
    expect(runScript('for (x in [1]) ctx.r = [x]').doc).toEqual({ r: [1] })
  })

  test.each([
    'ctx.r = [1]; while (true) ctx.r.addAll(ctx.r)',
    "ctx.r = 'x'; while (true) ctx.r += ctx.r",
    "ctx.tenant.r = 'x'; ctx.tenant.up = ctx; while (true) ctx.tenant.r += ctx.tenant.r",
  ])('a record lets go of what it made in %s', (source) => {
    expect(runScript(source, { tenant: { id: 7 }, ids: ['a'] }).doc).toEqual({ tenant: { id: 7 }, ids: ['a'] })
  })

  test.each(['ctx.text', "ctx['text']", 'ctx.l[0]'])('%s pays once for text that is added to it', (place) => {
    const source = `for (int i = 0; i < 20000; i++) ${place} += '0123456789'; ctx.n = ${place}.length()`
    expect(runScript(source, { text: '', l: [''] }).doc.n).toBe(200_000)
  })

  test('a condition does not inherit the budget that a script has spent', () => {
    const isOne = condition('ctx.l == 1')
    expect(runScript('while (true) {}').failure.failureClass).toBe('TIMEOUT')
    expect(isOne(recordOf({ l: [1] }))).toBe(false)
  })

  test('a large honest job fits', () => {
    const source =
      "def s = ''; ctx.l = []; for (int i = 0; i < 300000; i++) { s += 'x'; ctx.l.add('k' + i) } ctx.n = s.length()"
    expect(runScript(source).doc.n).toBe(300_000)
  })

  test.each([
    ["ctx.a = ctx.b?.c.toLowerCase() + ['x'].contains(ctx.d)", false],
    ['for (x in ctx.l) {}', true],
    ['ctx.l.removeIf(x -> true)', true],
    ['ctx.a = ctx.s =~ /a/', true],
    ['void f() {} f()', true],
  ])('%s needs a time budget: %s', (source, expected) => {
    let asked = false
    compileScript(source, {}, { needsBudget: () => (asked = true) })
    expect(asked).toBe(expected)
  })
})
