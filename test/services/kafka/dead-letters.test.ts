import { execFile } from 'node:child_process'
import { randomBytes } from 'node:crypto'
import { pipeline } from 'node:stream/promises'
import { promisify } from 'node:util'
import { expect, onTestFinished, test } from 'vitest'
import { customSink } from '../../../src/flow/sink.js'
import { protectionOf } from '../../../src/governance/protection.js'
import { Failure } from '../../../src/record/failure.js'
import { kafkaDeadLetterReader } from '../../../src/sinks/kafka/dead-letter-reader.js'
import { kafkaDeadLetters } from '../../../src/sinks/kafka/dead-letters.js'
import { kafkaSource } from '../../../src/sources/kafka/source.js'
import { parse } from '../../../src/stages/parse.js'
import { until } from '../../support/cli.js'
import { KEEP_FOR_EVER, kafkaAt, numbered, uniqueName } from '../../support/kafka.js'
import { recordingLog } from '../../support/topology.js'

/** Quarantines `count` records of a topic: what does not parse at the edge, and the rest at the sink. */
async function quarantine({ brokers }, topic, count, options = {}, sourceOptions = {}) {
  const log = recordingLog()
  const source = kafkaSource({ brokers, topics: topic, group: uniqueName('group'), log, ...sourceOptions })
  source.sideOutput.pipe(kafkaDeadLetters({ brokers, source_topics: topic, log, ...options }))
  source.ledger.on('idle', () => source.totals.quarantined >= count && source.stop())
  const write = async (records) => {
    for (const record of records)
      record.receipt.quarantine(record, new Failure('REJECTED', 'Refused', `card [${record.doc.card}]`))
  }
  await pipeline(source, parse(), customSink({ name: 'refuser', write }))
  return log.lines
}

function readerOf({ brokers }, topics, group = uniqueName('recovery')) {
  const reader = kafkaDeadLetterReader({ brokers, topics, group, log: recordingLog() })
  onTestFinished(() => reader.close())
  return reader
}

async function catchUp(reader) {
  const letters = []
  await reader.read(async (batch) => void letters.push(...batch), { follow: false })
  return letters
}

test('creates a topic that never expires, and writes the original with the headers of its failure', async () => {
  const kafka = kafkaAt()
  const topic = await kafka.topic({ partitions: 2 })
  const trace = 'ab'.repeat(16)
  const headers = [
    ['b', '1'],
    ['a', null],
    ['b', '2'],
    ['traceparent', `00-${trace}-${'cd'.repeat(8)}-01`],
  ]
  const card = JSON.stringify({ partner: 'acme', card: '4111111111111111' })
  await kafka.write(topic, [null, '', card], () => ({ key: 'key', headers, lane: 1 }))
  await quarantine(kafka, topic, 3, {}, { tenant_field: 'partner' })
  const written = await kafka.read(`${topic}.dlq`)
  expect(written.map(({ key, payload }) => [key, payload])).toEqual([null, '', card].map((value) => ['key', value]))
  expect(written[2].headers.slice(0, 4)).toEqual(headers)
  expect(written[2].header).toMatchObject({
    'x-error-class': 'Refused',
    'x-failure-class': 'REJECTED',
    'x-original-topic': topic,
    'x-original-partition': '1',
    'x-original-offset': '2',
    'x-partner-id': 'acme',
    'x-trace-id': trace,
    'x-exception-message': expect.stringContaining('card ['),
  })
  expect(JSON.stringify(written[2].headers)).not.toContain('4111111111111111')
  const configNames = ['cleanup.policy', 'retention.bytes', 'retention.ms']
  const { resources } = await kafka.admin((admin) =>
    admin.describeConfigs({ resources: [{ type: 2, name: `${topic}.dlq`, configNames }] }),
  )
  expect(resources[0].configEntries.map(({ configValue }) => configValue).sort()).toEqual(['-1', '-1', 'delete'])
  const letters = await catchUp(readerOf(kafka, `${topic}.dlq`))
  expect(letters.map(({ payload }) => payload)).toEqual([null, Buffer.alloc(0), Buffer.from(card)])
  expect(letters[2].headers.map(([name, value]) => [name, value?.toString() ?? null])).toEqual(headers)
})

