import fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { ByteWriter, Packed } from '../../src/record/byte-writer.js'
import { MAX_DEPTH } from '../../src/record/depth.js'
import { Failure } from '../../src/record/failure.js'
import { parseJson } from '../../src/record/json-reader.js'
import { jsonText, writeJson } from '../../src/record/json-writer.js'
import { plainCopy } from '../../src/record/plain.js'
import { deepCopy, double, float, long } from '../../src/record/value.js'
import { AWKWARD_KEYS, anyText, numberText, textFrom } from '../support/values.js'

const seeded = { seed: 20, numRuns: 2000 }
const again = (text) => jsonText(parseJson(text))

/** A number's exact value, and whether an index would map it as a decimal. */
function meaning(text) {
  const [, sign, whole, fraction = '', exponent] = /^(-?)(\d+)(?:\.(\d+))?(?:e([+-]?\d+))?$/i.exec(text)
  const isDecimal = /[.e]/i.test(text)
  const digits = (whole + fraction).replace(/0+$/, '')
  if (digits === '') return { sign: isDecimal ? sign : '', isDecimal }
  return { sign, digits: BigInt(digits), power: Number(exponent ?? 0) + whole.length - digits.length, isDecimal }
}

describe('numbers', () => {
  it.each([
    '18.0',
    '-0.0',
    '9007199254740993',
    '-9223372036854775809',
    '0.1000000000000000055',
    '1e400',
    '1e-400',
    '1789113600.123',
    '0.00001',
  ])('keeps %s as it is written', (text) => expect(again(`{"n":${text}}`)).toBe(`{"n":${text}}`))

  it('keeps the exact value and type of any number, wherever it stands', () => {
    fc.assert(
      fc.property(numberText, fc.constantFrom('#', '[#]', '[1, #]', '{"a":\n#}'), (text, frame) => {
        const written = again(frame.replace('#', text)).replace(/^\[1,|^\[|^\{"a":|[\]}]$/g, '')
        expect(meaning(written)).toEqual(meaning(text))
      }),
      seeded,
    )
  })

  it('reads the integer -0 as 0', () => expect(parseJson('[-0]')).toEqual([0]))

  it('writes any double so that it reads back the same, as a decimal', () => {
    const doubles = fc.oneof(
      fc.double({ noNaN: true, noDefaultInfinity: true }),
      fc.integer().map((n) => n / 1000),
    )
    fc.assert(
      fc.property(doubles, (value) => {
        const text = jsonText(double(value))
        expect(Number(text)).toBe(value)
        expect(text).toMatch(/[.e]/)
      }),
      seeded,
    )
  })

  it('writes computed values by their type', () => {
    expect(jsonText([long(5), float(18.2), float(3), Number.NaN, -Infinity])).toBe('[5,18.2,3.0,"NaN","-Infinity"]')
  })
})

describe('documents', () => {
  const key = fc.oneof(fc.constantFrom(...AWKWARD_KEYS), fc.string({ unit: 'binary' }), fc.constant('k'.repeat(300)))
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 4 },
      fc.oneof(anyText, fc.integer(), fc.boolean(), fc.constant(null)),
      fc.array(tie('value'), { maxLength: 4 }),
      fc.array(fc.tuple(key, tie('value')), { maxLength: 5 }).map(Object.fromEntries),
    ),
  }))

  it('come back as JSON.stringify writes them, through either reader', () => {
    fc.assert(
      fc.property(value, (given) => {
        const text = JSON.stringify(given)
        expect(again(JSON.stringify(given, null, 1))).toBe(text)
        expect(again(`[1.0,${text}]`)).toBe(`[1.0,${text}]`)
      }),
      seeded,
    )
  })

  it('are refused exactly when JSON.parse refuses them', () => {
    const pieces = [...'{}[],:"\\ \n\t-01.eu', '"a"', 'true', 'null', '\\u00e9', '\u00a0']
    fc.assert(
      fc.property(textFrom(pieces, 7), (middle) => {
        const text = `[1.0,${middle}]`
        let valid = true
        try {
          JSON.parse(text)
        } catch {
          valid = false
        }
        expect(parseJson(text, true) instanceof Failure).toBe(!valid)
      }),
      { ...seeded, numRuns: 10_000 },
    )
  })

  it('are refused exactly when a key is repeated, unless that is allowed', () => {
    const awkward = textFrom(['"', ':', '\\', ' ', '__proto__'], 2)
    const entries = fc.array(fc.tuple(awkward, fc.constantFrom(':', ' :', '\n:'), awkward), { maxLength: 5 })
    fc.assert(
      fc.property(entries, fc.constantFrom('1', '1.0'), (pairs, number) => {
        const members = pairs.map(([name, colon, text]) => JSON.stringify(name) + colon + JSON.stringify(text))
        const text = `[{${members.join(',')}},${number}]`
        const repeats = new Set(pairs.map(([name]) => name)).size < pairs.length
        expect(parseJson(text).code).toBe(repeats ? 'DuplicateKey' : undefined)
        expect(JSON.stringify(parseJson(text, true))).toBe(JSON.stringify(JSON.parse(text)))
      }),
      seeded,
    )
  })

  it('keep __proto__ as data', () => {
    const doc = parseJson('{"__proto__":{"admin":1.0}}')
    expect(doc.admin).toBeUndefined()
    expect(jsonText(doc)).toBe('{"__proto__":{"admin":1.0}}')
  })

  it('say where a mistake is', () => {
    expect(parseJson('{"a" 1}').message).toBe('not JSON: expected a colon at character [6]')
  })

  it('leave out removed keys', () => expect(jsonText({ a: undefined, b: { c: undefined } })).toBe('{"b":{}}'))
})

