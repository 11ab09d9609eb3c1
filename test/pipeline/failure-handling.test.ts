import { describe, expect, it } from 'vitest'
import { z } from 'zod'
import { compilePipeline } from '../../src/pipeline/compile.js'
import { detachedRecord } from '../../src/pipeline/detached.js'
import { catalog } from '../../src/processors/catalog.js'
import { Failure } from '../../src/record/failure.js'
import { runProcessors } from '../support/pipeline.js'

const mark = (name) => ({ append: { field: 'ran', value: name } })
const fail = (options = {}) => ({ fail: { message: 'broken', tag: 'check', ...options } })
const note = {
  set: {
    field: 'why',
    value: ['message', 'processor_type', 'processor_tag', 'pipeline'].map((key) => `{{_ingest.on_failure_${key}}}`),
  },
}

it('stops at a failure and says where it was', () => {
  const { doc, failure } = runProcessors([mark('a'), fail(), mark('b')], {})
  expect(doc).toEqual({ ran: ['a'] })
  expect(failure).toMatchObject({
    failureClass: 'TRANSFORM',
    stage: 'fail',
    tag: 'check',
    pipeline: 'test',
    step: 'processors.1',
  })
})

it('prefers ignore_failure to a handler', () => {
  const { doc } = runProcessors([fail({ ignore_failure: true, on_failure: [mark('handler')] }), mark('b')], {})
  expect(doc).toEqual({ ran: ['b'] })
})

describe("a processor's on_failure", () => {
  it('sees the failure, and the pipeline goes on unquarantined', () => {
    const { doc, record } = runProcessors(
      [fail({ on_failure: [note] }), { set: { field: 'later', value: '{{_ingest.on_failure_message}}' } }],
      {},
    )
    expect(doc).toEqual({ why: ['broken', 'fail', 'check', 'test'], later: '' })
    expect(record.rescued).toBeUndefined()
  })

  it("passes a failure of its own to the pipeline's", () => {
    const processors = [fail({ on_failure: [fail({ message: 'again', tag: 'inner' })] })]
    const { doc, record } = runProcessors({ processors, on_failure: [note] }, {})
    expect(doc.why).toEqual(['again', 'fail', 'inner', 'test'])
    expect(record.rescued.step).toBe('processors.0.fail.on_failure.0')
  })
})

describe("a pipeline's on_failure", () => {
  it('replaces the rest of the pipeline, and the record still counts as failed', () => {
    const { doc, failure, record } = runProcessors(
      { processors: [fail(), mark('b')], on_failure: [mark('handler')] },
      {},
    )
    expect([doc, failure, record.rescued.message]).toEqual([{ ran: ['handler'] }, undefined, 'broken'])
  })

  it('can drop the record or fail it again', () => {
    expect(runProcessors({ processors: [fail()], on_failure: [{ drop: {} }] }, {}).dropped).toBe(true)
    expect(runProcessors({ processors: [fail()], on_failure: [fail({ message: 'again' })] }, {}).failure.message).toBe(
      'again',
    )
  })

  it('still sees its failure after a handler inside it has run', () => {
    const on_failure = [fail({ message: 'inner', on_failure: [mark('inner')] }), note]
    expect(runProcessors({ processors: [fail()], on_failure }, {}).doc.why[0]).toBe('broken')
  })
})

describe('conditions', () => {
  it('skip a processor', () => {
    expect(runProcessors([fail({ if: 'ctx.a == 2' }), mark('b')], { a: 1 }).doc.ran).toEqual(['b'])
  })

  it("fail past the processor's own ignore_failure", () => {
    expect(runProcessors([fail({ if: 'ctx.no.such == 1', ignore_failure: true })], {}).failure.stage).toBe('fail')
  })

  it('give outer handlers the type "conditional", and the dead letter the real one', () => {
    const { doc, record } = runProcessors({ processors: [fail({ if: 'true' })], on_failure: [note] }, {})
    expect([doc.why[1], record.rescued.stage]).toEqual(['conditional', 'fail'])
    expect(runProcessors([fail({ if: 'true', on_failure: [note] })], {}).doc.why[1]).toBe('fail')
  })
})

it('lets no handler swallow a timeout', () => {
  const slow = {
    name: 'slow',
    options: z.object({}),
    create: () => () => new Failure('TIMEOUT', 'BudgetExceeded', 'slow'),
  }
  const definition = { processors: [{ slow: { ignore_failure: true } }], on_failure: [mark('handler')] }
  const record = detachedRecord({})
  expect(compilePipeline('test', definition, new Map([...catalog, ['slow', slow]])).run(record).failureClass).toBe(
    'TIMEOUT',
  )
  expect(record.doc).toEqual({})
})

it('runs a long pipeline in order, and counts each step', () => {
  const names = Array.from({ length: 30 }, (_, i) => `step${i}`)
  const pipeline = compilePipeline('test', { processors: [...names.map(mark), fail(), mark('never')] }, catalog)
  const record = detachedRecord({})
  pipeline.run(record)
  expect(record.doc.ran).toEqual(names)
  const counts = pipeline.units.get('test').nodes.map(({ stats }) => [stats.count, stats.failed])
  expect(counts.slice(-3)).toEqual([
    [1, 0],
    [1, 1],
    [0, 0],
  ])
})
