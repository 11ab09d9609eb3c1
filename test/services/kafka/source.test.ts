import kafkajs from 'kafkajs'
import { expect, onTestFinished, test } from 'vitest'
import { customSink } from '../../../src/flow/sink.js'
import { until } from '../../support/cli.js'
import { gate, kafkaAt, numbered, numbersOf, uniqueName } from '../../support/kafka.js'

const jsonLines = (docs) => docs.map((doc) => JSON.stringify(doc)).join('\n')
const joined = (run) => until(() => run.source.readings().lag.length > 0)

test('reads several topics from the start, and a restart goes on from the commit', async () => {
  const kafka = kafkaAt()
  const topics = [await kafka.topic({ partitions: 3 }), await kafka.topic()]
  await kafka.write(topics[0], numbered(30), (i) => ({ lane: i }))
  await kafka.write(topics[1], [...numbered(5, 30), '{broken'])
  const first = kafka.consume(topics)
  const { docs, totals } = await first.finish(36)
  expect(numbersOf(docs)).toEqual(numbersOf(numbered(35)))
  expect(totals).toEqual({ read: 36, delivered: 35, dropped: 0, quarantined: 1 })
  expect(await kafka.committed(first.group, topics[0])).toEqual([10, 10, 10])
  await kafka.write(topics[1], [{ n: 99 }])
  expect((await kafka.consume(topics, { group: first.group }).finish(1)).docs).toEqual([{ n: 99 }])
  expect(first.log.lines.filter(({ level }) => level !== 'info')).toEqual([])
})

test.each(['gzip', 'snappy', 'lz4', 'zstd'])('reads %s from librdkafka, and as the broker writes it', async (codec) => {
  const kafka = kafkaAt()
  const topics = [await kafka.topic(), await kafka.topic({ settings: { 'compression.type': codec } })]
  const docs = numbered(5000).map((doc) => ({ ...doc, text: 'é'.repeat(doc.n % 50) }))
  await kafka.kcat(['-P', '-t', topics[0], '-z', codec], jsonLines(docs))
  await kafka.write(topics[1], docs)
  for (const topic of topics) expect((await kafka.consume(topic).finish(5000)).docs).toEqual(docs)
})

test('reads one batch of 150,000 records', async () => {
  const kafka = kafkaAt()
  const topic = await kafka.topic({ settings: { 'max.message.bytes': 2 ** 23 } })
  const limits = ['batch.num.messages=150000', 'queue.buffering.max.messages=150000', 'linger.ms=1500']
  const sizes = ['batch.size=8000000', 'message.max.bytes=8000000']
  await kafka.kcat(
    ['-P', '-t', topic, ...[...limits, ...sizes].flatMap((setting) => ['-X', setting])],
    'x\n'.repeat(150_000),
  )
  const sink = customSink({ name: 'nothing', write: async () => {} })
  expect((await kafka.consume(topic, { format: 'lines', sink }).finish(150_000)).totals.delivered).toBe(150_000)
})

test('a topic with a backlog and an idle partition does not starve another', async () => {
  const kafka = kafkaAt()
  const [busy, quiet] = [await kafka.topic({ name: uniqueName('a'), partitions: 7 }), await kafka.topic()]
  await kafka.write(busy, Array(300).fill({ text: 'x'.repeat(95_000) }), (i) => ({ lane: 1 + (i % 6) }))
  await kafka.write(quiet, [{ text: 'y'.repeat(900_000) }])
  const { docs } = await kafka.consume([busy, quiet]).finish(301)
  expect(docs.findIndex(({ text }) => text[0] === 'y')).toBeLessThan(100)
})

test('keeps the key, the trace and every header, in order', async () => {
  const kafka = kafkaAt()
  const topic = await kafka.topic()
  const traceparent = `00-${'ab'.repeat(16)}-${'cd'.repeat(8)}-01`
  const headers = ['a=1', 'constructor=c', 'a=2', 'nothing', '__proto__=p', '7=', `traceparent=${traceparent}`]
  await kafka.kcat(['-P', '-t', topic, '-k', 'key', ...headers.flatMap((header) => ['-H', header])], '{')
  const [letter] = (await kafka.consume(topic).finish(1)).letters
  expect(letter.headers.map(([name, value]) => (value === null ? name : `${name}=${value}`))).toEqual(headers)
  expect(letter).toMatchObject({ key: Buffer.from('key'), traceparent, source: { topic, partition: 0, offset: '0' } })
})

