import { setTimeout as sleep } from 'node:timers/promises'
import { FileFeed } from './feeds.js'
import { type Input, natureOf } from './inputs.js'
import type { Trouble } from './proxy.js'
import type { Random } from './random.js'
import type { Rig } from './rig.js'
import type { ServerName } from './servers.js'
import type { Worker } from './worker.js'

export type Outage = `${Trouble | 'crash' | 'restart'} ${ServerName}`
export type Fault =
  Outage | 'kill run' | 'kill run unanswered' | 'kill recover' | 'fill disk' | 'fill disk and kill run'

/** What a client sends when it has work in flight. */
export const BULK_REQUEST = '_bulk'
const IMPORT = 'lazaret_evidence'
const DISK_IS_FULL = / is full|EFBIG/

/** Long enough for lazaret to save its position twice. */
const COMMIT_MILLIS = 2500
const SHORTEST_OUTAGE_MILLIS = 1000

export async function inflictOutage(rig: Rig, outage: Outage, meanwhile: () => Promise<unknown>): Promise<void> {
  const [trouble, name] = outage.split(' ') as [Trouble | 'crash' | 'restart', ServerName]
  if (trouble === 'crash' || trouble === 'restart') {
    const server = rig.servers[name]
    await (trouble === 'crash' ? server.kill() : server.stop())
    await meanwhile()
    return server.start()
  }
  for (const proxy of rig.proxies[name]) proxy.inflict(trouble)
  await meanwhile()
  for (const proxy of rig.proxies[name]) {
    proxy.mend()
    // lazaret must give up a silent connection by itself, but it allows a statement two minutes.
    if (name === 'postgres') proxy.reset()
  }
}

/** Feeds the inputs, a part with each fault, so that every fault meets work in flight. */
export class Ingestion {
  private fed = 0
  private poisonFed = 0
  private portion = 0

  constructor(
    private readonly rig: Rig,
    private readonly inputs: readonly Input[],
    private readonly random: Random,
    private readonly longestOutage: number,
  ) {}

  async run(faults: readonly Fault[], onSurvived: (fault: Fault) => void): Promise<void> {
    const { rig, random } = this
    this.portion = Math.floor(this.inputs.length / (3 * faults.length + 1))
    for (const fault of faults) {
      await this.inflict(fault)
      onSurvived(fault)
      if (rig.feed instanceof FileFeed && random.below(4) === 0) rig.feed.rotate()
    }
    await this.feed(this.inputs.length)
    await rig.drain()
  }

  /** Each feeds three portions. */
  private inflict(fault: Fault): Promise<void> {
    if (fault === 'kill run') return this.kill(() => this.nextWriter())
    if (fault === 'kill recover') return this.kill(() => this.nextImporter())
    if (fault === 'kill run unanswered') return this.killUnanswered()
    if (fault === 'fill disk' || fault === 'fill disk and kill run') return this.fillDisk(fault !== 'fill disk')
    return this.outlast(fault)
  }

  private async feed(count = this.portion): Promise<void> {
    const inputs = this.inputs.slice(this.fed, this.fed + count)
    this.fed += inputs.length
    this.poisonFed += inputs.filter((input) => natureOf(input).poison !== undefined).length
    await this.rig.feed.put(inputs)
  }

  private async feedUntil(sighting: Promise<Worker>): Promise<Worker> {
    const fed = this.feed()
    const worker = await this.rig.waitFor('a process to get to work', sighting)
    await fed
    return worker
  }

  private nextWriter(): Promise<Worker> {
    const { runners, proxies } = this.rig
    return Promise.race(runners.map((runner, i) => proxies.opensearch[i]!.sees(BULK_REQUEST).then(() => runner)))
  }

  private async nextImporter(): Promise<Worker> {
    await this.rig.proxies.postgres[0]!.sees(IMPORT)
    return this.rig.recover
  }

  /** The process gets some time to work and to commit, and dies within moments of starting a write. */
  private async kill(nextVictim: () => Promise<Worker>): Promise<void> {
    const [lifetime, delay] = [this.random.below(1500), this.random.fraction() ** 3 * 300]
    await this.feedUntil(nextVictim())
    await this.feed()
    await sleep(lifetime)
    const death = nextVictim().then(async (victim) => {
      await sleep(delay)
      this.rig.requireAlive()
      await victim.end('SIGKILL')
      return victim
    })
    ;(await this.feedUntil(death)).start()
  }

  /** Whatever it commits while its writes go nowhere is lost. */
  private async killUnanswered(): Promise<void> {
    await this.feedUntil(this.nextWriter())
    await inflictOutage(this.rig, 'hang opensearch', async () => {
      const victim = await this.feedUntil(this.nextWriter())
      await sleep(COMMIT_MILLIS)
      await victim.end('SIGKILL')
      victim.start()
    })
    await this.feed()
  }

  private async fillDisk(isKilled: boolean): Promise<void> {
    const { disk, runners, recover } = this.rig
    const runner = runners[0]!
    await this.feedUntil(this.nextWriter())
    // Importing frees space.
    process.kill(recover.pid!, 'SIGSTOP')
    const complaints = runner.countInLog(DISK_IS_FULL)
    disk.fill(runner.pid!)
    await this.feed()
    await this.rig.until('run to meet the full disk', () => runner.countInLog(DISK_IS_FULL) > complaints)
    await sleep(COMMIT_MILLIS)
    this.rig.requireAlive()
    if (isKilled) await runner.end('SIGKILL')
    disk.free(runner.pid)
    if (isKilled) runner.start()
    process.kill(recover.pid!, 'SIGCONT')
    await this.awaitRecovery()
  }

  private async outlast(outage: Outage): Promise<void> {
    const duration = SHORTEST_OUTAGE_MILLIS + this.random.below(this.longestOutage - SHORTEST_OUTAGE_MILLIS)
    const fed = this.feed()
    await this.rig.waitFor('work in flight', outage.endsWith('postgres') ? this.nextImporter() : this.nextWriter())
    const isBrokerDown = outage === 'crash kafka' || outage === 'restart kafka'
    if (isBrokerDown) await fed
    await inflictOutage(this.rig, outage, () =>
      Promise.all([isBrokerDown || fed.then(() => this.feed()), sleep(duration)]),
    )
    if (isBrokerDown) await this.feed()
    await this.awaitRecovery()
  }

  /** The next kill would hide a process that never gets over the fault, so the backlog must clear first. */
  private async awaitRecovery(): Promise<void> {
    const due = this.poisonFed
    await this.feed()
    await this.rig.until('the backlog to clear', async () => (await this.rig.countLetters()) > due)
  }
}
