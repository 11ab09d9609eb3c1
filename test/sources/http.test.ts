import { setTimeout as sleep } from 'node:timers/promises'
import { gzipSync } from 'node:zlib'
import { Client } from '@elastic/elasticsearch'
import fc from 'fast-check'
import { describe, expect, onTestFinished, test } from 'vitest'
import { customSink } from '../../src/flow/sink.js'
import { jsonText } from '../../src/record/json-writer.js'
import { BulkBody } from '../../src/sources/http/body.js'
import { until } from '../support/cli.js'
import { ask } from '../support/http.js'
import { startHttpTopology } from '../support/http-topology.js'

const FILES = {
  'main.json': {
    processors: [
      { drop: { if: 'ctx.noise == true' } },
      { convert: { field: 'n', type: 'integer', ignore_missing: true } },
    ],
  },
  'named/moved.json': { processors: [{ set: { field: '_index', value: 'moved' } }] },
}

/** `gate.shut` stalls the sink. */
async function start(source = {}, config = {}) {
  const written = []
  const gate = { shut: false }
  const write = async (records, signal) => {
    await until(() => !gate.shut || signal.aborted)
    for (const { action, index, id, routing, metadata, doc, receipt, slot } of records)
      written.push({ action, index, id: id ?? receipt.origin.derivedId(slot), routing, metadata, json: jsonText(doc) })
  }
  const sink = { type: 'elasticsearch', url: 'http://127.0.0.1:1', index: 'default' }
  const topology = await startHttpTopology(
    { source, pipeline: 'main.json', pipelines: 'named', sink, ...config },
    FILES,
    customSink({ name: 'memory', write }),
  )
  const post = (body, path = '/_bulk', options = {}) => ask(topology.url + path, { body, ...options })
  return { ...topology, written, gate, post }
}

const lines = (...values) =>
  values.map((value) => `${typeof value === 'string' ? value : JSON.stringify(value)}\n`).join('')
const many = (count) => lines({ index: {} }, { n: 1, pad: 'x'.repeat(100) }).repeat(count)
const results = (response) => response.json().items.map((item) => Object.values(item)[0])

describe('a bulk body', () => {
  test('gives back each document byte for byte, however its lines end', () => {
    const document = fc
      .uint8Array({ maxLength: 20 })
      .map((bytes) => Buffer.from(bytes.filter((byte) => byte !== 10 && byte !== 13)))
    const item = fc.record({
      name: fc.constantFrom('index', 'create', 'delete'),
      id: fc.constantFrom('a', 'é'),
      document,
      blank: fc.boolean(),
    })
    fc.assert(
      fc.property(
        fc.array(item, { minLength: 1 }),
        fc.constantFrom('\n', '\r\n'),
        fc.constantFrom('', '\ufeff'),
        (items, ending, mark) => {
          const pieces = items.flatMap(({ name, id, document, blank }) => [
            `${blank ? ` ${ending}` : ''}{"${name}":{"_id":"${id}"}}${ending}`,
            ...(name === 'delete' ? [] : [document, ending]),
          ])
          const body = new BulkBody(Buffer.concat([mark, ...pieces].map((piece) => Buffer.from(piece))), {})
          expect(body.actions.map(({ name, requested }) => [name, requested.id])).toEqual(
            items.map(({ name, id }) => [name, id]),
          )
          for (const [i, { name, document }] of items.entries())
            if (name !== 'delete') expect(body.bytes(i)).toEqual(document)
        },
      ),
      { seed: 1 },
    )
  })

  test.each(['', 'nonsense\n{}\n', '{"upsert":{}}\n{}\n', '{"index":1}\n{}\n', '{"index":{}}\n'])(
    'that ends in %j is refused whole',
    async (tail) => {
      const { post, source } = await start()
      const response = await post(tail && many(1) + tail)
      expect([response.status, source.totals.read]).toEqual([400, 0])
      expect(response.json().error.reason).toMatch(tail ? /line \[3\]/ : /no actions/)
    },
  )
})

