import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { describe, expect, it, onTestFinished } from 'vitest'
import { parseJson } from '../../src/record/json-reader.js'
import { jsonText } from '../../src/record/json-writer.js'
import { compare } from '../../src/simulate/compare.js'
import { responseDifferences } from '../../src/simulate/differences.js'
import { refusal } from '../../src/simulate/errors.js'
import { simulate } from '../../src/simulate/simulate.js'

const request = (processors, ...sources) => ({
  pipeline: { processors },
  docs: sources.map((_source) => ({ _source })),
})
const fail = (options = {}) => ({ fail: { message: 'no', ...options } })
const runaway = { gsub: { field: 'text', pattern: '^(a+)+(?=b)\\1$', replacement: '', tag: 'greedy' } }

it('answers for each document: changed, failed or dropped', async () => {
  const processors = [{ convert: { field: 'n', type: 'double', tag: 'number' } }, { drop: { if: 'ctx.n == 0' } }]
  const { docs } = await simulate(request(processors, { n: '18' }, { n: 'x' }, { n: '0' }))
  expect(jsonText(docs[0].doc._source)).toBe('{"n":18.0}')
  expect(docs[1].error).toMatchObject({
    reason: 'unable to convert [x] to double',
    processor_tag: 'number',
    step: 'processors.0',
  })
  expect(docs[2]).toBeNull()
})

it('passes metadata through the pipeline, and gives it back as text', async () => {
  const docs = [{ _id: 7, _routing: 'r', _version: 3, _score: 1, _source: {} }]
  const response = await simulate({
    pipeline: { processors: [{ set: { field: '_index', value: 'to-{{_id}}' } }] },
    docs,
  })
  expect(response.docs[0].doc).toEqual({
    ...{ _index: 'to-7', _id: '7', _routing: 'r', _version: '3' },
    _source: {},
    _ingest: { timestamp: expect.stringMatching(/^\d{4}-.*Z$/) },
  })
})

it("says that a document rescued by the pipeline's on_failure is quarantined too", async () => {
  const pipeline = { processors: [fail()], on_failure: [{ set: { field: 'seen', value: true } }] }
  const { docs } = await simulate({ pipeline, docs: [{ _source: {} }] })
  expect(docs[0]).toMatchObject({ doc: { _source: { seen: true } }, quarantined: { reason: 'no' } })
})

it.each([
  [[], 'expected a request'],
  [{ pipeline: { processors: [] }, docs: [] }, 'docs: add at least one document'],
  [{ pipeline: { processors: [] }, docs: [{ message: 'x' }] }, 'docs.0._source: expected the document'],
  [{ docs: [{ _source: {} }] }, 'pipeline: the request has no pipeline'],
  [request([{ set: { value: 1 } }], {}), 'pipeline.processors.0.set.field: this key is required'],
])('refuses %j', async (body, reason) => {
  expect(await simulate(body).catch(refusal)).toMatchObject({
    status: 400,
    error: { reason: expect.stringContaining(reason) },
  })
})

it.each([false, true])('fails only the document that cannot be written (verbose: %s)', async (verbose) => {
  const response = await simulate(request([{ set: { field: 'a', value: 1 } }], { '\ud800': 1 }, {}), {}, { verbose })
  expect(response.docs.map(({ error }) => error?.code)).toEqual(['LoneSurrogate', undefined])
  expect(typeof jsonText(response)).toBe('string')
})

it('fails only the document that runs away', async () => {
  const { docs } = await simulate(
    request([runaway], { text: 'a'.repeat(60) }, { text: 'b' }),
    {},
    { budgetMillis: 100 },
  )
  expect(docs[0].error).toMatchObject({ failure_class: 'TIMEOUT', processor_tag: 'greedy' })
  expect(docs[1].doc._source).toEqual({ text: 'b' })
})

