import { readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { expect, it } from 'vitest'
import { preview } from '../../src/recovery/replay/dry-run.js'
import { GateError, gateOf } from '../../src/recovery/replay/gate.js'
import { correctRecord } from '../../src/recovery/resolve.js'
import { importLetters } from '../../src/recovery/store/import.js'
import { auditTrail } from '../../src/recovery/store/journal.js'
import { lazaret, until, workspace, writeFiles } from '../support/cli.js'
import { fakeCluster } from '../support/fake-cluster.js'
import { letter, newKey } from '../support/recovery.js'
import { afterFailures, BROKEN, FIXED, numbered } from '../support/replay.js'

const OPERATOR = { name: 'operator' }

it('walks the whole loop with no servers', async () => {
  const { dir, cli, docs, records } = await afterFailures([{ bad: false }, { event: 'e1', password: 'hunter22' }], {
    fixed: BROKEN,
    id_field: 'event',
  })
  rmSync(join(dir, 'fixtures.yaml'))
  expect(await cli('replay', '--all')).toMatchObject({ status: 1, stderr: expect.stringContaining('dlq fixture ID') })
  expect((await cli('dlq', 'fixture', 'e1', '--json')).jsonLines()).toMatchObject([{ line: 1, passes: false }])
  expect(readFileSync(join(dir, 'fixtures.yaml'), 'utf8')).not.toContain('hunter22')
  expect(await cli('replay', '--all')).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('1 of 1 fixtures fail'),
  })
  writeFiles(dir, { 'pipeline.json': FIXED })
  expect((await cli('replay', '--all', '--dry-run')).stdout).toContain('1 of 1 record would now pass')
  expect((await cli('replay', 'e1', '--json')).jsonLines()).toMatchObject([{ replayed: 1, failed: 0 }])
  expect(docs()).toEqual([{ bad: false }, { event: 'e1', password: 'hunter22', fixed: true }])
  expect((await cli('dlq', 'show', 'e1', '--json')).jsonLines()[0].audit).toMatchObject([
    { action: 'replay', outcome: 'delivered', pipeline_version: expect.stringMatching(/^2/) },
  ])
  expect(await records()).toMatchObject([{ state: 'REPLAYED', replay_count: 1 }])
})

it('refuses clearly with no config, no selection or no reason', async () => {
  const dir = workspace()
  for (const [args, words] of [
    [['--all'], 'name a config with --config'],
    [[], 'give ids, filters or --all'],
    [['--all', '--override', '--dry-run'], 'needs a reason'],
  ])
    expect(await lazaret(dir, ['replay', ...args])).toMatchObject({ status: 2, stderr: expect.stringContaining(words) })
})

it('never delivers the wrapping of a dead letter that it cannot read', async () => {
  const { dir, cli, docs } = await afterFailures(numbered(1))
  writeFiles(dir, { '.lazaret/dead-letters/later.jsonl': '{"v":2,"payload":"e30="}\n' })
  expect((await cli('replay', '--all', '--json')).jsonLines()).toMatchObject([{ replayed: 1, failed: 1 }])
  expect(docs()).toEqual([{ n: 0, fixed: true }])
})

it('audits an override, on the record too', async () => {
  const { recovery, replay, records } = await afterFailures(numbered(1), { fixtures: undefined })
  await expect(replay()).rejects.toThrow(GateError)
  await expect(replay({ override: ' ' })).rejects.toThrow('needs a reason')
  expect(await replay({ override: 'checked by eye' })).toMatchObject({ replayed: 1 })
  expect(await auditTrail(recovery.store, null)).toMatchObject([{ action: 'override', reason: 'checked by eye' }])
  expect((await auditTrail(recovery.store, (await records())[0].id))[0].reason).toBe('override: checked by eye')
})

it('needs no fixtures for TRANSIENT records, and for them alone', async () => {
  const { recovery, replay, docs } = await afterFailures(numbered(1), { fixtures: undefined })
  await importLetters(recovery.store, [letter(1, { failureClass: 'TRANSIENT' })])
  expect(await gateOf(recovery)).toMatchObject({ state: 'missing', open: false })
  expect(await replay({ filter: { ids: ['r1'] } })).toMatchObject({ replayed: 1 })
  expect(docs()).toHaveLength(1)
})

it('counts by cause in a dry run, and changes nothing', async () => {
  const fixed = { processors: [{ drop: { if: 'ctx.n == 1' } }, { convert: { field: 'n', type: 'integer' } }] }
  const inputs = [...numbered(3), { n: 'one' }, { n: 'two' }, Buffer.from('{')]
  const { dryRun, replay, docs, records } = await afterFailures(inputs, { fixed })
  const before = await records()
  const expected = {
    ...{ total: 6, replayed: 3, dropped: 1, failed: 3 },
    causes: [
      { count: 2, failure_class: 'TRANSFORM', stage: 'convert' },
      { count: 1, failure_class: 'VALIDATION' },
    ],
  }
  expect(await dryRun()).toMatchObject(expected)
  expect([docs(), await records()]).toEqual([[], before])
  expect(await replay()).toMatchObject(expected)
})

