import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { createInterface } from 'node:readline'
import type { Readable, Writable } from 'node:stream'
import { text } from 'node:stream/consumers'
import { lastLines } from '../../scripts/services/programs.js'
import { LazaretError } from '../../src/support/errors.js'
import type { Sample } from './workload.js'

export type Cost = Omit<Sample, 'records' | 'figures' | 'against'>

export interface MeasureOptions {
  /** For a program that never exits by itself: it gets SIGTERM when this settles. `signal` aborts if it exits first. */
  readonly until?: (signal: AbortSignal) => Promise<unknown>
  /** Writes the program's standard input, which is closed when this settles. */
  readonly feed?: (stdin: Writable, pid: number) => Promise<unknown>
}

/** Node reads these certificates as it starts, which costs any program some 60 ms. */
const { NODE_EXTRA_CA_CERTS: _, ...ENVIRONMENT } = process.env

const TICKS_PER_SECOND = 100
const RSS_POLL_MS = 25
const WINDOW_CPU_SECONDS = 0.6

/** Node cannot ask what a child has used, but a shell can. It reports the pid and then the times on descriptor 3. */
const TIMING_SHELL = '"$@" <&0 3>&- & echo $! >&3; wait $!; status=$?; times >&3; exit $status'

/** The high-water mark of a process's memory, or 0 once it has exited. */
function peakRssOf(pid: number): number {
  try {
    return Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1] ?? 0) * 1024
  } catch {
    return 0
  }
}

function cpuSecondsOf(pid: number): number {
  const stat = readFileSync(`/proc/${pid}/stat`, 'utf8')
  const [user, system] = stat
    .slice(stat.lastIndexOf(')') + 2)
    .split(' ')
    .slice(11)
  return (Number(user) + Number(system)) / TICKS_PER_SECOND
}

/** Sums a line of `times`, such as `0m1.250s 0m0.125s`. */
function secondsIn(times: string): number {
  const parts = [...times.replaceAll(',', '.').matchAll(/(\d+)m([\d.]+)s/g)]
  return parts.reduce((sum, [, minutes, seconds]) => sum + 60 * Number(minutes) + Number(seconds), 0)
}

/** What a program costs from its start to its exit, with what it printed. Throws unless it exits with 0. */
export async function measureProgram(
  file: string,
  args: readonly string[],
  { until, feed }: MeasureOptions = {},
): Promise<Cost & { stdout: string }> {
  const startedAt = performance.now()
  const shell = spawn('bash', ['-c', TIMING_SHELL, 'bash', file, ...args], {
    stdio: [feed ? 'pipe' : 'ignore', 'pipe', 'pipe', 'pipe'],
    env: ENVIRONMENT,
  })
  const reports = createInterface(shell.stdio[3] as Readable)[Symbol.asyncIterator]()
  const finished = Promise.all([once(shell, 'exit'), text(shell.stdout!), text(shell.stderr!)])
  const pid = Number((await reports.next()).value)
  const terminate = (): void => {
    if (peakRssOf(pid) > 0) process.kill(pid, 'SIGTERM')
  }
  process.once('exit', terminate)

  let peakRssBytes = 0
  const watch = setInterval(() => {
    peakRssBytes = Math.max(peakRssBytes, peakRssOf(pid))
  }, RSS_POLL_MS)
  const exited = new AbortController()
  const waited = until?.(exited.signal).finally(() => exited.signal.aborted || terminate())
  waited?.catch(() => {})
  // A program that exits early breaks the pipe, and its status says more than that does.
  shell.stdin?.on('error', () => {})
  const fed = feed?.(shell.stdin!, pid).finally(() => shell.stdin!.end())
  fed?.catch(() => {})

  const [[status], stdout, stderr] = await finished
  const wallSeconds = (performance.now() - startedAt) / 1000
  exited.abort()
  clearInterval(watch)
  process.off('exit', terminate)
  if (status !== 0) throw new LazaretError(`${file} exited with status ${status}:\n${lastLines(stderr)}`)
  await waited
  await fed
  await reports.next() // The shell's own times come before its child's.
  return { cpuSeconds: secondsIn((await reports.next()).value), wallSeconds, peakRssBytes, stdout }
}

/** What a running server spends while `work` is done. Its memory is the peak of its whole life. */
export async function measureServer(pid: number, work: () => Promise<unknown>): Promise<Cost> {
  const startedAt = performance.now()
  const cpuBefore = cpuSecondsOf(pid)
  await work()
  return {
    cpuSeconds: cpuSecondsOf(pid) - cpuBefore,
    wallSeconds: (performance.now() - startedAt) / 1000,
    peakRssBytes: peakRssOf(pid),
  }
}

/**
 * A running process's best rate over `windows` stretches of work, which leaves out start-up and most compiling. Each
 * `pass` does some work and resolves to the number of records in it.
 */
export async function measureSteadyState(pid: number, windows: number, pass: () => Promise<number>): Promise<Sample> {
  const samples: Sample[] = []
  while (samples.length < windows) {
    let records = 0
    const until = cpuSecondsOf(pid) + WINDOW_CPU_SECONDS
    const cost = await measureServer(pid, async () => {
      while (cpuSecondsOf(pid) < until) records += await pass()
    })
    samples.push({ records, ...cost })
  }
  return samples.reduce((best, next) => (next.records / next.cpuSeconds > best.records / best.cpuSeconds ? next : best))
}
