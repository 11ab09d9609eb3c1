import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import kafkajs from 'kafkajs'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { kafkaSink } from '../../../src/sinks/kafka/sink.js'
import { parse } from '../../../src/stages/parse.js'
import { AuthError } from '../../../src/support/errors.js'
import { lazaret, until, workspace } from '../../support/cli.js'
import { kafkaAt, numbered, numbersOf, uniqueName } from '../../support/kafka.js'
import { KAFKA_USER, kafkaListener, startKafka, tlsFiles } from '../../support/servers.js'
import { ListSource, runTopology, startTopology } from '../../support/topology.js'

let broker: Awaited<ReturnType<typeof startKafka>>
beforeAll(async () => {
  broker = await startKafka({
    'log.cleaner.backoff.ms': 200,
    'auto.create.topics.enable': false,
    'listener.name.sasltls.plain.connections.max.reauth.ms': 4000,
  })
})
afterAll(() => broker?.remove())

const login = { mechanism: 'plain', ...KAFKA_USER }

/** Lets the SASL account do only `operations` to a resource. */
function allowOnly(kafka, name, operations, type = 'TOPIC') {
  const { AclOperationTypes, AclPermissionTypes, AclResourceTypes, ResourcePatternTypes } = kafkajs
  const acl = operations.map((operation) => ({
    resourceType: AclResourceTypes[type],
    resourceName: name,
    resourcePatternType: ResourcePatternTypes.LITERAL,
    principal: `User:${KAFKA_USER.username}`,
    host: '*',
    operation: AclOperationTypes[operation],
    permissionType: AclPermissionTypes.ALLOW,
  }))
  return kafka.admin(async (admin) => {
    await admin.createAcls({ acl })
    await until(async () => (await admin.describeAcls(acl.at(-1))).resources.length > 0)
  })
}

test('reads and writes over TLS and each SASL mechanism', async () => {
  const kafka = kafkaAt(broker.address)
  const { certificate, key } = tlsFiles(broker)
  for (const [listener, security] of [
    ['tls', { tls: { ca: certificate, certificate, key } }],
    ['sasl', { sasl: login }],
    ['sasl', { sasl: { ...login, mechanism: 'SCRAM-SHA-256' } }],
    ['sasltls', { tls: { ca: certificate }, sasl: { ...login, mechanism: 'scram-sha-512' } }],
  ]) {
    const topic = await kafka.topic()
    const connection = { brokers: kafkaListener(broker, listener), ...security }
    await runTopology(new ListSource([{ n: 1 }]), [parse()], kafkaSink({ ...connection, topic }))
    expect((await kafka.consume(topic, connection).finish(1)).docs).toEqual([{ n: 1 }])
  }
})

test('logs in again, each time that a short session runs out', async () => {
  const kafka = kafkaAt(broker.address)
  const topic = await kafka.topic()
  const tls = { ca: tlsFiles(broker).certificate }
  const run = kafka.consume(topic, { brokers: kafkaListener(broker, 'sasltls'), tls, sasl: login })
  await Promise.race([run.failure, new Promise((resolve) => setTimeout(resolve, 9000))])
  await kafka.write(topic, [{ n: 1 }])
  expect((await run.finish(1)).docs).toEqual([{ n: 1 }])
  expect(run.log.lines.filter(({ level }) => level !== 'info')).toEqual([])
})

test('a sink waits for a topic that the brokers do not make on demand', async () => {
  const [kafka, name] = [kafkaAt(broker.address), uniqueName('test')]
  const run = startTopology(new ListSource([{ n: 1 }]), [parse()], kafkaSink({ brokers: broker.address, topic: name }))
  const { reason } = await until(() => run.source.ledger.health.outages.get('the Kafka sink'))
  expect(reason).toBe(`topic ${name} does not exist; create it`)
  await kafka.topic({ name })
  expect((await run.done).totals.delivered).toBe(1)
})

test('names the cause when the certificate is not trusted, or the listener wants SASL', async () => {
  const kafka = kafkaAt(broker.address)
  const runs = [
    kafka.consume('any', { brokers: kafkaListener(broker, 'tls'), tls: true }),
    kafka.consume('any', { brokers: kafkaListener(broker, 'sasl') }),
  ]
  const reasons = await Promise.all(
    runs.map(({ source }) => until(() => source.ledger.health.outages.get('Kafka')?.reason)),
  )
  expect(reasons).toEqual([expect.stringContaining('self-signed'), expect.stringContaining('tls or sasl')])
})

