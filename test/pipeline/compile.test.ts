import { describe, expect, it } from 'vitest'
import { compilePipeline } from '../../src/pipeline/compile.js'
import { detachedRecord } from '../../src/pipeline/detached.js'
import { catalog } from '../../src/processors/catalog.js'
import { runProcessors } from '../support/pipeline.js'

const named = (lists) => ({
  pipelines: new Map(Object.entries(lists).map(([name, processors]) => [name, { processors }])),
})
const compile = (processors, lists = {}) => compilePipeline('test', { processors }, catalog, named(lists))
const run = (processors, lists, doc = {}) => runProcessors(processors, doc, { resources: named(lists) })
const call = (name, options) => ({ pipeline: { name, ...options } })
const mark = (value) => ({ append: { field: 'ran', value } })

describe('a mistake', () => {
  it.each([
    [{ sett: {} }, 'sett', 'did you mean "set"?'],
    [{ set: { field: 'a', valeu: 1 } }, 'set.valeu', 'did you mean "value"?'],
    [{ set: { value: 1 } }, 'set.field', 'required'],
    [{ set: { field: 'a', value: null } }, 'set', 'exactly one of value, copy_from'],
    [{ set: { field: 'a', value: ['{{a'] } }, 'set.value', 'closing }}'],
    [{ drop: { on_failure: [{ fail: {} }] } }, 'drop.on_failure.0.fail.message', 'required'],
    [
      { foreach: { field: 'a', processor: { convert: { field: 'a', type: 'int' } } } },
      'foreach.processor.convert.type',
      'integer',
    ],
    [call('acess'), 'pipeline.name', 'did you mean "access"?'],
  ])('in %j is placed and explained', (processor, place, fix) => {
    const path = `processors.0.${place}`.split('.').map((key) => (key === '0' ? 0 : key))
    expect(() => compile([processor], { access: [] })).toThrow(
      expect.objectContaining({ path, message: expect.stringContaining(fix) }),
    )
  })

  it('in a called pipeline names that pipeline', () => {
    expect(() => compile([call('inner')], { inner: [{ nope: {} }] })).toThrow('pipeline "inner", processors.0.nope')
  })
})

it('reads an option left empty as not given', () => {
  expect(runProcessors([{ set: { field: 'a', value: 1, description: null } }], {}).doc).toEqual({ a: 1 })
})

it('changes the version when a called pipeline changes', () => {
  const versionWith = (value) => compile([call('inner')], { inner: [mark(value)], other: [] }).version
  expect(versionWith('a')).toBe(versionWith('a'))
  expect(versionWith('a')).not.toBe(versionWith('b'))
})

describe('the pipeline processor', () => {
  it('runs the named pipeline and goes on', () => {
    const name = mark('{{_ingest.pipeline}}')
    expect(run([name, call('inner'), name], { inner: [name] }).doc.ran).toEqual(['test', 'inner', 'test'])
  })

  it('goes on after terminate, but not after reroute or drop', () => {
    const after = (stop) => run([call('inner'), mark('outer')], { inner: [stop, mark('inner')] }).doc.ran
    expect([{ terminate: {} }, { reroute: { destination: 'x' } }, { drop: {} }].map(after)).toEqual([
      ['outer'],
      undefined,
      undefined,
    ])
  })

  it('blames the processor inside', () => {
    expect(run([call('inner')], { inner: [{ fail: { message: 'no' } }] }).failure).toMatchObject({
      stage: 'fail',
      pipeline: 'inner',
    })
  })

  it('refuses a cycle at load', () => {
    expect(() => compile([call('a')], { a: [call('b')], b: [call('a')] })).toThrow('test -> a -> b -> a')
  })

  it.each([{ ignore_missing_pipeline: true }, { ignore_failure: true }])(
    'passes over a missing pipeline with %j',
    (options) => {
      expect(run([call('absent', options), mark('next')], {}).doc.ran).toEqual(['next'])
    },
  )

  describe('with a templated name', () => {
    const lists = { 'log-web': [mark('web')], 'log-db': [mark('db')], unrelated: [{ nope: {} }] }

    it('lets each record choose, and loads only the pipelines that it could name', () => {
      expect(run([call('log-{{kind}}')], lists, { kind: 'db' }).doc.ran).toEqual(['db'])
      expect(run([call('log-{{kind}}')], lists, { kind: 'mail' }).failure.code).toBe('MissingPipeline')
      expect(() => compile([call('{{kind}}')], lists)).toThrow('pipeline "unrelated"')
    })

    it('knows at load that a pipeline which it could choose needs a budget', () => {
      const costly = { 'log-list': [{ foreach: { field: 'a', processor: mark('x') } }] }
      expect([lists, costly].map((given) => compile([call('log-{{kind}}')], given).needsBudget)).toEqual([false, true])
    })

    it('fails only the record that makes a cycle', () => {
      const pipeline = compile([call('router')], {
        router: [mark('router'), call('{{next}}')],
        back: [call('router')],
        end: [],
      })
      const records = ['back', 'end', 'router'].map((next) => detachedRecord({ next }))
      expect(records.map((record) => pipeline.run(record)?.code)).toEqual(['PipelineCycle', undefined, 'PipelineCycle'])
      expect(records[0].doc.ran).toEqual(['router'])
    })
  })
})

it('gives a condition its params', () => {
  const when = (limit) => [
    { set: { field: 'over', value: true, if: { source: 'ctx.n > params.limit', params: { limit } } } },
  ]
  expect([1, 9].map((limit) => run(when(limit), {}, { n: 5 }).doc)).toEqual([{ n: 5, over: true }, { n: 5 }])
})
