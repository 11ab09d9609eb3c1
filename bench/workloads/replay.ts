import { mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { CLI } from '../contenders/lazaret.js'
import type { Bench } from '../harness/bench.js'
import { emptyDatabase, writeDeadLetters } from '../harness/dead-letters.js'
import { measureProgram } from '../harness/measure.js'
import { telemetryPipeline } from '../harness/telemetry.js'
import { type Contender, expectCount, type Sample, type Workload } from '../harness/workload.js'

const FIXTURES = [
  { input: '2026-09-11T08:00:00.123Z|checkout-api|INFO|tenant-7|200|18.2', expect: { status_code: 200 } },
]

function contender(bench: Bench, letters: string, count: number, store: string, idField?: string[]): Contender {
  const name = idField === undefined ? store : `${store}-ids`
  return {
    name,
    async run(): Promise<Sample> {
      const dir = bench.folder()
      const endpoint = await bench.bulkEndpoint()
      mkdirSync(join(dir, '.lazaret'))
      symlinkSync(join(letters, 'dead-letters'), join(dir, '.lazaret', 'dead-letters'))
      const config = {
        source: { type: 'stdin', format: 'lines' },
        id_field: idField,
        pipeline: 'pipeline.json',
        fixtures: 'fixtures.json',
        sink: { type: 'elasticsearch', url: endpoint.url, index: 'bench' },
        recovery: { url: store === 'postgres' ? await emptyDatabase(bench) : undefined },
      }
      const files = { 'lazaret.yaml': config, 'pipeline.json': telemetryPipeline, 'fixtures.json': FIXTURES }
      for (const [file, content] of Object.entries(files)) writeFileSync(join(dir, file), JSON.stringify(content))
      const lazaret = (...args: string[]): ReturnType<typeof measureProgram> =>
        measureProgram(process.execPath, [CLI, ...args, '--config', join(dir, 'lazaret.yaml'), '--json'])

      expectCount(`records in ${name}`, JSON.parse((await lazaret('dlq', 'stats')).stdout).backlog, count)
      const { stdout, ...cost } = await lazaret('replay', '--all')
      expectCount('replayed records', JSON.parse(stdout).replayed, count)
      expectCount('documents from the replay', await endpoint.count(), count)
      expectCount('records left over', JSON.parse((await lazaret('dlq', 'stats')).stdout).backlog, 0)
      rmSync(dir, { recursive: true })
      return { records: count, ...cost, figures: { 'replayed per second': count / cost.wallSeconds } }
    },
  }
}

export default {
  description:
    "a million imported dead letters replayed through the reference pipeline, with derived ids or (-ids) an id_field. CPU and memory are lazaret's",
  async prepare(bench: Bench): Promise<Contender[]> {
    const letters = bench.folder()
    const count = bench.scaled(1_000_000)
    await writeDeadLetters(letters, count)
    return ['sqlite', 'postgres'].flatMap((store) => [
      contender(bench, letters, count, store),
      contender(bench, letters, count, store, ['tenant_id', 'event_time']),
    ])
  },
} satisfies Workload
