import { once } from 'node:events'
import { createServer } from 'node:http'
import { expect, onTestFinished, test } from 'vitest'
import { startLazaret, until, workspace } from '../../support/cli.js'
import { gate, kafkaAt, numbered, uniqueName } from '../../support/kafka.js'
import { startKafka } from '../../support/servers.js'

const PARTITIONS = 12
const SESSION_MILLIS = 4000

/** An index on the real cluster, behind a door that can be shut. */
async function indexBehindDoor() {
  const [index, door] = [uniqueName('kafka'), gate()]
  const cluster = process.env.OPENSEARCH_URL
  const headers = { 'content-type': 'application/json' }
  const state = { waiting: 0 }
  const server = createServer(async (request, response) => {
    try {
      const body = Buffer.concat(await request.toArray())
      state.waiting++
      await door.pass()
      state.waiting--
      const answer = await fetch(cluster + request.url, {
        method: request.method,
        headers,
        body: body.length ? body : undefined,
      })
      response.writeHead(answer.status, headers).end(await answer.text())
    } catch {
      response.destroy()
    }
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  await fetch(`${cluster}/${index}`, { method: 'PUT' })
  onTestFinished(async () => {
    server.close().closeAllConnections()
    await fetch(`${cluster}/${index}`, { method: 'DELETE' })
  })
  async function numbers() {
    await fetch(`${cluster}/${index}/_refresh`)
    const { hits } = await (await fetch(`${cluster}/${index}/_search?size=10000`)).json()
    return hits.hits.map(({ _source }) => _source.n).sort((a, b) => a - b)
  }
  return { door, state, numbers, sink: { type: 'opensearch', url: `http://127.0.0.1:${server.address().port}`, index } }
}

function groupOf(kafka, topic, config, files = {}) {
  const group = uniqueName('group')
  const source = { type: 'kafka', brokers: kafka.brokers, topics: topic, group, session_timeout: SESSION_MILLIS }
  const dir = workspace({ 'lazaret.yaml': { ...config, source: { ...source, ...config.source } }, ...files })
  const describe = async () => (await kafka.admin((admin) => admin.describeGroups([group]))).groups[0]
  return {
    start: () => startLazaret(dir, ['run', '--json']),
    /** The member ids, once the group is stable at this size. */
    settled: (size) =>
      until(async () => {
        const { state, members } = await describe()
        return state === 'Stable' && members.length === size && members.map(({ memberId }) => memberId).sort()
      }, 60_000),
    passed: (count) =>
      until(async () => {
        const offsets = await kafka.committed(group, topic).catch(() => [])
        return offsets.reduce((sum, offset) => sum + offset, 0) === count
      }, 90_000),
  }
}

const joinsOf = ({ output }) => output.stderr.match(/joined group/g)?.length ?? 0

async function stop(run) {
  run.child.kill('SIGTERM')
  const { status, stderr, jsonLines } = await run.done
  expect(status, stderr).toBe(0)
  return jsonLines().at(-1)
}

test('half poison, a stage that hangs and a sink stalled for three sessions cause no rebalance', async () => {
  const kafka = kafkaAt()
  const topic = await kafka.topic({ partitions: PARTITIONS })
  const index = await indexBehindDoor()
  const config = {
    tenant_field: 'partner',
    validate: { timestamps: 'at' },
    stages: [{ module: 'partner-api.mjs', timeout: '500ms' }],
    sink: index.sink,
  }
  const group = groupOf(kafka, topic, config, {
    'partner-api.mjs': 'export default (doc) => (doc.hangs ? new Promise(() => {}) : undefined)',
  })
  const runs = [group.start(), group.start()]
  const members = await group.settled(2)
  const expected = numbered(2400).map(({ n }) => {
    const doc = { n, partner: `partner-${n % 5}`, at: '2026-09-11T08:00:00Z' }
    const kind = Math.floor(n / PARTITIONS) % 40
    if (kind % 2 === 0) return { n, value: JSON.stringify(doc) }
    if (kind === 1) return { n, partner: doc.partner, value: JSON.stringify({ ...doc, hangs: true }) }
    if (kind % 4 === 1) return { n, partner: '', value: `{"n": ${n}, "é` }
    return { n, partner: doc.partner, value: JSON.stringify({ ...doc, at: '2026-02-30T08:00:00Z' }) }
  })
  index.door.shut()
  const values = expected.map(({ value }) => value)
  await kafka.write(topic, values, (n) => ({ key: `key-${n}`, headers: [['sent', `${n}`]], lane: n }))
  await until(() => index.state.waiting >= 2)
  const joins = runs.map(joinsOf)
  await new Promise((resolve) => setTimeout(resolve, 3 * SESSION_MILLIS))
  index.door.open()
  await group.passed(expected.length)

  expect([await group.settled(2), runs.map(joinsOf)]).toEqual([members, joins])
  expect(Math.min(...joins)).toBeGreaterThan(0)
  expect((await Promise.all(runs.map(stop))).map(({ read }) => read)).toEqual([1200, 1200])
  const poison = expected.filter(({ partner }) => partner !== undefined)
  expect(await index.numbers()).toEqual(expected.filter(({ partner }) => partner === undefined).map(({ n }) => n))
  const letters = (await kafka.read(`${topic}.dlq`)).sort((a, b) => a.header.sent - b.header.sent)
  expect(letters).toMatchObject(
    poison.map(({ n, value, partner }) => ({
      key: `key-${n}`,
      payload: value,
      header: {
        sent: `${n}`,
        'x-failure-class': value.includes('hangs') ? 'TIMEOUT' : 'VALIDATION',
        'x-error-class': value.includes('02-30') ? 'ImpossibleTimestamp' : expect.stringMatching(/^\w+$/),
        'x-original-topic': topic,
        'x-original-partition': `${n % PARTITIONS}`,
        'x-original-offset': `${Math.floor(n / PARTITIONS)}`,
        'x-partner-id': partner,
        'x-trace-id': expect.stringMatching(/^[\da-f]{32}$/),
        'x-exception-message': expect.stringMatching(/./),
      },
    })),
  )
  expect(poison).toHaveLength(1200)
})

test('killing a consumer, adding one and crashing the broker lose nothing and double no document', async () => {
  const broker = await startKafka()
  onTestFinished(() => broker.remove())
  const kafka = kafkaAt(broker.address)
  const topic = await kafka.topic({ partitions: PARTITIONS })
  const index = await indexBehindDoor()
  const group = groupOf(kafka, topic, { sink: index.sink })
  const [victim, survivor] = [group.start(), group.start()]
  await group.settled(2)
  const all = numbered(4800).map(({ n }) => (n % 10 === 9 ? `{${n}` : { n }))
  const write = (quarter) => kafka.write(topic, all.slice(quarter * 1200, (quarter + 1) * 1200), (lane) => ({ lane }))
  /** The records are with the sink when `fault` strikes, and are indexed after it: the worst time for duplicates. */
  const midStream = async (quarter, fault) => {
    index.door.shut()
    await write(quarter)
    await until(() => index.state.waiting >= 2)
    await fault()
    index.door.open()
  }

  await midStream(0, async () => {
    victim.child.kill('SIGKILL')
    await victim.done
  })
  await write(1)
  const newcomer = group.start()
  await group.passed(2400)
  await midStream(2, () => broker.kill())
  await until(() => survivor.output.stderr.includes('Kafka is unavailable'))
  await broker.start()
  await until(() =>
    write(3).then(
      () => true,
      () => false,
    ),
  )
  await group.passed(all.length)
  // The first member to rejoin can finish all the work before the other is back in the group.
  await until(() => [survivor, newcomer].every(({ output }) => output.stderr.includes('Kafka is back')))

  await Promise.all([survivor, newcomer].map(stop))
  expect(await index.numbers()).toEqual(all.flatMap(({ n }) => n ?? []))
  const letters = new Set((await kafka.read(`${topic}.dlq`)).map(({ payload }) => payload))
  expect(letters).toEqual(new Set(all.filter((value) => typeof value === 'string')))
})

test('a key that moves to a lower offset of another partition is still written, and its tombstone deletes it', async () => {
  const kafka = kafkaAt()
  const topic = await kafka.topic({ partitions: 2 })
  const index = await indexBehindDoor()
  const group = groupOf(kafka, topic, { source: { tombstones: 'delete' }, id_field: '_kafka.key', sink: index.sink })
  group.start()
  await kafka.write(topic, numbered(5), () => ({ key: 'moves', lane: 0 }))
  await group.passed(5)
  await kafka.write(topic, [{ n: 5 }], () => ({ key: 'moves', lane: 1 }))
  await group.passed(6)
  expect(await index.numbers()).toEqual([5])
  await kafka.write(topic, [null], () => ({ key: 'moves', lane: 1 }))
  await group.passed(7)
  expect(await index.numbers()).toEqual([])
})
