import { compose, PassThrough, Transform, Writable } from 'node:stream'
import { finished, pipeline } from 'node:stream/promises'
import { setTimeout as sleep } from 'node:timers/promises'
import { expect, it } from 'vitest'
import { customDeadLetters, customStage, documentSink, objectSource, parse, set } from '../../src/index.js'

const letters = () => customDeadLetters({ name: 'nowhere', write() {} })
const stage = () => set({ field: 'a', value: 1 })
const own = () => customStage({ name: 'own', run: async () => {} })
const sink = (docs = []) => documentSink({ name: 'list', write: (some) => docs.push(...some.map(({ doc }) => doc)) })
const plain = () => new Writable({ objectMode: true, write: (_chunk, _encoding, done) => done() })

function source() {
  const made = objectSource([{ n: 1 }, 'bad'])
  made.sideOutput.pipe(letters())
  return made.on('error', () => {})
}

async function* passOn(chunks) {
  yield* chunks
}

it.each([
  ['pipe', (from, to) => finished(from.pipe(stage()).pipe(to))],
  ['composed stages', (from, to) => pipeline(from, compose(stage(), own()), to)],
  ['a composed sink', (from, to) => pipeline(from, compose(own(), stage(), to))],
  ['a composed source', (from, to) => pipeline(from.compose(stage()), to)],
  ['a PassThrough', (from, to) => pipeline(from, new PassThrough({ objectMode: true }), stage(), to)],
  [
    'a listener on a stage',
    (from, to) =>
      pipeline(
        from,
        stage().on('data', () => {}),
        to,
      ),
  ],
  ['an await before the first pipe', (from, to) => sleep(10).then(() => pipeline(from, stage(), to))],
  ['a needless parse()', (from, to) => pipeline(from, stage(), parse(), to)],
])('works with %s', async (_, run) => {
  const [from, docs] = [source(), []]
  await run(from, sink(docs))
  expect(docs).toEqual([{ n: 1, a: 1 }])
  expect(from.totals).toEqual({ read: 2, delivered: 1, dropped: 0, quarantined: 1 })
})

it.each([
  ['a plain Writable', (from) => pipeline(from, stage(), plain()), 'documentSink'],
  ['a stream of bytes', (from) => pipeline(from, new PassThrough()), 'customStage'],
  ['a plain Writable behind compose', (from) => pipeline(from, compose(stage(), own()), plain()), 'documentSink'],
  ['a plain Transform', (from) => pipeline(from, new Transform({ objectMode: true }), sink()), 'customStage'],
  ['a generator in the middle', (from) => pipeline(from, own(), passOn, sink()), 'customStage'],
  ['for await', (from) => passOn(from.pipe(stage())).next(), 'documentSink'],
  ['toArray', (from) => from.toArray(), 'documentSink'],
  ['a listener', (from) => finished(from.on('data', () => {})), 'documentSink'],
  ['no sink', (from) => pipeline(from, stage()), 'documentSink'],
  ['a sink that has yet to be connected', (from) => from.pipe(stage()) && finished(from), 'no await in between'],
  ['a dead-letter sink at the end', (from) => pipeline(from, letters()), 'takes source.sideOutput'],
  ['two sinks', (from) => [from.pipe(sink()), from.pipe(sink())], 'cannot go two ways'],
  ['a stage that has ended', (from) => pipeline(from, stage().end(), sink()), 'make a new one'],
])('refuses %s before it reads', async (_, run, fix) => {
  const from = source()
  await expect(async () => run(from)).rejects.toThrow(fix)
  expect(from.totals.read).toBe(0)
})

it.each([
  ['a plain Writable', (sideOutput) => sideOutput.pipe(plain())],
  ['a listener', (sideOutput) => sideOutput.on('data', () => {})],
  ['a sink of documents', (sideOutput) => sideOutput.pipe(sink())],
])('refuses a side output that goes to %s', async (_, connect) => {
  const from = objectSource([{}])
  connect(from.sideOutput)
  await expect(pipeline(from, sink())).rejects.toThrow('customDeadLetters')
})

it.each([
  ['for await', (tail) => tail[Symbol.asyncIterator]()],
  ['a plain Writable', (tail) => tail.pipe(plain())],
])('reports %s at the end of a chain of pipes once, and closes the source', async (_, read) => {
  const from = source()
  const closed = new Promise((resolve) => from.on('close', resolve))
  expect(() => read(from.pipe(stage()).pipe(own()))).toThrow('documentSink')
  await closed
  expect([from.errored, from.totals.read]).toEqual([null, 0])
})

it('refuses a second dead-letter sink, which a record would not wait for', async () => {
  const from = source()
  from.sideOutput.pipe(letters())
  await expect(pipeline(from, sink())).rejects.toThrow('one customDeadLetters')
  expect(from.totals.read).toBe(0)
})

it('lets sources share a sink that is kept open', async () => {
  const docs = []
  const shared = sink(docs)
  await Promise.all([source(), source()].map((from) => pipeline(from, stage(), shared, { end: false })))
  expect(docs).toHaveLength(2)
})
