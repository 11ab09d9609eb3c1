import { randomUUID } from 'node:crypto'
import { HttpError } from '../listener/http.js'
import { codeOf, LazaretError } from '../support/errors.js'
import type { Logger } from '../support/log.js'
import type { Progress, Task } from './contract.js'

type Work = (signal: AbortSignal, report: (progress: Progress) => void) => Promise<Progress>

const MOST_RUNNING = 4
const ENDED_KEPT = 50

interface Entry {
  task: Task
  stopper: AbortController
  ended: Promise<void>
}

/** The replays and dry runs that this process has started. They outlive the page that asked for them. */
export class Tasks {
  private readonly entries = new Map<string, Entry>()
  private isClosed = false

  constructor(private readonly log: Logger) {}

  start(about: Pick<Task, 'kind' | 'actor' | 'scope' | 'total'>, work: Work): Task {
    if (this.isClosed) throw new HttpError(503, 'the service is stopping')
    const others = this.list(about.kind)
    if (others.filter(({ state }) => state === 'running').length >= MOST_RUNNING)
      throw new HttpError(429, `${MOST_RUNNING} of these are running already; wait for one, or cancel it`)
    for (const { id } of others.filter(({ ended_at }) => ended_at !== null).slice(ENDED_KEPT)) this.entries.delete(id)
    const now = new Date().toISOString()
    const times = { started_at: now, advanced_at: now, ended_at: null }
    const task: Task = {
      id: randomUUID(),
      ...about,
      state: 'running',
      ...times,
      replayed: 0,
      failed: 0,
      error: null,
    }
    const stopper = new AbortController()
    this.entries.set(task.id, { task, stopper, ended: this.run(task, work, stopper.signal) })
    return task
  }

  /** The newest first. */
  list(kind: Task['kind']): Task[] {
    return [...this.entries.values()].flatMap(({ task }) => (task.kind === kind ? task : [])).reverse()
  }

  find(id: string): Task {
    const entry = this.entries.get(id)
    if (entry === undefined) throw new HttpError(404, 'this task is unknown; the service may have been restarted')
    return entry.task
  }

  cancel(id: string): Task {
    const task = this.find(id)
    if (task.state === 'running') task.state = 'cancelling'
    this.entries.get(id)!.stopper.abort()
    return task
  }

  /** Cancels what is running, and waits for its records to be given back. */
  async close(): Promise<void> {
    this.isClosed = true
    for (const id of this.entries.keys()) this.cancel(id)
    await Promise.all([...this.entries.values()].map(({ ended }) => ended))
  }

  private async run(task: Task, work: Work, signal: AbortSignal): Promise<void> {
    try {
      const report = (progress: Progress): void =>
        void Object.assign(task, progress, { advanced_at: new Date().toISOString() })
      report(await work(signal, report))
    } catch (error) {
      if (!signal.aborted) task.error = this.explain(error)
    }
    task.state = task.error !== null ? 'failed' : signal.aborted ? 'cancelled' : 'done'
    task.ended_at = new Date().toISOString()
  }

  /** Only our own errors are known to quote no record. */
  private explain(error: unknown): string {
    if (error instanceof LazaretError) return error.message
    const kind = codeOf(error) ?? (error as Error | undefined)?.name
    this.log.error({ error: kind }, 'a task of the console failed unexpectedly')
    return `it failed unexpectedly (${kind})`
  }
}
