import { readFileSync } from 'node:fs'
import { expect, onTestFinished, test } from 'vitest'
import { correctRecord, discard } from '../../src/recovery/resolve.js'
import { startRecoveryService } from '../../src/recovery/service.js'
import { Claim } from '../../src/recovery/store/claims.js'
import { importLetters } from '../../src/recovery/store/import.js'
import { lazaret, startLazaret, until, workspace } from '../support/cli.js'
import { KEEP_FOR_EVER, kafkaAt, uniqueName } from '../support/kafka.js'
import { FAILED_AT, letter, newDatabase, newKey, testRecovery } from '../support/recovery.js'

const actor = { name: 'tester', reason: 'a test' }
const docs = readFileSync(new URL('../../docs/recovery.md', import.meta.url), 'utf8')

function failureIndex() {
  const url = process.env.OPENSEARCH_URL
  const index = uniqueName('failures')
  const call = async (method, path = '', body = undefined) =>
    (await fetch(`${url}/${index}${path}`, { method, body, headers: { 'content-type': 'application/json' } })).json()
  onTestFinished(async () => void (await call('DELETE')))
  return { options: { url, index }, call, doc: async (id) => (await call('GET', `/_doc/${id}`))._source }
}

async function serve(keys) {
  const { config, log } = await testRecovery(keys)
  const service = await startRecoveryService(config, log)
  onTestFinished(() => service.stop())
  return service
}

test('the failure index follows the store, answers the documented query, and forgets what is purged', async () => {
  const { options, call, doc } = failureIndex()
  const recovery = { url: await newDatabase(), failure_index: options }
  const service = await serve({ recovery })
  const { store } = service.recovery
  await importLetters(store, [
    letter(0, { payload: Buffer.from('a password=hunter2'), message: 'bad [hunter2] \0', tenant: '\ud800' }),
    letter(1, { receivedAt: FAILED_AT - 5, payload: Buffer.from([255, 0]) }),
    letter(2, { failureClass: 'REJECTED' }),
    letter(3),
    letter(4),
  ])
  await until(() => doc('r4'))
  expect(await doc('r0')).toMatchObject({
    original_message: 'a password=«redacted»',
    event_id: 'event-0',
    original_target: 'telemetry',
    ingest: { failed: true, failed_pipeline: 'app', failure_message: 'bad [«redacted»] \0', replay_count: 0 },
  })
  expect((await call('PUT', '/_doc/x', '{"other":1}')).error.type).toBe('strict_dynamic_mapping_exception')

  await correctRecord(service.recovery, 'r2', Buffer.from('fixed'), actor)
  await discard(service.recovery, { ids: ['r3'] }, actor)
  const claim = new Claim(store, { ids: ['r4'] }, actor)
  await claim.markReplayed(await claim.next())
  await until(async () => (await doc('r4')).ingest.state === 'REPLAYED')
  expect([(await doc('r4')).ingest.replay_count, (await doc('r2')).original_message]).toEqual([1, 'fixed'])
  await call('POST', '/_refresh')
  expect(
    (await call('POST', '/_search', /```json\n(.*?)```/s.exec(docs)[1])).aggregations.classes.buckets,
  ).toMatchObject([
    { key: 'TRANSFORM', doc_count: 2, oldest: { value: FAILED_AT - 5 } },
    { key: 'REJECTED', doc_count: 1 },
  ])

  await call('DELETE')
  await until(() => doc('r4'))
  await service.stop()
  const dir = workspace({
    'lazaret.yaml': { source: { type: 'stdin', format: 'lines' }, sink: { type: 'stdout' }, recovery },
  })
  expect((await lazaret(dir, ['dlq', 'purge', '--all', '--json'])).jsonLines()).toEqual([{ purged: 2 }])
  await call('POST', '/_refresh')
  expect((await call('GET', '/_search')).hits.hits.map(({ _id }) => _id).sort()).toEqual(['r0', 'r1', 'r2'])
})

test("with a key, the index, in the sink's cluster, holds no record text, and a block on it holds up nothing else", async () => {
  const { options, call, doc } = failureIndex()
  const service = await serve({
    sink: { type: 'opensearch', url: options.url },
    encryption: { key: newKey() },
    recovery: { failure_index: { index: options.index } },
  })
  await until(async () => (await call('PUT', '/_settings', '{"index.blocks.write":true}')).acknowledged)
  await importLetters(service.recovery.store, [letter(1)])
  await until(() => service.outages.size > 0)
  expect([...service.outages.keys()]).toEqual(['failure index'])
  await call('PUT', '/_settings', '{"index.blocks.write":false}')
  expect(JSON.stringify(await until(() => doc('r1')))).not.toContain('2026-99')
})

test("dead letters come from Kafka into PostgreSQL, past another producer's messages, by command and by service", async () => {
  const kafka = kafkaAt()
  const topic = await kafka.topic()
  const dlq = await kafka.topic({ name: `${topic}.dlq`, settings: KEEP_FOR_EVER })
  await kafka.write(dlq, ['foreign\0', null], () => ({
    headers: [
      ['x-error-class', Buffer.from([0, 255])],
      ['constructor', null],
    ],
  }))
  await kafka.write(topic, [{ a: 1 }, '{MARKER'], () => ({ key: 'k', headers: [['authorization', 'hunter2']] }))
  const dir = workspace({
    'lazaret.yaml': {
      source: { type: 'kafka', brokers: kafka.brokers, topics: topic, group: uniqueName('group'), format: 'json' },
      sink: { type: 'file', path: 'out.jsonl' },
      encryption: { key: newKey() },
      recovery: { url: await newDatabase(), listen: 0 },
    },
  })
  const json = async (...args) => {
    const { status, stderr, jsonLines } = await lazaret(dir, ['dlq', ...args, '--json'])
    expect(status, stderr).toBe(0)
    return jsonLines()
  }
  startLazaret(dir, ['run'])
  await until(async () => (await kafka.read(dlq)).length === 3, 90_000)
  expect(JSON.stringify(await kafka.read(dlq))).not.toMatch(/MARKER|hunter2/)
  const lines = await json('export')
  expect(lines.map(({ code, payload_base64 }) => [code, payload_base64 && atob(payload_base64)])).toEqual([
    ['UnreadableDeadLetter', 'foreign\0'],
    ['UnreadableDeadLetter', null],
    ['InvalidJson', '{MARKER'],
  ])
  expect(await json('show', lines[2].id)).toMatchObject([
    {
      key: { text: 'k' },
      headers: [{ name: 'authorization', value: { text: '«redacted»' } }],
      source: { topic, offset: '1' },
    },
  ])
  const service = startLazaret(dir, ['recover', '--json'])
  await kafka.write(topic, ['{again'])
  const group = `${JSON.parse(readFileSync(`${dir}/lazaret.yaml`, 'utf8')).source.group}.recovery`
  await until(async () => (await kafka.committed(group, dlq))[0] === 4, 90_000)
  expect(await json('stats')).toMatchObject([{ total: 4, not_imported: 0 }])
  service.child.kill('SIGTERM')
  expect((await service.done).jsonLines()).toMatchObject([{ imported: 1 }])
})