describe('verbose results', () => {
  const resultsOf = async (body, resources = {}) =>
    (await simulate(body, resources, { verbose: true, budgetMillis: 100 })).docs[0].processor_results
  const steps = (results) => results.map(({ processor_type, status }) => `${processor_type} ${status}`)

  it('show the document as each processor left it', async () => {
    const results = await resultsOf(
      request(
        [1, 2].map((value) => ({ append: { field: 'a', value } })),
        {},
      ),
    )
    expect(results.map(({ doc }) => doc._source.a)).toEqual([[1], [1, 2]])
  })

  it('follow conditions, handlers and called pipelines', async () => {
    const processors = [
      fail({ if: 'false' }),
      fail({ ignore_failure: true }),
      { pipeline: { name: 'inner', on_failure: [{ foreach: { field: 'a', processor: { drop: {} } } }] } },
    ]
    const results = await resultsOf(request(processors, { a: [1] }), {
      pipelines: new Map([['inner', { processors: [fail()] }]]),
    })
    expect(steps(results)).toEqual([
      'fail skipped',
      'fail error_ignored',
      'pipeline success',
      'fail error',
      'foreach dropped',
    ])
  })

  it('end at the processor that ran away', async () => {
    const results = await resultsOf(request([{ set: { field: 'a', value: 1 } }, runaway], { text: 'a'.repeat(60) }))
    expect(steps(results)).toEqual(['set success', 'gsub error'])
  })
})

it('lets a named pipeline read a file, and not one that comes in a request', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'lazaret-'))
  onTestFinished(() => rmSync(folder, { recursive: true }))
  const file = join(folder, 'pins.csv')
  writeFileSync(file, 'user,pin\nann,1234\n')
  const enrich = { enrich: { field: 'f', target_field: 'g', policy: { file, match_field: 'user' } } }
  const agent = { user_agent: { field: 'f', regex_file: file } }
  for (const [processor, place] of [
    [enrich, 'enrich.policy'],
    [fail({ on_failure: [enrich] }), 'fail.on_failure.0.enrich.policy'],
    [{ foreach: { field: 'f', processor: agent } }, 'foreach.processor.user_agent.regex_file'],
  ]) {
    const { error } = await simulate(request([processor], { f: 'ann' })).catch(refusal)
    expect(error.reason).toContain(`pipeline.processors.0.${place}: a pipeline in a request cannot name a file`)
  }
  const byName = request([enrich], { f: 'ann' })
  const resources = { pipelines: new Map([['pins', byName.pipeline]]) }
  for (const body of [byName, request([{ pipeline: { name: 'pins' } }], { f: 'ann' })])
    expect((await simulate(body, resources)).docs[0].doc._source.g.pin).toBe('1234')
})

it('finds differences of value, type and outcome, and no others', () => {
  const cluster = parseJson(`{"docs":[{"doc":{"_source":{"a":1.0E3,"b":2.0,"c":[null]},"_ingest":{"timestamp":"1"}}},
    {"error":{"reason":"theirs"}},null]}`)
  const ours =
    parseJson(`{"docs":[{"doc":{"_source":{"c":[null],"a":1000.0,"b":2,"d":null},"_ingest":{"timestamp":"2"}}},
    {"error":{"reason":"ours"}},{"error":{"reason":"no"}}]}`)
  expect(responseDifferences(cluster, ours).map(jsonText)).toEqual([
    '{"doc":0,"path":"_source.b","cluster":2.0,"lazaret":2}',
    '{"doc":0,"path":"_source.d","lazaret":null}',
    '{"doc":2,"path":"","cluster":"dropped","lazaret":"failed: no"}',
  ])
})

it("compares on the cluster's clock, in both of the forms that the cluster prints it", async () => {
  const timestamp = '2026-09-11T08:00:00.03099343Z'
  const _source = { rendered: '2026-09-11T08:00:00.030993430Z', copied: timestamp }
  const body = JSON.stringify({ docs: [{ doc: { _index: '_index', _id: '_id', _source, _ingest: { timestamp } } }] })
  const processors = [
    { set: { field: 'rendered', value: '{{_ingest.timestamp}}' } },
    { copy: { source_field: '_ingest.timestamp', target_field: 'copied' } },
  ]
  const cluster = { request: async () => ({ status: 200, body }) }
  expect(await compare(cluster, request(processors, {}), {})).toEqual({ documents: 1, differences: [] })
})
