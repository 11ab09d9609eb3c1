import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'vitest'
import { lazaret, startLazaret, until, workspace, writeFiles } from './cli.js'
import { ask } from './http.js'

export const OPERATOR = 'operator-token'
export const VIEWER = 'viewer-token'
export const EVERYTHING = { filter: '', last_seq: Number.MAX_SAFE_INTEGER }
export const SECRET = 'correct-horse-battery'
export const MARKUP = `<img src=x onerror="document.title='run'"><script>document.title='run'</script>`

export const payment = (n, changes = {}) =>
  JSON.stringify({
    id: `pay-${n}`,
    tenant: 'acme',
    at: '2026-09-11T08:00:00Z',
    amount: '1.5',
    password: SECRET,
    ...changes,
  })

export const pipeline = (formats = ['ISO8601']) => ({
  processors: [{ date: { field: 'at', formats, tag: 'when' } }, { convert: { field: 'amount', type: 'double' } }],
})

export const FIXED = pipeline(['ISO8601', 'dd/MM/yyyy'])
export const GOOD_FIXTURE = { name: 'an ordinary payment', input: payment(0), expect: { amount: 1.5 } }
export const DATE_FIXTURE = { name: 'day first', input: payment(0, { at: '11/09/2026' }), expect: { amount: 1.5 } }

export const badDates = (count, from = 1) =>
  Array.from({ length: count }, (_, i) => payment(from + i, { at: '11/09/2026' }))

export function linesOf(records) {
  return Buffer.concat(records.flatMap((record) => [Buffer.from(record), Buffer.from('\n')]))
}

/** Starts `lazaret recover` in a folder of its own. `feed` has `lazaret run` read records, and waits for their import. */
export async function startConsole({ config = {}, recovery = {}, files = {}, args = [], env = {} } = {}) {
  const dir = workspace({
    'lazaret.yaml': {
      source: { type: 'stdin', format: 'json' },
      id_field: 'id',
      tenant_field: 'tenant',
      pipeline: 'pipeline.json',
      fixtures: 'fixtures.yaml',
      sink: { type: 'file', path: 'out.jsonl' },
      owner: 'payments-team',
      recovery: { listen: 0, operators: { 'on-call': OPERATOR }, viewers: { support: VIEWER }, ...recovery },
      ...config,
    },
    'pipeline.json': pipeline(),
    'fixtures.yaml': [GOOD_FIXTURE],
    ...files,
  })
  const service = startLazaret(dir, ['recover', ...args], { env })
  const url = await until(() => {
    expect(service.child.exitCode, service.output.stderr).toBeNull()
    return /"url":"([^"]+)"/.exec(service.output.stderr)?.[1]
  })
  const as =
    (token) =>
    (path, body = undefined, headers = {}) =>
      ask(`${url}/api/${path}`, {
        body: body && JSON.stringify(body),
        headers: { ...(token && { authorization: `Bearer ${token}` }), ...headers },
      })
  const operator = as(OPERATOR)
  const read = async (path) => (await operator(path)).json()
  let total = 0
  return {
    ...{ dir, url, service, operator, read },
    viewer: as(VIEWER),
    stranger: as(undefined),
    write: (changes) => writeFiles(dir, changes),
    written: () =>
      readFileSync(join(dir, 'out.jsonl'), 'utf8')
        .split('\n')
        .filter(Boolean)
        .map((line) => JSON.parse(line)),
    record: async (eventId) => (await read(`record?${new URLSearchParams({ id: eventId })}`)).record,
    states: async () => (await read('overview')).stats.by_state,
    ended: (task) => until(() => read(`task?id=${task.id}`).then((now) => now.ended_at && now)),
    async feed(records, env = {}) {
      const run = await lazaret(dir, ['run', '--json'], { input: linesOf(records), env })
      expect(run.status, run.stderr).toBe(0)
      total += run.jsonLines().at(-1).quarantined
      await until(async () => (await read('overview')).stats.total === total)
    },
  }
}
