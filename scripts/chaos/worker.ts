import { type ChildProcess, spawn } from 'node:child_process'
import { once } from 'node:events'
import { appendFileSync, readFileSync } from 'node:fs'

export interface Launch {
  /** The arguments of `node`. */
  readonly args: readonly string[]
  readonly cwd: string
  readonly env: Record<string, string>
  readonly logFile: string
}

/** One lazaret command, through all of its lives. */
export class Worker {
  /** Resolves with the exit status of the current life, or `null` if a signal ended it. */
  exited: Promise<number | null> = Promise.resolve(null)
  /** It ended without having been asked to. */
  hasQuit = false
  private child: ChildProcess | undefined

  constructor(readonly launch: Launch) {}

  get logTail(): string {
    return readFileSync(this.launch.logFile, 'utf8').split('\n').slice(-12).join('\n')
  }

  get pid(): number | undefined {
    return this.child?.pid
  }

  countInLog(pattern: RegExp): number {
    return readFileSync(this.launch.logFile, 'utf8').split(pattern).length - 1
  }

  start(...moreArgs: string[]): void {
    const { args, cwd, env, logFile } = this.launch
    appendFileSync(logFile, `--- started at ${new Date().toISOString()}\n`)
    const options = { cwd, env: { ...process.env, ...env } }
    const child = spawn(process.execPath, [...args, ...moreArgs], { ...options, stdio: ['ignore', 'pipe', 'pipe'] })
    // Through a pipe, so that a limit on the process's file sizes spares its log.
    for (const output of [child.stdout, child.stderr]) output.on('data', (chunk) => appendFileSync(logFile, chunk))
    const abandon = (): void => void child.kill('SIGKILL')
    process.once('exit', abandon)
    this.child = child
    this.hasQuit = false
    this.exited = once(child, 'close').then(([status]) => {
      process.off('exit', abandon)
      this.hasQuit = this.child === child
      return status
    })
  }

  reload(): void {
    this.child?.kill('SIGHUP')
  }

  end(signal: 'SIGKILL' | 'SIGTERM'): Promise<number | null> {
    this.child?.kill(signal)
    this.child = undefined
    return this.exited
  }
}
