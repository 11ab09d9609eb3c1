import { join } from 'node:path'
import { Readable } from 'node:stream'
import { pipeline } from 'node:stream/promises'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { Lane } from '../../src/flow/lane.js'
import { bulkSink, convert, customDeadLetters, dissect, FatalError, fileSource, parse } from '../../src/index.js'
import { EvidenceOrigin } from '../../src/record/evidence.js'
import { until, workspace } from '../support/cli.js'
import { fakeCluster } from '../support/fake-cluster.js'
import { ListSource, recordingLog } from '../support/topology.js'

const COUNT = 3000

function compose(cluster, dir = undefined) {
  dir ??= workspace({
    'app.log': Array.from({ length: COUNT }, (_, n) => `${n % 10 ? n : 'bad'}|${'.'.repeat(4000)}\n`).join(''),
  })
  const source = fileSource({ path: join(dir, 'app.log'), data_dir: join(dir, 'data'), log: recordingLog() })
  const closed = new Promise((resolve) => source.once('close', resolve))
  const done = pipeline(
    source,
    parse(),
    dissect({ field: 'message', pattern: '%{n}|%{}' }),
    convert({ field: 'n', type: 'integer' }),
    bulkSink({ url: cluster.url, index: 'main', batch_size: '128kb' }),
  ).finally(() => closed)
  return { dir, source, done }
}

const deadLetters = (write = async () => {}) => customDeadLetters({ name: 'memory', write })

test.each(['sink', 'side output'])('a stalled %s stops the source', async (which) => {
  let release = () => {}
  const released = new Promise((resolve) => {
    release = resolve
  })
  const cluster = await fakeCluster({ onRequest: () => (which === 'sink' ? released : undefined) })
  const { source, done } = compose(cluster)
  source.sideOutput.pipe(deadLetters(() => (which === 'sink' ? undefined : released)))
  await until(() => source.pausedFor > 400)
  expect(source.totals.read).toBeLessThan(COUNT * 0.75)
  expect(source.totals[which === 'sink' ? 'delivered' : 'quarantined']).toBe(0)
  release()
  await done
  expect(source.totals).toEqual({ read: COUNT, delivered: COUNT * 0.9, dropped: 0, quarantined: COUNT * 0.1 })
  expect(cluster.writes).toHaveLength(COUNT * 0.9)
})

test('a side output that is not connected fails before anything is read', async () => {
  const { source, done } = compose(await fakeCluster())
  await expect(done).rejects.toThrow(/side output is not connected/)
  expect(source.totals.read).toBe(0)
})

test.each([
  ['fails', () => deadLetters(() => Promise.reject(new FatalError('no way'))), /no way/],
  [
    'is closed',
    () => {
      const sink = deadLetters(() => new Promise(() => sink.destroy()))
      return sink
    },
    /side output was closed/,
  ],
])('a dead-letter sink that %s fails the topology, and its records are read again', async (_, sink, message) => {
  const cluster = await fakeCluster()
  const first = compose(cluster)
  first.source.sideOutput.pipe(sink())
  await expect(first.done).rejects.toThrow(message)
  const second = compose(cluster, first.dir)
  await Promise.all([second.done, pipeline(second.source.sideOutput, deadLetters())])
  expect([second.source.totals.quarantined, cluster.docs.size]).toEqual([COUNT * 0.1, COUNT * 0.9])
})

test('streams that do not fit together say what is missing', async () => {
  const sink = async () => bulkSink({ url: (await fakeCluster()).url })
  await expect(pipeline(Readable.from([{ a: 1 }]), await sink())).rejects.toThrow(/objectSource/)
  const source = new ListSource([{ a: 1 }])
  source.sideOutput.pipe(deadLetters())
  await expect(pipeline(source, await sink())).rejects.toThrow(/put parse\(\) after the source/)
})

test("a lane's position is always its first unsettled record", () => {
  const check = (order) => {
    const { ledger } = new ListSource([])
    const lane = new Lane(0, ({ item }) => item)
    const receipts = [0, 10, 20, 30].map((first) => {
      const receipt = ledger.open(
        new EvidenceOrigin(10, 'json', (slot) => ({ payload: null, source: { item: first + slot } })),
      )
      lane.add(receipt, first + 10)
      return receipt
    })
    for (const [i, item] of order.entries()) {
      const receipt = receipts[Math.floor(item / 10)]
      receipt.deliver({ slot: item % 10 })
      receipt.compact()
      expect(lane.position()).toBe(Math.min(40, ...order.slice(i + 1)))
    }
  }
  fc.assert(fc.property(fc.shuffledSubarray([...Array(40).keys()], { minLength: 40 }), check), { seed: 3, numRuns: 50 })
})
