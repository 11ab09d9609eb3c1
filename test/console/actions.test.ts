import { expect, it } from 'vitest'
import { lazaret, until } from '../support/cli.js'
import { badDates, DATE_FIXTURE, EVERYTHING, FIXED, payment, startConsole } from '../support/console.js'

const base64 = (text) => Buffer.from(text).toString('base64')

/** Records that failed before a count can reach the store after it, when the import is behind. */
const AN_HOUR_AGO = { NODE_OPTIONS: '--import data:text/javascript,Date.now=((now)=>()=>now()-36e5)(Date.now)' }

it('saves no placeholder, and no correction made from a stale revision', async () => {
  const { feed, record, operator } = await startConsole()
  await feed(badDates(1))
  const { id, preview } = await record('pay-1')
  const correct = (text) => operator('correct', { id, payload_base64: base64(text), revision: 0 })
  for (const text of [preview.text, preview.text.replace('«', '\\u00ab').replace('»', '\\u00bb')]) {
    const answer = await correct(text)
    expect([answer.status, answer.json().error]).toEqual([422, expect.stringContaining('only stands in for data')])
  }
  expect((await correct(payment(1))).json()).toMatchObject({ revision: 1 })
  expect((await correct(payment(1, { amount: '9' }))).status).toBe(409)
  const reveal = async (original) => atob((await operator('reveal', { id, original })).json().base64)
  expect([await reveal(false), await reveal(true)]).toEqual([payment(1), badDates(1)[0]])
})

it('saves one of several corrections that arrive at once', async () => {
  const { feed, record, operator } = await startConsole()
  await feed(badDates(1))
  const correct = (amount) =>
    operator('correct', { id: 'pay-1', payload_base64: base64(payment(1, { amount })), revision: 0 })
  const answers = await Promise.all(['1', '2', '3', '4'].map(correct))
  expect(answers.map(({ status }) => status).sort()).toEqual([200, 409, 409, 409])
  expect((await record('pay-1')).revision).toBe(1)
})

it('discards only what the operator saw counted', async () => {
  const { feed, operator, read, states } = await startConsole()
  await feed(badDates(3))
  const { pending, last_seq } = await read('tally?tenant=acme')
  expect(pending).toBe(3)
  await feed(badDates(2, 4), AN_HOUR_AGO)
  const discard = (filter, reason = 'test data') => operator('discard', { filter, reason, last_seq })
  expect((await discard('tenants=acme')).json().error).toContain('did you mean "tenant"?')
  expect((await discard('tenant=')).status).toBe(400)
  expect((await discard('since=yesterday')).status).toBe(400)
  expect((await discard('until=99999999999d')).status).toBe(400)
  expect((await discard('tenant=acme', ' ')).status).toBe(422)
  expect((await discard('tenant=acme')).json()).toEqual({ discarded: 3 })
  expect(await states()).toMatchObject({ DISCARDED: 3, PENDING_REVIEW: 2 })
})

it('replays only what the operator saw counted', async () => {
  const { feed, operator, read, ended } = await startConsole()
  await feed(badDates(3))
  const { last_seq } = await read('tally?tenant=acme')
  await feed(badDates(2, 4), AN_HOUR_AGO)
  const request = { filter: 'tenant=acme', override: true, reason: 'no fixtures yet', last_seq }
  const dryRun = await ended((await operator('dry-run', { filter: 'tenant=acme', last_seq })).json())
  expect(dryRun).toMatchObject({ total: 3, failed: 3 })
  const task = await ended((await operator('replay', request)).json())
  expect(task).toMatchObject({ total: 3, replayed: 0, failed: 3 })
})

