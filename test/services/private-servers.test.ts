import { spawnSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { Kafka, logLevel } from 'kafkajs'
import pg from 'pg'
import { expect, onTestFinished, test } from 'vitest'
import {
  ELASTIC_USER,
  KAFKA_USER,
  kafkaListener,
  startElasticsearch,
  startKafka,
  startPostgres,
  tlsFiles,
} from '../support/servers.js'

function kcat(address, args, input = '') {
  return spawnSync('kcat', ['-b', address, ...args], { input, encoding: 'utf8', timeout: 90_000 })
}

test('Kafka keeps its data through a crash and serves it on every listener', async () => {
  const broker = await startKafka()
  onTestFinished(() => broker.remove())
  expect(kcat(broker.address, ['-P', '-t', 'kept'], 'one\n').status).toBe(0)
  await broker.kill()
  expect(await broker.isRunning()).toBe(false)
  await broker.start()

  expect(kcat(broker.address, ['-C', '-e', '-t', 'kept']).stdout).toBe('one\n')

  const ssl = { ca: readFileSync(tlsFiles(broker).certificate) }
  const topics = async (listener, security) => {
    const brokers = [kafkaListener(broker, listener)]
    const admin = new Kafka({ brokers, logLevel: logLevel.NOTHING, retry: { retries: 0 }, ...security }).admin()
    await admin.connect()
    return admin.listTopics().finally(() => admin.disconnect())
  }
  expect(await topics('tls', { ssl })).toEqual(['kept'])
  for (const mechanism of ['plain', 'scram-sha-256', 'scram-sha-512']) {
    // kafkajs stores an authenticator on the object it is given, so a copy would log in with the first password.
    const login = (password: string = KAFKA_USER.password) => ({ mechanism, ...KAFKA_USER, password })
    expect(await topics('sasl', { sasl: login() })).toEqual(['kept'])
    expect(await topics('sasltls', { sasl: login(), ssl })).toEqual(['kept'])
    await expect(topics('sasl', { sasl: login('wrong') })).rejects.toThrow(/authentication failed/i)
  }
})

test('PostgreSQL keeps its data through a crash and a restart, over verified TLS', async () => {
  const database = await startPostgres()
  onTestFinished(() => database.remove())
  const query = async (sql) => {
    const ssl = { ca: readFileSync(tlsFiles(database).certificate) }
    const client = new pg.Client({ connectionString: database.address, ssl })
    await client.connect()
    return client.query(sql).finally(() => client.end())
  }
  await query('create table kept as select 1 as value')
  await database.kill()
  await expect(query('select 1')).rejects.toThrow(/ECONNREFUSED/)
  await database.start()
  await database.restart()
  expect((await query('select * from kept')).rows).toEqual([{ value: 1 }])
})

test('Elasticsearch with security on asks for credentials', async () => {
  const node = await startElasticsearch({ 'xpack.security.enabled': true })
  onTestFinished(() => node.remove())
  const authorization = `Basic ${btoa(`${ELASTIC_USER.username}:${ELASTIC_USER.password}`)}`
  const url = `${node.address}/_security/_authenticate`
  expect((await fetch(url)).status).toBe(401)
  const response = await fetch(url, { headers: { authorization } })
  expect(await response.json()).toMatchObject({ username: ELASTIC_USER.username })
})
