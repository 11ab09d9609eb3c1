import { expect, test } from 'vitest'
import { failed } from '../../src/record/failure.js'
import { AuthError } from '../../src/support/errors.js'
import { until } from '../support/cli.js'
import { BLOCKED, BUSY, fakeCluster, NO_SHARD, refusal } from '../support/fake-cluster.js'
import { fates, index, numbered, sentNumbers } from './bulk-support.js'

test('only the item that failed is sent again', async () => {
  const cluster = await fakeCluster({ onItem: ({ doc, tries }) => doc.n === 1 && tries === 1 && NO_SHARD })
  const { totals } = await index(cluster, numbered(3)).done
  expect(sentNumbers(cluster)).toEqual([[0, 1, 2], [1]])
  expect(totals).toEqual({ read: 3, delivered: 3, dropped: 0, quarantined: 0 })
})

test.each([
  [refusal(400, 'mapper_parsing_exception'), 'MapperParsing'],
  [refusal(400, 'strict_dynamic_mapping_exception'), 'StrictDynamicMapping'],
  [refusal(409, 'version_conflict_engine_exception'), 'VersionConflictEngine'],
  [{ status: 201, failure_store: 'used' }, 'FailureStore'],
])('%j makes one dead letter, and nothing is sent again', async (result, code) => {
  const cluster = await fakeCluster({ onItem: ({ doc }) => doc.n === 1 && result })
  const { letters, totals } = await index(cluster, numbered(3)).done
  expect(fates(letters)).toEqual([[1, 'REJECTED', code]])
  expect(letters[0]).toMatchObject({ boundary: 'sink', stage: 'sink', target: { index: 'main', action: 'index' } })
  expect([totals.delivered, cluster.requests.length]).toEqual([2, 1])
})

test('an item that gets 429 twice backs off, and is delivered', async () => {
  const cluster = await fakeCluster({ onItem: ({ doc, tries }) => doc.n === 0 && tries <= 2 && BUSY })
  const { totals } = await index(cluster, numbered(2), { retry: { initial_backoff: 60, max_backoff: 1000 } }).done
  const [first, second, third] = cluster.requests.map(({ at }) => at)
  expect(second - first).toBeGreaterThan(25)
  expect(third - second).toBeGreaterThan(55)
  expect(totals).toMatchObject({ delivered: 2, quarantined: 0 })
})

test('after a delete, which has one line, the dead letter holds the record that failed', async () => {
  const cluster = await fakeCluster({ onItem: ({ doc }) => doc?.n === 1 && refusal(400, 'mapper_parsing_exception') })
  const evidence = (n) => (n === 0 ? { requested: { action: 'delete', id: 'gone' } } : {})
  const { letters, totals } = await index(cluster, numbered(3), { source: { evidence } }).done
  expect(cluster.requests[0].items.map(({ action }) => action)).toEqual(['delete', 'index', 'index'])
  expect(fates(letters)).toEqual([[1, 'REJECTED', 'MapperParsing']])
  expect(totals.delivered).toBe(2)
})

test('a delete with no id is quarantined, and is not sent under its derived one', async () => {
  const cluster = await fakeCluster()
  const evidence = (n) => (n === 1 ? { requested: { action: 'delete' } } : {})
  const { letters } = await index(cluster, numbered(3), { source: { evidence } }).done
  expect(sentNumbers(cluster)).toEqual([[0, 2]])
  expect(fates(letters)).toEqual([[1, 'REJECTED', 'InvalidId']])
})

test.each([
  [{ _if_seq_no: 1 }, 'index'],
  [{ _if_primary_term: 1 }, 'index'],
  [{ _if_seq_no: 1, _if_primary_term: 1 }, 'create'],
  [{ _if_seq_no: 1, _if_primary_term: 1, _version: 1, _version_type: 'external' }, 'index'],
  [{ _version: 1 }, 'index'],
  [{ _version: 1, _version_type: 'external' }, 'create'],
])('%j on %s would fail its whole request, and is never sent', async (metadata, action) => {
  const cluster = await fakeCluster()
  const evidence = (n) => (n === 1 ? { requested: { action, metadata } } : {})
  const { letters } = await index(cluster, numbered(3), { source: { evidence } }).done
  expect(sentNumbers(cluster)).toEqual([[0, 2]])
  expect(fates(letters)).toEqual([[1, 'REJECTED', 'InvalidVersion']])
})

test('what could harm the request or the cluster is never sent', async () => {
  const cluster = await fakeCluster()
  const docs = [
    { id: '€'.repeat(171) },
    { id: 'a\ud800' },
    { to: 'b\udc00' },
    { 'c\ud800': 1 },
    { id: { a: 1 } },
    { id: '€'.repeat(170) },
  ]
  const { letters } = await index(
    cluster,
    numbered(6, (n) => docs[n]),
    { source: { id_field: 'id' } },
  ).done
  expect(sentNumbers(cluster)).toEqual([[5]])
  expect(fates(letters).map(([, , code]) => code)).toEqual([
    'InvalidId',
    'LoneSurrogate',
    'LoneSurrogate',
    'LoneSurrogate',
    'InvalidId',
  ])
})

