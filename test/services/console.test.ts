import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { existsSync } from 'node:fs'
import { connect, createServer } from 'node:net'
import { delimiter, join } from 'node:path'
import { type Browser, chromium } from 'playwright-core'
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest'
import {
  badDates,
  DATE_FIXTURE,
  EVERYTHING,
  FIXED,
  MARKUP,
  OPERATOR,
  payment,
  SECRET,
  startConsole,
  VIEWER,
} from '../support/console.js'
import { newDatabase } from '../support/recovery.js'

let browser: Browser

beforeAll(async () => {
  const candidates = process.env.PATH.split(delimiter).map((folder) => join(folder, 'chromium'))
  const executablePath = candidates.find((path) => existsSync(path))
  if (executablePath === undefined) throw new Error('these tests need chromium on PATH')
  browser = await chromium.launch({ executablePath })
})

afterAll(() => browser?.close())

/** The test fails on a script error, a breach of the CSP or a request to anywhere else. */
async function signIn(url, token, options = {}) {
  const page = await browser.newPage(options)
  const faults = []
  page.on('pageerror', (error) => faults.push(error.message))
  page.on(
    'console',
    (message) => /Content Security Policy|Trusted/i.test(message.text()) && faults.push(message.text()),
  )
  page.on('request', (request) => request.url().startsWith(url) || faults.push(request.url()))
  onTestFinished(async () => {
    await page.close()
    expect(faults).toEqual([])
  })
  await page.goto(url)
  await page.getByLabel('Token').fill(token)
  await page.keyboard.press('Enter')
  return page
}

const sees = (scope, text) => scope.getByText(text).first().waitFor()
const button = (scope, name) => scope.getByRole('button', { name })
const region = (scope, name) => scope.getByRole('region', { name, exact: true })
const rows = (page) => expect.poll(() => page.locator('tbody tr').count(), { timeout: 30_000 })

async function expectInert(page) {
  expect(await page.locator('main img, main script').count()).toBe(0)
  expect(await page.title()).toContain('lazaret')
}

it('goes from a group to a record, a correction and a replay, with markup in the payload', async () => {
  const index = `${process.env.OPENSEARCH_URL}/console-${randomUUID()}`
  onTestFinished(() => fetch(index, { method: 'DELETE' }))
  const sink = { type: 'elasticsearch', url: process.env.OPENSEARCH_URL, index: index.split('/').at(-1) }
  const { url, feed } = await startConsole({ config: { sink }, recovery: { url: await newDatabase() } })
  const marked = { tenant: MARKUP, note: MARKUP }
  await feed([...badDates(3), payment(4, { ...marked, amount: MARKUP })])
  const page = await signIn(url, OPERATOR)
  const dialog = page.getByRole('dialog')

  await page.getByRole('link', { name: 'InvalidConversion' }).waitFor()
  // That run quarantined every record, so the card must not speak for it.
  await sees(page, 'Recovery service levels')
  await sees(page, '3 met')
  await sees(page, /Quarantine rate.* not shown here/)
  await sees(page, MARKUP)
  await expectInert(page)
  await page.getByRole('link', { name: 'InvalidConversion' }).click()
  await page.getByRole('link', { name: 'pay-4' }).waitFor()
  await expectInert(page)
  await page.getByRole('link', { name: 'pay-4' }).click()
  await sees(region(page, 'Failure'), MARKUP)
  await sees(region(page, 'Payload'), '«redacted»')
  expect(await page.locator('[aria-current=step]').textContent()).toContain('convert')
  expect(await page.content()).not.toContain(SECRET)

  await button(page, 'Correct').click()
  await button(dialog, 'Reveal and edit').click()
  const editor = dialog.getByLabel('Corrected payload')
  expect(await editor.inputValue()).toBe(payment(4, { ...marked, amount: MARKUP }))
  await sees(dialog, 'It would fail')
  await editor.fill(payment(4, { password: '«redacted»' }))
  await sees(dialog, 'only stands in for data')
  expect(await button(dialog, 'Save revision 1').isDisabled()).toBe(true)
  await editor.fill(payment(4, { ...marked, amount: '18' }))
  await sees(region(dialog, 'Outcome'), '"amount": 18.0')
  await dialog.getByLabel('Reason').fill(MARKUP)
  await expectInert(page)
  await button(dialog, 'Save revision 1').click()
  await sees(region(page, 'Payload'), 'Revision 1')

  await button(page, 'Replay record').click()
  await sees(dialog, '1 of 1 fixtures passed')
  await sees(dialog, '1 would pass')
  await button(dialog, 'Replay 1 record').click()
  await sees(dialog, 'Replay finished')
  await button(dialog, 'Done').click()
  const trail = region(page, 'Audit trail')
  for (const deed of ['revealed the raw payload', 'saved a correction', 'replayed it'])
    await sees(trail, `on-call ${deed}`)
  await sees(trail, MARKUP)
  await expectInert(page)
  const { _source } = await (await fetch(`${index}/_doc/pay-4`)).json()
  expect(_source).toMatchObject({ amount: 18, note: MARKUP, password: SECRET })
})

