import { once } from 'node:events'
import { createServer } from 'node:http'
import avsc from 'avsc'
import fc from 'fast-check'
import { describe, expect, onTestFinished, test } from 'vitest'
import { customSink } from '../../src/flow/sink.js'
import { Failure } from '../../src/record/failure.js'
import { jsonText } from '../../src/record/json-writer.js'
import { ValueChooser } from '../../src/sinks/kafka/value.js'
import { avroDecoder } from '../../src/stages/avro/decoder.js'
import { avroOptions } from '../../src/stages/avro/options.js'
import { compileAvro } from '../../src/stages/avro/schema.js'
import { parse } from '../../src/stages/parse.js'
import { AuthError } from '../../src/support/errors.js'
import { until, workspace } from '../support/cli.js'
import { ListSource, startTopology } from '../support/topology.js'

const record = (name, fields) => ({
  type: 'record',
  name,
  fields: Object.entries(fields).map(([name, type]) => ({ name, type })),
})
const encode = (schema, value) => avsc.Type.forSchema(schema).toBuffer(value)
const hex = (text) => Buffer.from(text, 'hex')
const wideLong = avsc.types.LongType.__with({
  fromBuffer: (bytes) => bytes.readBigInt64LE(),
  toBuffer: (value) => Buffer.from(new BigInt64Array([value]).buffer),
  fromJSON: BigInt,
  toJSON: Number,
  isValid: (value) => typeof value === 'bigint',
  compare: (a, b) => Number(a - b),
})

/** One field's JSON text, or the record's failure code. */
function decoded(type, bytes) {
  const doc = compileAvro(record('R', { x: type }))(bytes, 0)
  return doc instanceof Failure ? doc.code : jsonText(doc.x)
}