describe('items', () => {
  test('carry what their action line, the path and the query ask for', async () => {
    const { post, written } = await start()
    const body = lines(
      { index: { _id: 7, version: 3, version_type: 'external', _type: '_doc' } },
      '{"big":9007199254740993,"d":18.0,"t":"é"}',
      { delete: { _index: 'other', _id: 'gone', routing: 'own' } },
      { create: { _id: 'c', pipeline: 'moved' } },
      { n: '1' },
      { index: { _id: 'raw', pipeline: '_none' } },
      { n: '1' },
    )
    const response = await post(gzipSync(body.trimEnd()), '/from%2Dpath/_bulk?routing=r&pipeline=main', {
      headers: { 'content-encoding': 'gzip' },
    })
    expect(written).toEqual([
      {
        action: 'index',
        index: 'from-path',
        id: '7',
        routing: 'r',
        metadata: { _version: 3, _version_type: 'external' },
        json: '{"big":9007199254740993,"d":18.0,"t":"é"}',
      },
      { action: 'delete', index: 'other', id: 'gone', routing: 'own', json: '{}' },
      { action: 'create', index: 'moved', id: 'c', routing: 'r', json: '{"n":"1"}' },
      { action: 'index', index: 'from-path', id: 'raw', routing: 'r', json: '{"n":"1"}' },
    ])
    expect(results(response).map(({ _index, _id, status }) => `${_index}/${_id} ${status}`)).toEqual([
      'from-path/7 201',
      'other/gone 200',
      'moved/c 201',
      'from-path/raw 201',
    ])
  })

  test('become creates with op_type, as on a cluster', async () => {
    const { post, written } = await start()
    await post(
      lines(
        { index: { op_type: 'create' } },
        {},
        { index: { op_type: 'index' } },
        {},
        { create: { op_type: 'index' } },
        {},
      ),
    )
    expect(written.map(({ action }) => action)).toEqual(['create', 'index', 'create'])
  })

  test('that are quarantined or dropped are no errors', async () => {
    const { post, letters } = await start({}, { id_field: 'key' })
    const traceparent = `00-${'a'.repeat(32)}-${'b'.repeat(16)}-01`
    const body = lines(
      { delete: { _id: 'x' } },
      { index: {} },
      { n: 'x' },
      { index: {} },
      '{"a":"\xff',
      { index: {} },
      { noise: true },
      { index: {} },
      { key: 'k"' },
    )
    const response = await post(Buffer.from(body, 'latin1'), '/_bulk', { headers: { traceparent } })
    expect(response.json().errors).toBe(false)
    expect(results(response)).toMatchObject([
      { result: 'deleted' },
      { status: 201, failure_store: 'used', quarantined: { failure_class: 'TRANSFORM' } },
      { status: 201, quarantined: { code: 'InvalidUtf8' } },
      { status: 200, result: 'noop' },
      { status: 201, _index: 'default', _id: 'k"' },
    ])
    const [first, second] = letters.toSorted((a, b) => a.source.item - b.source.item)
    expect(first).toMatchObject({
      id: results(response)[1].quarantined.id,
      payload: Buffer.from('{"n":"x"}'),
      traceparent,
    })
    expect(second.payload).toEqual(Buffer.from('{"a":"\xff', 'latin1'))
  })

  test('that cannot be carried out are refused alone', async () => {
    const { post, written } = await start()
    const refused = lines(
      { update: { _id: 'u' } },
      { doc: {} },
      { delete: {} },
      { index: { _id: {} } },
      {},
      { index: { op: 1 } },
      {},
    )
    const response = await post(refused + many(1) + refused, '/_bulk?filter_path=errors,items.*.error,items.*.status')
    expect(results(response).map(({ status }) => status)).toEqual([400, 400, 400, 400, 201, 400, 400, 400, 400])
    expect(results(response)[4]).toEqual({ status: 201 })
    expect([response.json().errors, written.length]).toEqual([true, 1])
    expect(results(await post(refused))).toHaveLength(4)
    const mixed = results(await post((many(1) + refused).repeat(1000)))
    expect(mixed.map(({ status }) => status)).toEqual(Array(1000).fill([201, 400, 400, 400, 400]).flat())
  })

  test('never share a derived id, across items, requests and runs', async () => {
    const ids = []
    for (const { post, written } of [await start(), await start()]) {
      const responses = await Promise.all([post(many(1500)), ...Array.from({ length: 40 }, () => post(many(12)))])
      expect(
        responses
          .flatMap(results)
          .map(({ _id }) => _id)
          .sort(),
      ).toEqual(written.map(({ id }) => id).sort())
      ids.push(...written.map(({ id }) => id))
    }
    expect(new Set(ids).size).toBe(2 * (1500 + 40 * 12))
    expect(ids.join('')).toMatch(/^[\w-]+$/)
  })
})