test.each([
  ['among its siblings', 100],
  ['in a request of its own', 5],
])('a last record that keeps failing %s is quarantined after max_attempts', async (_, batch_records) => {
  for (const result of [NO_SHARD, BUSY, refusal(500, 'exception')]) {
    const cluster = await fakeCluster({ onItem: ({ doc }) => (doc.n === 10 || doc.n === 2) && result })
    const { letters, totals } = await index(cluster, numbered(11), { batch_records, concurrency: 1 }).done
    expect(fates(letters).map(([n, failureClass]) => [n, failureClass])).toEqual([
      [2, 'TRANSIENT'],
      [10, 'TRANSIENT'],
    ])
    expect(totals.delivered).toBe(9)
    expect(cluster.tries.get('main/record-10')).toBeGreaterThanOrEqual(3)
    if (batch_records === 100) expect(cluster.tries.get('main/record-10')).toBe(3)
  }
})

test('capacity errors spend no attempts during the grace, and other server errors do', async () => {
  const onItem = ({ doc, tries }) => tries < 10 && [BUSY, BLOCKED, refusal(500, 'exception')][doc.n]
  const { letters, totals } = await index(await fakeCluster({ onItem }), numbered(4), { retry: { outage_grace: '1h' } })
    .done
  expect(fates(letters)).toEqual([[2, 'TRANSIENT', 'Exception']])
  expect(totals.delivered).toBe(3)
})

test('a block that meets only the last record is waited out', async () => {
  const cluster = await fakeCluster({ onItem: ({ doc, tries }) => doc.n === 5 && tries < 20 && BLOCKED })
  const { totals } = await index(cluster, numbered(6), { batch_records: 5, concurrency: 1 }).done
  expect(totals).toMatchObject({ delivered: 6, quarantined: 0 })
})

test.each([
  BLOCKED,
  BUSY,
  NO_SHARD,
  refusal(400, 'index_closed_exception'),
  refusal(403, 'index_create_block_exception'),
  refusal(404, 'index_not_found_exception'),
  refusal(404, 'illegal_index_shard_state_exception'),
  refusal(500, 'exception'),
])('an index that answers only %j pauses the source, says why, and resumes', async ({ status, error }) => {
  const down = refusal(status, error.type, 'because of hunter2')
  const cluster = await fakeCluster({ onItem: () => cluster.requests.length > 2 && down })
  const run = index(cluster, numbered(5000), { batch_records: 50, concurrency: 1, retry: { buffer: 200 } })
  await until(() => cluster.requests.length > 40)
  expect(run.source.totals.read).toBeLessThan(2500)
  expect(run.logged()).toContain(`index main accepts nothing (${status} ${error.type})`)
  cluster.onItem = () => undefined
  expect((await run.done).totals).toMatchObject({ delivered: 5000, quarantined: 0 })
  expect(run.logged()).toContain('is back')
  expect(JSON.stringify(run.log.lines)).not.toContain('hunter2')
})

test('writes by a failure handler are no sign of health', async () => {
  const cluster = await fakeCluster({ onItem: (item) => item.index === 'main' && BLOCKED })
  const step = (record) => {
    if (record.doc.n % 2 === 0) return
    record.rescue(failed('Bad', 'bad'))
    record.index = 'failed'
  }
  const run = index(cluster, numbered(4000), { step, batch_records: 50, retry: { buffer: 100 } })
  await until(() => cluster.requests.length > 40)
  cluster.onItem = () => undefined
  const { totals, letters } = await run.done
  expect(totals).toMatchObject({ delivered: 2000, quarantined: 2000 })
  expect(letters.every(({ code, copy }) => code === 'Bad' && copy.index === 'failed')).toBe(true)
})

test.each([refusal(400, 'mapper_parsing_exception'), BLOCKED])(
  'a rescued record whose copy gets %j is quarantined once',
  async (result) => {
    const cluster = await fakeCluster({ onItem: () => result })
    const { letters } = await index(cluster, [{ n: 0, to: 'failed' }], {
      step: (record) => record.rescue(failed('Bad', 'bad')),
    }).done
    expect(fates(letters)).toEqual([[0, 'TRANSFORM', 'Bad']])
    expect(letters[0].copy).toBeUndefined()
  },
)

test.each([
  ['index', (n) => ({ to: n % 2 ? 'secret-name' : undefined }), BLOCKED],
  ['tenant', (n) => ({ tenant: n % 2 ? 'noisy' : `quiet-${n % 6}` }), BUSY],
])('one blocked %s overflows into quarantine while the rest flow', async (_, more, result) => {
  const cluster = await fakeCluster({ onItem: ({ doc }) => doc.n % 2 === 1 && result })
  const retry = { buffer: 400, outage_grace: '1h', max_in_flight: 50 }
  const run = index(cluster, numbered(6000, more), { source: { tenant_field: 'tenant' }, batch_records: 50, retry })
  await until(() => run.source.totals.delivered === 3000)
  cluster.onItem = () => undefined
  const { letters, totals } = await run.done
  expect(totals.delivered).toBeGreaterThanOrEqual(3100)
  expect(fates(letters).every(([n, failureClass]) => n % 2 === 1 && failureClass === 'TRANSIENT')).toBe(true)
  expect(run.logged()).not.toContain('secret-name')
  expect(run.log.lines.length).toBeLessThanOrEqual(2)
})