it('reads the pipeline and the fixtures from disk for each check, preview and replay', async () => {
  const { feed, operator, write, ended, written, read } = await startConsole({
    files: { 'fixtures.yaml': [DATE_FIXTURE] },
  })
  await feed([...badDates(5), payment(6, { amount: 'lots' })])
  const gate = async () => (await operator('gate', EVERYTHING)).json()
  const preview = async () =>
    (await operator('preview', { id: 'pay-1', payload_base64: base64(badDates(1)[0]) })).json()
  const run = async (path) => ended((await operator(path, EVERYTHING)).json())

  expect(await gate()).toMatchObject({ state: 'failing', fixtures: { failures: [{ name: 'day first' }] } })
  expect(await preview()).toMatchObject({ outcome: 'quarantined', code: 'InvalidTimestamp' })
  expect(await run('dry-run')).toMatchObject({ replayed: 0, failed: 6 })
  expect((await operator('replay', EVERYTHING)).status).toBe(409)
  expect((await operator('replay', { ...EVERYTHING, override: true })).status).toBe(400)
  expect(await read('replays')).toEqual([])

  write({ 'pipeline.json': '{ "processors": [' })
  expect((await operator('gate', EVERYTHING)).json().error).toContain('pipeline.json')
  expect(await read('record?id=pay-1')).toMatchObject({ steps: [], record: { event_id: 'pay-1' } })

  write({ 'pipeline.json': FIXED })
  expect(await gate()).toMatchObject({ state: 'passed' })
  expect(await preview()).toMatchObject({ outcome: 'delivered', id: 'pay-1' })
  expect(await run('dry-run')).toMatchObject({ replayed: 5, failed: 1, causes: [{ code: 'InvalidConversion' }] })
  expect(await run('replay')).toMatchObject({ state: 'done', actor: 'on-call', replayed: 5, failed: 1 })
  expect(written()).toHaveLength(5)
})

it('answers during a replay, and leaves no record stuck when it is cancelled or the service stops', async () => {
  const { feed, operator, write, read, ended, states, written, service, dir } = await startConsole()
  await feed(badDates(2000))
  write({ 'pipeline.json': FIXED })
  const start = async () => {
    const task = (await operator('replay', { ...EVERYTHING, rate: 20 })).json()
    await until(async () => (await read(`task?id=${task.id}`)).replayed > 0)
    return task
  }
  const task = await start()
  expect((await read('records')).records).toHaveLength(50)
  expect(await read('replays')).toMatchObject([{ state: 'running', total: 2000 }])
  await operator('cancel', { id: task.id })
  const { state, replayed } = await ended(task)
  expect(state).toBe('cancelled')
  expect(await states()).toMatchObject({ REPLAYED: replayed, REPLAYING: 0, PENDING_REVIEW: 2000 - replayed })

  await start()
  service.child.kill('SIGTERM')
  expect((await service.done).status).toBe(0)
  const [{ by_state }] = (await lazaret(dir, ['dlq', 'stats', '--json'])).jsonLines()
  expect(by_state).toMatchObject({ REPLAYING: 0, REPLAYED: written().length, PENDING_REVIEW: 2000 - written().length })
})

it('marks the step that failed, wherever it is, and says when the pipeline has changed there', async () => {
  const main = { processors: [{ set: { field: 'key', value: 'hidden' } }, { pipeline: { name: 'amounts' } }] }
  const convert = { convert: { field: '_ingest._value', type: 'long' } }
  const amounts = {
    processors: [{ date: { field: 'at', formats: ['ISO8601'] } }, { foreach: { field: 'parts', processor: convert } }],
  }
  const { feed, read, write } = await startConsole({
    config: { pipelines: 'named', validate: { required: ['tenant'] } },
    files: { 'pipeline.json': main, 'named/amounts.json': amounts },
  })
  await feed([...badDates(1), payment(2, { parts: ['x'] }), payment(3, { tenant: undefined }), '{'])
  const stepsOf = async (id) =>
    (await read(`record?id=${id}`)).steps.map(({ type, failed }) => (failed ? `!${type}` : type))
  expect(await stepsOf('pay-1')).toEqual(['parse', 'validate', '!date', 'foreach', 'sink'])
  expect(await stepsOf('pay-2')).toEqual(['parse', 'validate', 'date', '!foreach', 'sink'])
  expect(await stepsOf('pay-3')).toEqual(['parse', '!validate', 'set', 'pipeline', 'sink'])
  const unparsed = (await read('records')).records.find(({ stage }) => stage === 'parse')
  expect((await stepsOf(unparsed.id))[0]).toBe('!parse')

  write({ 'named/amounts.json': { processors: amounts.processors.toReversed() } })
  expect(await stepsOf('pay-1')).toEqual(['parse', 'validate', 'foreach', 'date', 'sink'])
  expect((await read('record?id=pay-1')).steps_note).toContain('has changed')
})