describe('limits', () => {
  const nested = (depth) => '['.repeat(depth) + ']'.repeat(depth)

  it('reads and writes to the same depth', () => {
    expect(again(nested(MAX_DEPTH))).toBe(nested(MAX_DEPTH))
    expect(parseJson(nested(MAX_DEPTH + 1)).code).toBe('TooDeep')
    expect(parseJson(nested(1e6)).code).toBe('TooDeep')
    expect(jsonText([parseJson(nested(MAX_DEPTH))]).code).toBe('TooDeep')
  })

  it('refuses a document that holds itself', () => {
    const doc = {}
    doc.self = doc
    expect(jsonText(doc).code).toBe('TooDeep')
  })

  it('refuses an endless number', () => expect(parseJson('1'.repeat(1e6)).code).toBe('NumberTooLong'))

  it('refuses a lone surrogate in a key and appends nothing', () => {
    const out = new ByteWriter(4)
    out.ascii('ok')
    expect(writeJson(out, { a: 1, b: { '\ud800': 1 } }).code).toBe('LoneSurrogate')
    expect(out.written().toString()).toBe('ok')
  })

  it('writes correctly once it has seen more keys than it remembers', () => {
    const doc = Object.fromEntries(Array.from({ length: 21_000 }, (_, i) => [`key${i}`, { [`inner${i}`]: i }]))
    expect(jsonText(doc)).toBe(JSON.stringify(doc))
  })
})

it('copies packed text of any bytes exactly', () => {
  fc.assert(
    fc.property(fc.array(fc.string({ unit: 'binary' })), (texts) => {
      const out = new ByteWriter(1)
      for (const text of texts) out.packed(new Packed(text))
      expect(out.written().toString()).toBe(texts.join(''))
    }),
    { ...seeded, numRuns: 500 },
  )
})

describe("values left by users' code", () => {
  it('are written in their usual JSON form, copied or not', () => {
    class Point {
      x = 1
    }
    class Money {
      cents = 150
      toJSON() {
        return (this.cents / 100).toFixed(2)
      }
    }
    const bare = Object.assign(Object.create(null), { a: 1 })
    const values = [new Date(0), Buffer.from('hi'), new URL('http://a/'), new Point(), new Money(), bare, undefined]
    const json = '["1970-01-01T00:00:00.000Z","aGk=","http://a/",{"x":1},"1.50",{"a":1},null]'
    expect([values, deepCopy(values), plainCopy(values)].map(jsonText)).toEqual([json, json, json])
  })

  it.each([() => 1, Symbol(), new Map([[1, 2]]), new Set(), Promise.resolve(), /a/, new Date(Number.NaN)])(
    'fail where they have none: %o',
    (value) => expect(jsonText({ value }).code).toBe('UnwritableValue'),
  )
})

it('any character at any place in a short or long string is written as JSON.stringify writes it', () => {
  const characters = [...Array(256).keys(), 0x2028, 0xd800, 0xfffd].map((code) => String.fromCharCode(code))
  for (const filler of ['!', 'é']) {
    for (const before of [0, 1, 2, 3, 41, 42, 43, 44]) {
      const texts = [...characters, '😀'].flatMap((character) => {
        const start = filler.repeat(before) + character
        return [start, start + filler.repeat(41)]
      })
      expect(jsonText(texts)).toBe(JSON.stringify(texts))
    }
  }
})
