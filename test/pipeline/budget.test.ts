import { pipeline } from 'node:stream/promises'
import { setTimeout as sleep } from 'node:timers/promises'
import { describe, expect, it } from 'vitest'
import { z } from 'zod'
import {
  append,
  defineProcessor,
  documentSink,
  Failure,
  fileDeadLetters,
  gsub,
  ingestPipeline,
  objectSource,
  processorStage,
} from '../../src/index.js'
import { Budget } from '../../src/pipeline/budget.js'
import { detachedRecord } from '../../src/pipeline/detached.js'
import { parse } from '../../src/stages/parse.js'
import { workspace } from '../support/cli.js'
import { ListSource, runTopology } from '../support/topology.js'

const RUNAWAY = `${'a'.repeat(60)}!`
const slowGsub = { field: 'text', pattern: '^(a+)+\\1$', replacement: 'b', tag: 'slow' }
const mark = { field: 'seen', value: 'once' }

describe('a runaway record', () => {
  const input = [{ text: 'aa' }, { text: RUNAWAY }, { text: 'aaaa' }, { text: RUNAWAY }, { text: 'x' }]

  it.for([
    [
      'one pipeline',
      () => [
        ingestPipeline(
          { processors: [{ append: mark }, { gsub: { ...slowGsub, ignore_failure: true } }] },
          { budget: 100 },
        ),
      ],
    ],
    ['separate stages', () => [append(mark), gsub(slowGsub, { budget: 100 })]],
  ])('is a TIMEOUT in %s, and its neighbours run once', async ([, stages]) => {
    const { docs, letters } = await runTopology(new ListSource(input), [parse(), ...stages()])
    expect(docs).toEqual(['b', 'b', 'x'].map((text) => ({ text, seen: ['once'] })))
    expect(letters.map(({ id, failureClass, stage, tag }) => [id, failureClass, stage, tag])).toEqual([
      ['record-1', 'TIMEOUT', 'gsub', 'slow'],
      ['record-3', 'TIMEOUT', 'gsub', 'slow'],
    ])
  })

  it('lets timers run between timeouts, and gets less time in a burst', async () => {
    let ticks = 0
    const timer = setInterval(() => ticks++, 1)
    const burst = Array.from({ length: 30 }, () => ({ text: RUNAWAY }))
    const { letters, docs } = await runTopology(new ListSource([...burst, { text: 'aa' }]), [
      parse(),
      gsub(slowGsub, { budget: 400 }),
    ])
    clearInterval(timer)
    const granted = letters.map(({ message }) => Number(/\[(\d+)\]/.exec(message)[1]))
    expect(granted[0]).toBe(400)
    expect(Math.min(...granted)).toBeLessThan(100)
    expect(ticks).toBeGreaterThanOrEqual(29)
    expect(docs).toEqual([{ text: 'b' }])
  })
})

it('starts a record again, from its first state, when the process was only starved of CPU', async () => {
  const records = [detachedRecord({ runs: 0 }), detachedRecord({ runs: 0 })]
  let stalls = 1
  const signals = await new Budget(50).run(records, (record) => {
    record.doc.runs++
    // Sleeping uses no CPU, just as a process that is not scheduled uses none.
    if (stalls-- > 0) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5000)
  })
  expect(signals).toEqual([undefined, undefined])
  expect(records.map(({ doc }) => doc)).toEqual([{ runs: 1 }, { runs: 1 }])
})

it('lets go of what an interrupted record has made, and keeps its small fields', async () => {
  const record = detachedRecord({ tenant: 'acme' })
  const [signal] = await new Budget(20).run([record], ({ doc }) => {
    doc.made = new Array(100_000).fill('x')
    for (;;);
  })
  expect([signal.code, record.doc]).toEqual(['BudgetExceeded', { tenant: 'acme' }])
})

function spin(millis) {
  for (const until = performance.now() + millis; performance.now() < until; );
}

it('gives less time after records that ran into a limit of their own', async () => {
  const records = [1, 2, 3, 4].map((n) => detachedRecord({ n }))
  const signals = await new Budget(2000).run(records, ({ doc }) => {
    spin(doc.n < 4 ? 30 : 5000)
    return new Failure('TIMEOUT', 'ScriptBudgetExceeded', 'the script ran for too many steps')
  })
  expect(signals[3].code).toBe('BudgetExceeded')
  expect(Number(/\[(\d+)\]/.exec(signals[3].message)[1])).toBeLessThan(2000)
})

function slowStage(onRecord) {
  const slow = defineProcessor({
    name: 'slow',
    summary: 'Takes a whole turn for each record.',
    options: z.object({}),
    create(_, context) {
      context.needsBudget()
      return (record) => {
        onRecord(record)
        spin(100)
      }
    },
  })
  return processorStage(slow)({})
}

it('leaves the rest of a slow batch once its source has given it up', async () => {
  const started = []
  const stage = slowStage(({ doc, receipt }) => {
    started.push(doc.n)
    if (doc.n === 1) receipt.abandon()
  })
  const source = new ListSource([{ n: 0 }, { n: 1 }, { n: 2 }, { n: 3 }, { n: 4 }], { perBatch: 4 })
  const { docs } = await runTopology(source, [parse(), stage])
  expect([started, docs.at(-1)]).toEqual([[0, 1, 4], { n: 4 }])
})

it('hands a slow batch on in pieces, in order, and works no further ahead than the sink allows', async () => {
  let started = 0
  const input = Array.from({ length: 16 }, (_, n) => ({ n }))
  const seen = []
  let startedWhileHeld = Number.NaN
  const sink = documentSink({
    name: 'held',
    async write(documents) {
      if (seen.length === 0) {
        await sleep(2000)
        startedWhileHeld = started
      }
      seen.push(...documents.map(({ json }) => JSON.parse(json)))
    },
  })
  const source = objectSource(input)
  source.sideOutput.pipe(fileDeadLetters({ data_dir: workspace() }))
  await pipeline(
    source,
    slowStage(() => started++),
    sink,
  )
  expect(seen).toEqual(input)
  expect(startedWhileHeld).toBeLessThan(input.length)
})