it('holds a replay at the gate until the pipeline is fixed, cancels one, and marks a cause that came back', async () => {
  const { url, feed, write, states } = await startConsole({ files: { 'fixtures.yaml': [DATE_FIXTURE] } })
  await feed(badDates(1500))
  const page = await signIn(url, OPERATOR)
  const dialog = page.getByRole('dialog')
  await page.getByRole('link', { name: 'InvalidTimestamp' }).click()
  await button(page, 'Replay group').click()
  await sees(dialog, '1 of 1 fixture failed')
  await sees(dialog, '1,500 would fail')
  expect(await button(dialog, 'Replay 1,500 records').isDisabled()).toBe(true)

  write({ 'pipeline.json': FIXED })
  await button(dialog, 'Check again').click()
  await sees(dialog, '1,500 would pass')
  await dialog.getByLabel('Records a second').fill('10')
  await button(dialog, 'Replay 1,500 records').click()
  await sees(dialog, /^[1-9]\d* replayed/)
  await button(dialog, 'Continue in the background').click()
  await page.getByRole('link', { name: 'Replays' }).click()
  await button(page, 'Cancel replay').click()
  await sees(page, /^Cancelled$/)
  const { REPLAYED, PENDING_REVIEW } = await states()
  await sees(page, `${REPLAYED} replayed`)
  expect([REPLAYED + PENDING_REVIEW, PENDING_REVIEW > 0]).toEqual([1500, true])

  await page.getByRole('link', { name: 'Groups', exact: true }).click()
  await rows(page).toBe(1)
  expect(await page.getByText('Came back').count()).toBe(0)
  await feed([payment(0, { at: 'noon' })])
  await page.reload()
  await sees(page, 'Came back')
})

it('works by keyboard, keeps its filters in the URL, and has both themes', async () => {
  const { url, feed, record } = await startConsole()
  await feed([...badDates(60), ...[61, 62, 63].map((n) => payment(n, { tenant: 'globex', at: 'noon' }))])
  const page = await signIn(url, OPERATOR, { colorScheme: 'dark' })
  await sees(page, 'Largest causes')
  await page.keyboard.type('gr')
  await rows(page).toBe(50)
  await page.getByRole('link', { name: 'Older' }).press('Enter')
  await rows(page).toBe(13)
  await page.keyboard.type('/globex\n')
  await rows(page).toBe(3)
  expect(page.url()).toBe(`${url}/#/records?tenant=globex`)
  await page.reload()
  await rows(page).toBe(3)

  await page.keyboard.type('jxjx')
  await sees(page, 'Discard 2 selected')
  await page.keyboard.press('d')
  await button(page, 'Discard 2 records').waitFor()
  await page.keyboard.type('test traffic\n')
  await sees(page, 'Discarded 2 records.')
  await page.keyboard.press('Enter')
  await rows(page).toBe(1)
  expect((await record('pay-63')).audit).toMatchObject([
    { actor: 'on-call', action: 'discard', reason: 'test traffic' },
  ])
  await page.keyboard.type('j\n')
  await page.getByRole('heading', { name: 'pay-61' }).waitFor()
  await page.keyboard.press('v')
  await sees(page, 'It may hold secrets')
  await page.keyboard.press('Enter')
  await sees(page, SECRET)

  const redness = () => page.evaluate(() => Number(/\d+/.exec(getComputedStyle(document.body).backgroundColor)[0]))
  expect(await redness()).toBeLessThan(40)
  await button(page, 'Switch theme').press('Enter')
  await page.reload()
  expect(await redness()).toBeGreaterThan(215)
})

