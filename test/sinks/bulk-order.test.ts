import { setTimeout as sleep } from 'node:timers/promises'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { BUSY, fakeCluster, NO_SHARD, refusal } from '../support/fake-cluster.js'
import { fates, index, numbered } from './bulk-support.js'

const cycle = (list) => {
  let at = 0
  return () => list[at++ % list.length]
}
const sometimes = (faults, weight) =>
  fc.array(fc.oneof({ arbitrary: fc.constant(undefined), weight }, fc.constantFrom(...faults)), {
    minLength: 13,
    maxLength: 40,
  })

const scenario = fc.record({
  ids: fc.array(fc.oneof({ arbitrary: fc.constant(0), weight: 3 }, fc.nat(3), fc.nat(50)), {
    minLength: 20,
    maxLength: 180,
    size: 'max',
  }),
  itemFaults: sometimes([BUSY, NO_SHARD], 8),
  requestFaults: sometimes(['slow', 'refuse', 'lose the answer'], 6),
  batch_records: fc.integer({ min: 1, max: 60 }),
  concurrency: fc.integer({ min: 1, max: 6 }),
  perBatch: fc.integer({ min: 1, max: 200 }),
})

test('writes to one id land in source order through faults and concurrent requests', async () => {
  const check = async ({ ids, itemFaults, requestFaults, perBatch, ...sink }) => {
    const [itemFault, requestFault] = [cycle([...itemFaults, undefined]), cycle([...requestFaults, undefined])]
    const isBad = (n) => n % 17 === 16
    const cluster = await fakeCluster({
      onItem: ({ doc }) => (isBad(doc.n) ? refusal(400, 'mapper_parsing_exception') : itemFault()),
      async onRequest({ apply, items }) {
        const fault = requestFault()
        if (fault === 'slow') await sleep(5)
        if (fault === 'refuse') return { status: 503 }
        if (fault !== 'lose the answer') return undefined
        // A run of writes to one id that landed unheard is repeated from its start, in order.
        apply()
        for (const item of items) item.wasUnheard = true
        return { status: 502 }
      },
    })
    const docs = numbered(ids.length, (n) => ({ id: `id-${ids[n]}` }))
    const retry = { outage_grace: '1h', max_backoff: 1 }
    const { totals, letters } = await index(cluster, docs, { source: { id_field: 'id', perBatch }, retry, ...sink })
      .done

    const good = docs.filter(({ n }) => !isBad(n))
    expect(cluster.docs).toEqual(new Map(good.map((doc) => [`main/${doc.id}`, doc])))
    expect(fates(letters).map(([n]) => n)).toEqual(docs.map(({ n }) => n).filter(isBad))
    expect(totals.delivered).toBe(good.length)
    const latest = new Map()
    for (const { id, doc } of cluster.writes.filter(({ wasUnheard }) => !wasUnheard)) {
      expect(doc.n).toBeGreaterThan(latest.get(id) ?? -1)
      latest.set(id, doc.n)
    }
  }
  await fc.assert(fc.asyncProperty(scenario, check), { seed: 2, numRuns: 20, endOnFailure: true })
})

test('a hot id does not cost a request for each write', async () => {
  const cluster = await fakeCluster()
  await index(
    cluster,
    numbered(10_000, () => ({ id: 'hot' })),
    { source: { id_field: 'id' } },
  ).done
  expect(cluster.writes.map(({ doc }) => doc.n)).toEqual([...Array(10_000).keys()])
  expect(cluster.requests.length).toBeLessThan(300)
})
