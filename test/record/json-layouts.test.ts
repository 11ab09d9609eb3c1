import fc from 'fast-check'
import { expect, test } from 'vitest'
import { Failure } from '../../src/record/failure.js'
import { Layouts } from '../../src/record/json-layouts.js'
import { parseJson } from '../../src/record/json-reader.js'
import { jsonText } from '../../src/record/json-writer.js'

function taught(...samples) {
  const layouts = new Layouts()
  for (const sample of samples) for (let i = 0; i < 32; i++) layouts.missed(sample)
  return layouts
}

test('a layout reads other values exactly, into plain objects', () => {
  const layouts = taught('{"a": "x", "b.*": {"n": 1, "list": [1, true], "none": {}}, "constructor": 2}')
  const value = layouts.read(
    '{"a": "say \\"\\u00e9\\"", "b.*": {"n": 18.0, "list": [9007199254740993, null], "none": {}}, "constructor": -0.50}',
  )
  expect(jsonText(value)).toBe(
    '{"a":"say \\"é\\"","b.*":{"n":18.0,"list":[9007199254740993,null],"none":{}},"constructor":-0.5}',
  )
  expect(Object.getPrototypeOf(value)).toBe(Object.prototype)
})

test.each([
  '{"a":"x","n":01}',
  '{"a":"\\x","n":1}',
  '{"a":"\t","n":1}',
  '{"a":"x","n":1}\n}',
  '{"a":"x","a":"y","n":1}',
])('a layout leaves %j to the general reader', (text) => expect(taught('{"a":"x","n":1}').read(text)).toBeUndefined())

test('__proto__ stays plain data however often it comes', () => {
  for (let i = 0; i < 200; i++) expect(jsonText(parseJson('{"__proto__":{"a":1}}'))).toBe('{"__proto__":{"a":1}}')
})

test('the largest layouts, and long values full of escapes, are read', () => {
  for (const list of [Array(400).fill('x'), Array(499).fill(1)]) {
    expect(taught(JSON.stringify(list)).read(JSON.stringify(list))).toEqual(list)
  }
  const quotes = '"'.repeat(16_000)
  expect(taught('["x"]').read(JSON.stringify([quotes]))).toEqual([quotes])
})

test('layouts rest while most texts fit none, and come back', () => {
  const layouts = taught('{"usual":1}')
  for (let i = 0; i < 1000; i++) layouts.missed(`{"key${i}":1}`)
  expect(layouts.read('{"usual":2}')).toBeUndefined()
  for (let i = 0; i < 2 ** 14; i++) if (!layouts.read('{"usual":1}')) layouts.missed('{"usual":1}')
  expect(layouts.read('{"usual":2}')).toEqual({ usual: 2 })
})

test('whatever a layout reads, whole or damaged, the general reader reads the same', () => {
  const damage = fc.tuple(fc.nat(), fc.constantFrom('', '"', '\\', '0', '.0', 'e9', '-', ',', ' ', '\n', 'x'))
  fc.assert(
    fc.property(fc.jsonValue(), fc.constantFrom(0, 1), fc.array(damage, { minLength: 10 }), (value, indent, edits) => {
      const sample = JSON.stringify(value, null, indent)
      fc.pre(!sample.includes('__proto__') && sample.length < 1000)
      const layouts = taught(sample)
      expect(layouts.read(sample)).toEqual(parseJson(sample, true))
      for (const [place, insert] of edits) {
        const at = place % sample.length
        const text = sample.slice(0, at) + insert + sample.slice(at + (place % 2))
        const read = layouts.read(text)
        if (read === undefined) continue
        const general = parseJson(text, true)
        expect(general).not.toBeInstanceOf(Failure)
        expect(read).toEqual(general)
      }
    }),
    { seed: 7, numRuns: 300 },
  )
})
