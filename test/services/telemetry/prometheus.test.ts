import { spawn, spawnSync } from 'node:child_process'
import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { expect, onTestFinished, test } from 'vitest'
import { importLetters } from '../../../src/recovery/store/import.js'
import { packagePath } from '../../../src/support/package.js'
import { until, workspace } from '../../support/cli.js'
import { ask } from '../../support/http.js'
import { kafkaAt, uniqueName } from '../../support/kafka.js'
import { letters } from '../../support/recovery.js'
import { servedRecovery } from '../../support/recovery-telemetry.js'
import { freePort } from '../../support/servers.js'
import { good, NUMBERS, poison, receiver, startRun } from '../../support/telemetry.js'

const RULES = packagePath('deploy/prometheus-rules.yml')
const read = (path) => readFileSync(packagePath(path), 'utf8')

function promtool(args, input = '') {
  const { status, stdout, stderr, error } = spawnSync('promtool', args, { input, encoding: 'utf8' })
  expect(status, `${error ?? ''}${stdout}${stderr}`).toBe(0)
}

/** Starts a Prometheus that scrapes these URLs, and returns a function that queries it. */
async function prometheus(...urls) {
  const targets = urls.map((url) => new URL(url).host)
  const config = {
    global: { scrape_interval: '1s', evaluation_interval: '1s' },
    rule_files: [RULES],
    scrape_configs: [{ job_name: 'lazaret', static_configs: [{ targets }] }],
  }
  const cwd = workspace({ 'prometheus.yml': config })
  const address = `127.0.0.1:${await freePort()}`
  const flags = ['--config.file=prometheus.yml', '--storage.tsdb.path=data', `--web.listen-address=${address}`]
  const server = spawn('prometheus', flags, { cwd, stdio: 'ignore' })
  await once(server, 'spawn')
  const exited = once(server, 'exit')
  onTestFinished(async () => void (await Promise.all([server.kill('SIGKILL'), exited])))
  await until(async () => (await ask(`http://${address}/-/ready`).catch(() => undefined))?.status === 200)
  return async (query) => {
    const answer = await ask(`http://${address}/api/v1/query?${new URLSearchParams({ query })}`)
    expect(answer.status, `${query}: ${answer.text}`).toBe(200)
    return answer.json().data.result.map(({ metric, value }) => ({ ...metric, value: Number(value[1]) }))
  }
}

test('promtool accepts the alert rules, and they fire when they should', () => {
  promtool(['check', 'rules', RULES])
  promtool(['test', 'rules', packagePath('test/services/telemetry/rules.test.yml')])
})

test("Prometheus scrapes counts equal to the run's totals, and fires the rule for a breach", async () => {
  const pipeline = { processors: [{ drop: { if: 'ctx.skip == true' } }, ...NUMBERS.processors] }
  const run = await startRun({ tenant_field: 'tenant' }, { 'numbers.json': pipeline })
  const query = await prometheus(run.url)
  const tenant = 'a"} 1\nforged_total{x="\\ é'
  run.feed([...good(9000), ...good(321, { skip: true }), ...poison(679, { tenant })])
  await until(async () => (await query('sum(lazaret_records_total)'))[0]?.value === 10_000, 60_000)

  const outcomes = (await query('lazaret_records_total')).map(({ outcome, value }) => [outcome, value])
  const scraped = { read: (await query('lazaret_records_read_total'))[0].value, ...Object.fromEntries(outcomes) }
  expect(await query('lazaret_failures_total')).toMatchObject([{ tenant, value: 679 }])
  await until(async () => (await query('ALERTS{alertname="LazaretQuarantineRateHigh",alertstate="firing"}')).length)
  promtool(['check', 'metrics'], (await run.get('/metrics')).text)
  expect(scraped).toEqual({ read: 10_000, delivered: 9000, dropped: 321, quarantined: 679 })
  expect(await run.stop()).toEqual(scraped)
})

test('each dashboard query gives data, and the rules and the manual name only metrics that exist', async () => {
  const kafka = kafkaAt()
  const topic = await kafka.topic()
  const source = { type: 'kafka', brokers: kafka.brokers, topics: topic, group: uniqueName('group') }
  const sink = { type: 'elasticsearch', url: (await receiver(() => 503)).url, index: 'numbers' }
  const alerts = { webhook: (await receiver()).url }
  const run = await startRun({ source, sink, alerts, dead_letter: { type: 'file' }, tenant_field: 'tenant' })
  const recovery = await servedRecovery()
  await importLetters(recovery.store, recovery.protection.protect(letters(3)))
  const query = await prometheus(run.url, recovery.url)
  await until(async () => (await query('count(lazaret_process_memory_bytes)'))[0]?.value === 2, 60_000)
  await kafka.write(topic, [...good(5), ...poison(5, { tenant: 'acme' })])

  const { panels } = JSON.parse(read('deploy/grafana-dashboard.json'))
  const targets = panels.flatMap((panel) => panel.targets ?? [])
  expect(targets.length).toBeGreaterThan(20)
  for (const { expr, legendFormat } of targets) {
    const filled = expr.replace(/\$(job|instance)/g, '.*').replaceAll('$__rate_interval', '5m')
    const first = await until(async () => (await query(filled))[0]).catch(() => expect.fail(`no data for ${expr}`))
    for (const [, label] of legendFormat.matchAll(/{{(\w+)}}/g)) expect(first, expr).toHaveProperty(label)
  }

  const texts = [(await run.get('/metrics')).text, (await recovery.get('/metrics')).text]
  for (const text of texts) promtool(['check', 'metrics'], text)
  const namesIn = (text) => [...new Set(text.match(/\blazaret_\w+/g))].sort()
  const exported = namesIn(
    texts
      .join('')
      .match(/^# TYPE .*/gm)
      .join(),
  )
  expect(exported).toEqual(expect.arrayContaining(namesIn(read('deploy/prometheus-rules.yml'))))
  expect(namesIn(read('docs/operations.md'))).toEqual(exported)
})
