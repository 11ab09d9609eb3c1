import { expect, it, onTestFinished } from 'vitest'
import { lazaret, startLazaret, until, workspace, writeFiles } from '../support/cli.js'
import { kafkaAt, uniqueName } from '../support/kafka.js'
import { newDatabase } from '../support/recovery.js'

const url = process.env.OPENSEARCH_URL
const GOOD = { event_id: 'evt-1', at: '2026-09-11T08:00:00Z' }
const POISON = { event_id: 'evt-2', at: '11/09/2026 08:00' }
const pipeline = (version, formats) => ({
  version,
  processors: [{ date: { field: 'at', formats } }, { remove: { field: 'at' } }],
})

/** Runs until both records are committed, with the poison in a dead-letter topic. */
async function poisoned(kafka, sink) {
  const topic = await kafka.topic({ name: uniqueName('transaction') })
  const group = uniqueName('group')
  const dir = workspace({
    'lazaret.yaml': {
      source: { type: 'kafka', brokers: kafka.brokers, topics: topic, group },
      id_field: 'event_id',
      pipeline: 'pipeline.json',
      fixtures: 'fixtures.yaml',
      sink,
      dead_letter: { type: 'kafka', topic: `${topic}.dlq` },
      recovery: { url: await newDatabase() },
    },
    'pipeline.json': pipeline(1, ['ISO8601']),
    'fixtures.yaml': [{ input: GOOD, expect: { event_id: 'evt-1' } }],
  })
  await kafka.write(topic, [POISON, GOOD], (i) => ({ key: `account-${i}`, headers: [['partner', 'acme']] }))
  const running = startLazaret(dir, ['run', '--json'])
  await until(async () => (await kafka.committed(group, topic))[0] === 2, 120_000)
  running.child.kill('SIGTERM')
  expect((await running.done).jsonLines()).toMatchObject([{ delivered: 1, quarantined: 1 }])
  const fix = () => writeFiles(dir, { 'pipeline.json': pipeline(2, ['ISO8601', 'dd/MM/yyyy HH:mm']) })
  return { dlq: `${topic}.dlq`, fix, cli: (...args) => lazaret(dir, args) }
}

it('walks the whole loop on Kafka, PostgreSQL and OpenSearch', async () => {
  const kafka = kafkaAt()
  const index = uniqueName('transactions')
  onTestFinished(async () => void (await fetch(`${url}/${index}`, { method: 'DELETE' })))
  const { dlq, fix, cli } = await poisoned(kafka, { type: 'elasticsearch', url, index })
  const shown = async () => (await cli('dlq', 'show', 'evt-2', '--json')).jsonLines()[0]
  expect(await kafka.read(dlq)).toMatchObject([{ payload: JSON.stringify(POISON) }])
  expect(await shown()).toMatchObject({ state: 'PENDING_REVIEW', failure_class: 'TRANSFORM' })

  expect(await cli('dlq', 'fixture', 'evt-2')).toMatchObject({ status: 0 })
  expect(await cli('replay', '--all')).toMatchObject({ status: 1, stderr: expect.stringContaining('replay refused') })
  const forced = await cli('replay', '--all', '--override', 'worth a try', '--json')
  expect(forced.jsonLines()).toMatchObject([{ replayed: 0, failed: 1 }])

  fix()
  expect((await cli('replay', '--all', '--reason', 'new format', '--json')).jsonLines()).toMatchObject([
    { replayed: 1, failed: 0 },
  ])
  expect((await cli('replay', '--all', '--json')).jsonLines()).toMatchObject([{ replayed: 0, failed: 0 }])
  await fetch(`${url}/${index}/_refresh`, { method: 'POST' })
  const { hits } = await (await fetch(`${url}/${index}/_search?sort=event_id.keyword`)).json()
  expect(hits.hits).toMatchObject([
    { _id: 'evt-1' },
    { _id: 'evt-2', _source: { '@timestamp': '2026-09-11T08:00:00.000Z' } },
  ])
  expect(await kafka.read(dlq)).toHaveLength(1)
  const entry = (reason, version, outcome) => ({
    ...{ action: 'replay', reason, actor: expect.any(String), at: expect.any(String) },
    pipeline_version: expect.stringMatching(version),
    outcome: expect.stringMatching(outcome),
  })
  expect(await shown()).toMatchObject({
    state: 'REPLAYED',
    replay_count: 2,
    audit: [entry('override: worth a try', /^1/, /^failed: TRANSFORM/), entry('new format', /^2/, /^delivered$/)],
  })
})

it('replays to a Kafka sink with the key and the headers', async () => {
  const kafka = kafkaAt()
  const topic = await kafka.topic()
  const { fix, cli } = await poisoned(kafka, { type: 'kafka', topic })
  fix()
  expect((await cli('replay', '--all', '--json')).jsonLines()).toMatchObject([{ replayed: 1 }])
  expect(await kafka.read(topic)).toMatchObject([
    { key: 'account-1' },
    { key: 'account-0', headers: [['partner', 'acme']], payload: expect.stringContaining('@timestamp') },
  ])
})