test('a tombstone is quarantined, distinct from an empty value, unless it is to delete or be dropped', async () => {
  const kafka = kafkaAt()
  const topic = await kafka.topic()
  await kafka.write(topic, [null, '', { n: 1 }, null], (i) => ({ key: i < 3 ? `k${i}` : null }))
  const { letters } = await kafka.consume(topic).finish(4)
  expect(letters.map(({ payload }) => payload)).toEqual([null, Buffer.alloc(0), null])
  expect(letters[0].code).toBe('Tombstone')
  const deleting = await kafka.consume(topic, { tombstones: 'delete' }).finish(4)
  expect(deleting.ids[0]).toBe('k0')
  expect(deleting.totals).toMatchObject({ delivered: 2, quarantined: 2 })
  const dropping = kafka.consume(topic, { tombstones: 'drop' })
  expect((await dropping.finish(4)).totals).toEqual({ read: 4, delivered: 1, dropped: 2, quarantined: 1 })
  expect(await kafka.committed(dropping.group, topic)).toEqual([4])
})

test('hides aborted records, whatever their key and wherever a fetch starts, and commits past the markers', async () => {
  const kafka = kafkaAt()
  const topic = await kafka.topic()
  const begin = async () => {
    const createPartitioner = kafkajs.Partitioners.DefaultPartitioner
    const producer = kafka.client.producer({
      transactionalId: uniqueName('tx'),
      createPartitioner,
      retry: { retries: 100, initialRetryTime: 50, maxRetryTime: 200 },
    })
    await producer.connect()
    onTestFinished(() => producer.disconnect())
    return producer.transaction()
  }
  const [a, b, c] = [await begin(), await begin(), await begin()]
  const send = (to, n) => to.send({ topic, messages: [{ key: Buffer.alloc(4), value: JSON.stringify({ n }) }] })
  for (const [n, to] of [a, b, b, a, c, a].entries()) await send(to, n)
  await Promise.all([a.abort(), b.abort(), c.commit()])
  for (const start of [0, 2]) {
    const group = uniqueName('group')
    await kafka.commit(group, topic, start)
    const run = kafka.consume(topic, { group })
    await until(async () => (await kafka.committed(group, topic))[0] === 9)
    expect((await run.finish(1)).docs).toEqual([{ n: 4 }])
  }
})

test('commits only the settled prefix, so a record that is stuck is read again after a crash', async () => {
  const kafka = kafkaAt()
  const topic = await kafka.topic()
  await kafka.write(topic, numbered(3))
  const write = async (records) => {
    for (const record of records) if (record.doc.n !== 1) record.receipt.deliver(record)
    await new Promise(() => {})
  }
  const run = kafka.consume(topic, { sink: customSink({ name: 'stuck', write }) })
  await until(async () => (await kafka.committed(run.group, topic))[0] === 1)
  expect(run.source.readings().lag).toEqual([{ topic, partition: 0, lag: 2 }])
  await new Promise((resolve) => run.source.destroy().once('close', resolve))
  expect(numbersOf((await kafka.consume(topic, { group: run.group }).finish(2)).docs)).toEqual([1, 2])
})

test('stays in the group while the sink hangs and a member joins; revoked work never commits', async () => {
  const kafka = kafkaAt()
  const topic = await kafka.topic({ partitions: 2 })
  await kafka.write(topic, numbered(20), (i) => ({ lane: i }))
  const [doors, options] = [[gate(), gate()], { group: uniqueName('group'), session_timeout: '3s' }]
  for (const door of doors) door.shut()
  const start = (door) => kafka.consume(topic, { ...options, sink: customSink({ name: 'door', write: door.pass }) })
  const first = start(doors[0])
  await until(() => first.source.totals.read === 20)
  await new Promise((resolve) => setTimeout(resolve, 4000))
  expect(first.source.readings().rebalances).toBe(0)
  const second = start(doors[1])
  await until(() => second.source.totals.read === 10 && first.source.readings().lag.length === 1)
  const kept = first.source.readings().lag[0].partition
  doors[0].open()
  expect((await first.finish(10)).totals).toEqual({ read: 10, delivered: 10, dropped: 0, quarantined: 0 })
  expect(first.source.readings().rebalances).toBe(1)
  expect(await kafka.committed(options.group, topic)).toEqual(kept === 0 ? [10, 0] : [0, 10])
  doors[1].open()
  expect((await second.finish(10)).totals.delivered).toBe(10)
})

