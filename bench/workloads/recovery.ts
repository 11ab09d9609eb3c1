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

/** The backlog spans a week, so this parts it in two. */
const HALF_WAY = '84h'

type Figures = Record<string, number>
type Run = (...args: string[]) => ReturnType<typeof measureProgram>

/** Writes a config into `dir`, and gives a function that runs commands with it. */
function commandsIn(dir: string, endpoint: string, url: string | undefined, idField?: string[]): Run {
  const path = join(dir, idField ? 'with-ids.yaml' : 'lazaret.yaml')
  const config = {
    source: { type: 'stdin', format: 'lines' },
    id_field: idField,
    pipeline: 'pipeline.json',
    fixtures: 'fixtures.json',
    sink: { type: 'elasticsearch', url: endpoint, index: 'bench' },
    recovery: { url },
  }
  writeFileSync(path, JSON.stringify(config))
  writeFileSync(join(dir, config.pipeline), JSON.stringify(telemetryPipeline))
  writeFileSync(join(dir, config.fixtures), JSON.stringify(FIXTURES))
  return (...args) => measureProgram(process.execPath, [CLI, ...args, '--config', path, '--json'])
}

async function triage(lazaret: Run, count: number): Promise<Figures> {
  const figures: Figures = {}
  const timed = async (...args: string[]): Promise<{ count: number }[]> => {
    const { stdout, wallSeconds } = await lazaret('dlq', ...args)
    figures[`${args.join(' ')} ms`] = wallSeconds * 1000
    return stdout.split('\n').flatMap((line) => (line ? [JSON.parse(line)] : []))
  }
  await timed('stats')
  const grouped = (await timed('groups')).reduce((sum, group) => sum + group.count, 0)
  expectCount('grouped records', grouped, count)
  expectCount('listed records', (await timed('list')).length, Math.min(50, count))
  expectCount("an unknown tenant's records", (await timed('list', '--tenant', 'nobody')).length, 0)
  await timed('groups', '--since', '1d')
  return figures
}

async function replay(lazaret: Run, ids: string, ...filter: string[]): Promise<Figures> {
  const { stdout, wallSeconds, peakRssBytes } = await lazaret('replay', ...filter)
  const { replayed, total } = JSON.parse(stdout)
  expectCount('replayed records', replayed, total)
  return {
    [`replayed per second with ${ids}`]: replayed / wallSeconds,
    [`peak MB in a replay with ${ids}`]: peakRssBytes / 1e6,
  }
}

/** One import serves every figure. Each is from the wall time of a whole command, with Node's start-up. */
function store(bench: Bench, name: string, letters: string, count: number): Contender {
  return {
    name,
    async run(): Promise<Sample> {
      const dir = bench.folder()
      const endpoint = await bench.bulkEndpoint()
      const url = name === 'postgres' ? await emptyDatabase(bench) : undefined
      mkdirSync(join(dir, '.lazaret'))
      symlinkSync(join(letters, 'dead-letters'), join(dir, '.lazaret', 'dead-letters'))
      const lazaret = commandsIn(dir, endpoint.url, url)
      const withIds = commandsIn(dir, endpoint.url, url, ['tenant_id', 'event_time'])

      const { stdout, ...cost } = await lazaret('dlq', 'stats')
      expectCount(`records in ${name}`, JSON.parse(stdout).backlog, count)
      const figures = {
        'imported per second': count / cost.wallSeconds,
        ...(await triage(lazaret, count)),
        ...(await replay(lazaret, 'derived ids', '--until', HALF_WAY)),
        ...(await replay(withIds, 'an id_field', '--all')),
      }
      expectCount('documents from the replays', await endpoint.count(), count)
      expectCount('records left over', JSON.parse((await lazaret('dlq', 'stats')).stdout).backlog, 0)
      rmSync(dir, { recursive: true })
      return { records: count, ...cost, figures }
    },
  }
}

export default {
  description:
    "a million dead letters imported from files, triaged and replayed, half with derived ids and half with an id_field. CPU and memory are lazaret's, for the import",
  async prepare(bench: Bench): Promise<Contender[]> {
    const letters = bench.folder()
    const count = bench.scaled(1_000_000)
    await writeDeadLetters(letters, count)
    return ['sqlite', 'postgres'].map((name) => store(bench, name, letters, count))
  },
} satisfies Workload
