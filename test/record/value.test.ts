import fc from 'fast-check'
import { expect, it } from 'vitest'
import { parseJson } from '../../src/record/json-reader.js'
import { parseDouble, parseInteger, parseLong } from '../../src/record/number-text.js'
import { deepCopy, float, long, numberKind } from '../../src/record/value.js'
import { textOf } from '../../src/record/value-text.js'
import { numberText } from '../support/values.js'

it.each([
  ['[18.0, 1e7, 0.0001, -0.0, 9007199254740993]', '[18.0, 1.0E7, 1.0E-4, -0.0, 9007199254740993]'],
  ['{"zeta":1,"alpha":[null],"q":true}', '{zeta=1, q=true, alpha=[null]}'],
])('shows %s as Java does', (json, text) => expect(textOf(parseJson(json))).toBe(text))

it('knows the Java type of a number', () => {
  const numbers = [...parseJson('[1, 2147483648, 9007199254740993, 1.5, 1.0]'), long(1), float(1)]
  expect(numbers.map(numberKind)).toEqual(['int', 'long', 'long', 'double', 'double', 'long', 'float'])
})

it('gives a float a short decimal that rounds to the same 32 bits', () => {
  expect([18.2, 0.1 + 0.2, 16777217, 1.4e-45].map((n) => float(n).value)).toEqual([18.2, 0.3, 16777216, 1.4e-45])
  fc.assert(
    fc.property(fc.double(), (value) => Object.is(Math.fround(float(value).value), Math.fround(value))),
    { seed: 22, numRuns: 3000 },
  )
})

it('copies so that nothing is shared', () => {
  const doc = parseJson('{"__proto__":{"list":[{"a":1}]}}')
  const copy = deepCopy(doc)
  Object.values(copy)[0].list[0].a = 2
  expect(JSON.stringify([doc, copy])).toBe('[{"__proto__":{"list":[{"a":1}]}},{"__proto__":{"list":[{"a":2}]}}]')
})

it('reads a decimal as the nearest double', () => {
  fc.assert(
    fc.property(numberText, (text) => Object.is(parseDouble(text), Number(text))),
    { seed: 23, numRuns: 5000 },
  )
})

it('reads whole numbers up to the edges of their types', () => {
  expect(['-2147483648', '2147483648', '-0', '', '-', '1.0'].map(parseInteger)).toEqual([
    -(2 ** 31),
    undefined,
    0,
    undefined,
    undefined,
    undefined,
  ])
  expect(['-9223372036854775808', '9223372036854775808', '+007', '-0xff', '４２'].map(parseLong)).toEqual([
    -(2n ** 63n),
    undefined,
    7,
    -255,
    42,
  ])
})
