import avro from 'avsc'
import { expect, test } from 'vitest'
import { kafkaSink } from '../../../src/sinks/kafka/sink.js'
import { parse } from '../../../src/stages/parse.js'
import { lazaret, startLazaret, until, workspace } from '../../support/cli.js'
import { kafkaAt, numbered, uniqueName } from '../../support/kafka.js'
import { kafkaProxy, PRODUCE } from '../../support/kafka-proxy.js'
import { ListSource, runTopology, startTopology } from '../../support/topology.js'

const docsIn = async (kafka, topic) => (await kafka.read(topic)).map(({ payload }) => JSON.parse(payload))

/** Runs the command from one topic to another until the group has passed `count` records. */
async function gateway(kafka, from, to, count, { source = {}, ...config } = {}, files = {}) {
  const group = uniqueName('group')
  const dir = workspace({
    'lazaret.yaml': {
      source: { type: 'kafka', brokers: kafka.brokers, topics: from, group, ...source },
      sink: { type: 'kafka', topic: to },
      ...config,
    },
    ...files,
  })
  const run = startLazaret(dir, ['run', '--json'])
  await until(async () => run.child.exitCode !== null || (await kafka.committed(group, from))[0] === count)
  run.child.kill('SIGTERM')
  const result = await run.done
  expect(result.status, result.stderr).toBe(0)
  return result
}

test.each(['none', 'gzip', 'snappy', 'lz4'])('places keys as Java does, in order, with %s', async (compression) => {
  const kafka = kafkaAt()
  const [topic, reference] = [await kafka.topic({ partitions: 5 }), await kafka.topic({ partitions: 5 })]
  const keys = Array.from({ length: 40 }, (_, i) => `é${'k'.repeat(i % 7)}${i}`)
  const docs = numbered(2000).map(({ n }) => ({ n, key: keys[n % 40] }))
  const sink = kafkaSink({ brokers: kafka.brokers, topic, compression })
  await runTopology(new ListSource(docs, { id_field: 'key' }), [parse()], sink)
  await kafka.kcat(
    ['-P', '-t', reference, '-K:', '-X', 'partitioner=murmur2'],
    keys.map((key) => `${key}:x`).join('\n'),
  )
  const written = await kafka.read(topic)
  for (const { key, partition } of await kafka.read(reference)) {
    expect(
      written.filter((message) => message.key === key).map((message) => [message.partition, message.payload]),
    ).toEqual(docs.filter((doc) => doc.key === key).map((doc) => [partition, JSON.stringify(doc)]))
  }
  expect(written).toHaveLength(2000)
})

test('quarantines only the records that the topic refuses', async () => {
  const kafka = kafkaAt()
  const topic = await kafka.topic({ settings: { 'max.message.bytes': 4096, 'cleanup.policy': 'compact' } })
  const docs = numbered(10).map(({ n }) => ({
    id: n === 7 ? undefined : `${n}`,
    n,
    text: 'x'.repeat(n === 3 ? 5000 : 1000),
  }))
  const sink = kafkaSink({ brokers: kafka.brokers, topic })
  const { letters } = await runTopology(new ListSource(docs, { id_field: 'id' }), [parse()], sink)
  expect(letters.map(({ id, code }) => `${id} ${code}`)).toEqual(['record-3 TooLarge', 'record-7 InvalidRecord'])
  expect((await docsIn(kafka, topic)).map(({ n }) => n)).toEqual([0, 1, 2, 4, 5, 6, 8, 9])
})

test('an outage pauses, and a write whose answer was lost is neither lost nor doubled', async () => {
  const kafka = kafkaAt()
  const topic = await kafka.topic()
  let produced = 0
  const proxy = await kafkaProxy(kafka.brokers, (api) => api !== PRODUCE || ++produced % 2 === 0)
  proxy.cut()
  const run = startTopology(new ListSource(numbered(3000)), [parse()], kafkaSink({ brokers: proxy.address, topic }))
  await until(() => run.source.ledger.health.outages.has('the Kafka sink'))
  proxy.mend()
  expect((await run.done).totals).toMatchObject({ delivered: 3000, quarantined: 0 })
  expect(produced).toBeGreaterThan(3)
  expect(await docsIn(kafka, topic)).toEqual(numbered(3000))
})

