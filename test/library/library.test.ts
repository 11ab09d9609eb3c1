import { readFileSync } from 'node:fs'
import { PassThrough, Readable } from 'node:stream'
import { pipeline } from 'node:stream/promises'
import { setTimeout as sleep } from 'node:timers/promises'
import { describe, expect, it } from 'vitest'
import * as library from '../../src/index.js'
import * as processors from '../../src/library/processors.js'
import { catalog } from '../../src/processors/catalog.js'
import { packagePath } from '../../src/support/package.js'
import { until } from '../support/cli.js'
import { ListSource, recordingLog, runTopology, startTopology } from '../support/topology.js'

const { convert, documentSink, enrich, objectSource, parse, set } = library

it('exports each processor as a stage', () => {
  const camel = (name) =>
    name === 'pipeline' ? 'callPipeline' : name.replace(/_(.)/g, (_, letter) => letter.toUpperCase())
  expect([...catalog.keys()].filter((name) => !Object.keys(library).includes(camel(name)))).toEqual([])
})

it('names each other export in its manual', () => {
  const manual = readFileSync(packagePath('docs/library.md'), 'utf8')
  expect(Object.keys(library).filter((name) => !(name in processors) && !manual.includes(`\`${name}\``))).toEqual([])
})

it.each([
  [() => set({ field: 'a', vlue: 1 }), /^set.vlue: unknown key; did you mean "value"/],
  [() => set({ field: 'a', value: 1 }, { nme: 'x' }), /^set.nme: unknown key/],
  [() => library.ingestPipeline({ processors: [{ set: {} }] }), /^ingestPipeline.processors.0.set.field: .*required/],
  [() => set({ field: 'a', value: 1 }, { budget: 0 }), /^set.budget: .*1ms/],
  [() => library.fileSource({}), /^fileSource.path: expected a path/],
  [() => library.protectionOf({ encrypton: {} }), /^protectionOf.encrypton: unknown key/],
  [() => library.customStage({ run() {} }), /^customStage.name: .*required/],
  [() => library.bulkSink({ url: 'http://127.0.0.1:1', retry: { tries: 1 } }), /^bulkSink.retry.tries: unknown key/],
])('names the function and the key of a bad option: %#', (make, message) => expect(make).toThrow(message))

it('fails the topology when a table cannot be loaded', async () => {
  const policy = { type: 'match', file: 'absent.csv', match_field: 'id' }
  await expect(async () =>
    runTopology(objectSource([{ id: 1 }]), [enrich({ policy, field: 'id', target_field: 'row' })]),
  ).rejects.toThrow(/absent.csv/)
})

it('fails loudly when parse() is left out', async () => {
  await expect(runTopology(new ListSource([{}]), [set({ field: 'a', value: 1 })])).rejects.toThrow(
    /put parse\(\) after the source/,
  )
})

