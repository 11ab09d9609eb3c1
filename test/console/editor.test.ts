import fc from 'fast-check'
import { expect, it } from 'vitest'
import { bytesOf, draftOf, fromBase64, hexDump, toBase64, toHex, toText } from '../../src/console/web/bytes.js'
import { indented } from '../../src/console/web/json.js'

const pieces = fc.array(fc.constantFrom('a', '\r', '\n', '\r\n', '\ufeff', '\0', 'é', '😀', ' '))
const payloads = fc.oneof(
  fc.uint8Array(),
  pieces.map((parts) => new TextEncoder().encode(parts.join(''))),
)

it('gets the same bytes back from an editor in which nothing was typed', () => {
  const unchanged = fc.property(payloads, fc.constantFrom('text', 'hex'), (bytes, notation) => {
    const draft = draftOf(fromBase64(toBase64(bytes)), notation)
    const inTextBox = draft.text.replace(/\r\n?/g, '\n')
    expect(bytesOf({ ...draft, text: inTextBox })).toEqual(bytes)
  })
  fc.assert(unchanged, { seed: 7, numRuns: 1000 })
})

it('edits text as text, and the rest as hex', () => {
  const notationOf = (text) => draftOf(Buffer.from(text, 'latin1')).notation
  expect(['a\r\nb\r\n', 'a\nb', 'a\r\nb\n', 'caf\xe9'].map(notationOf)).toEqual(['text', 'text', 'hex', 'hex'])
  for (const text of ['6', '6g', '61 «redacted»']) expect(bytesOf({ notation: 'hex', text })).toBeUndefined()
})

it('reads the start of a long text as text, where it is cut inside a character', () => {
  const cut = Buffer.from('aé').subarray(0, 2)
  expect([toText(cut), toText(cut, true), toText(Buffer.from([0xff, 0x61]), true)]).toEqual([undefined, 'a', undefined])
})

it('lays hex out in rows with its ASCII, and keeps the placeholder', () => {
  const hex = (text) => toHex(Buffer.from(text, 'latin1'))
  expect(hexDump(`${hex('caf\xe9 au lait, pin=')} «redacted» ${hex('\n')}`).split('\n')).toEqual([
    '63 61 66 e9 20 61 75 20 6c 61 69 74 2c 20 70 69   caf· au lait, pi',
    `${'6e 3d'.padEnd(50)}n=`,
    '«redacted»',
    `${'0a'.padEnd(50)}·`,
  ])
})

it('indents JSON without changing a value', () => {
  const laidOut = (json) =>
    indented(json)
      ?.map(({ text }) => text)
      .join('')
  const sameValue = fc.property(fc.dictionary(fc.string(), fc.jsonValue({ maxDepth: 4 })), (value) => {
    expect(laidOut(JSON.stringify(value))).toBe(JSON.stringify(value, null, 2))
  })
  fc.assert(sameValue, { seed: 7, numRuns: 300 })
  expect(laidOut('{"a":18.0,"a":9007199254740993}')).toBe('{\n  "a": 18.0,\n  "a": 9007199254740993\n}')
  expect(laidOut('{"a":')).toBeUndefined()
})
