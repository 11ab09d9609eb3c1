import { randomUUID } from 'node:crypto'
import { fileURLToPath } from 'node:url'
import { measureLazaret } from '../contenders/lazaret.js'
import type { Bench } from '../harness/bench.js'
import { generateLines } from '../harness/input.js'
import { newTopic } from '../harness/kafka.js'
import { measureProgram } from '../harness/measure.js'
import { telemetryLines, telemetryPipeline } from '../harness/telemetry.js'
import { type Contender, expectCount, type Sample, type Workload } from '../harness/workload.js'

const PLAIN_CONSUMER = fileURLToPath(new URL('../contenders/kafkajs-consumer.ts', import.meta.url))
/** About 16 KB for each partition, which is the batch size of Kafka's Java producer. */
const LINES_PER_WRITE = 2400

export default {
  description: 'the reference lines and pipeline, from 12 partitions to _bulk, with dead letters to a topic',
  async prepare(bench: Bench): Promise<Contender[]> {
    const records = bench.scaled(1_000_000)
    const malformed = Math.floor(records / telemetryLines.malformed!.every)
    const healthy = records - malformed
    const { brokers, topic, write, close } = await newTopic(bench)
    const lines = [...generateLines(telemetryLines, records)]
    for (let at = 0; at < records; at += LINES_PER_WRITE) await write(lines.slice(at, at + LINES_PER_WRITE))
    close()

    async function lazaret(): Promise<Sample> {
      const endpoint = await bench.bulkEndpoint()
      const config = {
        source: { type: 'kafka', brokers, topics: topic, group: randomUUID(), format: 'lines' },
        pipeline: telemetryPipeline,
        sink: { type: 'elasticsearch', url: endpoint.url, index: 'bench' },
      }
      const { totals, ...cost } = await measureLazaret(bench, config, {
        until: (signal) => endpoint.received(healthy, signal),
      })
      expectCount('documents from lazaret', await endpoint.count(), healthy)
      expectCount('records quarantined by lazaret', totals.quarantined, malformed)
      return { records, ...cost }
    }

    async function plain(): Promise<Sample> {
      const endpoint = await bench.bulkEndpoint()
      const args = ['--import', 'tsx', PLAIN_CONSUMER, brokers, topic, randomUUID(), endpoint.url]
      const { stdout, ...cost } = await measureProgram(process.execPath, args, {
        until: (signal) => endpoint.received(healthy, signal),
      })
      expectCount('documents from kafkajs', await endpoint.count(), healthy)
      return { records, ...cost, cpuSeconds: cost.cpuSeconds - Number(stdout) }
    }

    return [
      { name: 'lazaret', run: lazaret },
      { name: 'kafkajs', run: plain },
    ]
  },
} satisfies Workload
