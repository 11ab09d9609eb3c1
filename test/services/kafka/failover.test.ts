import { mkdtempSync, readFileSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { Instance } from '../../../scripts/services/instance.js'
import { kafkaSink } from '../../../src/sinks/kafka/sink.js'
import { until } from '../../support/cli.js'
import { kafkaAt, numbered } from '../../support/kafka.js'
import { startKafka } from '../../support/servers.js'

const REPLICATED = {
  'default.replication.factor': 2,
  'offsets.topic.replication.factor': 2,
  'offsets.topic.num.partitions': 2,
}

/** A broker that joins the cluster of `first`, which stays its only controller. */
async function secondBroker(first) {
  const broker = await Instance.create(first.server, mkdtempSync(join(tmpdir(), 'lazaret-kafka-')), REPLICATED)
  onTestFinished(() => broker.remove())
  const read = (instance, file) => readFileSync(join(instance.site.dir, file), 'utf8')
  const adopt = (file, key) => {
    const line = new RegExp(`^${key}=.*`, 'm')
    const text = read(broker, file)
      .replace(line, line.exec(read(first, file))[0])
      .replace('node.id=1', 'node.id=2')
      .replace('broker,controller', 'broker')
      .replaceAll(/,CONTROLLER:\/\/.*/g, '')
    writeFileSync(join(broker.site.dir, file), text)
  }
  adopt('server.properties', 'controller.quorum.voters')
  adopt('data/meta.properties', 'cluster.id')
  await broker.start()
  return broker
}

test('sources and sinks follow their leaders and coordinators when a broker dies', async () => {
  const first = await startKafka(REPLICATED)
  onTestFinished(() => first.remove())
  const second = await secondBroker(first)
  const kafka = kafkaAt(first.address)
  const from = await kafka.topic({ partitions: 4 })
  const write = (start) => kafka.write(from, numbered(400, start), (i) => ({ key: `k${i % 20}` }))
  // These two names fall in different partitions of the offsets topic, so each broker coordinates one.
  const gateways = []
  for (const group of ['a', 'b']) {
    const topic = await kafka.topic({ partitions: 4 })
    gateways.push({ topic, run: kafka.consume(from, { group, sink: kafkaSink({ brokers: first.address, topic }) }) })
  }
  expect(await kafka.kcat(['-L', '-t', from])).toMatch(/leader 2/)
  await write(0)
  await until(() => gateways.every(({ run }) => run.source.totals.delivered === 400))

  await second.kill()
  await until(
    () =>
      write(400).then(
        () => true,
        () => false,
      ),
    60_000,
  )
  for (const { topic, run } of gateways) {
    await until(() => run.source.totals.delivered >= 800 && run.source.ledger.health.outages.size === 0)
    await run.finish(800)
    expect(run.source.readings().rebalances).toBe(0)
    const [read, written] = await Promise.all([kafka.read(from), kafka.read(topic)])
    const byKey = (messages) =>
      messages.map(({ key, payload }) => [key, payload]).sort(([a], [b]) => a.localeCompare(b))
    expect(byKey(written)).toEqual(byKey(read))
    expect((await kafka.committed(run.group, from)).reduce((sum, offset) => sum + offset)).toBe(read.length)
  }
})
