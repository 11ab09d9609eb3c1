import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { CLI, lazaret } from '../contenders/lazaret.js'
import { accessLines, accessPipeline } from '../harness/access-log.js'
import type { Bench } from '../harness/bench.js'
import { generateLines, type Input, type LineMaker } from '../harness/input.js'
import { measureProgram } from '../harness/measure.js'
import { telemetryLines, telemetryPipeline } from '../harness/telemetry.js'
import type { Contender, Sample, Workload } from '../harness/workload.js'

const LINES = 10
const RUNS = 11

/** One start is too short to judge by, so each sample is the median of several. */
function medianStart(name: string, start: () => Promise<Omit<Sample, 'records'>>): Contender {
  return {
    name,
    async run(): Promise<Sample> {
      const costs = []
      while (costs.length < RUNS) costs.push(await start())
      const { cpuSeconds, wallSeconds, peakRssBytes } = costs.sort((a, b) => a.wallSeconds - b.wallSeconds)[RUNS >> 1]!
      return { records: 1, cpuSeconds, wallSeconds, peakRssBytes, figures: { 'wall ms': wallSeconds * 1000 } }
    },
  }
}

async function tenLines(bench: Bench, maker: LineMaker): Promise<Input> {
  const path = join(bench.folder(), 'input.log')
  await writeFile(path, `${[...generateLines(maker, LINES)].join('\n')}\n`)
  return { path, format: 'lines', records: LINES, malformed: 0 }
}

export default {
  hasRatios: false,
  description: 'Node with nothing to do, `lazaret --help`, and `run` on ten lines from a file to _bulk',
  async prepare(bench: Bench): Promise<Contender[]> {
    return [
      medianStart('node', () => measureProgram(process.execPath, ['-e', ''])),
      medianStart('help', () => measureProgram(process.execPath, [CLI, '--help'])),
      medianStart('run', lazaret(bench, await tenLines(bench, telemetryLines), telemetryPipeline).run),
      medianStart('run-access-log', lazaret(bench, await tenLines(bench, accessLines), accessPipeline).run),
    ]
  },
} satisfies Workload
