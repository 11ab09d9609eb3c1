import { setTimeout as sleep } from 'node:timers/promises'
import { freePort } from '../../scripts/services/ports.js'
import { LOOPBACK } from '../../scripts/services/server.js'
import { bulkBodies, ingestNode, send } from '../contenders/ingest-node.js'
import { measureLazaret } from '../contenders/lazaret.js'
import type { Bench } from '../harness/bench.js'
import { type Input, writeInput } from '../harness/input.js'
import { telemetryLines, telemetryPipeline } from '../harness/telemetry.js'
import { type Contender, expectCount, type Sample, type Workload } from '../harness/workload.js'

function isUp(url: string): Promise<boolean> {
  return fetch(url, { method: 'HEAD' }).then(
    () => true,
    () => false,
  )
}

/** Sends the requests that the ingest node gets, one at a time. Unlike that node, it starts cold and also indexes. */
function lazaretOverHttp(bench: Bench, input: Input, name: string, query: string): Contender {
  return {
    name,
    async run(): Promise<Sample> {
      const endpoint = await bench.bulkEndpoint()
      const bodies = await bulkBodies(input)
      const listen = `${LOOPBACK}:${await freePort()}`
      let accepted = 0
      const until = async (signal: AbortSignal): Promise<void> => {
        while (!(await isUp(`http://${listen}`))) await sleep(20, undefined, { signal })
        for (const body of bodies) {
          const answer = await send('POST', `http://${listen}/bench/_bulk${query}`, body)
          const { items } = answer as { items: { index: { status: number } }[] }
          accepted += items.filter(({ index }) => index.status === 201).length
        }
      }
      const sink = { type: 'elasticsearch', url: endpoint.url, index: 'bench' }
      const config = { source: { type: 'http', listen }, pipeline: telemetryPipeline, sink }
      const { totals, ...cost } = await measureLazaret(bench, config, { until })
      expectCount('items accepted by lazaret', accepted, input.records)
      expectCount('documents from lazaret', await endpoint.count(), input.records - input.malformed)
      expectCount('records quarantined by lazaret', totals.quarantined, input.malformed)
      return { records: input.records, ...cost }
    },
  }
}

export default {
  description: 'the reference lines and pipeline, sent to _bulk in requests of 5,000 that ask only for each status',
  async prepare(bench: Bench): Promise<Contender[]> {
    const input = await writeInput(bench, telemetryLines, 1_000_000)
    return [
      lazaretOverHttp(bench, input, 'lazaret', '?filter_path=items.*.status'),
      lazaretOverHttp(bench, input, 'lazaret-full-answers', ''),
      ingestNode(bench, input, telemetryPipeline),
    ]
  },
} satisfies Workload