describe('values', () => {
  test('every long is exact', () => {
    const nearEdge = fc.tuple(fc.constantFrom(48n, 52n, 53n, 62n), fc.bigInt(-3n, 3n), fc.constantFrom(1n, -1n))
    const longs = fc.oneof(
      fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n),
      nearEdge.map(([bits, by, sign]) => sign * 2n ** bits + by),
    )
    fc.assert(
      fc.property(longs, (value) => decoded('long', wideLong.toBuffer(value)) === String(value)),
      { seed: 1, numRuns: 300 },
    )
  })

  const logical = (type, logicalType, more = {}) => ({ type, logicalType, ...more })
  const fixed = (size, logicalType, more = {}) => logical('fixed', logicalType, { name: 'F', size, ...more })
  test.each([
    ['double', encode('double', 18), '18.0'],
    ['float', encode('float', 18.2), '18.2'],
    ['bytes', hex('04ff00'), '"/wA="'],
    [['null', 'int', 'long'], hex('0402'), '1'],
    [{ type: 'array', items: 'int' }, hex('0304020402' + '0600'), '[1,2,3]'],
    [{ type: 'map', values: 'int' }, Buffer.from('\x02\x12__proto__\x02\x00'), '{"__proto__":1}'],
    [
      { type: 'record', name: 'P', fields: [{ name: '__proto__', type: ['null', 'int'], default: 1 }] },
      hex('0202'),
      '{"__proto__":1}',
    ],
    [logical('int', 'date'), encode('int', -1), '"1969-12-31"'],
    [logical('int', 'time-millis'), encode('int', 3_600_001), '"01:00:00.001"'],
    [logical('long', 'timestamp-millis'), encode('long', 1789113600123), '"2026-09-11T08:00:00.123Z"'],
    [logical('long', 'timestamp-micros'), encode('long', -1), '"1969-12-31T23:59:59.999999Z"'],
    [logical('long', 'timestamp-nanos'), wideLong.toBuffer(1789113600123456789n), '"2026-09-11T08:00:00.123456789Z"'],
    [logical('long', 'local-timestamp-millis'), hex('00'), '"1970-01-01T00:00:00.000"'],
    [logical('bytes', 'decimal', { precision: 2, scale: 2 }), hex('02fb'), '-0.05'],
    [fixed(1, 'decimal', { precision: 2 }), hex('fb'), '-5'],
    [fixed(1, 'decimal', { precision: 3 }), hex('fb'), '"+w=="'],
    ...[{}, { precision: 0 }, { precision: 1.5 }, { precision: '4' }, { precision: 1, scale: 2 }].map((invalid) => [
      logical('bytes', 'decimal', invalid),
      hex('02fb'),
      '"+w=="',
    ]),
    [fixed(8, 'decimal', { precision: 18, scale: 2 }), hex('7fffffffffffffff'), '92233720368547758.07'],
    [fixed(16, 'uuid'), hex('00112233445566778899aabbccddeeff'), '"00112233-4455-6677-8899-aabbccddeeff"'],
    [fixed(12, 'duration'), hex('010000000200000003000000'), '{"months":1,"days":2,"milliseconds":3}'],
    [logical('string', 'date'), encode('string', 'x'), '"x"'],
    ['string', hex('02ff'), 'InvalidUtf8'],
    ['string', hex('feffffff0f'), 'InvalidAvro'],
    ['int', hex('0200'), 'InvalidAvro'],
    ['long', hex('ffffffffffffffffff7f'), 'InvalidAvro'],
    [{ type: 'array', items: 'null' }, hex('feffffff0f00'), 'InvalidAvro'],
    [['null', 'R'], Buffer.alloc(100_000, 2), 'TooDeep'],
    ['R', hex(''), 'TooDeep'],
  ])('%j case %#', (type, bytes, expected) => {
    expect(decoded(type, bytes)).toBe(expected)
  })

  const leaf = { type: 'enum', name: 'Leaf', symbols: ['A', 'valueOf'] }
  test.each([
    ['a namespace with a dash', { ...record('R', { a: leaf, b: 'my-db.1.Leaf' }), namespace: 'my-db.1' }],
    ['a full name beside a namespace', { ...record('x.R', { a: leaf, b: 'x.Leaf' }), namespace: 'ignored' }],
    ['a name in no namespace', record('x.R', { a: { ...leaf, namespace: '' }, b: 'Leaf' })],
    ['a name given as an object', record('x.R', { a: leaf, b: { type: 'Leaf' } })],
    ['other letters and free aliases', { ...record('Größe', { a: leaf, b: 'Leaf' }), aliases: ['old-name'] }],
  ])('a schema may have %s', (_what, schema) => {
    expect(compileAvro(schema)(hex('0002'), 0)).toEqual({ a: 'A', b: 'valueOf' })
  })

  test('fields keep their names, which must differ', () => {
    const schema = record('R', { größe: 'int', 'a-b': 'int', 'a.b': 'int' })
    expect(compileAvro(schema)(hex('020406'), 0)).toEqual({ größe: 1, 'a-b': 2, 'a.b': 3 })
    expect(() => compileAvro({ ...schema, fields: [schema.fields[0], schema.fields[0]] })).toThrow(/duplicate field/)
  })

  test('what avsc writes is read back, and damaged bytes never throw', () => {
    const schema = record('R', {
      text: ['null', 'string'],
      flags: { type: 'array', items: 'boolean' },
      kind: { type: 'enum', name: 'Kind', symbols: ['A', 'B'] },
      counts: { type: 'map', values: 'int' },
    })
    const [type, decode] = [avsc.Type.forSchema(schema), compileAvro(schema)]
    const values = fc.record({
      text: fc.option(fc.string({ unit: 'binary' })),
      flags: fc.array(fc.boolean()),
      kind: fc.constantFrom('A', 'B'),
      counts: fc.dictionary(fc.stringMatching(/^[a-z]{1,3}$/), fc.integer()),
    })
    fc.assert(
      fc.property(values, fc.nat(), fc.nat(255), (value, at, byte) => {
        const bytes = type.toBuffer(value)
        expect(decode(bytes, 0)).toEqual(value)
        expect(decode(bytes.subarray(0, at % bytes.length), 0)).toBeInstanceOf(Failure)
        bytes[at % bytes.length] = byte
        expect(() => decode(bytes, 0)).not.toThrow()
      }),
      { seed: 1 },
    )
  })
})

const run = (avro, payloads, perBatch = 100) =>
  startTopology(new ListSource(payloads, { format: 'avro', perBatch }), [parse({ avro })])

