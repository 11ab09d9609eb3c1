import { lazaret } from '../contenders/lazaret.js'
import type { Bench } from '../harness/bench.js'
import { type LineMaker, writeInput } from '../harness/input.js'
import { telemetryLines, telemetryPipeline } from '../harness/telemetry.js'
import { type Contender, renamed, type Workload } from '../harness/workload.js'

/** Reference lines as JSON, with `count` more fields of `length` characters each. */
function padded(count: number, length: number): LineMaker {
  const names = Array.from({ length: count }, (_, i) => `field_${i}`)
  return {
    format: 'json',
    line(random, index): string {
      const fields = names.map((name) => `"${name}":"${`${random.below(1e6)} `.padEnd(length, 'lorem ipsum ')}"`)
      return `{"message":"${telemetryLines.line(random, index)}",${fields}}`
    },
  }
}

const CASES: Record<string, readonly (readonly [LineMaker, records: number])[]> = {
  input: [
    [telemetryLines, 400_000],
    [telemetryLines, 4_000_000],
  ],
  size: [
    [padded(1, 1000), 40_000],
    [padded(1, 10_000), 40_000],
  ],
  fields: [
    [padded(20, 10), 40_000],
    [padded(200, 10), 40_000],
  ],
}

export default {
  description:
    'ten times the records, their size and their fields. In proportion, the ratios are 1, 0.1 and 0.1; higher is better',
  async prepare(bench: Bench): Promise<Contender[]> {
    const contenders: Contender[] = []
    for (const [name, sizes] of Object.entries(CASES)) {
      const [small, large] = await Promise.all(sizes.map((size) => writeInput(bench, ...size)))
      contenders.push(
        renamed(`${name}-1x`, lazaret(bench, small!, telemetryPipeline)),
        renamed(`${name}-10x`, lazaret(bench, large!, telemetryPipeline), `${name}-1x`),
      )
    }
    return contenders
  },
} satisfies Workload
