import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { lazaret, until, workspace, writeFiles } from '../support/cli.js'
import { good, NUMBERS, ndjson, poison, receiver, startRun } from '../support/telemetry.js'

function finiteRun(records, keys = {}, options = {}) {
  const source = { type: 'file', path: 'in.json', format: 'json' }
  const config = { source, pipeline: 'numbers.json', sink: { type: 'file', path: 'out.json' }, ...keys }
  const dir = workspace({ 'lazaret.yaml': config, 'numbers.json': NUMBERS, 'in.json': ndjson(records) })
  return lazaret(dir, ['run', '--json'], options)
}

test('100% poison breaches the default SLO and reaches the webhook within 10 seconds, while health stays green', async () => {
  const hook = await receiver()
  const owner = { default: 'platform', tenants: { acme: 'acme-team' } }
  const run = await startRun({ alerts: { webhook: hook.url }, tenant_field: 'tenant', owner })
  expect((await run.get('/slo')).status).toBe(200)

  run.feed(poison(500, { tenant: 'acme' }))
  const alert = await until(() => hook.alerts().find(({ slo }) => slo === 'quarantine_rate'), 10_000)
  expect(alert).toMatchObject({ event: 'slo_breached', value: 1, limit: 0.05, tenant: 'acme', owner: 'acme-team' })
  expect(alert.text).toMatch(/500 of the last 500 records \(100%\).*TRANSFORM \w+ in convert \(number\)/)

  const slo = await run.get('/slo')
  expect([slo.status, slo.json().reason]).toEqual([503, expect.stringContaining('quarantine_rate: 500 of')])
  expect([(await run.get('/healthz')).status, (await run.get('/readyz')).status]).toEqual([200, 200])
  expect(await run.metric('lazaret_slo_breached', { slo: 'quarantine_rate' })).toBe(1)
  const labels = { class: 'TRANSFORM', stage: 'convert', tag: 'number', source: 'file', tenant: 'acme' }
  expect(await run.metric('lazaret_failures_total', labels)).toBe(500)

  const told = [run.output.stderr, slo.text, (await run.get('/metrics')).text, JSON.stringify(hook.alerts())]
  expect(told.join()).not.toContain('hunter2')
})

test.each([{ fields: ['tenant'] }, { patterns: ['\\w+-corp'] }])(
  'a tenant that %o redacts is in no metric, alert or log, and its owner is still paged',
  async (redact) => {
    const hook = await receiver()
    const owner = { default: 'platform', tenants: { 'acme-corp': 'partners' } }
    const run = await startRun({ alerts: { webhook: hook.url }, tenant_field: 'tenant', owner, redact })
    run.feed([...poison(90, { tenant: 'acme-corp' }), ...poison(10, { tenant: 'zeta-corp' })])
    const alert = await until(() => hook.alerts().find(({ slo }) => slo === 'quarantine_rate'))
    expect(alert).toMatchObject({ tenant: '«redacted»', owner: 'partners' })
    await run.settled(100)
    const metrics = (await run.get('/metrics')).text
    expect(metrics.match(/^lazaret_failures_total.*/gm)).toEqual([expect.stringMatching(/tenant="«redacted»"} 100$/)])
    const told = [run.output.stderr, (await run.get('/slo')).text, metrics, JSON.stringify(hook.alerts())]
    expect(told.join()).not.toContain('-corp')
  },
)

test('a breach is told once, and so is its end', async () => {
  const hook = await receiver()
  const run = await startRun({ alerts: { webhook: hook.url }, slo: { window: '2s', processor_failures: 'off' } })
  run.feed(poison(50))
  await until(() => hook.alerts().length === 1)
  run.feed(good(2000))
  await until(() => hook.alerts().length === 2)
  expect((await run.get('/slo')).status).toBe(200)
  await run.stop()
  const events = ['slo_breached', 'slo_recovered']
  expect(hook.alerts().map(({ event }) => event)).toEqual(events)
  expect(run.logs().flatMap(({ event }) => event ?? [])).toEqual(events)
})

test('a short run delivers its alert before it exits, through refusals', async () => {
  const hook = await receiver((n) => (n < 2 ? 503 : 200))
  const alerts = { webhook: `${hook.url}/T0KEN`, headers: { authorization: 'Bearer abc' } }
  const { status, stderr } = await finiteRun(poison(30), { alerts })
  expect(status).toBe(0)
  expect(hook.alerts().map(({ slo }) => slo)).toEqual(['quarantine_rate', 'processor_failures'])
  expect(hook.requests[0]).toMatchObject({ body: hook.requests[2].body, headers: { authorization: 'Bearer abc' } })
  expect(stderr).toContain('status 503')
  expect(stderr).not.toContain('T0KEN')
})

test('a webhook that hangs holds back neither records nor the exit', async () => {
  const hook = await receiver(() => undefined)
  const run = await startRun({ alerts: { webhook: hook.url } })
  run.feed(poison(50))
  await until(() => hook.requests.length > 0)
  run.feed(good(100))
  await run.settled(150)
  expect(await run.stop()).toMatchObject({ delivered: 100, quarantined: 50 })
  expect(run.output.stderr).toContain('an alert did not reach the webhook')
})

