import { expect, onTestFinished, test } from 'vitest'
import { until, writeFiles } from '../../support/cli.js'
import { ask } from '../../support/http.js'
import { kafkaAt, numbersOf, uniqueName } from '../../support/kafka.js'
import { newDatabase } from '../../support/recovery.js'
import { checkBacklogAndReplays } from '../../support/recovery-telemetry.js'
import { good, NUMBERS, ndjson, poison, startRun } from '../../support/telemetry.js'

test('a reload causes no rebalance and loses nothing', async () => {
  const kafka = kafkaAt()
  const [topic, group] = [await kafka.topic({ partitions: 3 }), uniqueName('group')]
  const run = await startRun({ source: { type: 'kafka', brokers: kafka.brokers, topics: topic, group } })
  const members = async () => {
    const { groups } = await kafka.admin((admin) => admin.describeGroups([group]))
    return [groups[0].state, ...groups[0].members.map(({ memberId }) => memberId)]
  }
  const records = good(6000)
  const write = (start) => kafka.write(topic, records.slice(start, start + 1000), (i) => ({ key: `k${i}` }))
  await write(0)
  await run.settled(1000)
  const [before, rebalances] = [await members(), await run.metric('lazaret_kafka_rebalances_total')]
  expect([before, rebalances]).toEqual([['Stable', expect.any(String)], expect.any(Number)])

  for (let version = 1; version <= 5; version++) {
    writeFiles(run.dir, {
      'numbers.json': { processors: [...NUMBERS.processors, { set: { field: 'v', value: version } }] },
    })
    const [, { reload }] = await Promise.all([write(version * 1000), run.reload()])
    expect(reload).toBe('applied')
  }
  await run.settled(6000)
  await until(async () => (await run.metric('lazaret_kafka_lag', { topic })) === 0)
  expect([await members(), await run.metric('lazaret_kafka_rebalances_total')]).toEqual([before, rebalances])
  expect(await run.stop()).toEqual({ read: 6000, delivered: 6000, dropped: 0, quarantined: 0 })
  expect(numbersOf(run.docs())).toEqual(records.map((_, n) => n))
  expect((await kafka.committed(group, topic)).reduce((a, b) => a + b)).toBe(6000)
})

test('/_nodes/stats/ingest says what OpenSearch says of the same pipeline and records', async () => {
  const name = uniqueName('stats')
  const pipeline = {
    processors: [
      { set: { field: 'a', value: 1 } },
      { set: { field: 'b', value: 1, if: 'ctx.flag == true', tag: 'flagged' } },
      ...NUMBERS.processors,
      { drop: {} },
    ],
  }
  const records = [...good(10), ...good(4, { flag: true }), ...poison(3)]
  const engine = (method, path, body = undefined) =>
    ask(process.env.OPENSEARCH_URL + path, { method, body, headers: { 'content-type': 'application/json' } })
  await engine('PUT', `/_ingest/pipeline/${name}`, JSON.stringify(pipeline))
  onTestFinished(async () => {
    for (const path of [`/_ingest/pipeline/${name}`, `/${name}`]) await engine('DELETE', path)
  })
  await engine('POST', `/${name}/_bulk?pipeline=${name}`, ndjson(records.flatMap((record) => [{ index: {} }, record])))
  const run = await startRun({ pipeline: `${name}.json` }, { [`${name}.json`]: pipeline })
  run.feed(records)
  await run.settled(17)

  const ingestOf = ({ text }) =>
    Object.values(JSON.parse(text, (key, value) => (key === 'time_in_millis' ? typeof value : value)).nodes)[0].ingest
  const ours = ingestOf(await run.get('/_nodes/stats/ingest'))
  expect(ours.pipelines[name]).toEqual(ingestOf(await engine('GET', '/_nodes/stats/ingest')).pipelines[name])
  expect(ours.total).toEqual({ count: 17, time_in_millis: 'number', current: 0, failed: 3 })
})

test('the backlog, its age and replay outcomes come from PostgreSQL', async () => {
  await checkBacklogAndReplays({ recovery: { url: await newDatabase() } })
})
