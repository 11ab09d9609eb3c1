import { chmodSync, existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, it } from 'vitest'
import { actorName } from '../../src/recovery/actor.js'
import { lazaret, until, workspace } from '../support/cli.js'
import { badDates, EVERYTHING, payment, pipeline, SECRET, startConsole, VIEWER } from '../support/console.js'
import { ask } from '../support/http.js'

it('refuses a viewer every act, and gives it no secret in what it may read', async () => {
  const quotesTheSecret = { convert: { field: 'password', type: 'long', if: "ctx.id == 'pay-3'" } }
  const { feed, record, viewer, operator, stranger, states, ended } = await startConsole({
    files: { 'pipeline.json': { processors: [...pipeline().processors, quotesTheSecret] } },
  })
  await feed([...badDates(2), payment(3)])
  const { id, group } = await record('pay-1')
  const task = await ended((await operator('replay', { ...EVERYTHING, filter: 'event_id=pay-3' })).json())
  expect(task.causes).toMatchObject([{ count: 1, sample: { message: expect.stringContaining('«redacted»') } }])

  const draft = { id, payload_base64: btoa(payment(1)) }
  const acts = {
    reveal: { id },
    preview: draft,
    correct: { ...draft, revision: 0 },
    gate: EVERYTHING,
    'dry-run': EVERYTHING,
    replay: EVERYTHING,
    cancel: { id: task.id },
    discard: { ...EVERYTHING, reason: 'noise' },
  }
  for (const [path, body] of Object.entries(acts)) {
    expect([path, (await viewer(path, body)).status]).toEqual([path, 403])
    expect([path, (await viewer(`${path}?id=${id}`)).status]).toEqual([path, 405])
    expect([path, (await stranger(path, body)).status]).toEqual([path, 401])
  }
  expect(await record('pay-1')).toMatchObject({ revision: 0, audit: [] })
  expect((await states()).PENDING_REVIEW).toBe(3)

  const reads = ['session', 'overview', 'objectives', 'groups', 'records', `records?group=${group}`, 'tally', 'replays']
  for (const path of [...reads, 'record?id=pay-1', 'record?id=pay-3', `task?id=${task.id}`]) {
    const { status, text } = await viewer(path)
    expect([path, status]).toEqual([path, 200])
    expect(text).not.toContain(SECRET)
    expect((await stranger(path)).status).toBe(401)
  }
})

it('serves its pages and probes to anyone, and its metrics only with a token', async () => {
  const { url, operator } = await startConsole()
  const page = await ask(url)
  expect(page.status).toBe(200)
  expect(page.headers['content-security-policy']).toMatch(/^default-src 'none'; script-src 'self'; style-src 'self';/)
  expect(page.headers['content-security-policy']).not.toMatch(/unsafe|https?:|data:/)
  const status = async (path, headers = {}) => (await ask(url + path, { headers })).status
  const viewer = { authorization: `Bearer ${VIEWER}` }
  for (const path of ['/console.js', '/console.css', '/icon.svg', '/healthz']) expect(await status(path)).toBe(200)
  for (const path of ['/metrics', '/slo']) expect([await status(path), await status(path, viewer)]).toEqual([401, 200])
  for (const path of ['/..%2fcli%2fmain.js', '/missing.js', '/api/constructor'])
    expect(await status(path, viewer)).toBe(404)
  expect((await operator('gate', EVERYTHING, { origin: 'http://elsewhere.example' })).status).toBe(403)
})

it("makes the service's user the operator when no tokens are set, and still refuses other pages", async () => {
  const { feed, stranger, record } = await startConsole({ recovery: { operators: {}, viewers: {} } })
  await feed(badDates(1))
  expect((await stranger('reveal', { id: 'pay-1' }, { origin: 'http://elsewhere.example' })).status).toBe(403)
  expect((await stranger('reveal', { id: 'pay-1' }, { host: 'elsewhere.example' })).status).toBe(403)
  expect((await stranger('reveal', { id: 'pay-1' })).status).toBe(200)
  expect((await record('pay-1')).audit).toMatchObject([{ action: 'view', actor: actorName() }])
})

it('will not listen beyond loopback without a token', async () => {
  const config = { source: { type: 'stdin' }, sink: { type: 'stdout' }, recovery: { listen: '0.0.0.0:0' } }
  const { status, stderr } = await lazaret(workspace({ 'lazaret.yaml': config }), ['recover'])
  expect(status).toBe(2)
  expect(stderr).toMatch(/lazaret\.yaml:\d+: recovery\.listen: other machines can reach/)
})

it('opens a browser on its own address', async () => {
  const dir = workspace({ browser: '#!/bin/sh\necho "$1" > "$0.part" && mv "$0.part" "$0.url"\n' })
  const browser = join(dir, 'browser')
  chmodSync(browser, 0o755)
  const { url } = await startConsole({ args: ['--open'], env: { BROWSER: browser } })
  await until(() => existsSync(`${browser}.url`))
  expect(readFileSync(`${browser}.url`, 'utf8')).toBe(`${url}\n`)
})

it('needs a config, even where a run has left records', async () => {
  const dir = workspace({ '.lazaret/dead-letters/.keep': '' })
  const { status, stderr } = await lazaret(dir, ['recover'])
  expect([status, stderr]).toEqual([2, expect.stringContaining('name a config with --config')])
  expect(existsSync(join(dir, '.lazaret', 'recovery.db'))).toBe(false)
})
