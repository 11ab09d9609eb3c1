import fc from 'fast-check'
import { expect, test } from 'vitest'
import { asScript, CONDITIONS, DOCUMENT, PARAMS, SCRIPTS } from '../languages/painless/scripts.js'
import { askEngine, askLazaret, engineDifferences } from '../support/engine.js'

test.each(Object.entries(SCRIPTS))('the %s scripts agree with the server', async (_subject, sources) => {
  for (const source of sources)
    expect(await engineDifferences([{ script: { source: asScript(source), params: PARAMS } }], [DOCUMENT])).toEqual([])
})

test.each(CONDITIONS)('the server finds %s to be %s', async (source, expected) => {
  const { docs } = await askEngine([{ set: { if: source, field: 'r', value: true } }], [DOCUMENT])
  expect(docs[0].doc._source.r ?? false).toBe(expected)
})

const one = fc.constantFrom
const spell = (template, ...parts) => fc.tuple(...parts).map((values) => template.replaceAll('#', () => values.shift()))

const WHOLES = [
  '0',
  '1',
  '-7',
  '33',
  '2147483647',
  '-2147483648',
  '5000000000',
  '9007199254740993',
  '-9223372036854775808',
]
const REALS = ['2.5', '4.0', '-0.1', '1.0E10', '1.0E-5']
const TEXTS = ['""', '"12"', '"-3.5"', '"Hello, World"', '" é,b "']

/** Every operand is a `def`, so the server settles types as it runs and one script serves all the documents. */
const { number, text, truth } = fc.letrec((tie) => {
  const choice = (leaf, ...forms) => fc.oneof({ maxDepth: 4, depthIdentifier: 'painless' }, leaf, ...forms)
  const [number, text, truth] = ['number', 'text', 'truth'].map(tie)
  const literal = one('2', '-3', '31', '1000000007', '3L', '4294967296L', '0.5', '3.0', '1.5f')
  return {
    number: choice(
      one('ctx.a', 'ctx.b', 'ctx.x'),
      spell('(# # #)', number, one('+', '-', '*', '/', '%'), fc.oneof(number, literal)),
      spell('(# # #)', literal, one('+', '-', '*', '/', '%'), number),
      spell('(# # #)', number, one('&', '|', '^', '<<', '>>', '>>>'), one('ctx.a', 'ctx.b', '5', '40L')),
      spell('(#(#))', one('-', '~'), number),
      spell('[(#) #][0]', one('int', 'long', 'float', 'double'), number),
      spell('[Math.#(#)][0]', one('round', 'floor', 'abs'), number),
      spell('(# ? # : #)', truth, number, number),
      spell('#.#', text, one('length()', "indexOf('l')", 'hashCode()')),
      spell('[#(#)][0]', one('Long.parseLong', 'Double.parseDouble'), text),
    ),
    text: choice(
      one('ctx.s', '(ctx.none ?: ctx.s)'),
      spell('(# + #)', text, fc.oneof(number, text, truth)),
      spell('#.toString()', number),
      spell('#.#', text, one('trim()', 'toUpperCase()', 'substring(1)', "replace('l', '')", "splitOnToken(',')[-1]")),
    ),
    truth: choice(
      one('(ctx.none?.deep == null)', '(ctx.a == 1)'),
      spell('(# # #)', number, one('==', '!=', '<', '<=', '>', '>='), fc.oneof(number, literal)),
      spell('(# # !#)', truth, one('&&', '||', '^'), truth),
      spell('(# instanceof #)', number, one('Integer', 'Long', 'Float', 'Double')),
      spell('#.#(#)', text, one('contains', 'startsWith', 'equals'), text),
    ),
  }
})

const document = spell(
  '{"a":#,"b":#,"x":#,"s":#}',
  one(...WHOLES),
  one(...WHOLES),
  one(...REALS, ...WHOLES),
  one(...TEXTS),
)

test('random expressions agree with the server', async () => {
  const documents = fc.sample(document, { seed: 5, numRuns: 12 })
  const expressions = fc.sample(fc.oneof(number, number, text, truth), { seed: 5, numRuns: 400 })
  const differences = []
  let values = 0
  for (const expression of expressions) {
    // As text, since JSON has no NaN and does not tell a float from a double.
    const source = `def v = ${expression}; ctx.r = [v.toString(), v instanceof Integer, v instanceof Float]`
    const [first] = await engineDifferences([{ script: { source } }], documents)
    if (first !== undefined) differences.push({ expression, ...first })
    const { docs = [] } = await askLazaret([{ script: { source } }], documents)
    values += docs.filter((result) => result.doc !== undefined).length
  }
  expect(differences).toEqual([])
  // Failing on both sides is agreement too, so check that most runs gave a value.
  expect(values).toBeGreaterThan((expressions.length * documents.length) / 2)
})
