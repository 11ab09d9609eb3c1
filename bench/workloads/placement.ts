import { opensearch } from '../../scripts/services/opensearch.js'
import { bulkBodies, send, sendAll } from '../contenders/ingest-node.js'
import { measureLazaret } from '../contenders/lazaret.js'
import { accessLines, accessPipeline } from '../harness/access-log.js'
import type { Bench } from '../harness/bench.js'
import { type Input, writeInput } from '../harness/input.js'
import { measureServer } from '../harness/measure.js'
import { type Contender, expectCount, type Sample, type Workload } from '../harness/workload.js'

/** Gets the input into `index`, and resolves to the CPU seconds that this took outside the cluster. */
type Load = (input: Input, index: string) => Promise<number>

let indices = 0

async function measureLoad(address: string, pid: number, input: Input, load: Load): Promise<Sample> {
  const index = `placement-${indices++}`
  await send('PUT', `${address}/${index}`, JSON.stringify({ settings: { number_of_replicas: 0 } }))
  let outside = 0
  const cluster = await measureServer(pid, async () => {
    outside = await load(input, index)
    await send('POST', `${address}/${index}/_refresh`, '')
  })
  const { count } = (await send('POST', `${address}/${index}/_count`, '{}')) as { count: number }
  expectCount('indexed documents', count, input.records - input.malformed)
  await send('DELETE', `${address}/${index}`, '')
  const figures = { 'cluster CPU s': cluster.cpuSeconds, 'lazaret CPU s': outside }
  return { ...cluster, records: input.records, cpuSeconds: cluster.cpuSeconds + outside, figures }
}

export default {
  description:
    "the access log indexed by a warm OpenSearch node, with the pipeline in lazaret and in the node. CPU is the total, less the shipper that the node would need, and memory is the node's",
  async prepare(bench: Bench): Promise<Contender[]> {
    const warmUp = await writeInput(bench, accessLines, 40_000)
    const input = await writeInput(bench, accessLines, 100_000)
    const bodies = new Map([
      [warmUp, await bulkBodies(warmUp)],
      [input, await bulkBodies(input)],
    ])
    const { address, pid } = await bench.server(opensearch)
    await send('PUT', `${address}/_ingest/pipeline/access`, JSON.stringify(accessPipeline))
    const loads: Record<string, Load> = {
      async 'in-lazaret'({ path }, index): Promise<number> {
        const sink = { type: 'opensearch', url: address, index }
        const cost = await measureLazaret(bench, { source: { type: 'file', path }, pipeline: accessPipeline, sink })
        return cost.cpuSeconds
      },
      async 'in-cluster'(data, index): Promise<number> {
        await sendAll(
          `${address}/${index}/_bulk?pipeline=access&filter_path=items.*.status`,
          bodies.get(data)!,
          data,
          201,
        )
        return 0
      },
    }
    for (const load of Object.values(loads)) await measureLoad(address, pid!, warmUp, load)
    return Object.entries(loads).map(([name, load]) => ({ name, run: () => measureLoad(address, pid!, input, load) }))
  },
} satisfies Workload
