import { randomUUID } from 'node:crypto'
import { existsSync, readFileSync } from 'node:fs'
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest'
import { telemetryPipeline } from '../../bench/harness/telemetry.js'
import { AuthError } from '../../src/support/errors.js'
import { fates, index, numbered } from '../sinks/bulk-support.js'
import { lazaret, until, workspace } from '../support/cli.js'
import { ELASTIC_USER, type Instance, startElasticsearch } from '../support/servers.js'

/** A server, with the sink options that reach it. */
function clusterAt(url, login = undefined) {
  const authorization = login && { authorization: `Basic ${btoa(`${login.username}:${login.password}`)}` }
  async function ask(method, path, body = undefined) {
    const headers = { 'content-type': 'application/json', ...authorization }
    const response = await fetch(`${url}/${path}`, { method, headers, body: body && JSON.stringify(body) })
    const answer = await response.json()
    if (!response.ok && method !== 'DELETE') throw new Error(JSON.stringify(answer))
    return answer
  }
  return {
    url,
    ask,
    /** A name that nothing has, which is cleaned up after the test. */
    name() {
      const name = `spine-${randomUUID()}`
      onTestFinished(async () => {
        for (const kind of ['_data_stream/', '_index_template/', '', '_ingest/pipeline/'])
          await ask('DELETE', kind + name)
      })
      return name
    },
    async hits(name) {
      await ask('POST', `${name}/_refresh`)
      return (await ask('POST', `${name}/_search`, { size: 10_000, version: true })).hits.hits
    },
    send: (name, docs, options = {}) => index({ url }, docs, { index: name, ...login, ...options }),
  }
}

const opensearch = () => clusterAt(process.env.OPENSEARCH_URL)

