import { PassThrough, Readable } from 'node:stream'
import { describe, expect, it } from 'vitest'
import * as library from '../../src/index.js'
import { catalog } from '../../src/processors/catalog.js'
import { until } from '../support/cli.js'
import { ListSource, recordingLog, runTopology, startTopology } from '../support/topology.js'

const { convert, documentSink, enrich, objectSource, parse, set } = library

it('exports each processor as a stage', () => {
  const camel = (name) =>
    name === 'pipeline' ? 'callPipeline' : name.replace(/_(.)/g, (_, letter) => letter.toUpperCase())
  expect([...catalog.keys()].filter((name) => !Object.keys(library).includes(camel(name)))).toEqual([])
})

it('refuses bad options when a stage is made', () => {
  expect(() => set({ field: 'a', vlue: 1 })).toThrow(/set.vlue: unknown key; did you mean "value"/)
})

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
    expect(letters.map(({ code }) => code).sort()).toEqual(['InvalidConversion', 'InvalidJson', 'NotAnObject'])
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

  it('passes on an error of its input', async () => {
    async function* failing() {
      yield { n: 1 }
      throw new Error('the cursor broke')
    }
    await expect(runTopology(objectSource(failing()), [])).rejects.toThrow('the cursor broke')
  })
})

describe('documentSink', () => {
  it('waits out an outage, and quarantines only what it rejects', async () => {
    const stored = new Map()
    let outages = 2
    const sink = documentSink({
      name: 'the store',
      async write(docs) {
        if (outages-- > 0) throw new Error('connection refused')
        for (const { id, json, doc, reject } of docs) {
          if (doc.bad) reject('NotWanted', 'no')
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
