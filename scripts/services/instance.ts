import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { closeSync, existsSync, openSync, rmSync, writeFileSync } from 'node:fs'
import { chmod, mkdir, mkdtemp, readFile, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { codeOf, LazaretError, messageOf } from '../../src/support/errors.js'
import { freePort } from './ports.js'
import { type Account, handOver, lastLines, run } from './programs.js'
import type { Command, Server, Settings, Site } from './server.js'

const START_DEADLINE_MS = 220_000
const STOP_DEADLINE_MS = 45_000
const POLL_MS = 200
const STATE_FILE = 'instance-v1.json'

interface State<Port extends string> {
  readonly site: Site<Port>
  readonly command: Command
  readonly account: Account
  pid?: number
}

/** One server with its own folder and ports. It keeps both, and its data, across `stop`, `kill` and `start`. */
export class Instance<Port extends string = string> {
  private constructor(
    readonly server: Server<Port>,
    private readonly root: string,
    private readonly state: State<Port>,
  ) {}

  /** Configures a new instance in `root`, in place of any old data there, without starting it. */
  static async create<Port extends string>(
    server: Server<Port>,
    root: string,
    settings: Settings = {},
  ): Promise<Instance<Port>> {
    const ports = {} as Record<Port, number>
    for (const name of server.ports) ports[name] = await freePort()
    const site = { dir: join(root, 'site'), ports }
    try {
      await rm(site.dir, { recursive: true, force: true })
      await mkdir(site.dir, { recursive: true })
      const command = await server.prepare(site, settings)
      return new Instance(server, root, { site, command, account: server.refusesRoot ? await handOver(site.dir) : {} })
    } catch (error) {
      await rm(root, { recursive: true, force: true })
      throw error
    }
  }

  /** The instance that an earlier process started in `root`, if any. */
  static async open<Port extends string>(server: Server<Port>, root: string): Promise<Instance<Port> | undefined> {
    const file = join(root, STATE_FILE)
    return existsSync(file) ? new Instance(server, root, JSON.parse(await readFile(file, 'utf8'))) : undefined
  }

  /** Starts an instance in a temporary folder. It ends with this process at the latest. */
  static async startPrivate<Port extends string>(server: Server<Port>, settings?: Settings): Promise<Instance<Port>> {
    const root = await mkdtemp(join(tmpdir(), `lazaret-${server.name}-`))
    await chmod(root, 0o755)
    const instance = await Instance.create(server, root, settings)
    process.once('exit', instance.abandon)
    try {
      await instance.start()
    } catch (error) {
      await instance.remove()
      throw error
    }
    return instance
  }

  get site(): Site<Port> {
    return this.state.site
  }

  /** What the server's environment variable would hold. */
  get address(): string {
    return this.server.address(this.site)
  }

  get pid(): number | undefined {
    return this.state.pid
  }

  get logFile(): string {
    return join(this.root, 'server.log')
  }

  /** Pids are reused, so the process counts as ours only while its command line names our folder. */
  async isRunning(): Promise<boolean> {
    if (this.pid === undefined) return false
    const processes = await run('ps', ['-ww', '-o', 'pid=,args=', '-p', `${this.pid},${process.pid}`])
    return processes.split('\n').some((line) => Number.parseInt(line, 10) === this.pid && line.includes(this.site.dir))
  }

  /** Starts the server unless it is running, and waits until it takes requests. */
  async start(): Promise<void> {
    if (!(await this.isRunning())) await this.launch()
    const deadline = Date.now() + START_DEADLINE_MS
    for (;;) {
      try {
        return await this.server.probe(this.site)
      } catch (error) {
        if (Date.now() > deadline || !(await this.isRunning())) {
          const log = lastLines(await readFile(this.logFile, 'utf8'))
          throw new LazaretError(`${this.server.name} did not start (${messageOf(error)}). Its log ends:\n${log}`)
        }
      }
      await sleep(POLL_MS)
    }
  }

  /** An orderly shutdown. */
  async stop(): Promise<void> {
    if (!(await this.end(this.server.signals?.stop ?? 'SIGTERM'))) await this.kill()
  }

  /** A crash: the server gets no chance to flush or to say goodbye. */
  async kill(): Promise<void> {
    if (!(await this.end(this.killSignal)))
      throw new LazaretError(`${this.server.name} (pid ${this.pid}) will not end.`)
  }

  async restart(): Promise<void> {
    await this.stop()
    await this.start()
  }

  /** Ends the server and deletes its data. */
  async remove(): Promise<void> {
    await this.kill()
    process.off('exit', this.abandon)
    await rm(this.root, { recursive: true, force: true, maxRetries: 5 })
  }

  private get killSignal(): NodeJS.Signals {
    return this.server.signals?.kill ?? 'SIGKILL'
  }

  private readonly abandon = (): void => {
    this.signal(this.killSignal)
    rmSync(this.root, { recursive: true, force: true, maxRetries: 5 })
  }

  private async launch(): Promise<void> {
    const { command, account } = this.state
    const log = openSync(this.logFile, 'a')
    const child = spawn(command.file, command.args, {
      ...account,
      cwd: this.site.dir,
      env: { ...process.env, ...command.env },
      detached: true,
      stdio: ['ignore', log, log],
    })
    closeSync(log)
    await once(child, 'spawn')
    child.unref()
    child.once('exit', () => {
      if (this.pid === child.pid) this.state.pid = undefined
    })
    this.state.pid = child.pid
    writeFileSync(join(this.root, STATE_FILE), JSON.stringify(this.state))
  }

  /** Signals the whole process group, since a launcher may run the server as its child. */
  private signal(signal: NodeJS.Signals): void {
    try {
      if (this.pid !== undefined) process.kill(-this.pid, signal)
    } catch (error) {
      if (codeOf(error) !== 'ESRCH') throw error
    }
  }

  private async end(signal: NodeJS.Signals): Promise<boolean> {
    if (await this.isRunning()) this.signal(signal)
    const deadline = Date.now() + STOP_DEADLINE_MS
    while (await this.isRunning()) {
      if (Date.now() > deadline) return false
      await sleep(POLL_MS)
    }
    return true
  }
}