test('retries in flight are capped, and tenants take turns', async () => {
  const cluster = await fakeCluster({ onItem: ({ doc, tries }) => doc.n > 0 && tries === 1 && BUSY })
  const docs = numbered(200, (n) => ({ tenant: n < 195 ? 'large' : 'small' }))
  await index(cluster, docs, {
    source: { tenant_field: 'tenant', perBatch: 200 },
    retry: { max_in_flight: 10, initial_backoff: 50, max_backoff: 50 },
  }).done
  const retries = cluster.requests.slice(1)
  expect(Math.max(...retries.map(({ items }) => items.length))).toBe(10)
  expect(
    retries
      .slice(0, 2)
      .flatMap(({ items }) => items)
      .filter(({ doc }) => doc.tenant === 'small'),
  ).toHaveLength(5)
})

test('a conflict is a success only for a derived id, or for a create of ours that may have landed', async () => {
  const cluster = await fakeCluster()
  const create = (docs) => index(cluster, docs, { action: 'create', source: { id_field: 'id' } }).done
  cluster.onRequest = ({ number, apply }) => (number === 1 ? apply() && ((response) => response.destroy()) : undefined)
  expect((await create([{ n: 0, id: 'a' }, { n: 1 }])).totals).toMatchObject({ delivered: 2, quarantined: 0 })
  cluster.onItem = ({ tries }) => tries === 3 && BUSY
  expect(fates((await create([{ n: 0, id: 'a' }, { n: 1 }])).letters)).toEqual([
    [0, 'REJECTED', 'VersionConflictEngine'],
  ])
  expect(cluster.writes).toHaveLength(2)
})

test('a lost answer to an index that a data stream refuses does not excuse a conflict', async () => {
  const onlyCreate = 'only write ops with an op_type of create are allowed in data streams'
  const cluster = await fakeCluster({
    onRequest: ({ number }) => (number === 1 ? (response) => response.destroy() : undefined),
    onItem: ({ action }) =>
      action === 'index'
        ? refusal(400, 'illegal_argument_exception', onlyCreate)
        : refusal(409, 'version_conflict_engine_exception'),
  })
  const { letters } = await index(cluster, [{ n: 0, id: 'taken' }], { source: { id_field: 'id' } }).done
  expect(fates(letters)).toEqual([[0, 'REJECTED', 'VersionConflictEngine']])
})

test('after a lost answer, a conflict with the very version that was sent is a success', async () => {
  const conflict = (held) =>
    refusal(
      409,
      'version_conflict_engine_exception',
      `[a]: version conflict, current version [${held}] is higher or equal to the one provided [5]`,
    )
  const cluster = await fakeCluster({
    onRequest: ({ number }) => (number === 1 ? (response) => response.destroy() : undefined),
    onItem: ({ doc }) => conflict([5, 55][doc.n]),
  })
  const evidence = (n) => ({ requested: { id: `id-${n}`, metadata: { _version: 5, _version_type: 'external' } } })
  const quarantined = async () =>
    fates((await index(cluster, numbered(2), { source: { evidence } }).done).letters).map(([n]) => n)
  expect(await quarantined()).toEqual([1])
  expect(await quarantined()).toEqual([0, 1])
})

test('a security refusal stops the run on the configured index, and quarantines a record that chose its own', async () => {
  const cluster = await fakeCluster({ onItem: ({ doc }) => doc.n === 1 && refusal(403, 'security_exception') })
  expect(fates((await index(cluster, [{ n: 0 }, { n: 1, to: 'other' }]).done).letters)).toEqual([
    [1, 'REJECTED', 'Security'],
  ])
  const run = index(cluster, numbered(2))
  await expect(run.done).rejects.toBeInstanceOf(AuthError)
  expect(run.source.totals).toMatchObject({ delivered: 1, quarantined: 0 })
})

test.each(['item', 'request'])(
  'a data stream that refuses index for each %s is switched to create cheaply',
  async (scope) => {
    const no = refusal(
      400,
      'illegal_argument_exception',
      'only write ops with an op_type of create are allowed in data streams',
    )
    const isRefused = (item) => item.index === 'stream' && item.action === 'index'
    const cluster = await fakeCluster(
      scope === 'item'
        ? { onItem: (item) => isRefused(item) && no }
        : { onRequest: ({ items }) => (items.some(isRefused) ? { status: 400, body: no } : undefined) },
    )
    const { totals } = await index(
      cluster,
      numbered(20_000, (n) => ({ to: n % 2 ? 'stream' : undefined })),
      { batch_records: 1000, linger: '1h' },
    ).done
    expect(totals).toMatchObject({ delivered: 20_000, quarantined: 0 })
    expect(cluster.requests.length).toBeLessThan(45)
    expect(cluster.writes.every((item) => (item.action === 'create') === (item.index === 'stream'))).toBe(true)
  },
)
