import { once } from 'node:events'
import { appendFileSync, existsSync, readFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { onTestFinished } from 'vitest'
import { startLazaret, until, workspace } from './cli.js'
import { ask } from './http.js'

const jsonLines = (text) =>
  text
    .split('\n')
    .slice(0, -1)
    .filter((line) => line.startsWith('{'))
    .map((line) => JSON.parse(line))

/** An HTTP server that keeps what it is sent. `statusOf(n)` answers the nth request, and `undefined` leaves it hanging. */
export async function receiver(statusOf = (_n): number | undefined => 200) {
  const requests = []
  const server = createServer(async (request, response) => {
    const body = Buffer.concat(await request.toArray())
    const status = statusOf(requests.length)
    requests.push({ path: request.url, headers: request.headers, body, status })
    if (status !== undefined) response.writeHead(status).end()
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => void server.close().closeAllConnections())
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    requests,
    alerts: () => requests.filter(({ status }) => status === 200).map(({ body }) => JSON.parse(body)),
  }
}

/** The sum of a metric's samples that have these labels, or `undefined` if there are none. */
export function metricIn(text, name, labels = {}) {
  const samples = text
    .split('\n')
    .filter((line) => line.split(/[{ ]/, 1)[0] === name)
    .filter((line) => Object.entries(labels).every(([label, value]) => line.includes(`${label}="${value}"`)))
  return samples.length === 0 ? undefined : samples.reduce((sum, line) => sum + Number(line.split(' ').at(-1)), 0)
}

export const NUMBERS = { version: 1, processors: [{ convert: { field: 'n', type: 'integer', tag: 'number' } }] }
export const good = (count, more = {}) => Array.from({ length: count }, (_, n) => ({ n: String(n), ...more }))
export const poison = (count, more = {}) => good(count, { n: 'hunter2-secret', ...more })
export const ndjson = (records) => records.map((record) => `${JSON.stringify(record)}\n`).join('')

/** A `run` that follows in.json through `NUMBERS` into out.json, with its admin endpoint on a free port. */
export async function startRun(keys = {}, files = {}) {
  const config = {
    source: { type: 'file', path: 'in.json', format: 'json', follow: true },
    pipeline: 'numbers.json',
    sink: { type: 'file', path: 'out.json' },
    admin: { listen: 0 },
    ...keys,
  }
  const dir = workspace({ 'lazaret.yaml': config, 'numbers.json': NUMBERS, 'in.json': '', ...files })
  const running = startLazaret(dir, ['run', '--json'])
  const logs = () => jsonLines(running.output.stderr)
  const { url } = await until(() => {
    if (running.child.exitCode !== null) throw new Error(running.output.stderr)
    return logs().find((line) => line.msg.startsWith('the admin endpoint'))
  })
  const metric = async (name, labels = {}) => metricIn((await ask(`${url}/metrics`)).text, name, labels)
  const reloads = () => logs().filter((line) => line.reload !== undefined)
  return {
    ...running,
    dir,
    config,
    url,
    logs,
    metric,
    get: (path, options = {}) => ask(url + path, options),
    feed: (records) => appendFileSync(join(dir, 'in.json'), ndjson(records)),
    settled: (count) => until(async () => (await metric('lazaret_records_total')) >= count),
    docs: () => (existsSync(join(dir, 'out.json')) ? jsonLines(readFileSync(join(dir, 'out.json'), 'utf8')) : []),
    /** Gives the log line with the result. */
    reload() {
      const before = reloads().length
      running.child.kill('SIGHUP')
      return until(() => reloads()[before])
    },
    async stop() {
      running.child.kill('SIGTERM')
      const { status, stderr, stdout } = await running.done
      if (status !== 0) throw new Error(stderr)
      return jsonLines(stdout).at(-1)
    },
  }
}