test.each([45, 59])('starts again as a new producer after error %d', async (code) => {
  const kafka = kafkaAt()
  const topic = await kafka.topic()
  const apis = []
  const proxy = await kafkaProxy(kafka.brokers, (api, frame) => {
    if (api === PRODUCE && !apis.includes(PRODUCE)) frame.writeInt16BE(code, frame.indexOf(topic) + topic.length + 8)
    apis.push(api)
  })
  await runTopology(new ListSource([{ n: 1 }]), [parse()], kafkaSink({ brokers: proxy.address, topic }))
  const INIT_PRODUCER_ID = 22
  expect(apis.filter((api) => api === PRODUCE || api === INIT_PRODUCER_ID)).toEqual([22, 0, 22, 0])
})

test('a gateway passes on untouched records byte for byte, and tombstones', async () => {
  const kafka = kafkaAt()
  const [from, to] = [await kafka.topic(), await kafka.topic()]
  const untouched = '{ "id" : 1,\n "text": "\\u00e9", "amount": 1.50 }'
  const headers = [
    ['b', '1'],
    ['nothing', null],
    ['b', '2'],
  ]
  await kafka.write(from, [untouched, { id: 2, old: 1 }, { other: 3 }, null], (i) => ({ key: `k${i}`, headers }))
  const processors = [{ rename: { field: 'old', target_field: 'new', ignore_missing: true } }]
  await gateway(kafka, from, to, 4, { validate: { required: 'id' }, pipeline: 'p.json' }, { 'p.json': { processors } })
  expect((await kafka.read(to)).map((message) => [message.key, message.payload, message.headers])).toEqual([
    ['k0', untouched, headers],
    ['k1', '{"id":2,"new":1}', headers],
    ['k3', null, headers],
  ])
  expect((await kafka.read(`${from}.dlq`)).map(({ key }) => key)).toEqual(['k2'])
})

test('a gateway keeps Avro as Avro, through a pipeline that only filters', async () => {
  const kafka = kafkaAt()
  const [from, to] = [await kafka.topic(), await kafka.topic()]
  const schema = { type: 'record', name: 'Payment', fields: [{ name: 'id', type: 'string' }] }
  const values = ['a', 'b'].map((id) => avro.Type.forSchema(schema).toBuffer({ id }))
  await kafka.write(from, values)
  const config = { source: { format: 'avro', avro: { schema: 's.avsc' } }, pipeline: 'p.json' }
  const processors = [{ drop: { if: "ctx.id == 'a'" } }]
  await gateway(kafka, from, to, 2, config, { 's.avsc': schema, 'p.json': { processors } })
  expect((await kafka.read(to)).map(({ payload }) => payload)).toEqual([values[1].toString()])
})

test('refuses to write to a topic that it reads', async () => {
  const source = { type: 'kafka', brokers: kafkaAt().brokers, topics: 'a, b', group: 'g' }
  const dir = workspace({ 'lazaret.yaml': { source, sink: { type: 'kafka', topic: 'b' } } })
  expect(await lazaret(dir, ['run'])).toMatchObject({ status: 2, stderr: expect.stringContaining('go round for ever') })
})

test.each([
  [{}, { id_field: '_kafka.header.id' }, 'write _kafka.key or _kafka.headers.NAME'],
  [{ tombstones: 'delete' }, {}, 'set id_field: _kafka.key'],
])('refuses %j with %j, which would give the wrong ids', async (options, config, advice) => {
  const source = { type: 'kafka', brokers: kafkaAt().brokers, topics: 'a', group: 'g', ...options }
  const sink = { type: 'elasticsearch', url: process.env.OPENSEARCH_URL, index: 'unused' }
  const dir = workspace({ 'lazaret.yaml': { source, sink, ...config } })
  expect(await lazaret(dir, ['run'])).toMatchObject({ status: 2, stderr: expect.stringContaining(advice) })
})

test('a member that is cut off for longer than its session gives up its work', async () => {
  const kafka = kafkaAt()
  const [from, to] = [await kafka.topic(), await kafka.topic()]
  await kafka.write(from, numbered(5))
  const [toSource, toSink] = [await kafkaProxy(kafka.brokers), await kafkaProxy(kafka.brokers)]
  toSink.cut()
  const sink = kafkaSink({ brokers: toSink.address, topic: to })
  const run = kafka.consume(from, { brokers: toSource.address, session_timeout: '2s', sink })
  await until(() => run.source.totals.read === 5)
  toSource.cut()
  await until(() => run.source.totals.read === 0 && run.source.ledger.health.outages.has('Kafka'))
  toSink.mend()
  toSource.mend()
  await run.finish(5)
  expect(await docsIn(kafka, to)).toEqual(numbered(5))
})