test('a fixed schema is read from its file', async () => {
  const dir = workspace({ 'good.avsc': record('R', { n: 'int' }), 'bad.avsc': record('R', { n: 'integer' }) })
  expect((await run({ schema: `${dir}/good.avsc` }, [hex('02')]).done).docs).toEqual([{ n: 1 }])
  expect(() => avroDecoder({ schema: `${dir}/bad.avsc` })).toThrow(/bad.avsc:1: .*undefined type name: integer/)
})

describe('a registry', () => {
  const framed = (id, body = '02') => hex(`00${id.toString(16).padStart(8, '0')}${body}`)
  const entry = (schema, references = {}) => ({
    schema: JSON.stringify(schema),
    references: Object.entries(references).map(([name, [subject, version]]) => ({ name, subject, version })),
  })
  const ENTRIES = {
    '/schemas/ids/1': entry(record('R', { n: 'int' })),
    '/schemas/ids/2': entry(record('Top', { a: 'Mid', b: 'Leaf' }), { Mid: ['a/mid', 1], Leaf: ['leaf', 1] }),
    '/schemas/ids/3': { schema: 'syntax = "proto3";', schemaType: 'PROTOBUF' },
    '/schemas/ids/4': entry(['Leaf', 'Twig'], { Leaf: ['leaf', 1], Twig: ['leaf', 2] }),
    '/schemas/ids/5': entry(record('R', { m: 'int' })),
    '/subjects/a%2Fmid/versions/1': entry(record('Mid', { leaf: 'Leaf' }), { Leaf: ['leaf', 1] }),
    '/subjects/leaf/versions/1': entry(record('Leaf', { n: 'int' })),
    '/subjects/leaf/versions/2': entry(record('Twig', { m: 'int' })),
    '/subjects/r/versions/latest': { id: 1, ...entry(record('R', { n: 'int' })) },
  }

  async function registry() {
    const state = { asked: [], fault: undefined, faultAt: () => undefined, url: '' }
    const server = createServer(({ url, headers }, response) => {
      state.asked.push(url)
      if (state.fault === 'hang') return
      const found = ENTRIES[url.split('?')[0]]
      const fault = state.fault ?? state.faultAt(url)
      if (fault) response.writeHead(fault).end('<html>')
      else if (headers.authorization !== `Basic ${btoa('user:pass')}`) response.writeHead(401).end()
      else if (state.visible && url === '/subjects') response.end(JSON.stringify(state.visible))
      else if (state.visible && !found) response.writeHead(403).end('{"error_code":40301}')
      else response.writeHead(found ? 200 : 404).end(JSON.stringify(found ?? { error_code: 40403 }))
    })
    onTestFinished(() => server.close().closeAllConnections())
    await once(server.listen(0, '127.0.0.1'), 'listening')
    state.url = `http://127.0.0.1:${server.address().port}/`
    return state
  }
  const login = { username: 'user', password: 'pass' }

  test('is asked once for each id, known or not', async () => {
    const { url, asked } = await registry()
    const payloads = [
      framed(1),
      framed(9),
      framed(2, '0204'),
      framed(3),
      '{}',
      framed(9),
      framed(1),
      framed(2 ** 32 - 1),
    ]
    const { docs, letters } = await run({ registry: { url, ...login } }, payloads, 2).done
    expect(docs).toEqual([{ n: 1 }, { a: { leaf: { n: 1 } }, b: { n: 2 } }, { n: 1 }])
    expect(letters.map(({ code }) => code)).toEqual([
      'UnknownSchema',
      'InvalidSchema',
      'InvalidAvroFraming',
      'UnknownSchema',
      'UnknownSchema',
    ])
    expect(asked).toHaveLength(6)
  })

  test('is not asked about a record whose id is in a header, which is named as the cause', async () => {
    const { url, asked } = await registry()
    const header = ['__value_schema_id', hex(`01${'ab'.repeat(16)}`)]
    const evidence = (n) => ({ headers: n === 0 ? [[header[0], null]] : [header] })
    // The last two are bare Avro that starts as a frame does.
    const source = new ListSource([framed(1), hex('02'), framed(1), framed(9)], { format: 'avro', evidence })
    const { docs, letters } = await startTopology(source, [parse({ avro: { registry: { url, ...login } } })]).done
    expect([docs, asked]).toEqual([[{ n: 1 }], ['/schemas/ids/1']])
    expect(letters.map(({ code }) => code)).toEqual(Array(3).fill('SchemaIdInHeader'))
    expect(letters[0].message).toContain('in the header [__value_schema_id]')
  })

  test('gives each name its own reference, though two are versions of one subject', async () => {
    const { url } = await registry()
    expect((await run({ registry: { url, ...login } }, [framed(4, '0202')]).done).docs).toEqual([{ m: 1 }])
  })

  test.each([
    [500, 'it answered 500'],
    [503, 'it answered 503'],
    [404, 'it answered 404, and not as a registry does; check its url'],
    [200, 'it answered 200, and not as a registry does; check its url'],
    ['hang', 'it did not answer in time'],
  ])('that answers %s pauses the source, and nothing is quarantined', async (fault, reason) => {
    const state = await registry()
    state.fault = fault
    const { source, done } = run({ registry: { url: state.url, ...login, timeout: 300 } }, [framed(1)])
    await until(() => source.ledger.health.outages.get('the schema registry')?.reason === reason)
    state.fault = undefined
    expect((await done).totals).toMatchObject({ delivered: 1, quarantined: 0 })
  })

  test.each([
    ['after another was served', [1, 7, 1, 7], undefined],
    ['as the first record', [7, 1, 7, 1], ['r']],
  ])('that fails on one id, met %s, has only its records quarantined', async (_when, ids, visible) => {
    const state = Object.assign(await registry(), { visible, faultAt: (url) => url === '/schemas/ids/7' && 500 })
    const payloads = ids.map((id) => framed(id))
    const { docs, letters } = await run({ registry: { url: state.url, ...login } }, payloads, 1).done
    expect(docs).toHaveLength(2)
    expect(letters.map(({ code }) => code)).toEqual(['SchemaUnavailable', 'SchemaUnavailable'])
  })

  test.each([
    ['lists subjects and serves no schema', (url) => url.startsWith('/schemas') && 500],
    ['is down behind a cache', (url) => url === '/schemas/ids/4' && 502],
  ])('that %s is an outage', async (_what, faultAt) => {
    const state = Object.assign(await registry(), { visible: ['r'], faultAt })
    const { source, done } = run({ registry: { url: state.url, ...login } }, [framed(4, '0002')])
    await until(() => source.ledger.health.outages.size > 0)
    state.faultAt = () => undefined
    expect((await done).totals).toMatchObject({ delivered: 1, quarantined: 0 })
  })

  test('that fails every other request quarantines nothing', async () => {
    const state = await registry()
    state.faultAt = () => state.asked.length % 2 === 0 && 500
    const { totals } = await run({ registry: { url: state.url, ...login } }, [framed(1), framed(5)], 1).done
    expect(totals).toMatchObject({ delivered: 2, quarantined: 0 })
  })

  test('that has lost a schema since its record was read does not make a Kafka sink write JSON', async () => {
    const [first, second] = [await registry(), await registry()]
    Object.assign(second, { visible: ['r'], faultAt: (url) => url === '/schemas/ids/4' && 500 })
    const values = new ValueChooser('auto', avroOptions.parse({ registry: { url: second.url, ...login } }))
    const chosen = []
    const write = async (records, signal) => {
      await values.prepare(records, signal)
      chosen.push(...records.map((record) => values.valueOf(record)))
    }
    const source = new ListSource([framed(1), framed(4, '0002')], { format: 'avro' })
    const stage = parse({ avro: { registry: { url: first.url, ...login } } })
    await startTopology(source, [stage], customSink({ name: 'chooser', write })).done
    expect(chosen).toMatchObject([framed(1), { code: 'SchemaUnavailable' }])
  })

  test('with access rules denies an unknown id, which stops the run only if the account may read nothing', async () => {
    const state = await registry()
    const start = () => run({ registry: { url: state.url, ...login } }, [framed(9), framed(1)], 1).done
    state.visible = ['leaf']
    expect(await start()).toMatchObject({ docs: [{ n: 1 }], letters: [{ code: 'UnknownSchema' }] })
    state.visible = []
    await expect(start()).rejects.toThrow(AuthError)
  })

  test('that refuses our credentials stops the run', async () => {
    await expect(run({ registry: (await registry()).url }, [framed(1)]).done).rejects.toThrow(AuthError)
  })
})
