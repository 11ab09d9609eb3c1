/**
 * The reference job as it is usually written: kafkajs's `eachMessage` into the client's bulk helper, on their defaults
 * but for a short flush interval. It runs until SIGTERM, and prints the CPU time that loading it took, which is not counted.
 */
import { once } from 'node:events'
import { PassThrough } from 'node:stream'
import { Client } from '@elastic/elasticsearch'
import kafkajs from 'kafkajs'

const loading = process.cpuUsage()
console.log((loading.user + loading.system) / 1e6)

const [brokers, topic, groupId, node] = process.argv.slice(2) as [string, string, string, string]

function documentOf(message: string): object | undefined {
  const [event_time = '', service, level, tenant_id, status, duration] = message.split('|')
  const [time, status_code, duration_ms] = [Date.parse(event_time), Number(status), Number(duration)]
  if (Number.isNaN(time) || !Number.isInteger(status_code) || Number.isNaN(duration_ms)) return undefined
  const ingest = { pipeline_version: 'v2', received_at: new Date().toISOString() }
  const timestamp = new Date(time).toISOString()
  return { message, ingest, event_time, service, level, tenant_id, status_code, duration_ms, '@timestamp': timestamp }
}

const documents = new PassThrough({ objectMode: true, highWaterMark: 1000 })
const indexing = new Client({ node }).helpers.bulk<{ id: string; doc: object }>({
  datasource: documents,
  flushInterval: 200,
  onDocument: ({ id, doc }) => [{ index: { _index: 'bench', _id: id } }, doc as never],
})

const kafka = new kafkajs.Kafka({ brokers: [brokers], logLevel: kafkajs.logLevel.NOTHING })
const consumer = kafka.consumer({ groupId, maxWaitTimeInMs: 500 })
const producer = kafka.producer({ createPartitioner: kafkajs.Partitioners.DefaultPartitioner })
await Promise.all([consumer.connect(), producer.connect()])
await consumer.subscribe({ topic, fromBeginning: true })
await consumer.run({
  async eachMessage({ partition, message: { key, value, offset } }) {
    const doc = documentOf(value!.toString())
    if (doc === undefined) {
      const headers = {
        'x-error-class': 'Malformed',
        'x-original-partition': `${partition}`,
        'x-original-offset': offset,
      }
      await producer.send({ topic: `${topic}.plain.dlq`, messages: [{ key, value, headers }] })
    } else if (!documents.write({ id: `${topic}-${partition}-${offset}`, doc })) await once(documents, 'drain')
  },
})

await once(process, 'SIGTERM')
await consumer.disconnect()
documents.end()
await Promise.all([indexing, producer.disconnect()])