it('shows bytes that are not text as hex, and corrects them without touching the rest', async () => {
  const { url, feed, read, operator } = await startConsole()
  await feed([Buffer.from(payment(1, { note: 'café' }), 'latin1')])
  const [{ id }] = (await read('records')).records
  const page = await signIn(`${url}/`, OPERATOR)
  await sees(page, 'Largest causes')
  await page.goto(`${url}/#/record?id=${id}`)
  await sees(region(page, 'Payload'), '63 61 66 e9')
  await button(page, 'Correct').click()
  await button(page, 'Reveal and edit').click()
  const editor = page.getByLabel('Corrected payload')
  await editor.fill((await editor.inputValue()).replace('e9', 'c3 a9'))
  await sees(page, 'It would pass')
  await button(page, 'Save revision 1').click()
  await sees(region(page, 'Payload'), 'café')
  const { base64 } = (await operator('reveal', { id })).json()
  expect(Buffer.from(base64, 'base64').toString()).toBe(payment(1, { note: 'café' }))
})

it('keeps a draft when someone else corrects the record first, and saves nothing over theirs', async () => {
  const { url, feed, record, operator } = await startConsole()
  await feed(badDates(1))
  const { id } = await record('pay-1')
  const page = await signIn(url, OPERATOR)
  await sees(page, 'Largest causes')
  await page.goto(`${url}/#/record?id=${id}`)
  await button(page, 'Correct').click()
  await button(page, 'Reveal and edit').click()
  const editor = page.getByLabel('Corrected payload')
  await editor.fill(payment(1, { note: 'mine' }))
  await operator('correct', { id, payload_base64: btoa(payment(1, { note: 'theirs' })), revision: 0 })
  await sees(page, 'saved a correction')
  await button(page, 'Save revision 1').click()
  await sees(page, 'Someone has corrected this record')
  expect(await editor.inputValue()).toBe(payment(1, { note: 'mine' }))
  await button(page, 'Not now').click()
  await sees(region(page, 'Payload'), 'theirs')
  expect(await page.content()).not.toContain(SECRET)
})

it('shows fields in the order of their bytes, spells out what would mislead, and links only to what is there', async () => {
  const { url, feed, read } = await startConsole()
  const persian = 'می\u200cخواهم'
  const odd = payment(1, { id: 'a\u202egnp.exe', at: '1\u200c2', note: persian })
  await feed(['אחד|שתיים|3', odd, payment(2, { at: 'noon', tenant: '4111111111111111' })])
  const { records } = await read('records')
  const page = await signIn(url, OPERATOR)
  await sees(page, 'Largest causes')
  const open = (start) =>
    page.goto(`${url}/#/record?id=${records.find(({ preview }) => preview.text.startsWith(start)).id}`)
  const payload = region(page, 'Payload')

  await open('אחד')
  const leftOf = async (text) => (await payload.getByText(text, { exact: true }).boundingBox()).x
  const places = [await leftOf('אחד'), await leftOf('שתיים'), await leftOf('|3')]
  expect(places).toEqual(places.toSorted((a, b) => a - b))

  await open('{"id":"pay-2"')
  await sees(region(page, 'Details'), '«redacted»')
  expect(await region(page, 'Details').getByRole('link').count()).toBe(0)

  await open('{"id":"a')
  await sees(payload, '1U+200C2')
  await sees(payload, persian)
  await button(page, 'Discard record').click()
  await sees(page.getByRole('dialog'), 'Record aU+202Egnp.exe')
  await page.keyboard.type('noise\n')
  await button(page, 'Done').click()
  await sees(page, /^Discarded$/)
  await region(page, 'Details').getByRole('link', { name: 'acme' }).click()
  await rows(page).toBe(1)
})