test('refuses at the start a topic that would lose dead letters', async () => {
  const kafka = kafkaAt()
  const topic = await kafka.topic()
  const expiring = await kafka.topic({ settings: { 'retention.ms': 604_800_000 } })
  const compacted = await kafka.topic({ settings: { ...KEEP_FOR_EVER, 'cleanup.policy': 'compact' } })
  const capped = await kafka.topic({ settings: { ...KEEP_FOR_EVER, 'retention.bytes': 1e9 } })
  await expect(quarantine(kafka, topic, 1, { topic: expiring })).rejects.toThrow(/retention.ms=604800000.*--alter/)
  await expect(quarantine(kafka, topic, 1, { edge_topic: capped })).rejects.toThrow(/retention.bytes=1000000000/)
  await expect(quarantine(kafka, topic, 1, { topic: compacted, allow_expiry: true })).rejects.toThrow(/is compacted/)
  await kafka.write(topic, ['{'])
  const log = await quarantine(kafka, topic, 1, { topic: expiring, allow_expiry: true })
  expect(log.filter(({ level }) => level === 'warn')).toMatchObject([{ topic: expiring }])
})

test("lifts a retention that is only the brokers' default, and keeps the topic's other settings", async () => {
  const kafka = kafkaAt()
  const topic = await kafka.topic()
  const name = await kafka.topic({ name: `${topic}.dlq`, settings: { 'max.message.bytes': 5000 } })
  const values = async () => {
    const resources = [{ type: 2, name, configNames: ['max.message.bytes', 'retention.ms'] }]
    const described = await kafka.admin((admin) => admin.describeConfigs({ resources }))
    return described.resources[0].configEntries.map(({ configValue }) => configValue).sort()
  }
  await kafka.write(topic, ['{'])
  await quarantine(kafka, topic, 1, { allow_expiry: true })
  expect(await values()).toEqual(['5000', '604800000'])
  const log = await quarantine(kafka, topic, 1)
  expect(log.filter(({ level }) => level === 'warn')).toMatchObject([{ topic: name }])
  await until(async () => (await values())[0] === '-1')
  expect(await values()).toEqual(['-1', '5000'])
})

test('sends edge failures to their own topic, and encrypts with a key', async () => {
  const kafka = kafkaAt()
  const topic = await kafka.topic()
  await kafka.write(topic, ['{secret', { card: 'secret' }], () => ({ key: 'secret', headers: [['h', 'secret']] }))
  const protection = protectionOf({ encryption: { key: randomBytes(32).toString('base64') } })
  await quarantine(kafka, topic, 2, { edge_topic: `${topic}.edge`, protection })
  for (const [suffix, payload] of [
    ['edge', '{secret'],
    ['dlq', '{"card":"secret"}'],
  ]) {
    expect(await kafka.kcat(['-C', '-t', `${topic}.${suffix}`, '-e', '-q', '-f', '%k %h %s'])).not.toContain('secret')
    const letters = await catchUp(readerOf(kafka, `${topic}.${suffix}`))
    expect(letters.map((letter) => protection.open(letter).payload.toString())).toEqual([payload])
  }
})

test.each([1_048_588, 20_000, 1000])('keeps a record whole in a topic that takes %d bytes', async (limit) => {
  const kafka = kafkaAt()
  const topic = await kafka.topic({ settings: { 'max.message.bytes': 2 ** 22 } })
  await kafka.topic({ name: `${topic}.dlq`, partitions: 2, settings: { ...KEEP_FOR_EVER, 'max.message.bytes': limit } })
  const [large, header] = [randomBytes(limit - 100), randomBytes(limit)]
  await kafka.write(topic, ['{a', large, '{b'], (i) => ({ key: `k${i}`, headers: i === 1 ? [['h', header]] : [] }))
  await quarantine(kafka, topic, 3)
  const letters = await catchUp(readerOf(kafka, `${topic}.dlq`))
  expect(letters.map(({ key }) => key.toString()).sort()).toEqual(['k0', 'k1', 'k2'])
  const kept = letters.find(({ source }) => source.offset === '1')
  expect([kept.payload.equals(large), kept.headers[0][1].equals(header), kept.headers.length]).toEqual([true, true, 1])
})

