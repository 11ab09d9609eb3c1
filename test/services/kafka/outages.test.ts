import { pipeline } from 'node:stream/promises'
import { expect, test } from 'vitest'
import { customSink } from '../../../src/flow/sink.js'
import { kafkaDeadLetters } from '../../../src/sinks/kafka/dead-letters.js'
import { kafkaSink } from '../../../src/sinks/kafka/sink.js'
import { parse } from '../../../src/stages/parse.js'
import { until } from '../../support/cli.js'
import { KEEP_FOR_EVER, kafkaAt, uniqueName } from '../../support/kafka.js'
import { FETCH, kafkaProxy, METADATA, PRODUCE } from '../../support/kafka-proxy.js'
import { freePort } from '../../support/servers.js'
import { ListSource, startTopology } from '../../support/topology.js'

const PAUSED = 'the source is paused until it is back'

const said = ({ ledger }, component) =>
  ledger.log.lines.filter((line) => line.component === component).map(({ message }) => message)
const firstSaid = (source, component) => until(() => said(source, component)[0])

/** A proxy that gives the first partition of `topic` an error code in each answer to `api`, until it is mended. */
async function refusing(kafka, api, topic, code) {
  const fault = { isOn: true }
  const { address } = await kafkaProxy(kafka.brokers, (asked, frame) => {
    if (fault.isOn && asked === api) frame.writeInt16BE(code, frame.indexOf(topic) + topic.length + 8)
  })
  return Object.assign(fault, { address })
}

test('a source names the broker that it cannot reach, and why', async () => {
  const kafka = kafkaAt()
  const closed = `127.0.0.1:${await freePort()}`
  const mute = await kafkaProxy(kafka.brokers, (_api, frame) => void frame.writeInt32BE(2 ** 20))
  const runs = [closed, mute.address].map((brokers) => kafka.consume('any', { brokers, timeout: '1s' }))
  expect(await Promise.all(runs.map(({ source }) => firstSaid(source, 'Kafka')))).toEqual([
    `Kafka is unavailable: ${closed}: Connection error: connect ECONNREFUSED ${closed}; ${PAUSED}`,
    `Kafka is unavailable: ${mute.address}: Request ApiVersions(key: 18, version: 0) timed out; ${PAUSED}`,
  ])
})

test('a source names the partition that it cannot read, and says when it is back', async () => {
  const kafka = kafkaAt()
  const topic = await kafka.topic()
  await kafka.write(topic, [{ n: 1 }])
  const fault = await refusing(kafka, FETCH, topic, 56)
  const run = kafka.consume(topic, { brokers: fault.address })
  await firstSaid(run.source, 'Kafka')
  fault.isOn = false
  expect((await run.finish(1)).docs).toEqual([{ n: 1 }])
  expect(said(run.source, 'Kafka')).toEqual([
    `Kafka is unavailable: could not read ${topic}:0 at offset 0 (KAFKA_STORAGE_ERROR); ${PAUSED}`,
    'Kafka is back; resuming',
  ])
})

test('a source and a sink name the partition that has no leader', async () => {
  const kafka = kafkaAt()
  const topic = await kafka.topic()
  const { address: brokers } = await kafkaProxy(kafka.brokers, (api, frame) => {
    const name = Buffer.concat([Buffer.from([0, topic.length]), Buffer.from(topic)])
    // After the name come a flag, the count of partitions, and the first one's error and number.
    if (api === METADATA && frame.includes(name)) frame.writeInt32BE(-1, frame.indexOf(name) + name.length + 11)
  })
  const reading = kafka.consume(topic, { brokers })
  const writing = startTopology(new ListSource([{}]), [parse()], kafkaSink({ brokers, topic }))
  expect([await firstSaid(reading.source, 'Kafka'), await firstSaid(writing.source, 'the Kafka sink')]).toEqual([
    `Kafka is unavailable: ${topic}:0 has no leader; ${PAUSED}`,
    `the Kafka sink is unavailable: ${topic}:0 has no leader; ${PAUSED}`,
  ])
  writing.source.destroy()
  await writing.done.catch(() => {})
})

test('a source says which topic it waits for', async () => {
  const [kafka, name] = [kafkaAt(), uniqueName('test')]
  const { source } = kafka.consume(name)
  expect(await firstSaid(source, `topic ${name}`)).toBe(
    `topic ${name} is unavailable: it does not exist; create it, or correct source.topics; it is read once it exists`,
  )
  await kafka.topic({ name })
  await until(() => source.ledger.health.outages.size === 0)
})

test('a sink gives the refusal of the brokers, and quarantines nothing', async () => {
  const kafka = kafkaAt()
  const topic = await kafka.topic()
  const fault = await refusing(kafka, PRODUCE, topic, 19)
  const run = startTopology(new ListSource([{ n: 1 }]), [parse()], kafkaSink({ brokers: fault.address, topic }))
  await firstSaid(run.source, 'the Kafka sink')
  fault.isOn = false
  expect((await run.done).totals).toMatchObject({ delivered: 1, quarantined: 0 })
  expect(said(run.source, 'the Kafka sink')).toEqual([
    `the Kafka sink is unavailable: could not write to topic ${topic} (NOT_ENOUGH_REPLICAS); ${PAUSED}`,
    'the Kafka sink is back; resuming',
  ])
})

test('so does the dead-letter topic', async () => {
  const kafka = kafkaAt()
  const topic = await kafka.topic({ settings: KEEP_FOR_EVER })
  const fault = await refusing(kafka, PRODUCE, topic, 19)
  const source = new ListSource(['{'])
  source.sideOutput.pipe(kafkaDeadLetters({ brokers: fault.address, topic }))
  const done = pipeline(source, parse(), customSink({ name: 'nothing', write: async () => {} }))
  expect(await firstSaid(source, 'the dead-letter topic')).toBe(
    `the dead-letter topic is unavailable: could not write to topic ${topic} (NOT_ENOUGH_REPLICAS); ${PAUSED}`,
  )
  expect(source.totals.quarantined).toBe(0)
  fault.isOn = false
  await done
  expect(await kafka.read(topic)).toHaveLength(1)
})