describe('limits', () => {
  test('a body past the limit gets 413, and a record past its own is quarantined', async () => {
    const { post } = await start({ max_request_size: '10kb', max_record_size: 50 })
    expect((await post(many(100))).status).toBe(413)
    expect((await post(gzipSync(many(100)), '/_bulk', { headers: { 'content-encoding': 'gzip' } })).status).toBe(413)
    expect(results(await post(many(1)))[0].quarantined.code).toBe('TooLarge')
  })

  test.each([{ max_wait: 50 }, { max_buffered: '1mb' }])(
    'with %j, a stalled sink means no answer and then 429',
    async (options) => {
      const { post, gate, source, written } = await start(options)
      gate.shut = true
      let isAnswered = false
      const first = post(many(20_000)).finally(() => {
        isAnswered = true
      })
      await until(() => source.pausedFor > 20)
      const second = await post(many(1))
      expect([second.status, second.json().error.type, isAnswered]).toEqual([
        429,
        'es_rejected_execution_exception',
        false,
      ])
      gate.shut = false
      expect(results(await first)).toHaveLength(20_000)
      expect([(await post(many(1))).status, written.length]).toEqual([200, 20_001])
    },
  )

  test('a client that hangs up takes its unwritten records with it', async () => {
    const { post, gate, source, written } = await start()
    gate.shut = true
    const aborter = new AbortController()
    const lost = post(many(20_000), '/_bulk', { signal: aborter.signal }).catch(() => {})
    await until(() => source.pausedFor > 20)
    aborter.abort()
    await lost
    await until(() => source.ledger.inFlight === 0)
    gate.shut = false
    expect((await post(many(1))).status).toBe(200)
    expect(written.length).toBeLessThan(2000)
  })
})

describe('stopping', () => {
  test('finishes the request that has begun, and turns the others away', async () => {
    const { post, gate, source, done } = await start({ max_wait: '1m' })
    gate.shut = true
    const begun = post(many(20_000))
    await until(() => source.pausedFor > 20)
    const queued = post(many(1))
    await sleep(50)
    source.stop()
    expect([(await queued).status, (await post(many(1))).status]).toEqual([503, 503])
    gate.shut = false
    expect(results(await begun)).toHaveLength(20_000)
    expect(await done).toMatchObject({ read: 20_000, delivered: 20_000 })
  })

  test('on a failure acknowledges nothing', async () => {
    const { post, gate, source, done } = await start()
    gate.shut = true
    const waiting = post(many(1))
    await until(() => source.totals.read === 1)
    source.destroy(new Error('the sink refused our credentials'))
    expect((await waiting).status).toBe(503)
    await expect(done).rejects.toThrow('credentials')
  })
})

describe('the official client', () => {
  async function connect() {
    const topology = await start({ token: 'secret' })
    const client = new Client({
      node: topology.url,
      compression: true,
      auth: { username: 'shipper', password: 'secret' },
    })
    onTestFinished(() => client.close())
    return { ...topology, client }
  }

  test('sends with its bulk helper, and resends nothing', async () => {
    const { client, source, url } = await connect()
    expect([await client.ping(), (await client.info()).version.number]).toEqual([true, '8.19.0'])
    const datasource = Array.from({ length: 3000 }, (_, n) => ({ n: n % 100 === 0 ? 'bad' : n }))
    const stats = await client.helpers.bulk({
      datasource,
      flushBytes: 20_000,
      onDocument: () => ({ create: { _index: 'logs' } }),
    })
    expect(stats).toMatchObject({ successful: 3000, failed: 0, retry: 0 })
    expect(source.totals).toEqual({ read: 3000, delivered: 2970, dropped: 0, quarantined: 30 })
    expect((await ask(`${url}/_bulk`, { body: many(1) })).json()).toMatchObject({
      status: 401,
      error: { type: 'security_exception' },
    })
  })

  test('simulates', async () => {
    const { ingest } = (await connect()).client
    const docs = [{ _source: { n: '5' } }]
    expect((await ingest.simulate({ id: 'main', docs })).docs[0].doc._source).toEqual({ n: 5 })
    const pipeline = { processors: [{ pipeline: { name: 'moved' } }] }
    expect((await ingest.simulate({ pipeline, docs })).docs[0].doc._index).toBe('moved')
    expect((await ingest.simulate({ id: 'moved', docs, verbose: true })).docs[0].processor_results).toHaveLength(1)
    await expect(ingest.simulate({ pipeline: { processors: [{ nope: {} }] }, docs })).rejects.toMatchObject({
      statusCode: 400,
    })
    await expect(ingest.simulate({ id: 'absent', docs })).rejects.toMatchObject({ statusCode: 404 })
  })

  test('can look at the setup, and not change it', async () => {
    const { client, log } = await connect()
    expect((await client.license.get()).license.status).toBe('active')
    expect((await client.cluster.health()).status).toBe('green')
    expect(await client.ingest.getPipeline({ id: 'moved' })).toEqual({ moved: FILES['named/moved.json'] })
    expect(await client.indices.existsIndexTemplate({ name: 'filebeat' })).toBe(true)
    expect(await client.indices.exists({ index: 'ecs-logstash' })).toBe(true)
    expect(await client.cat.templates({ name: 'filebeat-7.17.0' })).toEqual([{ name: 'filebeat-7.17.0' }])
    expect(log.lines.at(-1).message).toContain('install them on the cluster')
    await expect(client.ingest.putPipeline({ id: 'x', processors: [] })).rejects.toThrow('pipelines come from files')
    await expect(client.indices.putIndexTemplate({ name: 'x' })).rejects.toThrow('send this request to the cluster')
  })
})