it('keeps the receipt time and the derived id, so a date with no year is as it would have been', async () => {
  const date = { field: 'message', formats: ['MMM dd HH:mm:ss'], if: 'ctx.message != null' }
  const fixed = { processors: [{ date }, { set: { field: 'seen', value: '{{{_ingest.timestamp}}}' } }] }
  const sink = { type: 'file', path: 'out.jsonl', metadata: true }
  const { recovery, replay, docs } = await afterFailures([], { fixed, sink })
  const receivedAt = Date.UTC(2021, 0, 1, 0, 0, 5)
  await importLetters(recovery.store, [letter(1, { payload: Buffer.from('Dec 31 23:59:59'), receivedAt })])
  await replay()
  const _source = { '@timestamp': '2020-12-31T23:59:59.000Z', seen: '2021-01-01T00:00:05.000Z' }
  expect(docs()).toMatchObject([{ _id: 'r1', _source }])
})

it('previews a correction without secrets, and replays the latest one', async () => {
  const fixed = { processors: [{ rename: { field: 'password', target_field: 'word', ignore_missing: true } }] }
  const { recovery, replay, docs, records } = await afterFailures([Buffer.from('{')], {
    fixed,
    encryption: { key: newKey() },
  })
  const [{ id }] = await records()
  const corrected = Buffer.from('{"token":"abcdef","n":2,"password":"hunter22"}')
  expect(await preview(recovery, id)).toMatchObject({ outcome: 'quarantined', failure_class: 'VALIDATION' })
  const { document } = await preview(recovery, id, corrected)
  expect(JSON.parse(document)).toEqual({ token: '«redacted»', n: 2, word: '«redacted»' })
  await correctRecord(recovery, id, Buffer.from('{"n":1}'), OPERATOR)
  await correctRecord(recovery, id, corrected, OPERATOR)
  await replay()
  expect(docs()).toEqual([{ token: 'abcdef', n: 2, word: 'hunter22' }])
})

it('replays a blob once it fits, and passes over a record whose key is missing', async () => {
  const source = { type: 'file', path: 'in.jsonl', format: 'json' }
  const large = { text: 'x'.repeat(300_000) }
  const { recovery, replay, configure, cli, docs, records } = await afterFailures([large], {
    source: { ...source, max_record_size: '1kb' },
  })
  expect(await replay()).toMatchObject({ failed: 1, causes: [{ code: 'TooLarge' }] })
  await importLetters(recovery.store, [letter(1, { keyId: 'lost' })])
  configure({ source })
  const { jsonLines } = await cli('replay', '--all', '--json')
  expect(jsonLines()).toMatchObject([{ replayed: 1, failed: 1, causes: [{ code: 'Unreadable' }] }])
  expect(docs()).toEqual([{ ...large, fixed: true }])
  expect(await records({ states: ['REPLAYING'] })).toEqual([])
})

it('writes no second copy of a record that is rescued again', async () => {
  const fixed = { processors: [{ fail: { if: 'ctx.n == 1', message: 'no' } }], on_failure: FIXED.processors }
  const { replay, docs } = await afterFailures([{ n: 1 }], { broken: fixed, fixed })
  expect(await replay()).toMatchObject({ failed: 1 })
  expect(docs()).toHaveLength(1)
})

it('keeps to the rate, and reports progress', async () => {
  const { replay } = await afterFailures(numbered(60))
  const seen = []
  const startedAt = performance.now()
  await replay({ rate: 100, onProgress: ({ replayed }) => seen.push(replayed) })
  expect(performance.now() - startedAt).toBeGreaterThan(490)
  expect([seen[0], seen.at(-1)]).toEqual([0, 60])
})

it('keeps standard output for the documents of a stdout sink', async () => {
  const { cli } = await afterFailures(numbered(1), { sink: { type: 'stdout' } })
  expect(await cli('replay', '--all')).toMatchObject({
    stdout: '{"n":0,"fixed":true}\n',
    stderr: 'Replayed 1 record.\n',
  })
})

it('waits out an outage, gives its records back when cancelled, and exits 3 on refused credentials', async () => {
  const cluster = await fakeCluster({ onRequest: () => ({ status: 503, body: '' }) })
  const sink = { type: 'elasticsearch', url: cluster.url }
  const { replay, records, cli } = await afterFailures(numbered(3), { sink, drain_timeout: '50ms' })
  const stopper = new AbortController()
  const running = replay({ signal: stopper.signal })
  await until(() => cluster.requests.length > 1)
  stopper.abort()
  expect(await running).toMatchObject({ replayed: 0, failed: 0, cancelled: true })
  cluster.onRequest = () => ({ status: 401, body: '' })
  expect(await cli('replay', '--all')).toMatchObject({ status: 3 })
  expect(await records({ states: ['PENDING_REVIEW'] })).toHaveLength(3)
})
