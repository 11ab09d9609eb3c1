import fc from 'fast-check'
import { expect, test } from 'vitest'
import { tokenize } from '../../../src/languages/painless/syntax/lexer.js'
import { Source } from '../../../src/languages/painless/syntax/source.js'
import { Failure } from '../../../src/record/failure.js'
import { ConfigError } from '../../../src/support/errors.js'
import { runProcessors } from '../../support/pipeline.js'
import { asScript, DOCUMENT, PARAMS, SCRIPTS } from './scripts.js'
import { recordOf, script } from './support.js'

test.each([
  ['ctx.a = 1;\r\nctx.b = ctx.a.frob(1)', 'line 2, column 15: the method frob with 1 argument is not supported'],
  ["'a'.add(1)", 'line 1, column 5: the method add with 1 argument is not supported on a String'],
  ['System.exit(1)', 'line 1, column 1: System.exit with 1 argument is not supported'],
  ['File f = null', 'line 1, column 1: the class File is not supported'],
  ['ctx.a = nothing', 'line 1, column 9: nothing is not defined here'],
  ['def f() { ctx.a } f()', 'ctx is not defined here'],
  ['ctx.a = ', 'line 1, column 9: expected a value but found the end of the script'],
  ["ctx.a = 'open", 'line 1, column 9: this string is never closed'],
  ["ctx.a = '\\n'", "line 1, column 10: a string's only escapes"],
  ['ctx.a = 2147483648', 'end a long with L'],
  ['int x = 1L', 'cannot use a long as a int'],
  ['ctx.a == 1; ctx.b = 2', 'this value is not used'],
  ['ctx = null', 'only a variable, a field or an item can be assigned to'],
  ['[1].forEach(x -> { break })', 'break belongs inside a loop'],
  ['ctx.a = ctx.s =~ /(/', 'line 1, column 18'],
  [`ctx.a = ${'('.repeat(5000)}1${')'.repeat(5000)}`, 'nested deeper than 128 levels'],
  [`${'if (true) {'.repeat(5000)}`, 'nested deeper than 128 levels'],
  [`ctx.a = 1${' + 1'.repeat(100_000)}`, 'an expression is too long'],
  [' ', 'it is empty'],
])('refusal %# says where and why', (source, message) => {
  expect(() => script(source)).toThrow(ConfigError)
  expect(() => script(source)).toThrow(message)
})

test('long chains that real pipelines have are not nesting', () => {
  const tests = Array.from({ length: 1000 }, (_, i) => `ctx.i == ${999 - i}`)
  const record = recordOf(DOCUMENT)
  script(`ctx.any = ${tests.join(' || ')}; ${tests.map((each, i) => `if (${each}) { ctx.r = ${i} }`).join(' else ')}`)(
    record,
  )
  expect(record.doc).toMatchObject({ any: true, r: 992 })
})

test('the processor refuses stored scripts and other languages', () => {
  expect(() => runProcessors([{ script: { id: 'stored' } }], {})).toThrow('stored scripts stay in the cluster')
  expect(() => runProcessors([{ script: { lang: 'expression', source: '1' } }], {})).toThrow('only "painless"')
})

/** Either it is refused with a position, or it runs to a result. Anything thrown is a fault of ours. */
function survives(source) {
  let run: ReturnType<typeof script>
  try {
    run = script(source, PARAMS)
  } catch (error) {
    expect(error).toBeInstanceOf(ConfigError)
    expect(error.message).toMatch(/^script line \d+, column \d+: /)
    return false
  }
  const result = run(recordOf(DOCUMENT))
  expect(result === undefined || result instanceof Failure).toBe(true)
  return true
}

test('survives random text', () => {
  const syntax = fc.string({ unit: fc.constantFrom(...'ctx.a1 ()[]{}?:;=+-/*<>!&|,\'"\\\n') })
  fc.assert(
    fc.property(fc.oneof(syntax, fc.string({ unit: 'binary' })), (text) => void survives(text)),
    { seed: 5, numRuns: 2000 },
  )
})

test('survives working scripts with tokens swapped for others', () => {
  const scripts = Object.values(SCRIPTS)
    .flat()
    .map(asScript)
    .map((text) =>
      tokenize(new Source(text)).map((token, i, all) => ({
        kind: token.kind,
        text: text.slice(token.at, all[i + 1]?.at),
      })),
    )
  const tokens = scripts.flat()
  const swap = fc.tuple(fc.nat(), fc.nat(), fc.integer({ min: 0, max: 4 }))
  let ran = 0
  const property = fc.property(
    fc.constantFrom(...scripts),
    fc.array(swap, { minLength: 1, maxLength: 2 }),
    (original, swaps) => {
      const changed = [...original]
      for (const [place, choice, anyKind] of swaps) {
        const at = place % changed.length
        const pool = anyKind === 0 ? tokens : tokens.filter(({ kind }) => kind === changed[at].kind)
        changed[at] = pool[choice % pool.length]
      }
      if (survives(changed.map(({ text }) => text).join(' '))) ran++
    },
  )
  fc.assert(property, { seed: 5, numRuns: 3000 })
  expect(ran).toBeGreaterThan(300)
})