test('a wrong password or a missing permission stops the run', async () => {
  const kafka = kafkaAt(broker.address)
  const topic = await kafka.topic()
  const brokers = kafkaListener(broker, 'sasl')
  for (const mechanism of ['plain', 'scram-sha-256']) {
    const sasl = { ...login, mechanism, password: 'wrong' }
    expect(await kafka.consume(topic, { brokers, sasl }).failure).toBeInstanceOf(AuthError)
  }
  await allowOnly(kafka, topic, ['DESCRIBE'])
  const writing = runTopology(new ListSource([{}]), [parse()], kafkaSink({ brokers, sasl: login, topic }))
  await expect(writing).rejects.toBeInstanceOf(AuthError)
  const run = (topics) => {
    const source = { type: 'kafka', brokers, sasl: login, topics, group: uniqueName('group') }
    return lazaret(workspace({ 'lazaret.yaml': { source, sink: { type: 'stdout' } } }), ['run'])
  }
  expect(await run(topic)).toMatchObject({ status: 3, stderr: expect.stringContaining('TOPIC_AUTHORIZATION_FAILED') })
})

test('advances over the gaps of a compacted partition', async () => {
  const kafka = kafkaAt(broker.address)
  const settings = { 'cleanup.policy': 'compact', 'segment.ms': 100, 'min.cleanable.dirty.ratio': 0.01 }
  const topic = await kafka.topic({ settings })
  await kafka.write(topic, numbered(15), (i) => ({ key: `k${Math.min(i, 2)}` }))
  await new Promise((resolve) => setTimeout(resolve, 200))
  await kafka.write(topic, [{ n: 15 }], () => ({ key: 'last' }))
  await until(async () => (await kafka.read(topic)).length === 4)
  const run = kafka.consume(topic)
  expect(numbersOf((await run.finish(4)).docs)).toEqual([0, 1, 14, 15])
  expect(await kafka.committed(run.group, topic)).toEqual([16])
})

test('a damaged batch stops only its partition, until the operator quarantines it', async () => {
  const kafka = kafkaAt(broker.address)
  const topic = await kafka.topic({ partitions: 2 })
  for (const values of [[{ n: 0 }], [{ n: 'damaged' }, { n: 'too' }], [{ n: 1 }]])
    await kafka.write(topic, values, () => ({ lane: 0 }))
  const segment = join(broker.site.dir, 'data', `${topic}-0`, `${'0'.repeat(20)}.log`)
  writeFileSync(segment, readFileSync(segment, 'latin1').replace('damaged', 'DAMAGED'), {
    encoding: 'latin1',
    flag: 'r+',
  })
  const stopped = kafka.consume(topic)
  const { message } = await until(() => stopped.log.lines.find(({ level }) => level === 'error'))
  expect(message).toContain(`add "${topic}:0:1" to source.quarantine_batches`)
  expect(stopped.source.ledger.health.outages.get(`partition ${topic}:0`).reason).toMatch(
    /^the batch at offset 1 cannot be decoded, because its checksum does not match; to keep it as a dead letter/,
  )
  await kafka.write(topic, [{ n: 2 }], () => ({ lane: 1 }))
  expect(numbersOf((await stopped.finish(2)).docs)).toEqual([0, 2])
  expect(await kafka.committed(stopped.group, topic)).toEqual([1, 1])
  const { docs, letters } = await kafka
    .consume(topic, { group: stopped.group, quarantine_batches: `${topic}:0:1` })
    .finish(2)
  expect(docs).toEqual([{ n: 1 }])
  expect(letters.map(({ code, payload }) => [code, payload.includes('DAMAGED')])).toEqual([['UndecodableBatch', true]])
  expect(await kafka.committed(stopped.group, topic)).toEqual([4, 1])
})

test('says what to do when the dead-letter topic may not be created or checked', async () => {
  const kafka = kafkaAt(broker.address)
  const [topics, missing, hidden] = [await kafka.topic(), uniqueName('missing'), await kafka.topic()]
  await allowOnly(kafka, hidden, ['WRITE'])
  await allowOnly(kafka, missing, ['WRITE'])
  await allowOnly(kafka, 'kafka-cluster', ['DESCRIBE'], 'CLUSTER')
  const source = {
    type: 'kafka',
    brokers: kafkaListener(broker, 'sasl'),
    sasl: login,
    topics,
    group: uniqueName('group'),
  }
  for (const [topic, advice] of [
    [missing, 'create it with cleanup.policy=delete'],
    [hidden, 'grant this account DescribeConfigs'],
  ]) {
    const dir = workspace({
      'lazaret.yaml': { source, sink: { type: 'stdout' }, dead_letter: { type: 'kafka', topic } },
    })
    expect(await lazaret(dir, ['run'])).toMatchObject({ status: 2, stderr: expect.stringContaining(advice) })
  }
})