function behavesAsACluster(cluster) {
  test('a mapping conflict is quarantined while its siblings land', async () => {
    const name = cluster().name()
    const { letters } = await cluster().send(name, [
      { n: 0, a: 1 },
      { n: 1, a: { b: 1 } },
      { n: 2, '': 1 },
      { n: 3, _id: 'x' },
      { n: 4 },
    ]).done
    expect(fates(letters)).toEqual([1, 2, 3].map((n) => [n, 'REJECTED', expect.stringMatching(/Parsing/)]))
    expect((await cluster().hits(name)).map(({ _id }) => _id).sort()).toEqual(['record-0', 'record-4'])
  })

  test('a data stream gets create after one refusal, and a redelivery adds nothing', async () => {
    const name = cluster().name()
    await cluster().ask('PUT', `_index_template/${name}`, { index_patterns: [name], data_stream: {} })
    const docs = numbered(2000, () => ({ '@timestamp': '2026-09-11T08:00:00Z' }))
    for (const _delivery of [1, 2]) {
      const run = cluster().send(name, docs, { batch_records: 100, concurrency: 1 })
      expect((await run.done).totals).toMatchObject({ delivered: 2000, quarantined: 0 })
      expect(run.source.ledger.retries).toBeLessThan(600)
    }
    expect(await cluster().hits(name)).toHaveLength(2000)
  })

  test.each([
    [
      'a write block',
      ['PUT', '_settings', { 'index.blocks.write': true }],
      ['PUT', '_settings', { 'index.blocks.write': false }],
      'cluster_block',
    ],
    ['a closed index', ['POST', '_close'], ['POST', '_open'], 'index_closed'],
  ])('%s is waited out', async (_, block, unblock, type) => {
    const name = cluster().name()
    const change = ([method, path, body]) => cluster().ask(method, `${name}/${path}`, body)
    await cluster().ask('PUT', name)
    await change(block)
    const run = cluster().send(name, numbered(300), { retry: { max_backoff: 50 } })
    await until(() => run.source.ledger.retries > 5 * 300)
    expect(run.logged()).toContain(type)
    await change(unblock)
    expect((await run.done).totals).toMatchObject({ delivered: 300, quarantined: 0 })
    expect(await cluster().hits(name)).toHaveLength(300)
  })

  test.each([
    [
      'the cluster is at its limit of shards',
      (name, isBroken) => [
        `_index_template/${name}`,
        { index_patterns: [name], template: { settings: { number_of_replicas: isBroken ? 100_000 : 0 } } },
      ],
    ],
    [
      'its default or final pipeline does not exist',
      (name, isBroken) =>
        isBroken ? [name, { settings: { final_pipeline: name } }] : [`${name}/_settings`, { final_pipeline: null }],
    ],
  ])('the source is paused while %s', async (problem, setting) => {
    const name = cluster().name()
    await cluster().ask('PUT', ...setting(name, true))
    const run = cluster().send(name, numbered(10), { retry: { max_backoff: 50 } })
    await until(() => run.source.ledger.retries > 50 || run.letters.length > 0)
    expect(run.logged()).toContain(problem)
    await cluster().ask('PUT', ...setting(name, false))
    expect((await run.done).totals).toMatchObject({ delivered: 10, quarantined: 0 })
  })

  test("a record that quotes one of the engine's errors is only a bad record", async () => {
    const name = cluster().name()
    await cluster().ask('PUT', name, { mappings: { properties: { a: { type: 'long' } } } })
    const quotes = [
      'only write ops with an op_type of create are allowed in data streams',
      'no write index is defined for alias [a]',
    ]
    const docs = numbered(5, (n) => (n < 2 ? { a: quotes[n] } : { id: 'updated' }))
    const { letters } = await cluster().send(name, docs, {
      source: { id_field: 'id' },
      batch_records: 1,
      concurrency: 1,
    }).done
    expect(fates(letters)).toEqual([0, 1].map((n) => [n, 'REJECTED', expect.stringMatching(/Parsing/)]))
    expect(await cluster().hits(name)).toMatchObject([{ _source: { n: 4 } }])
  })

  test('dynamic templates that say nothing are left out, and so are those of a delete', async () => {
    const step = (record) => {
      record.metadata = { _dynamic_templates: record.doc.n === 0 ? {} : { a: 'b' } }
      if (record.doc.n === 1) Object.assign(record, { action: 'delete', id: 'gone' })
    }
    const { totals } = await cluster().send(cluster().name(), numbered(2), { step }).done
    expect(totals).toMatchObject({ delivered: 2, quarantined: 0 })
  })

  test('routing is sent, and a record that lacks it where it is required is quarantined', async () => {
    const name = cluster().name()
    await cluster().ask('PUT', name, { mappings: { _routing: { required: true } } })
    const step = (record) => {
      record.routing = record.doc.route
    }
    const { letters } = await cluster().send(name, [{ n: 0, route: 'r' }, { n: 1 }], { step }).done
    expect(fates(letters)).toEqual([[1, 'REJECTED', 'RoutingMissing']])
    expect(await cluster().hits(name)).toMatchObject([{ _routing: 'r' }])
  })

  test('a stale external version and a taken id are quarantined', async () => {
    const name = cluster().name()
    const source = { id_field: 'id' }
    const step = (record) => {
      record.metadata = { _version: record.doc.version, _version_type: 'external' }
    }
    const versions = numbered(4, (n) => ({ id: 'a', version: [5, 4, 'x', 7][n] }))
    expect(fates((await cluster().send(name, versions, { source, step }).done).letters)).toEqual([
      [1, 'REJECTED', 'VersionConflictEngine'],
      [2, 'REJECTED', 'InvalidVersion'],
    ])
    const { letters } = await cluster().send(name, [{ n: 9, id: 'a' }], { source, action: 'create' }).done
    expect(fates(letters)).toEqual([[9, 'REJECTED', 'VersionConflictEngine']])
    expect(await cluster().hits(name)).toMatchObject([{ _version: 7, _source: { n: 3 } }])
  })

  test('a record that fails the whole request is found, and one with a bad index name is too', async () => {
    const name = cluster().name()
    const step = (record) => {
      if (record.doc.n === 20) record.metadata = { _if_seq_no: 1, _if_primary_term: 0 }
    }
    const { letters, totals } = await cluster().send(
      name,
      numbered(64, (n) => ({ to: n === 40 ? 'Not Allowed' : undefined })),
      { step },
    ).done
    expect(fates(letters)).toEqual([
      [20, 'REJECTED', expect.any(String)],
      [40, 'REJECTED', 'InvalidIndexName'],
    ])
    expect(totals.delivered).toBe(62)
  })

  test('the last write to each id wins, with gzip and concurrent requests', async () => {
    const name = cluster().name()
    await cluster().send(
      name,
      numbered(1500, (n) => ({ id: `id-${n % 3}` })),
      { source: { id_field: 'id' }, batch_records: 20, gzip: true },
    ).done
    expect((await cluster().hits(name)).map(({ _source }) => _source.n).sort()).toEqual([1497, 1498, 1499])
  })
}

