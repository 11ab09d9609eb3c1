import fc from 'fast-check'
import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest'
import { Batch } from '../../src/flow/batch.js'
import { DROP } from '../../src/pipeline/processor.js'
import { EvidenceOrigin } from '../../src/record/evidence.js'
import { failed } from '../../src/record/failure.js'
import { IngestRecord } from '../../src/record/record.js'
import { parse } from '../../src/stages/parse.js'
import { WorkStage } from '../../src/stages/work-stage.js'
import { ListSource, runTopology } from '../support/topology.js'

const budgeted = (run = () => undefined, options = {}) => new WorkStage('work', { run, needsBudget: true }, options)

describe('batches that arrive together at a stage with a budget', () => {
  const { ledger } = new ListSource([])
  const settle = () => new Promise(setImmediate).then(() => new Promise(setImmediate))
  const numbersIn = (stage) => Array.from({ length: stage.readableLength }, () => stage.read()).flatMap(numbersOf)
  const numbersOf = ({ records }) => records.map(({ doc }) => doc.n)

  function batchOf(numbers, { flush = false, size = 10 } = {}) {
    const evidence = numbers.map((n) => ({ id: `${n}`, payload: Buffer.alloc(size), format: 'json', receivedAt: 0 }))
    const receipt = ledger.open(EvidenceOrigin.of(evidence))
    const records = numbers.map((n, slot) => Object.assign(new IngestRecord(receipt, slot), { doc: { n } }))
    return Object.assign(new Batch(ledger, records, flush), { isParsed: true })
  }

  beforeEach(() => void vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] }))
  afterEach(() => void vi.useRealTimers())

  it('wait for each other, and go on by themselves when no more come', async () => {
    const stage = budgeted()
    stage.write(batchOf([1, 2]))
    stage.write(batchOf([3]))
    await settle()
    expect(numbersIn(stage)).toEqual([])
    vi.advanceTimersByTime(5)
    await settle()
    expect(stage.readableLength).toBe(2)
    expect(numbersIn(stage)).toEqual([1, 2, 3])
  })

  it.for([
    ['a turn has brought only one', () => [batchOf([1, 2])]],
    ['one says to flush', () => [batchOf([1]), batchOf([2], { flush: true })]],
    ['an empty one says to flush', () => [batchOf([1, 2]), batchOf([], { flush: true })]],
    ['there are four', () => [1, 3, 5, 7].map((n) => batchOf([n, n + 1]))],
    ['there are many empty records', () => Array.from({ length: 64 }, (_, n) => batchOf([n], { size: 0 }))],
    ['one holds a large record', () => [batchOf([1]), batchOf([2], { size: 2 ** 20 })]],
  ])('do not wait once %s', async ([, make]) => {
    const stage = budgeted()
    const batches = make()
    const numbers = batches.flatMap(numbersOf)
    for (const batch of batches) stage.write(batch)
    await settle()
    expect(numbersIn(stage)).toEqual(numbers)
  })

  it('go on when the input ends', async () => {
    const stage = budgeted()
    stage.write(batchOf([1]))
    stage.end(batchOf([2]))
    await settle()
    expect(numbersIn(stage)).toEqual([1, 2])
  })

  it('leave out one that its source gave up while it waited', async () => {
    const ran = []
    const stage = budgeted(({ doc }) => void ran.push(doc.n))
    const lost = batchOf([3, 4])
    stage.write(batchOf([1, 2]))
    stage.write(lost)
    lost.records[0].receipt.abandon()
    stage.write(batchOf([5], { flush: true }))
    await settle()
    expect([ran, numbersIn(stage)]).toEqual([
      [1, 2, 5],
      [1, 2, 5],
    ])
  })

  it('are not overtaken after a reload to work that needs no budget', async () => {
    const stage = budgeted()
    stage.write(batchOf([1], { flush: true }))
    await settle()
    stage.write(batchOf([2]))
    stage.replace({ run: () => undefined, needsBudget: false })
    stage.write(batchOf([3], { flush: true }))
    await settle()
    expect(numbersIn(stage)).toEqual([1, 2, 3])
  })

  it('stop being taken while nothing reads them', async () => {
    let ran = 0
    const stage = budgeted(() => void ran++)
    stage.on('readable', () => {})
    for (let n = 0; n < 200; n++) {
      stage.write(batchOf([n, n]))
      vi.advanceTimersByTime(n % 3)
      await settle()
    }
    expect(ran).toBeGreaterThan(0)
    expect(ran).toBeLessThanOrEqual(2 * 8)
  })
})

it('starts an interrupted record again as its own batch was parsed', async () => {
  const input = [0, 1, 2, 3, 4, 5].map((n) => ({ n }))
  const source = new ListSource(input, { perBatch: 2 })
  let batches = 0
  source.prepare = ({ records }) => {
    batches++
    for (const record of records) record.index = `index-${batches}`
  }
  let isStarved = true
  const stage = budgeted(
    (record) => {
      record.doc.seen = `${record.doc.seen ?? ''}${record.index}`
      if (record.doc.n !== 3 || !isStarved) return
      isStarved = false
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5000)
    },
    { budget: 200 },
  )
  const { docs } = await runTopology(source, [parse(), stage])
  expect(docs).toEqual([1, 1, 2, 2, 3, 3].map((batch, n) => ({ n, seen: `index-${batch}` })))
})

it('gives each record its own verdict, in order, however the input is cut', () =>
  fc.assert(
    fc.asyncProperty(
      fc.array(fc.constantFrom('keep', 'drop', 'fail'), { maxLength: 60 }),
      fc.integer({ min: 1, max: 9 }),
      async (fates, perBatch) => {
        const input = fates.map((fate, n) => ({ fate, n }))
        const signals = { drop: () => DROP, fail: () => failed('Fail', 'no'), keep: () => undefined }
        const stages = [parse(), budgeted(({ doc }) => signals[doc.fate]()), budgeted()]
        const { docs, letters, totals } = await runTopology(new ListSource(input, { perBatch }), stages)
        const fated = (fate) => input.filter((item) => item.fate === fate)
        expect(docs).toEqual(fated('keep'))
        expect(letters.map(({ id }) => id)).toEqual(fated('fail').map(({ n }) => `record-${n}`))
        expect(totals.dropped).toBe(fated('drop').length)
      },
    ),
    { seed: 1, numRuns: 40 },
  ))
