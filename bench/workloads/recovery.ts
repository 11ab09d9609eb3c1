import { mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import type { Bench } from '../harness/bench.js'
import { emptyDatabase, writeDeadLetters } from '../harness/dead-letters.js'
import { measureProgram } from '../harness/measure.js'
import { type Contender, expectCount, type Sample, type Workload } from '../harness/workload.js'

const CLI = fileURLToPath(new URL('../../dist/cli/main.js', import.meta.url))

/** Each figure is the wall time of the whole command, with Node's start-up. */
function store(bench: Bench, name: string, letters: string, count: number, url?: () => Promise<string>): Contender {
  return {
    name,
    async run(): Promise<Sample> {
      const dir = bench.folder()
      const config = join(dir, 'lazaret.yaml')
      mkdirSync(join(dir, '.lazaret'))
      symlinkSync(join(letters, 'dead-letters'), join(dir, '.lazaret', 'dead-letters'))
      const ends = { source: { type: 'stdin', format: 'lines' }, sink: { type: 'stdout' } }
      writeFileSync(config, JSON.stringify({ ...ends, recovery: { url: await url?.() } }))
      const dlq = (...args: string[]): ReturnType<typeof measureProgram> =>
        measureProgram(process.execPath, [CLI, 'dlq', ...args, '--config', config, '--json'])

      const { stdout, ...cost } = await dlq('stats')
      expectCount(`records in ${name}`, JSON.parse(stdout).backlog, count)
      const figures: Record<string, number> = { 'imported per second': count / cost.wallSeconds }
      const timed = async (...args: string[]): Promise<{ count: number }[]> => {
        const { stdout, wallSeconds } = await dlq(...args)
        figures[`${args.join(' ')} ms`] = wallSeconds * 1000
        return stdout.split('\n').flatMap((line) => (line ? [JSON.parse(line)] : []))
      }
      await timed('stats')
      const grouped = (await timed('groups')).reduce((sum, group) => sum + group.count, 0)
      expectCount('grouped records', grouped, count)
      expectCount('listed records', (await timed('list')).length, Math.min(50, count))
      expectCount("an unknown tenant's records", (await timed('list', '--tenant', 'nobody')).length, 0)
      await timed('groups', '--since', '1d')
      rmSync(dir, { recursive: true })
      return { records: count, ...cost, figures }
    },
  }
}

export default {
  description: "a million dead letters imported from files, then triaged. CPU and memory are lazaret's, for the import",
  async prepare(bench: Bench): Promise<Contender[]> {
    const letters = bench.folder()
    const count = bench.scaled(1_000_000)
    await writeDeadLetters(letters, count)
    return [
      store(bench, 'sqlite', letters, count),
      store(bench, 'postgres', letters, count, () => emptyDatabase(bench)),
    ]
  },
} satisfies Workload
