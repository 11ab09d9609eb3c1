import { mkdirSync, mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { basename, join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { compileInto, freezeBuild, type Sabotage } from './build.js'
import { judge, type Phase, type Verdict } from './checker.js'
import { createDisk, type Disk } from './disk.js'
import { type Feed, FileFeed, KafkaFeed } from './feeds.js'
import { type Places, query, readFindings } from './findings.js'
import type { Input } from './inputs.js'
import { createIndices, writeConfig, writePipeline } from './project.js'
import { FaultProxy } from './proxy.js'
import type { ServerName, Servers } from './servers.js'
import { Worker } from './worker.js'

export interface RigOptions {
  readonly source: 'kafka' | 'file'
  /** How many `run` processes share the source. */
  readonly runners?: number
  /** More top-level keys for the config. */
  readonly config?: object
  readonly sabotage?: Sabotage
  /** Each process samples its memory and handles into `NAME.samples`. */
  readonly isProbed?: boolean
}

/** Nothing that is waited for takes more than seconds on an idle machine, so this long is a stall. */
const STALL_MILLIS = 200_000
const POLL_MILLIS = 250

/** One topology, its processes, and a proxy between them and each server. */
export class Rig {
  readonly dir = mkdtempSync(join(tmpdir(), 'lazaret-chaos-'))
  readonly name = basename(this.dir).toLowerCase().replaceAll('-', '_')
  readonly runners: Worker[] = []
  /** Each runner has a proxy of its own to OpenSearch, which shows when that one is writing. Replay uses the first. */
  readonly proxies: Record<ServerName, FaultProxy[]> = { opensearch: [], kafka: [], postgres: [] }
  readonly places: Places
  readonly disk: Disk
  feed!: Feed
  recover!: Worker
  /** Its folder, which has the logs, outlasts a failure. */
  isKept = false
  private readonly workers: Worker[] = []
  private readonly entry: string

  private constructor(
    readonly servers: Servers,
    private readonly options: RigOptions,
  ) {
    this.places = {
      searchUrl: servers.opensearch.address,
      index: this.name,
      sideIndex: `${this.name}_side`,
      databaseUrl: servers.postgres.address.replace(/postgres$/, this.name),
      dataDir: join(this.dir, 'data'),
    }
    mkdirSync(join(this.dir, 'build'))
    this.entry = freezeBuild(join(this.dir, 'build'), options.sabotage)
    this.disk = createDisk(this.places.dataDir)
  }

  static async use<Result>(
    servers: Servers,
    options: RigOptions,
    action: (rig: Rig) => Promise<Result>,
  ): Promise<Result> {
    const rig = new Rig(servers, options)
    try {
      await rig.start()
      return await action(rig)
    } catch (error) {
      rig.isKept = true
      throw new Error(`${(error as Error).message}\nThe logs are in ${rig.dir}.`, { cause: error })
    } finally {
      await rig.close()
    }
  }

  worker(name: string, command: string[], search = this.proxies.opensearch[0]!): Worker {
    const probe = this.options.isProbed ? ['--expose-gc', '--import', compileInto(this.dir, 'probe')] : []
    const env = {
      SEARCH_URL: `http://${search.address}`,
      STORE_URL: `postgres://postgres@${this.proxies.postgres[0]!.address}/${this.name}`,
      SOAK_SAMPLES: join(this.dir, `${name}.samples`),
    }
    const logFile = join(this.dir, `${name}.log`)
    const worker = new Worker({ args: [...probe, this.entry, ...command], cwd: this.dir, env, logFile })
    this.workers.push(worker)
    return worker
  }

  /** Fails on a stall, and if `run` or `recover` has ended by itself: both must outlast every fault. */
  async until(what: string, isSo: () => boolean | Promise<boolean>, pause = POLL_MILLIS): Promise<void> {
    for (const deadline = Date.now() + STALL_MILLIS; !(await isSo()); await sleep(pause)) {
      this.requireAlive()
      if (Date.now() > deadline) throw new Error(`stalled while waiting for ${what}`)
    }
  }

  async waitFor<Result>(what: string, event: Promise<Result>): Promise<Result> {
    let hasHappened = false
    const done = (): boolean => (hasHappened = true)
    event.then(done, done)
    await this.until(what, () => hasHappened, 5)
    return event
  }

  requireAlive(): void {
    const quitter = [...this.runners, this.recover].find(({ hasQuit }) => hasQuit)
    if (quitter) throw new Error(`${quitter.launch.args.at(-1)} ended by itself:\n${quitter.logTail}`)
  }

  async countLetters(condition = 'true'): Promise<number> {
    const sql = `select count(*)::int from lazaret_records where ${condition}`
    return (await query<{ count: number }>(this.places.databaseUrl, sql))[0]!.count
  }

  /** Stops the processes once the source's position says that all has settled, and imports the last dead letters. */
  async drain(): Promise<void> {
    await this.until('the source to be acknowledged', () => this.feed.isAcknowledged(), 1000)
    this.requireAlive()
    for (const worker of [...this.runners, this.recover]) {
      // One that has only just been started has no handler yet, and the signal itself ends it.
      const exit = worker.end('SIGTERM').then((status) => status ?? 0)
      await this.succeed(worker, exit)
    }
    await this.runToEnd('dlq', 'stats')
  }

  async check(inputs: readonly Input[], phase: Phase): Promise<Verdict> {
    const verdict = judge(inputs, await readFindings(this.places), phase)
    this.isKept ||= Object.keys(verdict.breaches).length > 0 && this.options.sabotage === undefined
    return verdict
  }

  async runToEnd(...command: string[]): Promise<void> {
    const worker = this.worker(command[0]!, command)
    worker.start()
    await this.succeed(worker, worker.exited)
  }

  private async succeed(worker: Worker, exit: Promise<number | null>): Promise<void> {
    const status = await this.waitFor(`the end of ${basename(worker.launch.logFile, '.log')}`, exit)
    if (status !== 0) throw new Error(`a command ended with status ${status}:\n${worker.logTail}`)
  }

  private async start(): Promise<void> {
    const { servers, proxies, places, name, dir } = this
    const { source, runners = 1, config } = this.options
    for (let i = 0; i < runners; i++)
      proxies.opensearch.push(await FaultProxy.start(servers.opensearch.site.ports.http))
    proxies.postgres.push(await FaultProxy.start(servers.postgres.site.ports.sql))
    proxies.kafka.push(await FaultProxy.start(servers.kafka.site.ports.plain, { isKafka: true }))
    this.feed =
      source === 'file'
        ? new FileFeed(dir, places.dataDir)
        : await new KafkaFeed(servers.kafka.address, proxies.kafka[0]!.address, name).create()
    await query(servers.postgres.address, `create database ${name}`)
    await createIndices(places)
    writeConfig(dir, places, { ...this.feed.ends, ...config })
    writePipeline(dir, places, false, 1)
    this.runners.push(...proxies.opensearch.map((proxy, i) => this.worker(`run-${i + 1}`, ['run'], proxy)))
    this.recover = this.worker('recover', ['recover'])
    for (const worker of this.workers) worker.start()
    await this.until('the recovery store', () => this.countLetters().then(Number.isInteger, () => false))
  }

  private async close(): Promise<void> {
    await Promise.all(this.workers.map((worker) => worker.end('SIGKILL')))
    for (const proxy of Object.values(this.proxies).flat()) proxy.close()
    this.disk.remove()
    if (!this.isKept) rmSync(this.dir, { recursive: true, force: true })
  }
}
