import { execFile } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import { promisify } from 'node:util'
import kafkajs from 'kafkajs'
import { onTestFinished } from 'vitest'
import { Cluster } from '../../src/kafka/cluster.js'
import { Group } from '../../src/kafka/group.js'
import { Producer } from '../../src/kafka/producer.js'
import { kafkaSource } from '../../src/sources/kafka/source.js'
import { parse } from '../../src/stages/parse.js'
import { until } from './cli.js'
import { recordingLog, startTopology } from './topology.js'

export const KEEP_FOR_EVER = { 'retention.ms': '-1' }

export const uniqueName = (prefix) => `${prefix}-${randomUUID().slice(0, 8)}`
export const numbered = (count, start = 0) => Array.from({ length: count }, (_, i) => ({ n: start + i }))
export const numbersOf = (docs) => docs.map(({ n }) => n).sort((a, b) => a - b)

const bytesOf = (value) =>
  value === null || Buffer.isBuffer(value)
    ? value
    : Buffer.from(typeof value === 'string' ? value : JSON.stringify(value))

/** Sets up and inspects a broker through independent clients: kafkajs's own, and kcat. All is cleaned up after the test. */
export function kafkaAt(brokers = process.env.KAFKA_BROKERS) {
  if (!brokers) throw new Error('KAFKA_BROKERS is not set')
  const client = new kafkajs.Kafka({
    brokers: brokers.split(','),
    logLevel: kafkajs.logLevel.NOTHING,
    connectionTimeout: 10_000,
  })
  const topics = []

  async function admin(use) {
    const connection = client.admin()
    await connection.connect()
    return use(connection).finally(() => connection.disconnect())
  }

  async function kcat(args, input = '') {
    const running = promisify(execFile)('kcat', ['-b', brokers, ...args], { maxBuffer: 2 ** 28 })
    running.child.stdin.end(input)
    return (await running).stdout
  }

  onTestFinished(async () => {
    if (brokers !== process.env.KAFKA_BROKERS || topics.length === 0) return
    await admin(async (connection) => {
      const ours = (await connection.listTopics()).filter((name) => topics.some((topic) => name.startsWith(topic)))
      await connection.deleteTopics({ topics: ours })
    })
  })

  return {
    brokers,
    client,
    admin,
    kcat,

    async topic({ name = uniqueName('test'), partitions = 1, settings = {} } = {}) {
      const configEntries = Object.entries(settings).map(([name, value]) => ({ name, value: String(value) }))
      topics.push(name)
      await admin(async (connection) => {
        await connection.createTopics({
          topics: [{ topic: name, numPartitions: partitions, configEntries }],
          waitForLeaders: false,
        })
        await until(() => connection.fetchTopicOffsets(name).catch(() => false))
      })
      return name
    },

    /** Writes values, with `extra(i)` giving each one's key, headers or lane. kafkajs cannot write all that is legal. */
    async write(topic, values, extra = () => ({})) {
      const cluster = new Cluster({ brokers: brokers.split(',') })
      const messages = values.map((value, i) => {
        const { key = null, headers = [], lane } = extra(i)
        const pairs = headers.map(([name, content]) => [name, bytesOf(content)])
        return { topic, value: bytesOf(value), key: bytesOf(key), headers: pairs, lane }
      })
      const producer = new Producer(cluster, { compression: 'none', createsTopics: false })
      await producer.send(messages, new AbortController().signal).finally(() => cluster.close())
      if (messages.some(({ refused }) => refused)) throw new Error('the broker refused a message')
    },

    /** As kcat reads them. `headers` are pairs, and `header` maps each name to its last value. */
    async read(topic) {
      const lines = (await kcat(['-C', '-t', topic, '-e', '-q', '-J', '-X', 'fetch.wait.max.ms=10'])).split('\n')
      return lines.filter(Boolean).map((line) => {
        const { headers: flat = [], ...message } = JSON.parse(line)
        const headers = flat.flatMap((name, i) => (i % 2 === 0 ? [[name, flat[i + 1]]] : []))
        return { ...message, headers, header: Object.fromEntries(headers) }
      })
    },

    async commit(group, topic, offset) {
      const cluster = new Cluster({ brokers: brokers.split(',') })
      await new Group(cluster, group).commit([{ topic, partition: 0, offset }]).finally(() => cluster.close())
    },

    /** By partition. -1 is none. */
    async committed(groupId, topic) {
      const [{ partitions }] = await admin((connection) => connection.fetchOffsets({ groupId, topics: [topic] }))
      return partitions.sort((a, b) => a.partition - b.partition).map(({ offset }) => Number(offset))
    },

    /** Starts a source with `parse`, into memory or the given sink. */
    consume(topics, { sink = undefined, stages = [], ...options } = {}) {
      const log = recordingLog()
      const group = options.group ?? uniqueName('group')
      const source = kafkaSource({ brokers, topics, log, ...options, group })
      const running = startTopology(source, [parse(), ...stages], sink)
      const failure = running.done.then(
        () => undefined,
        (error) => error,
      )
      onTestFinished(async () => {
        source.destroy()
        await failure
      })
      const settled = () => source.totals.read - source.ledger.inFlight
      return {
        ...running,
        log,
        group,
        failure,
        /** Drains once `count` records have settled. */
        async finish(count) {
          await until(() => settled() >= count || source.destroyed)
          source.stop()
          return running.done
        },
      }
    },
  }
}

/** `pass` waits while it is shut. */
export function gate() {
  let opened = Promise.resolve()
  let open = () => {}
  return {
    shut() {
      opened = new Promise((resolve) => {
        open = resolve
      })
    },
    open: () => open(),
    pass: () => opened,
  }
}
