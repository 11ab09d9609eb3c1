import { once } from 'node:events'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { setTimeout as sleep } from 'node:timers/promises'
import { LOOPBACK } from '../../scripts/services/server.js'
import { measureLazaret } from '../contenders/lazaret.js'
import type { Bench } from '../harness/bench.js'
import { answerBulk } from '../harness/bulk-response.js'
import { newTopic, payment, paymentRules, percentile, type TopicWriter } from '../harness/kafka.js'
import type { Contender, Sample, Workload } from '../harness/workload.js'

const MILLIS_BETWEEN_MESSAGES = 2
/** Sent first and not timed, while the consumer joins and both it and the broker compile their hot code. */
const WARM_UP_MESSAGES = 5000
const ARRIVAL_MILLIS = 60_000

/** Each message is stamped with the time it was due, so a slow write counts against those that wait behind it. */
async function produce(writer: TopicWriter, count: number): Promise<void> {
  const start = performance.now()
  const dueAt = (index: number): number => start + index * MILLIS_BETWEEN_MESSAGES
  for (let sent = 0; sent < count; ) {
    const values: string[] = []
    for (; sent < count && dueAt(sent) <= performance.now(); sent++) values.push(payment(sent, { due: dueAt(sent) }))
    await (values.length > 0 ? writer.write(values) : sleep(1))
  }
}

async function run(bench: Bench): Promise<Sample> {
  const [warmUp, timed] = [bench.scaled(WARM_UP_MESSAGES), bench.scaled(15_000)]
  const delays: number[] = []
  const server = createServer(async (request, response) => {
    const body = Buffer.concat(await request.toArray())
    const now = performance.now()
    for (const [, due] of body.toString().matchAll(/"due":([\d.]+)/g)) delays.push(now - Number(due))
    const filter = new URL(request.url!, `http://${LOOPBACK}`).searchParams.get('filter_path')
    response.writeHead(200, { 'content-type': 'application/json' }).end(answerBulk(body, 'bench', filter).json)
  })
  await once(server.listen(0, LOOPBACK), 'listening')
  const writer = await newTopic(bench)
  async function feed(exited: AbortSignal): Promise<void> {
    for (const count of [warmUp, timed]) {
      delays.length = 0
      await produce(writer, count)
      const signal = AbortSignal.any([exited, AbortSignal.timeout(ARRIVAL_MILLIS)])
      while (delays.length < count) await sleep(20, undefined, { signal })
    }
  }
  try {
    const config = {
      source: { type: 'kafka', brokers: writer.brokers, topics: writer.topic, group: writer.topic },
      validate: paymentRules,
      sink: { type: 'elasticsearch', url: `http://${LOOPBACK}:${(server.address() as AddressInfo).port}` },
    }
    const { totals, ...cost } = await measureLazaret(bench, config, { until: feed })
    const figures = { 'p50 ms': percentile(delays, 0.5), 'p99 ms': percentile(delays, 0.99) }
    return { records: totals.read, ...cost, figures }
  } finally {
    writer.close()
    server.close()
  }
}

export default {
  description: 'the time from produce to bulk request, at 500 payments a second over 12 partitions',
  prepare: async (bench: Bench): Promise<Contender[]> => [{ name: 'lazaret', run: () => run(bench) }],
} satisfies Workload