test('a stop on AUTH pages the owner', async () => {
  const [hook, cluster] = [await receiver(), await receiver(() => 401)]
  const sink = { type: 'elasticsearch', url: cluster.url, index: 'numbers' }
  const owner = { pipelines: { numbers: 'ingest-team' } }
  const { status } = await finiteRun(good(3), { sink, owner, alerts: { webhook: hook.url } })
  expect(status).toBe(3)
  expect(hook.alerts()).toMatchObject([
    { event: 'auth_stop', owner: 'ingest-team', reason: expect.stringContaining('401') },
  ])
})

test('a sink that is down breaches `paused`, and the bad records that settle meanwhile breach nothing', async () => {
  const cluster = await receiver(() => 503)
  const sink = { type: 'elasticsearch', url: cluster.url, index: 'numbers' }
  const run = await startRun({ sink, slo: { paused: '1s' } }, { 'in.json': ndjson([...good(3000), ...poison(30)]) })
  await run.settled(30)
  await until(async () => /paused: .* is unavailable/.test((await run.get('/slo')).json().reason))
  expect(run.logs().flatMap(({ slo }) => slo ?? [])).toEqual(['paused'])
  expect(await run.metric('lazaret_outage_seconds')).toBeGreaterThan(1)
  expect((await run.get('/healthz')).status).toBe(200)
})

test('pause_above stops reading until /resume, and again until a reload brings the fix', async () => {
  const records = poison(20_000, { padding: 'x'.repeat(200) })
  const source = { type: 'file', path: 'in.json', format: 'json' }
  const run = await startRun({ source, slo: { pause_above: '50%' } }, { 'in.json': ndjson(records) })
  const paused = async () => {
    await until(() => run.metric('lazaret_slo_breached', { slo: 'pause_above' }))
    await until(async () => (await run.metric('lazaret_source_current_pause_seconds')) > 1.1)
    return run.metric('lazaret_records_read_total')
  }
  const first = await paused()
  expect((await run.get('/slo')).json().reason).toContain('SIGHUP or POST /resume')
  expect((await run.get('/resume')).status).toBe(405)
  expect((await run.get('/resume', { body: '' })).json()).toEqual({ resumed: true })
  const second = await paused()
  expect(second).toBeGreaterThan(first)

  writeFiles(run.dir, { 'numbers.json': { processors: [] } })
  await run.reload()
  const { status, jsonLines } = await run.done
  expect(status).toBe(0)
  expect(jsonLines()).toEqual([{ read: 20_000, delivered: 20_000 - second, dropped: 0, quarantined: second }])
})

test('with a token only the probes are open, and no web page gets in', async () => {
  const run = await startRun({ admin: { listen: 0, token: 's3cret' } })
  const statuses = (headers) =>
    Promise.all(
      ['/healthz', '/readyz', '/metrics', '/slo', '/_nodes/stats/ingest', '/resume'].map(
        async (path) => (await run.get(path, { headers, body: path === '/resume' ? '' : undefined })).status,
      ),
    )
  const authorization = 'Bearer s3cret'
  expect(await statuses({})).toEqual([200, 200, 401, 401, 401, 401])
  expect(await statuses({ authorization })).toEqual(Array(6).fill(200))
  expect(await statuses({ authorization, origin: 'https://example.com' })).toEqual(Array(6).fill(403))
})

test('an admin port that is taken fails the run before it reads', async () => {
  const taken = await receiver()
  const { status, stdout, stderr } = await finiteRun(good(1), { admin: { listen: new URL(taken.url).host } })
  expect([status, stdout, stderr]).toEqual([1, '', expect.stringContaining('the port is in use')])
})

test('only `otlp` loads OpenTelemetry, and a run without it still logs a breach', async () => {
  const dir = workspace({
    'spy.cjs': `process.on('exit', () => require('node:fs').writeFileSync(__dirname + '/loaded', Object.keys(require.cache).join()))`,
  })
  const env = { NODE_OPTIONS: `--require ${JSON.stringify(join(dir, 'spy.cjs'))}` }
  const loads = async (keys) => {
    expect((await finiteRun(poison(30), keys, { env })).stderr).toContain('SLO quarantine_rate is breached')
    return readFileSync(join(dir, 'loaded'), 'utf8').includes('@opentelemetry')
  }
  expect(await loads({})).toBe(false)
  expect(await loads({ admin: { listen: 0 } })).toBe(false)
  expect(await loads({ otlp: { endpoint: (await receiver()).url } })).toBe(true)
})

test('OTLP gets the final counts and the spans', async () => {
  const collector = await receiver()
  const otlp = { endpoint: `${collector.url}/base/`, headers: { 'x-key': 'abc' }, interval: '1h' }
  await finiteRun([...good(77), ...poison(3)], { otlp })
  const sent = (signal) => collector.requests.find(({ path }) => path === `/base/v1/${signal}`)
  expect(sent('metrics').headers).toMatchObject({ 'content-type': 'application/x-protobuf', 'x-key': 'abc' })
  const { body } = sent('metrics')
  // A point's value is the double in field 4, just before its attributes.
  const valueAt = body.lastIndexOf(0x21, body.indexOf('delivered'))
  expect(body.readDoubleLE(valueAt + 1)).toBe(77)
  expect(sent('traces').body.toString()).toContain('lazaret batch')
  expect(collector.requests.map((request) => request.body).join()).not.toContain('hunter2')
})

test('an OTLP receiver that refuses is logged, and fails nothing', async () => {
  const { status, stderr } = await finiteRun(good(5), { otlp: { endpoint: (await receiver(() => 404)).url } })
  expect([status, stderr]).toEqual([0, expect.stringContaining('the OTLP receiver did not take metrics')])
})
