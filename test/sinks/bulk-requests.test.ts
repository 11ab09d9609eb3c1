import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { createCertificate } from '../../scripts/services/certificate.js'
import { AuthError } from '../../src/support/errors.js'
import { until, workspace } from '../support/cli.js'
import { fakeCluster, refusal } from '../support/fake-cluster.js'
import { fates, index, numbered, sentNumbers } from './bulk-support.js'

const html = (status) => ({ status, headers: { 'content-type': 'text/html' }, body: '<html>hunter2</html>' })
const badName = (name) =>
  refusal(400, 'invalid_index_name_exception', `Invalid index name [${name}], must be lowercase`)
const hangUp = (response) => response.destroy()
const whenItHolds = (isBad, answer) => ({
  onRequest: ({ items }) => (items.some(({ doc }) => isBad(doc.n)) ? answer : undefined),
})
const limitedTo = (bytes) => ({ onRequest: ({ body }) => (body.length > bytes ? { status: 413 } : undefined) })

test('requests are cut by records and by bytes, and go side by side', async () => {
  const cluster = await fakeCluster({ onRequest: () => until(() => cluster.requests.length >= 3).then(() => {}) })
  await index(cluster, numbered(7), { batch_records: 3 }).done
  expect(sentNumbers(cluster).sort()).toEqual([[0, 1, 2], [3, 4, 5], [6]])
  cluster.requests.length = 0
  await index(cluster, numbered(100), { batch_size: '1kb' }).done
  expect(Math.max(...cluster.requests.map(({ body }) => body.length))).toBeLessThan(1100)
})

test('of nine small records and one too large for the server, one is quarantined', async () => {
  const cluster = await fakeCluster(limitedTo(4096))
  const { letters, totals } = await index(
    cluster,
    numbered(10, (n) => ({ text: 'x'.repeat(n === 4 ? 5000 : 5) })),
  ).done
  expect(fates(letters)).toEqual([[4, 'REJECTED', 'TooLarge']])
  expect(totals.delivered).toBe(9)
  expect(cluster.requests.length).toBeLessThanOrEqual(9)
})

test.each([4096, 5000, 8200])('a limit of %i bytes is learnt, so that later requests fit', async (limit) => {
  const cluster = await fakeCluster(limitedTo(limit))
  const { totals } = await index(
    cluster,
    numbered(3000, () => ({ text: 'x'.repeat(150) })),
    { batch_size: '16kb' },
  ).done
  expect(totals).toMatchObject({ delivered: 3000, quarantined: 0 })
  expect(cluster.requests.filter(({ body }) => body.length > limit).length).toBeLessThan(60)
})

test('a 413 for many writes to one id blames none of them', async () => {
  const { totals } = await index(
    await fakeCluster(limitedTo(4096)),
    numbered(200, () => ({ id: 'hot' })),
    { source: { id_field: 'id' } },
  ).done
  expect(totals).toMatchObject({ delivered: 200, quarantined: 0 })
})

const POISONS = [
  ['a validation error', { status: 400, body: refusal(400, 'action_request_validation_exception') }, 'REJECTED'],
  ['a parse error', { status: 400, body: refusal(400, 'illegal_argument_exception') }, 'REJECTED'],
  ["a firewall's page", html(403), 'REJECTED'],
  ['a 500', { status: 500, body: refusal(500, 'exception') }, 'TRANSIENT'],
  ['a 502', html(502), 'TRANSIENT'],
  ['a broken connection', hangUp, 'TRANSIENT'],
]

test.each(POISONS)('a record that fails its request with %s is found by halving', async (_, answer, failureClass) => {
  for (const bad of [0, 300, 511]) {
    const cluster = await fakeCluster(whenItHolds((n) => n === bad, answer))
    const { letters, totals } = await index(cluster, numbered(512), { source: { perBatch: 512 } }).done
    expect(fates(letters)).toEqual([[bad, failureClass, expect.any(String)]])
    expect([totals.delivered, cluster.writes.length]).toEqual([511, 511])
    expect(cluster.requests.length).toBeLessThanOrEqual(2 * Math.log2(512) + 8)
  }
})

test.each(POISONS.slice(0, 4))(
  '%s for the last record, alone in its request, ends in quarantine',
  async (_, answer, failureClass) => {
    const cluster = await fakeCluster(whenItHolds((n) => n === 10, answer))
    const { letters } = await index(cluster, numbered(11), { batch_records: 5, concurrency: 1 }).done
    expect(fates(letters)).toEqual([[10, failureClass, expect.any(String)]])
  },
)

