import { gzipSync } from 'node:zlib'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { unreadableLetter } from '../../src/dead-letters/codec.js'
import { BATCH, checksumOf } from '../../src/kafka/batch-layout.js'
import { BatchReader, Undecodable } from '../../src/kafka/batch-reader.js'
import { encodeBatch } from '../../src/kafka/batch-writer.js'
import { compress } from '../../src/kafka/codecs.js'
import { assign } from '../../src/kafka/group.js'
import { escapedBytes, headerName } from '../../src/kafka/header-name.js'
import { joined, letterOfMessage, messageOfLetter, sliced } from '../../src/sinks/kafka/letter-format.js'
import { kafkaSourceOptions } from '../../src/sources/kafka/options.js'
import { KafkaOrigin, PartitionIdentity } from '../../src/sources/kafka/origin.js'
import { kafkaSource } from '../../src/sources/kafka/source.js'
import { workspace } from '../support/cli.js'

const SEED = { seed: 3, numRuns: 150 }
const bytes = fc.option(fc.uint8Array({ maxLength: 200, size: 'max' }).map((array) => Buffer.from(array)))
const name = fc.oneof(
  fc.constantFrom('constructor', '__proto__', '0', 'x-trace-id', 'x-partner-id'),
  fc.string({ unit: 'grapheme' }),
)
const message = fc.record({ key: bytes, value: bytes, headers: fc.array(fc.tuple(name, bytes), { maxLength: 3 }) })
const plain = (value) => ({ key: null, value: Buffer.from(value), headers: [] })

function batchOf(messages, { offset = 0, compression = 'none', time = 1_800_000_000_000 } = {}) {
  const batch = encodeBatch(messages, { producerId: -1n, producerEpoch: -1, sequence: -1 }, compression, time)
  batch.writeBigInt64BE(BigInt(offset))
  return batch
}

/** Makes the length and the checksum right again, as a faulty producer would. */
function resealed(batch) {
  batch.writeInt32BE(batch.length - BATCH.LEADER_EPOCH, BATCH.LENGTH)
  batch.writeUInt32BE(checksumOf(batch), BATCH.CRC)
  return batch
}

function readAll(reader, limit) {
  const stretches = []
  while (!reader.isDone) stretches.push(reader.read(limit))
  return stretches
}

const messagesIn = (stretches) =>
  stretches.flatMap(({ content }) => Array.from({ length: content.size ?? 0 }, (_, slot) => content.message(slot)))

test('reads back what was written, from any offset, in stretches of any size, up to a batch that is cut short', () => {
  const batches = fc.array(fc.array(message, { minLength: 1, maxLength: 6 }), { minLength: 1, maxLength: 4 })
  const codec = fc.constantFrom('none', 'gzip', 'snappy', 'lz4')
  const property = fc.property(
    batches,
    codec,
    fc.nat(5),
    fc.integer({ min: 1, max: 2000 }),
    fc.nat(60),
    (all, compression, skip, limit, cut) => {
      const base = 2 ** 40
      const from = Math.min(skip, all[0].length - 1)
      const encoded = all.map((messages, i) =>
        batchOf(messages, { offset: base + all.slice(0, i).flat().length, compression }),
      )
      const stretches = readAll(
        new BatchReader(Buffer.concat([...encoded, encoded[0].subarray(0, cut)]), base + from),
        limit,
      )
      expect(messagesIn(stretches)).toEqual(all.flat().slice(from))
      for (const { content, next } of stretches) expect(next).toBe(content.offset(content.size - 1) + 1)
    },
  )
  fc.assert(property, SEED)
})

test('no damage to a batch makes the reader throw, or lose the batch after it', () => {
  const codec = fc.constantFrom('none', 'gzip', 'snappy', 'lz4')
  const property = fc.property(
    fc.array(message, { minLength: 1 }),
    codec,
    fc.nat(),
    fc.nat(255),
    (messages, compression, at, byte) => {
      const batch = batchOf(messages, { compression })
      batch[BATCH.COUNT + (at % (batch.length - BATCH.COUNT))] = byte
      const reader = new BatchReader(Buffer.concat([resealed(batch), batchOf([plain('next')], { offset: 1000 })]), 0)
      expect(messagesIn(readAll(reader, 100)).at(-1)).toEqual(plain('next'))
    },
  )
  fc.assert(property, { ...SEED, numRuns: 1000 })
})

test.each([
  ['gzip', () => Array(300).fill(gzipSync(Buffer.alloc(2 ** 20)))],
  ['lz4', () => [compress('lz4', Buffer.alloc(257 * 2 ** 20))]],
])('refuses a %s batch that unpacks past the limit', (compression, packed) => {
  const header = batchOf([plain('')], { compression }).subarray(0, BATCH.RECORDS)
  const { content } = new BatchReader(resealed(Buffer.concat([header, ...packed()])), 0).read(1)
  expect(content).toBeInstanceOf(Undecodable)
  expect(content.reason).toContain('over 256 MB')
})