describe('OpenSearch', () => {
  behavesAsACluster(opensearch)

  async function run(files, config, name) {
    const sink = { type: 'elasticsearch', url: opensearch().url, index: name }
    const dir = workspace({ ...files, 'lazaret.yaml': { source: { type: 'file', path: 'app.log' }, sink, ...config } })
    const { status, stderr, jsonLines } = await lazaret(dir, ['run', '--json'])
    expect(status, stderr).toBe(0)
    return { totals: jsonLines().at(-1), letters: async () => (await lazaret(dir, ['dlq', 'export'])).jsonLines() }
  }

  test('the reference pipeline fills the main index and the failure index', async () => {
    const [main, failures] = [opensearch().name(), opensearch().name()]
    const definition = { ...telemetryPipeline, on_failure: [{ set: { field: '_index', value: failures } }] }
    const files = {
      'app.log': '2026-09-11T08:00:00.123Z|checkout-api|INFO|tenant-7|200|18.0\n2026-99-99|broken\n',
      'p.json': definition,
    }
    const { totals, letters } = await run(files, { pipeline: 'p.json', id_field: ['service', 'event_time'] }, main)
    expect(totals).toMatchObject({ read: 2, delivered: 1, quarantined: 1 })
    expect(await opensearch().hits(main)).toMatchObject([
      { _id: 'checkout-api:2026-09-11T08%3A00%3A00.123Z', _source: { status_code: 200 } },
    ])
    const [letter] = await letters()
    expect(await opensearch().hits(failures)).toMatchObject([
      { _id: letter.event_id, _source: { message: '2026-99-99|broken' } },
    ])
    expect((await opensearch().ask('GET', `${main}/_mapping`))[main].mappings.properties.duration_ms.type).toBe('float')
  })

  test("the index's default pipeline runs only where lazaret has run none", async () => {
    const name = opensearch().name()
    const definition = (value) => ({ processors: [{ append: { field: 'ran', value } }] })
    await opensearch().ask('PUT', `_ingest/pipeline/${name}`, definition('there'))
    await opensearch().ask('PUT', name, { settings: { default_pipeline: name } })
    await run({ 'app.log': 'a', 'p.json': definition('here') }, { pipeline: 'p.json' }, name)
    await run({ 'app.log': 'b' }, {}, name)
    expect((await opensearch().hits(name)).map(({ _source }) => [_source.message, _source.ran]).sort()).toEqual([
      ['a', ['here']],
      ['b', ['there']],
    ])
  })

  test("a record that the cluster's own pipeline misnames or fails is only a bad record", async () => {
    const name = opensearch().name()
    const processors = [
      { fail: { if: 'ctx.problem != null', message: '{{{problem}}}' } },
      { set: { if: 'ctx.service != null', field: '_index', value: `${name}-{{{service}}}` } },
    ]
    await opensearch().ask('PUT', `_ingest/pipeline/${name}`, { processors })
    await opensearch().ask('PUT', name, { settings: { default_pipeline: name } })
    const docs = [{ n: 0, service: 'Capital' }, { n: 1, problem: 'pipeline with id [a] does not exist' }, { n: 2 }]
    const { letters, totals } = await opensearch().send(name, docs, { retry: { outage_grace: '1h' } }).done
    expect(fates(letters)).toEqual([
      [0, 'REJECTED', 'InvalidIndexName'],
      [1, 'TRANSIENT', 'FailProcessor'],
    ])
    expect(totals.delivered).toBe(1)
  })

  test('an append-only index gets create, and a redelivery adds nothing', async () => {
    const name = opensearch().name()
    await opensearch().ask('PUT', name, { settings: { 'index.append_only.enabled': true } })
    for (const _delivery of [1, 2])
      expect((await opensearch().send(name, numbered(10)).done).totals).toMatchObject({ delivered: 10, quarantined: 0 })
    expect(await opensearch().hits(name)).toHaveLength(10)
  })

  test("a bulk client's pipeline of _none turns the index's default pipeline off", async () => {
    const name = opensearch().name()
    await opensearch().ask('PUT', `_ingest/pipeline/${name}`, { processors: [{ set: { field: 'ran', value: true } }] })
    await opensearch().ask('PUT', name, { settings: { default_pipeline: name } })
    const evidence = (n) => ({ requested: { pipeline: n === 0 ? '_none' : undefined } })
    await opensearch().send(name, numbered(2), { source: { evidence } }).done
    const sources = (await opensearch().hits(name)).map(({ _source }) => _source)
    expect(sources.sort((a, b) => a.n - b.n)).toEqual([{ n: 0 }, { n: 1, ran: true }])
  })

  test.runIf(existsSync('/var/log/dpkg.log'))("each line of the package manager's log is accounted for", async () => {
    const name = opensearch().name()
    const lines = readFileSync('/var/log/dpkg.log', 'utf8').split('\n').filter(Boolean).slice(0, 9000)
    const processors = [
      { dissect: { field: 'message', pattern: '%{time} %{+time} %{action} %{rest}', append_separator: ' ' } },
      { drop: { if: "ctx.action == 'startup'" } },
      { date: { field: 'time', formats: ['yyyy-MM-dd HH:mm:ss'] } },
      { dissect: { field: 'rest', pattern: '%{state} %{package}:%{architecture} %{version}' } },
    ]
    const { totals, letters } = await run(
      { 'app.log': lines.join('\n'), 'p.json': { processors } },
      { pipeline: 'p.json' },
      name,
    )
    const indexed = (await opensearch().hits(name)).map(({ _source }) => _source.message)
    const quarantined = (await letters()).map(({ payload_base64 }) => atob(payload_base64))
    const dropped = lines.filter((line) => line.split(' ')[2] === 'startup')
    expect([...indexed, ...quarantined, ...dropped].sort()).toEqual(lines.toSorted())
    expect(totals).toMatchObject({
      read: lines.length,
      delivered: indexed.length,
      dropped: dropped.length,
      quarantined: quarantined.length,
    })
    expect(indexed.length).toBeGreaterThan(lines.length / 2)
  })
})