test('a long run of records that fail their requests does not hold up the rest', async () => {
  const cluster = await fakeCluster(whenItHolds((n) => n >= 100 && n < 160, html(403)))
  const retry = { outage_grace: '1h', max_backoff: '1h' }
  const run = index(cluster, numbered(3000), { batch_records: 200, retry })
  await until(() => run.source.totals.delivered === 2940)
  expect(fates(run.letters).every(([n]) => n >= 100 && n < 160)).toBe(true)
})

test('a long run of records that fail their requests is quarantined once the grace is over', async () => {
  const cluster = await fakeCluster(whenItHolds((n) => n >= 100 && n < 160, html(403)))
  const { totals } = await index(cluster, numbered(3000), { batch_records: 200 }).done
  expect(totals).toMatchObject({ delivered: 2940, quarantined: 60 })
  expect(cluster.requests.length).toBeLessThan(400)
})

const trickle = (response) => {
  response.writeHead(200, { 'content-type': 'application/json' })
  const timer = setInterval(() => response.write(' '), 10)
  response.on('close', () => clearInterval(timer))
}

test.each([
  ['503', () => ({ status: 503, body: refusal(503, 'master_not_discovered_exception', 'hunter2') })],
  ['429', () => ({ status: 429, body: refusal(429, 'circuit_breaking_exception', 'hunter2') })],
  ["a proxy's 400", () => html(400)],
  ["a proxy's 500", () => html(500)],
  ["a wrong URL's 404", () => html(404)],
  ['413 for any size', () => ({ status: 413 })],
  ['a web page with 200', () => html(200)],
  ['half a response', () => ({ status: 200, body: '{"errors":false,"items":[{"index"' })],
  [
    'too few results',
    ({ items }) => ({
      status: 200,
      body: { errors: false, items: items.slice(1).map(() => ({ index: { status: 201 } })) },
    }),
  ],
  [
    'results with no status',
    ({ items }) => ({ status: 200, body: { errors: false, items: items.map(() => ({ index: {} })) } }),
  ],
  ['broken connections', () => hangUp],
])('an outage of %s acknowledges nothing, quarantines nothing and ends by itself', async (_, answer) => {
  const cluster = await fakeCluster({
    onRequest: (request) => (request.items[0].doc.n < 200 ? undefined : answer(request)),
  })
  const run = index(
    cluster,
    numbered(5000, () => ({ secret: 'hunter2' })),
    { batch_records: 100, linger: '1h', concurrency: 1 },
  )
  await until(() => cluster.requests.length > 70)
  expect(run.source.totals).toMatchObject({ delivered: 200, quarantined: 0 })
  expect(run.source.totals.read).toBeLessThan(2500)
  expect(run.logged()).toContain('the cluster is unavailable')
  cluster.onRequest = () => undefined
  expect((await run.done).totals).toMatchObject({ delivered: 5000, quarantined: 0 })
  expect(run.logged()).toContain('the cluster is back')
  expect(JSON.stringify(run.log.lines)).not.toContain('hunter2')
})

test.each([1, 3])('a wrong URL quarantines none of %i records', async (count) => {
  const cluster = await fakeCluster({ onRequest: ({ number }) => (number < 40 ? html(400) : undefined) })
  expect((await index(cluster, numbered(count)).done).totals).toMatchObject({ delivered: count, quarantined: 0 })
})

test('a response that trickles is given up on', async () => {
  const cluster = await fakeCluster({ onRequest: ({ number }) => (number === 1 ? trickle : undefined) })
  expect(
    (await index(cluster, numbered(3), { timeout: 500, retry: { outage_grace: '1h' } }).done).totals.delivered,
  ).toBe(3)
  expect(sentNumbers(cluster)[1]).toEqual([0, 1, 2])
})

test("an answer that is not HTTP, as from a node's transport port, is an outage", async () => {
  const foreign = ({ socket }) => socket.end('This is not an HTTP port')
  const cluster = await fakeCluster({ onRequest: () => foreign })
  const run = index(cluster, numbered(3))
  await until(() => run.logged().includes('the answer is not HTTP'))
  cluster.onRequest = () => undefined
  expect((await run.done).totals).toMatchObject({ delivered: 3, quarantined: 0 })
})

test('https to a plain port, and a cloud id that is cut short, say so', async () => {
  const { url } = await fakeCluster()
  const run = index({ url: url.replace('http', 'https') }, numbered(1))
  await until(() => run.logged().includes('it does not speak TLS'))
  expect(() => index({}, [], { cloud_id: `test:${btoa('127.0.0.1')}` })).toThrow('expected a Cloud ID')
})

test('an index that can never be written is refused, at the start if that can be told', async () => {
  const cluster = await fakeCluster()
  for (const name of ['', 'logs-*', 'a b', '_a'])
    expect(() => index(cluster, [], { index: name })).toThrow('expected one name')
  for (const [name, resolved] of [
    ['Logs', 'Logs'],
    ['<Logs-{now/M}>', 'Logs-2026.09.01'],
  ]) {
    cluster.onItem = () => badName(resolved)
    const run = index(cluster, numbered(2), { index: name })
    await expect(run.done).rejects.toThrow(`refuses the index name ${name}`)
    expect(run.letters).toEqual([])
  }
})

