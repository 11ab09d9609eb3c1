import { expect, test } from 'vitest'
import { lazaret, startLazaret, until, writeFiles } from '../support/cli.js'
import { ask } from '../support/http.js'
import { metricIn, ndjson, poison, receiver, startRun } from '../support/telemetry.js'

const FIX = { 'numbers.json': { processors: [] } }
const fixtures = { 'fixtures.yaml': [{ input: '{"n":"x"}', expect: { n: 'x' } }] }

test("a request's traceparent reaches its batch, its dead letter and its replay", async () => {
  const collector = await receiver()
  const keys = { source: { type: 'http', listen: 0 }, otlp: { endpoint: collector.url }, fixtures: 'fixtures.yaml' }
  const run = await startRun(keys, fixtures)
  await until(async () => (await run.get('/readyz')).status === 200)
  const { url } = await until(() => run.logs().find(({ msg }) => msg.startsWith('the HTTP source')))
  const traceId = '4bf92f3577b34da6a3ce929d0e0e4736'
  const headers = { 'content-type': 'application/x-ndjson', traceparent: `00-${traceId}-00f067aa0ba902b7-01` }
  await ask(`${url}/numbers/_bulk`, { headers, body: ndjson([{ index: {} }, ...poison(1)]) })
  await run.stop()
  const linksSent = () => {
    const traces = collector.requests.splice(0).filter(({ path }) => path === '/v1/traces')
    return (
      traces
        .map(({ body }) => body.toString('hex'))
        .join()
        .split(traceId).length - 1
    )
  }
  expect(linksSent()).toBe(2)

  writeFiles(run.dir, FIX)
  const replay = await lazaret(run.dir, ['replay', '--all', '--json'])
  expect(replay.jsonLines().at(-1)).toMatchObject({ replayed: 1 })
  expect(linksSent()).toBe(1)
})

test('`recover` reports the backlog, and the replay that another process makes of it', async () => {
  const hook = await receiver()
  const keys = {
    recovery: { listen: 0 },
    slo: { backlog: 5 },
    alerts: { webhook: hook.url },
    fixtures: 'fixtures.yaml',
  }
  const run = await startRun(keys, fixtures)
  run.feed(poison(12))
  await run.settled(12)
  await run.stop()
  const { output } = startLazaret(run.dir, ['recover'])
  const [url] = await until(() => /http:\/\/127\.0\.0\.1:\d+/.exec(output.stderr))
  const metric = async (name, labels = {}) => metricIn((await ask(`${url}/metrics`)).text, name, labels)
  await until(async () => (await metric('lazaret_recovery_records', { state: 'PENDING_REVIEW' })) === 12)
  expect([(await ask(`${url}/slo`)).status, (await ask(`${url}/readyz`)).status]).toEqual([503, 200])

  writeFiles(run.dir, FIX)
  expect((await lazaret(run.dir, ['replay', '--all'])).status).toBe(0)
  await until(() => hook.alerts().at(-1)?.event === 'slo_recovered' && hook.alerts().at(-1).slo === 'backlog')
  await until(async () => (await metric('lazaret_recovery_replays_total', { outcome: 'delivered' })) === 12)
  expect([await metric('lazaret_recovery_backlog'), (await ask(`${url}/slo`)).status]).toEqual([0, 200])
})
