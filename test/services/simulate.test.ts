import { expect, it } from 'vitest'
import { jsonText } from '../../src/record/json-writer.js'
import { lazaret, workspace } from '../support/cli.js'
import { askEngine, askLazaret } from '../support/engine.js'

it('gives verbose results as the server does', async () => {
  const processors = [
    { set: { field: 'a', value: 1, tag: 'first', description: 'Sets a', if: 'true' } },
    { set: { field: 'b', value: 1, if: 'false' } },
    { fail: { message: 'ignored', ignore_failure: true } },
    { fail: { message: 'handled', on_failure: [{ set: { field: 'why', value: '{{_ingest.on_failure_message}}' } }] } },
    { foreach: { field: 'list', processor: { convert: { field: '_ingest._value', type: 'long' } } } },
    { drop: { if: 'ctx.list.size() == 1' } },
    { fail: { message: 'last' } },
  ]
  const definition = { processors, on_failure: [{ set: { field: '_index', value: 'failures' } }] }
  const docs = [{ list: ['1'] }, { list: ['1', '2'] }]
  const keys = [
    'docs',
    'processor_results',
    'processor_type',
    'status',
    'tag',
    'description',
    'if',
    'condition',
    'result',
  ]
  const shown = [
    ...keys,
    'doc',
    '_index',
    '_id',
    '_source',
    'a',
    'b',
    'why',
    'list',
    '_ingest',
    'pipeline',
    'ignored_error',
    'error',
    'type',
    'reason',
  ]
  // Our errors also name the processor, which the server's do not.
  const comparable = (response) =>
    JSON.stringify(
      JSON.parse(jsonText(response), (key, value) =>
        key === 'error' ? { type: value.type, reason: value.reason } : value,
      ),
      shown,
      1,
    )
  const theirs = comparable(await askEngine(definition, docs, { verbose: true }))
  expect(theirs).toContain('error_ignored')
  expect(comparable(await askLazaret(definition, docs, {}, { verbose: true }))).toBe(theirs)
})

it('shows where the cluster differs, and is not misled by the clock', async () => {
  const processors = [
    { set: { field: 'at', value: '{{_ingest.timestamp}}' } },
    { convert: { field: 'n', type: 'auto' } },
  ]
  const request = (...values) => ({ pipeline: { processors }, docs: values.map((n) => ({ _source: { n } })) })
  const dir = workspace({ 'same.json': request('7', null), 'other.json': request('7', '0.123456789') })
  const compare = (...args) => lazaret(dir, ['simulate', '--compare', process.env.OPENSEARCH_URL, ...args])
  expect(await compare('same.json')).toMatchObject({ status: 0, stdout: 'same.json: 2 of 2 documents agree\n' })
  expect(await compare('other.json')).toMatchObject({
    status: 1,
    stdout:
      'other.json: docs.1._source.n\n  cluster: 0.12345679\n  lazaret: 0.123456789\nother.json: 1 of 2 documents agree\n',
  })
  expect((await compare('--json', 'other.json')).jsonLines()).toEqual([
    {
      file: 'other.json',
      documents: 2,
      differences: [{ doc: 1, path: '_source.n', cluster: 0.12345679, lazaret: 0.123456789 }],
    },
  ])
})