test('under date math, a bad name that only one record gets does not end the run', async () => {
  const cluster = await fakeCluster({ onItem: ({ doc }) => doc.n === 0 && badName('logs-Capital') })
  const { letters, totals } = await index(cluster, numbered(2), { index: '<logs-{now/M}>' }).done
  expect([fates(letters), totals.delivered]).toEqual([[[0, 'TRANSIENT', 'InvalidIndexName']], 1])
})

test('a URL with a path needs an index beside it, which may be the default one', async () => {
  const cluster = await fakeCluster()
  const url = `${cluster.url}/proxy`
  expect(() => index({ url }, [], { index: undefined })).toThrow('set index as well')
  expect((await index({ url }, numbered(1), { index: 'lazaret' }).done).totals.delivered).toBe(1)
})

test('an answer that comes before the body has been sent is heard', async () => {
  const cluster = await fakeCluster()
  cluster.onHeaders = (headers) => headers['content-length'] > 4096 && 413
  const { letters } = await index(cluster, [{ n: 0 }, { n: 1, text: 'x'.repeat(9_000_000) }]).done
  expect(fates(letters)).toEqual([[1, 'REJECTED', 'TooLarge']])
})

test('a server that starts late gets everything, and the log keeps its password', async () => {
  const cluster = await fakeCluster()
  await cluster.stop()
  const run = index(cluster, numbered(500), { url: cluster.url.replace('//', '//user:hunter2@') })
  await until(() => run.logged().includes('ECONNREFUSED'))
  await cluster.start()
  expect((await run.done).totals).toMatchObject({ delivered: 500, quarantined: 0 })
  expect(run.logged()).not.toContain('hunter2')
})

test.each([{ status: 401 }, { status: 403, body: refusal(403, 'security_exception') }])(
  '%j stops the run',
  async (answer) => {
    const cluster = await fakeCluster({ onRequest: () => answer })
    const run = index(cluster, numbered(3))
    await expect(run.done).rejects.toBeInstanceOf(AuthError)
    expect([cluster.requests.length, run.source.ledger.inFlight]).toEqual([1, 3])
  },
)

test('http to a TLS port suggests https', async () => {
  const { certificate, key } = await createCertificate(workspace())
  const { url } = await fakeCluster({ tls: { cert: readFileSync(certificate), key: readFileSync(key) } })
  const run = index({ url: url.replace('https', 'http') }, numbered(1))
  await until(() => run.logged().includes('it closed the connection; if it needs TLS, use https://'))
})

test('nodes share the requests, and one that is down is passed over', async () => {
  const nodes = [await fakeCluster(), await fakeCluster(), await fakeCluster()]
  await nodes[0].stop()
  const run = index({ url: nodes.map(({ url }) => url) }, numbered(2000), { batch_records: 20 })
  expect((await run.done).totals).toMatchObject({ delivered: 2000, quarantined: 0 })
  expect(Math.min(nodes[1].requests.length, nodes[2].requests.length)).toBeGreaterThan(20)
  expect(run.source.ledger.retries).toBeLessThan(400)
})

test.each([
  [{ username: 'me', password: 'p:ss' }, { authorization: `Basic ${btoa('me:p:ss')}` }],
  [{ api_key: 'a2V5' }, { authorization: 'ApiKey a2V5' }],
  [{ gzip: true }, { 'content-encoding': 'gzip' }],
])('%j sends %j', async (options, headers) => {
  const cluster = await fakeCluster()
  await index(cluster, numbered(2), options).done
  expect(cluster.requests.map((request) => request.headers)).toMatchObject([headers])
  expect(cluster.docs.size).toBe(2)
})

test('TLS needs the authority, and a cloud id leads to its deployment', async () => {
  const { certificate, key } = await createCertificate(workspace())
  const cluster = await fakeCluster({ tls: { cert: readFileSync(certificate), key: readFileSync(key) } })
  const distrusting = index(cluster, numbered(1))
  await until(() => distrusting.logged().includes('give its authority as ca'))
  expect(cluster.requests).toEqual([])
  expect((await index(cluster, numbered(1), { ca: certificate }).done).totals.delivered).toBe(1)
  // The deployment's name and the domain are joined with a dot, which here spells the loopback address.
  const cloud_id = `test:${btoa(`0.0.1:${cluster.port}$127$kibana`)}`
  expect((await index({}, numbered(1), { cloud_id, api_key: 'a2V5', ca: certificate }).done).totals.delivered).toBe(1)
})