test("keeps the bytes of a header's name that is not UTF-8", async () => {
  const kafka = kafkaAt()
  const topic = await kafka.topic()
  const name = 'x-lazaret-base64:Y2Fm6Q==:caf\ufffd'
  await kafka.write(topic, ['{'], () => ({ headers: [[name, 'v']] }))
  await quarantine(kafka, topic, 1)
  const format = ['-C', '-b', kafka.brokers, '-t', `${topic}.dlq`, '-e', '-q', '-f', '%h']
  expect((await promisify(execFile)('kcat', format, { encoding: 'latin1' })).stdout).toMatch(/^caf\xe9=v,/)
  const [letter] = await catchUp(readerOf(kafka, `${topic}.dlq`))
  expect(letter.headers).toEqual([[name, Buffer.from('v')]])
})

test('quarantines a record with millions of headers, with their bytes, and not one at the limit', async () => {
  const kafka = kafkaAt()
  const topic = await kafka.topic({ settings: { 'max.message.bytes': 2 ** 23 } })
  const last = ['tenant', Buffer.from('acme')]
  const counts = [1, 2_000_000, 10_000, 10_001]
  const headersOf = (count) => [...Array(count - 1).fill(['', null]), last]
  await kafka.write(topic, numbered(4), (i) => ({ key: `k${i}`, headers: headersOf(counts[i]) }))
  const run = kafka.consume(topic)
  expect((await run.finish(4)).docs).toEqual([{ n: 0 }, { n: 2 }])
  expect(await kafka.committed(run.group, topic)).toEqual([4])
  await quarantine(kafka, topic, 4, {}, { tenant_field: '_kafka.headers.tenant' })
  const letters = await catchUp(readerOf(kafka, `${topic}.dlq`))
  const [, crowded, atLimit, over] = letters.sort((a, b) => a.source.offset - b.source.offset)
  expect([crowded.code, atLimit.code, over.code]).toEqual(['TooManyHeaders', 'Refused', 'TooManyHeaders'])
  expect(atLimit.headers).toEqual(headersOf(10_000))
  expect(crowded).toMatchObject({ key: Buffer.from('k1'), payload: Buffer.from('{"n":1}'), tenant: 'acme' })
  const [[name, packed], ...rest] = crowded.headers
  expect([name, rest]).toEqual(['x-lazaret-headers', headersOf(100)])
  expect(packed.equals(Buffer.alloc(2 * (2_000_000 - 100), '0001', 'hex'))).toBe(true)
})

test("the reader keeps another producer's message, and resumes at a batch that was not taken", async () => {
  const kafka = kafkaAt()
  const topic = await kafka.topic()
  const reader = readerOf(kafka, [topic, uniqueName('missing')])
  const mark = ['x-lazaret-version', '1']
  const headers = [[], [mark, ['x-lazaret-letter', '{"v":1}']], [mark, ['x-lazaret-parts', 'token 2 0']]]
  await kafka.write(topic, ['a\0', 'b', 'c'], (i) => ({ headers: headers[i] }))
  await expect(reader.read(() => Promise.reject(new Error('store down')), { follow: false })).rejects.toThrow(
    'store down',
  )
  expect(await reader.unread()).toBe(3)
  const letters = await catchUp(reader)
  expect(letters.map(({ failureClass, payload }) => `${failureClass} ${payload}`)).toEqual([
    'UNKNOWN a\0',
    'UNKNOWN b',
    'UNKNOWN c',
  ])
  expect([await reader.unread(), await catchUp(reader)]).toEqual([0, []])
})

test('the reader follows, and a catch-up beside it does not wait for the group', async () => {
  const kafka = kafkaAt()
  const [topic, group] = [await kafka.topic(), uniqueName('recovery')]
  await kafka.write(topic, ['a'])
  const stopper = new AbortController()
  const seen = []
  let isHeld = true
  const hold = async (letters) => {
    seen.push(...letters.map(({ payload }) => payload.toString()))
    await until(() => !isHeld)
  }
  const following = readerOf(kafka, topic, group).read(hold, { follow: true, signal: stopper.signal })
  await until(() => seen.length === 1)
  expect(await catchUp(readerOf(kafka, topic, group))).toHaveLength(1)
  isHeld = false
  await kafka.write(topic, ['b'])
  await until(() => seen.length === 2)
  stopper.abort()
  await following
  expect([seen, await kafka.committed(group, topic)]).toEqual([['a', 'b'], [2]])
})
