import { rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { freePort } from '../../scripts/services/ports.js'
import type { GroupsPage, OverviewPage, RecordsPage, Task } from '../../src/console/contract.js'
import { LazaretError } from '../../src/support/errors.js'
import { packagePath } from '../../src/support/package.js'
import type { Bench } from '../harness/bench.js'
import { emptyDatabase, writeDeadLetters } from '../harness/dead-letters.js'
import { measureProgram } from '../harness/measure.js'
import { type Contender, expectCount, type Sample, type Workload } from '../harness/workload.js'

const CLI = packagePath('dist/cli/main.js')
const UNRESOLVED = 'state=PENDING_REVIEW,REPLAYING'
const SHELL = ['', 'console.js', 'console.css', 'api/session']
const LOADS = 3

/** Loads pages as a browser does, and keeps the slowest time for each. */
class Visitor {
  readonly figures: Record<string, number> = {}

  constructor(private readonly url: string) {}

  async fetch(path: string, body?: unknown): Promise<string> {
    const init = body === undefined ? {} : { method: 'POST', body: JSON.stringify(body) }
    const response = await fetch(`${this.url}/${path}`, init)
    if (!response.ok) throw new LazaretError(`${path} answered ${response.status}: ${await response.text()}`)
    return response.text()
  }

  /** Gives the answer to the first of the page's requests. */
  async page<T>(name: string, ...requests: string[]): Promise<T> {
    let answers: string[] = []
    for (let load = 0; load < LOADS; load++) {
      const start = performance.now()
      await Promise.all(SHELL.map((path) => this.fetch(path)))
      answers = await Promise.all(requests.map((path) => this.fetch(`api/${path}`)))
      this.figures[`${name} ms`] = Math.max(this.figures[`${name} ms`] ?? 0, performance.now() - start)
    }
    return JSON.parse(answers[0]!)
  }
}

async function visitPages(visitor: Visitor, count: number): Promise<void> {
  const { stats } = await visitor.page<OverviewPage>('overview', 'overview', 'objectives')
  expectCount('records in the backlog', stats.backlog, count)
  await visitor.page('overview of 30 days', 'overview?range=30d', 'objectives')
  const { groups } = await visitor.page<GroupsPage>('groups', `groups?${UNRESOLVED}`)
  expectCount(
    'grouped records',
    groups.reduce((sum, group) => sum + group.count, 0),
    count,
  )
  await visitor.page('groups of a tenant', `groups?${UNRESOLVED}&tenant=tenant-7`)
  await visitor.page('groups of 7 days', `groups?${UNRESOLVED}&since=7d`)
  const { records } = await visitor.page<RecordsPage>('records', `records?${UNRESOLVED}`)
  expectCount('listed records', records.length, Math.min(50, count))
  const filters = {
    'largest group': `group=${groups[0]!.group}`,
    'smallest group': `group=${groups.at(-1)!.group}`,
    'last page': 'after=51',
    'records of a tenant': 'tenant=tenant-7',
    'records of an unknown tenant': 'tenant=nobody',
    'records of a rare class': 'class=TRANSIENT',
    'records of 7 days': 'since=7d',
    'records of an old hour': 'since=145h&until=144h',
    'records of an event': `event_id=${records[0]!.event_id}`,
  }
  for (const [name, filter] of Object.entries(filters)) await visitor.page(name, `records?${UNRESOLVED}&${filter}`)
  await visitor.page('record', `record?id=${records[0]!.id}`)
  await visitor.page('count before a discard', `tally?${UNRESOLVED}&${filters['largest group']}`)

  const { last_seq } = JSON.parse(await visitor.fetch('api/tally'))
  const replay = { filter: '', last_seq, override: true, reason: 'benchmark' }
  const { id }: Task = JSON.parse(await visitor.fetch('api/replay', replay))
  const progress = async (): Promise<Task> => JSON.parse(await visitor.fetch(`api/task?id=${id}`))
  for (let task = await progress(); task.replayed === 0; task = await progress()) {
    if (task.ended_at !== null) throw new LazaretError(`The replay delivered nothing: ${task.error}`)
    await sleep(20)
  }
  await visitor.page('replays during a replay', 'replays')
  await visitor.page('overview during a replay', 'overview', 'objectives')
  await visitor.page('records during a replay', `records?${UNRESOLVED}`)
}

function store(bench: Bench, name: string, count: number, database?: () => Promise<string>): Contender {
  return {
    name,
    async run(): Promise<Sample> {
      const dir = bench.folder()
      const config = join(dir, 'lazaret.yaml')
      const listen = `127.0.0.1:${await freePort()}`
      await writeDeadLetters(join(dir, '.lazaret'), count)
      const ends = { source: { type: 'stdin', format: 'lines' }, sink: { type: 'file', path: 'out.jsonl' } }
      writeFileSync(config, JSON.stringify({ ...ends, recovery: { listen, url: await database?.() } }))
      await measureProgram(process.execPath, [CLI, 'dlq', 'stats', '--config', config])

      const visitor = new Visitor(`http://${listen}`)
      const until = async (exited: AbortSignal): Promise<void> => {
        while (!(await visitor.fetch('healthz').catch(() => ''))) await sleep(50, undefined, { signal: exited })
        await visitPages(visitor, count)
      }
      const { stdout, ...cost } = await measureProgram(process.execPath, [CLI, 'recover', '--config', config], {
        until,
      })
      rmSync(dir, { recursive: true })
      const { figures } = visitor
      return {
        records: count,
        ...cost,
        figures: { 'slowest page ms': Math.max(...Object.values(figures)), ...figures },
      }
    },
  }
}

export default {
  hasRatios: false,
  description: "each console page's requests with a million records in the store, the slowest of three loads",
  async prepare(bench: Bench): Promise<Contender[]> {
    const count = bench.scaled(1_000_000)
    return [store(bench, 'sqlite', count), store(bench, 'postgres', count, () => emptyDatabase(bench))]
  },
} satisfies Workload