test('heartbeats through a drain that outlasts the session, and holds a bounded number of records', async () => {
  const kafka = kafkaAt()
  const topic = await kafka.topic()
  await kafka.write(topic, Array(6000).fill({ text: 'x'.repeat(2000) }))
  const door = gate()
  door.shut()
  const run = kafka.consume(topic, { session_timeout: '2s', sink: customSink({ name: 'door', write: door.pass }) })
  await until(() => run.source.pausedFor > 300)
  const { read } = run.source.totals
  expect(read).toBeLessThan(500)
  run.source.stop()
  await new Promise((resolve) => setTimeout(resolve, 3000))
  door.open()
  expect((await run.done).totals.delivered).toBe(read)
  expect(await kafka.committed(run.group, topic)).toEqual([read])
})

test('start_from places a new group once, and a partition added later is read from its start', async () => {
  const kafka = kafkaAt()
  const topic = await kafka.topic()
  await kafka.write(topic, [{ n: 0 }])
  const start_from = new Date(Date.now() + 1).toISOString()
  await until(() => Date.now() > Date.parse(start_from))
  await kafka.write(topic, [{ n: 1 }])
  expect((await kafka.consume(topic, { start_from }).finish(1)).docs).toEqual([{ n: 1 }])
  const idle = kafka.consume(topic, { start_from: 'latest' })
  await joined(idle)
  await idle.finish(0)
  await kafka.write(topic, [{ n: 2 }])
  const run = kafka.consume(topic, { start_from: 'latest', group: idle.group })
  await joined(run)
  await kafka.admin((admin) => admin.createPartitions({ topicPartitions: [{ topic, count: 2 }] }))
  await until(async () => (await kafka.kcat(['-L', '-t', topic])).includes('partition 1, leader 1'))
  await kafka.write(topic, [{ n: 3 }], () => ({ lane: 1 }))
  expect(numbersOf((await run.finish(2)).docs)).toEqual([2, 3])
})

test('reports offsets lost to retention, and goes on from the earliest that is left', async () => {
  const kafka = kafkaAt()
  const topic = await kafka.topic()
  await kafka.write(topic, numbered(2))
  const { group, finish } = kafka.consume(topic)
  await finish(2)
  await kafka.write(topic, numbered(8, 2))
  await kafka.admin(async (admin) => {
    await admin.fetchTopicOffsets(topic)
    await admin.deleteTopicRecords({ topic, partitions: [{ partition: 0, offset: '7' }] })
  })
  const run = kafka.consume(topic, { group })
  expect(numbersOf((await run.finish(3)).docs)).toEqual([7, 8, 9])
  expect(run.log.lines.filter(({ level }) => level === 'error')).toMatchObject([{ topic, partition: 0, lost: 5 }])
  const newcomer = kafka.consume(topic)
  expect(numbersOf((await newcomer.finish(3)).docs)).toEqual([7, 8, 9])
  expect(newcomer.log.lines.filter(({ level }) => level === 'error')).toEqual([])
})

test('after an offset beyond the end, commits what it has read again and no more', async () => {
  const kafka = kafkaAt()
  const [topic, group] = [await kafka.topic(), uniqueName('group')]
  await kafka.write(topic, numbered(3))
  await kafka.commit(group, topic, 1000)
  expect((await kafka.consume(topic, { group }).finish(3)).docs).toEqual(numbered(3))
  expect(await kafka.committed(group, topic)).toEqual([3])
})

test.each([
  [['_kafka.headers.tenant', '_kafka.key'], 'acme:k'],
  ['_kafka.headers.tenant', 'acme'],
  ['event_id', 'k'],
])('with id_field %s, a tombstone deletes the id that its document was given', async (id_field, id) => {
  const kafka = kafkaAt()
  const topic = await kafka.topic()
  await kafka.write(topic, [{ event_id: 'k' }, null], () => ({ key: 'k', headers: [['tenant', 'acme']] }))
  expect((await kafka.consume(topic, { id_field, tombstones: 'delete' }).finish(2)).ids).toEqual([id, id])
})

test('waits for a missing topic; ids are the same for any reader, and new when the topic is recreated', async () => {
  const kafka = kafkaAt()
  const name = uniqueName('test')
  const run = kafka.consume(name)
  await until(() => run.source.ledger.health.outages.has(`topic ${name}`))
  await kafka.write(await kafka.topic({ name, partitions: 2 }), [{}, {}, {}], (i) => ({ lane: i }))
  const { ids } = await kafka.consume(name).finish(3)
  await until(() => run.ids.length === 3)
  expect(run.ids.toSorted()).toEqual(ids.toSorted())
  await kafka.admin((admin) => admin.deleteTopics({ topics: [name] }))
  await kafka.write(await kafka.topic({ name, partitions: 2 }), [{}, {}, {}, {}, {}, {}], (i) => ({ lane: i }))
  await until(() => new Set(run.ids).size === 9)
})
