import { ingestNode } from '../contenders/ingest-node.js'
import { lazaret } from '../contenders/lazaret.js'
import { accessLines, accessPipeline } from '../harness/access-log.js'
import type { Bench } from '../harness/bench.js'
import { writeInput } from '../harness/input.js'
import type { Contender, Workload } from '../harness/workload.js'

export default {
  description: 'a web access log through grok, date, user_agent, conditions and a script, from a file to _bulk',
  async prepare(bench: Bench): Promise<Contender[]> {
    const input = await writeInput(bench, accessLines, 600_000)
    // The node is measured warm, so the start of the same log is enough for it.
    const start = await writeInput(bench, accessLines, 100_000)
    return [lazaret(bench, input, accessPipeline), ingestNode(bench, start, accessPipeline)]
  },
} satisfies Workload