it('refuses a viewer each action, even with its controls switched back on', async () => {
  const { url, feed, record, operator, write, read } = await startConsole()
  await feed(badDates(1000))
  const page = await signIn(url, 'a guess')
  await sees(page, 'That token is not one of those in the config')
  await page.getByLabel('Token').fill(VIEWER)
  await page.keyboard.press('Enter')
  await page.getByRole('link', { name: 'InvalidTimestamp' }).click()
  await rows(page).toBe(50)
  expect(await page.getByRole('checkbox').count()).toBe(0)
  for (const name of ['Replay group', 'Discard group']) expect(await button(page, name).isDisabled()).toBe(true)
  await page.getByRole('link', { name: 'pay-1000' }).click()

  const dialog = page.getByRole('dialog')
  const attempts = {
    'Reveal raw': () => button(dialog, 'Reveal').click(),
    Correct: () => button(dialog, 'Reveal and edit').click(),
    'Replay record': () => sees(region(dialog, 'Dry run'), 'A viewer can only read'),
    'Discard record': () =>
      dialog
        .getByLabel('Reason')
        .fill('noise')
        .then(() => button(dialog, 'Discard 1 record').click()),
  }
  for (const [name, attempt] of Object.entries(attempts)) {
    expect(await button(page, name).isDisabled()).toBe(true)
    await button(page, name).evaluate((control) => {
      control.disabled = false
      control.click()
    })
    await attempt()
    await sees(dialog, 'A viewer can only read')
    expect(await page.content()).not.toContain(SECRET)
    await page.keyboard.press('Escape')
    await dialog.waitFor({ state: 'detached' })
  }
  expect(await record('pay-1000')).toMatchObject({ state: 'PENDING_REVIEW', revision: 0, audit: [] })

  write({ 'pipeline.json': FIXED })
  await operator('replay', { ...EVERYTHING, rate: 1 })
  await page.getByRole('link', { name: 'Replays' }).click()
  await sees(page, 'Running')
  expect(await button(page, 'Cancel replay').count()).toBe(0)
  expect(await read('replays')).toHaveLength(1)
})

it('shows that the store is down, and comes back by itself to an empty state', async () => {
  const database = new URL(await newDatabase())
  const server = { host: database.hostname, port: Number(database.port || 5432) }
  let isUp = false
  const proxy = createServer((socket) => {
    if (!isUp) return socket.destroy()
    const upstream = connect(server)
    for (const [from, to] of [
      [socket, upstream],
      [upstream, socket],
    ])
      from.on('error', () => to.destroy()).pipe(to)
  })
  await once(proxy.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => void proxy.close())
  database.host = `127.0.0.1:${proxy.address().port}`
  const { url, service } = await startConsole({ recovery: { url: database.href } })
  const page = await signIn(url, VIEWER)
  await sees(page, 'The recovery store is unavailable')
  isUp = true
  await sees(page, 'Nothing is waiting for review')
  await page.goto(`${url}/#/record?id=nothing`)
  await sees(page, 'There is no record nothing')
  await page.goto(`${url}/#/groups?since=yesterday`)
  await sees(page, 'expected a time such as')
  service.child.kill('SIGTERM')
  await service.done
  await page.getByRole('link', { name: 'Records' }).click()
  await sees(page, 'The server is out of reach')
})
