import { expect, test } from 'vitest'
import { until } from '../support/cli.js'
import { checkBacklogAndReplays, servedRecovery } from '../support/recovery-telemetry.js'
import { freePort } from '../support/servers.js'
import { poison, startRun } from '../support/telemetry.js'

test('the backlog, its age and replay outcomes come from SQLite', () => checkBacklogAndReplays({}))

test('dead letters that are not yet imported count towards the backlog', async () => {
  const run = await startRun()
  run.feed(poison(12))
  await run.settled(12)
  const { metric, get } = await servedRecovery({ data_dir: `${run.dir}/.lazaret` })
  await until(async () => (await metric('unimported')) === 12)
  expect(await metric('backlog')).toBe(12)
  expect((await get('/api/groups')).status).toBe(404)
})

test('a store that is down is a breach, and not an empty backlog', async () => {
  const url = `postgres://user:hunter2@127.0.0.1:${await freePort()}/none`
  const { get, metric, log } = await servedRecovery({ recovery: { url }, slo: { paused: '200ms' } })
  await until(async () => (await get('/slo')).json().reason?.startsWith('recovery_outage'))
  expect([await metric('up'), await metric('backlog')]).toEqual([0, undefined])
  expect([(await get('/healthz')).status, (await get('/readyz')).status]).toEqual([200, 503])
  expect((await get('/slo')).text + JSON.stringify(log.lines)).not.toContain('hunter2')
})