test('a derived id is fixed for ever, and changes with each part of what identifies a record', () => {
  const idOf = ({ cluster = 'c', topic = 't', partition = 0, value = 'v', key = null, ...batch }) => {
    const { content } = new BatchReader(batchOf([{ ...plain(value), key }], batch), 0).read(1)
    return new KafkaOrigin(new PartitionIdentity(cluster, { topic, partition }), content, 'json', false).derivedId(0)
  }
  expect(idOf({})).toMatchInlineSnapshot(`"kqC_2SiDqy0U---------NM4--m1pEg"`)
  const offsets = [1, 2 ** 30, 2 ** 32, 2 ** 52].map((offset) => ({ offset }))
  const times = [1, 2 ** 30].map((later) => ({ time: 1_800_000_000_000 + later }))
  const others = [{}, { cluster: 'd' }, { topic: 'u' }, { partition: 1 }, { value: 'w' }, { key: Buffer.alloc(0) }]
  const variants = [...offsets, ...times, ...others]
  expect(new Set(variants.map(idOf)).size).toBe(variants.length)
})

test('a dead letter keeps its bytes, and its headers do not grow in twenty trips', () => {
  const source = { type: 'kafka', topic: 't', partition: 0, offset: '0', timestamp: 0 }
  const trip = ({ key, value, headers }) =>
    messageOfLetter({ ...unreadableLetter({ key, payload: value, headers }, source), receivedAt: 0, failedAt: 0 })
  const property = fc.property(message, fc.integer({ min: 1, max: 500 }), (original, size) => {
    let last = trip(original)
    for (let i = 1; i < 20; i++) last = trip(last)
    expect(last).toEqual(trip(original))
    const { key, payload, headers } = letterOfMessage(joined(sliced(last, size).slices.map(({ value }) => value)))
    expect({ key, value: payload, headers }).toEqual(original)
  })
  fc.assert(property, SEED)
})

test('assigns each partition once, evenly, and only to a member that reads its topic', () => {
  const places = ['a', 'b'].flatMap((topic) => [0, 1, 2].map((partition) => ({ topic, partition })))
  const shares = assign(
    new Map([
      ['x', ['a']],
      ['y', ['a', 'b']],
      ['z', ['b']],
    ]),
    places,
  )
  expect([...shares.values()].map((share) => share.map(({ topic, partition }) => topic + partition).join())).toEqual([
    'a0,a2',
    'a1,b1',
    'b0,b2',
  ])
})

test('takes lists as Kafka users type them, and refuses a start time with no zone', () => {
  const options = kafkaSourceOptions.parse({ brokers: 'a:9092, b,[::1]:9093', topics: 'x,y', group: 'g' })
  expect(options).toMatchObject({ brokers: ['a:9092', 'b', '[::1]:9093'], topics: ['x', 'y'] })
  expect(kafkaSourceOptions.parse(options)).toEqual(options)
  expect(() => kafkaSourceOptions.parse({ ...options, start_from: '2026-09-11T08:00:00' })).toThrow(/with a zone/)
  expect(() => kafkaSourceOptions.parse({ ...options, brokers: 'kafka://a:9092' })).toThrow(/no scheme/)
})

test("a header's name keeps its bytes, whatever they are", () => {
  const piece = fc.oneof(fc.uint8Array({ maxLength: 4 }), fc.constantFrom('x-lazaret-base64:', ':', 'é', '\ufffd'))
  const property = fc.property(fc.array(piece, { maxLength: 4 }), (pieces) => {
    const given = Buffer.concat(pieces.map((each) => Buffer.from(each)))
    const text = headerName(given)
    expect(escapedBytes(text) ?? Buffer.from(text)).toEqual(given)
  })
  fc.assert(property, { ...SEED, numRuns: 1000 })
  expect(['636166e9', '61efbfbd'].map((hex) => headerName(Buffer.from(hex, 'hex')))).toEqual([
    'x-lazaret-base64:Y2Fm6Q==:caf\ufffd',
    'a\ufffd',
  ])
})

test('refuses a truststore that is not PEM', () => {
  const ca = `${workspace({ 'trust.jks': Buffer.from('feedfeed00000002', 'hex') })}/trust.jks`
  expect(() => kafkaSource({ brokers: 'a', topics: 'x', group: 'g', tls: { ca } })).toThrow(/trust.jks is not PEM/)
})

test.each([
  [{ mechanism: 'oauthbearer' }, /needs a token_url/],
  [{ mechanism: 'plain', scope: 'kafka' }, /are for OAuth/],
  [{ mechanism: 'oauthbearer', token_url: 'https://id:secret@login.example/' }, /no credentials/],
  [{ mechanism: 'oauthbearer', token_url: 'https://login.example/', extensions: { a: 'b\x01auth=c' } }, /ASCII/],
])('refuses the login %j', (login, problem) => {
  const sasl = { username: 'id', password: 'secret', ...login }
  expect(() => kafkaSourceOptions.parse({ brokers: 'a', topics: 'x', group: 'g', sasl })).toThrow(problem)
})
