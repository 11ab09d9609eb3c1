import { expect, onTestFinished } from 'vitest'
import { Listener } from '../../src/listener/listener.js'
import { watchRecovery } from '../../src/recovery/monitoring/watch.js'
import { Claim } from '../../src/recovery/store/claims.js'
import { importLetters } from '../../src/recovery/store/import.js'
import { until } from './cli.js'
import { ask } from './http.js'
import { letters, testRecovery } from './recovery.js'
import { metricIn, receiver } from './telemetry.js'

/** Serves the telemetry of a recovery store with these config keys. */
export async function servedRecovery(keys = {}) {
  const recovery = await testRecovery(keys)
  const telemetry = await watchRecovery(recovery)
  const handle = async (exchange) => {
    if (!(await telemetry.handle(exchange))) exchange.response.writeHead(404).end()
  }
  const listener = new Listener({ name: 'test', options: { listen: '0' }, log: recovery.log, handle })
  const url = await listener.open()
  onTestFinished(async () => void (await Promise.all([listener.close(), telemetry.close()])))
  const get = (path) => ask(url + path)
  const metric = async (name, labels = {}) => metricIn((await get('/metrics')).text, `lazaret_recovery_${name}`, labels)
  return { ...recovery, telemetry, url, get, metric }
}

/** The same story holds for each kind of store. */
export async function checkBacklogAndReplays(keys) {
  const hook = await receiver()
  const served = await servedRecovery({ ...keys, slo: { backlog: 5 }, alerts: { webhook: hook.url } })
  const { store, protection, get, metric } = served
  await until(async () => (await get('/readyz')).status === 200)
  expect([await metric('backlog'), (await get('/slo')).status]).toEqual([0, 200])

  const twoDaysAgo = Date.now() - 2 * 86_400_000
  const stored = protection.protect(letters(10, (n) => ({ failedAt: n === 0 ? twoDaysAgo : Date.now() })))
  await importLetters(store, stored)
  await until(async () => (await metric('backlog')) === 10)
  expect((await metric('oldest_unreplayed_seconds')) / 86_400).toBeCloseTo(2, 2)
  const breached = await get('/slo')
  expect([breached.status, breached.json().reason]).toEqual([503, expect.stringMatching(/10 records await.*for 2d/)])
  expect([(await get('/healthz')).status, (await get('/readyz')).status]).toEqual([200, 200])

  const claim = new Claim(store, {}, { name: 'test' })
  const records = await claim.next()
  await claim.markReplayed(records.slice(0, 7))
  await claim.returnToPending(records.slice(7, 9).map((record) => ({ record, letter: letters(1)[0] })))
  await claim.release()
  await until(async () => (await metric('replays_total')) === 10)
  const outcomes = ['delivered', 'failed', 'cancelled'].map((outcome) => metric('replays_total', { outcome }))
  expect(await Promise.all(outcomes)).toEqual([7, 2, 1])
  expect([await metric('backlog'), await metric('records', { state: 'REPLAYED' })]).toEqual([3, 7])
  await until(() => hook.alerts().length === 4)
  const events = hook.alerts().map(({ event, slo }) => `${slo} ${event}`)
  expect(events.sort()).toEqual([
    'backlog slo_breached',
    'backlog slo_recovered',
    'oldest_unreplayed slo_breached',
    'oldest_unreplayed slo_recovered',
  ])
  expect(served.telemetry.slos().some(({ breached }) => breached)).toBe(false)
}