describe('Elasticsearch', () => {
  let node: Instance
  beforeAll(async () => {
    node = await startElasticsearch({ 'xpack.security.enabled': true, 'http.max_content_length': '1mb' })
  })
  afterAll(() => node?.remove())
  const cluster = () => clusterAt(node.address, ELASTIC_USER)

  behavesAsACluster(cluster)

  test('a record over its size limit is quarantined', async () => {
    const docs = numbered(10, (n) => ({ text: 'x '.repeat(n === 4 ? 3_000_000 : 1) }))
    const { letters, totals } = await cluster().send(cluster().name(), docs).done
    expect([fates(letters), totals.delivered]).toEqual([[[4, 'REJECTED', 'TooLarge']], 9])
  })

  test.each(['index', 'create'])(
    'a time series makes its own ids, and a second %s for one moment is quarantined',
    async (action) => {
      const name = cluster().name()
      const template = {
        settings: { 'index.mode': 'time_series', 'index.routing_path': ['host'] },
        mappings: {
          properties: { '@timestamp': { type: 'date' }, host: { type: 'keyword', time_series_dimension: true } },
        },
      }
      await cluster().ask('PUT', name, template)
      const docs = numbered(101, (n) => ({ '@timestamp': '2026-09-11T08:00:00Z', host: `host-${n % 100}` }))
      const run = cluster().send(name, docs, { action, batch_records: 10, concurrency: 1 })
      const { letters, totals } = await run.done
      expect([fates(letters), totals.delivered]).toEqual([[[100, 'REJECTED', 'VersionConflictEngine']], 100])
      expect(await cluster().hits(name)).toHaveLength(100)
    },
  )

  test('a wrong password or API key stops the run', async () => {
    const name = cluster().name()
    await expect(cluster().send(name, numbered(5000), { password: 'wrong' }).done).rejects.toBeInstanceOf(AuthError)
    const api_key = btoa('no:such-key')
    await expect(clusterAt(node.address).send(name, numbered(1), { api_key }).done).rejects.toBeInstanceOf(AuthError)
  })
})
