import { lazaret } from '../contenders/lazaret.js'
import type { Bench } from '../harness/bench.js'
import { writeInput } from '../harness/input.js'
import { telemetryLines, telemetryPipeline } from '../harness/telemetry.js'
import { type Contender, renamed, type Workload } from '../harness/workload.js'

const RECORDS = 1_000_000

export default {
  description: 'the reference workload with every other record malformed, and with none',
  async prepare(bench: Bench): Promise<Contender[]> {
    const { line, malformed } = telemetryLines
    const poisoned = await writeInput(bench, { line, malformed: { every: 2, line: malformed!.line } }, RECORDS)
    const clean = await writeInput(bench, { line }, RECORDS)
    return [
      renamed('half-poison', lazaret(bench, poisoned, telemetryPipeline)),
      renamed('clean', lazaret(bench, clean, telemetryPipeline)),
    ]
  },
} satisfies Workload