describe('objectSource', () => {
  it('leaves the objects alone, and quarantines those that are no documents', async () => {
    const cycle = {}
    cycle.self = cycle
    const input = [{ n: '1', at: new Date(0), big: 2n ** 60n }, 'text', cycle, { n: 'x' }]
    const { docs, letters, totals } = await runTopology(objectSource(Readable.from(input)), [
      convert({ field: 'n', type: 'integer' }),
    ])
    expect(docs).toEqual([{ n: 1, at: '1970-01-01T00:00:00.000Z', big: 2 ** 60 }])
    expect(input[0].n).toBe('1')
    expect(letters.map(({ code }) => code).sort()).toEqual(['InvalidConversion', 'NotAnObject', 'TooDeep'])
    expect(totals).toEqual({ read: 4, delivered: 1, dropped: 0, quarantined: 3 })
  })

  it('delivers from a stream that stays open, and drains on stop', async () => {
    const input = new PassThrough({ objectMode: true })
    const run = startTopology(objectSource(input), [])
    input.write({ n: 1 })
    await until(() => run.docs.length === 1)
    input.write({ n: 2 })
    run.source.stop()
    expect((await run.done).docs).toEqual([{ n: 1 }, { n: 2 }])
  })

  it('quarantines what has no JSON, and says why', async () => {
    const spiteful = Object.defineProperty({}, 'a', { enumerable: true, get: () => JSON.parse('') })
    const { docs, letters } = await runTopology(objectSource([null, undefined, { a: new Map() }, spiteful, {}]), [])
    expect(docs).toEqual([{}])
    expect(letters.map(({ code }) => code)).toEqual([
      'NotAnObject',
      'UnwritableValue',
      'UnwritableValue',
      'UnexpectedError',
    ])
  })

  it('writes values that JSON lacks as the manual says', async () => {
    class Point {
      x = 1
    }
    const input = { bytes: Buffer.from('hi'), point: new Point(), none: undefined, list: [undefined], n: Number.NaN }
    const { docs } = await runTopology(objectSource([input]), [])
    expect(docs).toStrictEqual([{ bytes: 'aGk=', point: { x: 1 }, list: [null], n: 'NaN' }])
  })

  it('takes each state of an object that a generator fills again', async () => {
    function* rows(row = { n: 0 }) {
      for (; row.n < 3; row.n++) yield row
    }
    expect((await runTopology(objectSource(rows()), [])).docs).toEqual([{ n: 0 }, { n: 1 }, { n: 2 }])
  })

  it.each([
    ['a generator', (rows) => rows],
    ['a Readable', (rows) => Readable.from(rows)],
  ])('settles all that %s gave before it failed', async (_, inputOf) => {
    async function* failing() {
      for (let n = 0; n < 1200; n++) yield n % 100 === 99 ? 'bad' : { n }
      throw new Error('the cursor broke')
    }
    const sink = documentSink({ name: 'slow', write: () => sleep(5) })
    const { source, done } = startTopology(objectSource(inputOf(failing())), [], sink)
    await expect(done).rejects.toThrow('the cursor broke')
    expect(source.totals).toEqual({ read: 1200, delivered: 1188, dropped: 0, quarantined: 12 })
  })

  it('gathers objects that come one at a time into batches', async () => {
    const sizes = []
    const sink = documentSink({ name: 'sizes', write: (docs) => sizes.push(docs.length) })
    await runTopology(objectSource(Readable.from(Array(1000).fill({}))), [], sink)
    expect(sizes).toEqual([1000])
  })

  it('lets a signal end an input that never waits', async () => {
    function* endless() {
      for (;;) yield {}
    }
    const source = objectSource(endless())
    source.sideOutput.pipe(library.customDeadLetters({ name: 'nowhere', write() {} }))
    const sink = documentSink({ name: 'nowhere', write() {} })
    await expect(pipeline(source, sink, { signal: AbortSignal.timeout(50) })).rejects.toThrow('aborted')
  })

  it('does not take a stream that is cut off for one that has ended', async () => {
    const input = new PassThrough({ objectMode: true })
    const { done, docs } = startTopology(objectSource(input), [])
    input.write({})
    await until(() => docs.length === 1)
    input.destroy()
    await expect(done).rejects.toThrow('Premature close')
  })

  it('refuses what holds no objects', () => {
    expect(() => objectSource({ a: 1 })).toThrow('expected a Readable of objects')
    expect(() => objectSource(new PassThrough())).toThrow('fileSource')
  })
})

describe('documentSink', () => {
  it('gives plain documents, and does not offer a rejected one again', async () => {
    const offers = []
    const write = (docs) => {
      offers.push(docs.map(({ doc }) => doc))
      if (offers.length > 1) return
      docs[1].reject('not wanted', 'card 4111')
      throw new Error('connection lost')
    }
    const source = new ListSource(['{"v":18.0,"gone":1}', '{"gone":1}'])
    const stages = [parse(), library.remove({ field: 'gone' })]
    const { letters } = await runTopology(source, stages, documentSink({ name: 'mine', write }))
    expect(offers).toStrictEqual([[{ v: 18 }, {}], [{ v: 18 }]])
    expect(letters).toMatchObject([{ code: 'RejectedBySink' }])
  })

  it('refuses a bare function', () => {
    expect(() => documentSink(async () => {})).toThrow('expected { name, write }')
  })

  it('waits out an outage, and quarantines only what it rejects', async () => {
    const stored = new Map()
    let outages = 2
    const sink = documentSink({
      name: 'the store',
      async write(docs) {
        if (outages-- > 0) throw new Error('connection refused')
        for (const { id, json, doc, reject } of docs) {
          if (doc.bad) reject('no', 'NotWanted')
          else stored.set(id, json)
        }
      },
    })
    const log = recordingLog()
    const source = new ListSource(['{"a":1,"b":"x:y","v":18.0}', '{"bad":true}'], { id_field: ['a', 'b'], log })
    const { letters, totals } = await runTopology(source, [parse()], sink)
    expect([...stored]).toEqual([['1:x%3Ay', '{"a":1,"b":"x:y","v":18.0}']])
    expect(letters).toMatchObject([{ failureClass: 'REJECTED', code: 'NotWanted', stage: 'the store' }])
    expect(totals).toMatchObject({ delivered: 1, quarantined: 1 })
    expect(log.lines.map(({ level }) => level)).toEqual(['warn', 'info'])
  })
})
