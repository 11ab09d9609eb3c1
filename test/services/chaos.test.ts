import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { SABOTAGES } from '../../scripts/chaos/build.js'
import { judge } from '../../scripts/chaos/checker.js'
import { trendsOf } from '../../scripts/chaos/growth.js'
import { bytesOf, generateInputs, isForSideIndex, natureOf, noteOf } from '../../scripts/chaos/inputs.js'
import { planLegs, runLeg } from '../../scripts/chaos/legs.js'
import { removeServers, type Servers, startServers } from '../../scripts/chaos/servers.js'

const CLASSES = ['REJECTED', 'TIMEOUT', 'TRANSFORM', 'TRANSIENT', 'UNKNOWN', 'VALIDATION']

describe('on real servers', { timeout: 900_000 }, () => {
  let servers: Servers
  beforeAll(async () => {
    servers = await startServers()
  })
  afterAll(() => servers && removeServers(servers))

  test.each(planLegs({ seed: 1, records: 30_000, kills: 10 }))(
    'every input from $source is found exactly once after kills, outages and a replay',
    async (leg) => {
      const { quarantined, replayed } = await runLeg(servers, leg)
      expect(quarantined.breaches).toEqual({})
      expect(replayed.breaches).toEqual({})
      expect(Object.keys(quarantined.letters).sort()).toEqual(CLASSES.map((name) => `PENDING_REVIEW ${name}`))
      expect(quarantined.overwritten).toBeGreaterThan(500)
      expect(replayed.documents).toBeGreaterThan(quarantined.documents)
    },
  )

  test.each(Object.entries(SABOTAGES))('the checker catches a build that %s', async (_, sabotage) => {
    const faults = ['kill run unanswered']
    const leg = { source: 'file', seed: 1, records: 2000, faults, longestOutage: 0, sabotage }
    const { quarantined } = await runLeg(servers, leg)
    expect(Object.keys(quarantined.breaches)).toContain(sabotage.breach)
  })
})

describe('the checker', () => {
  const inputs = generateInputs(1, 3000)
  const first = (kind) => inputs.find((input) => input.kind === kind)
  const documentOf = (input) => ({
    id: input.id ?? `derived-${input.n}`,
    isInSideIndex: isForSideIndex(input),
    version: 1000,
    source: { n: input.n, amount: input.cents / 100, note: noteOf(input) },
  })
  const letterOf = (input) => ({
    state: 'PENDING_REVIEW',
    failureClass: natureOf(input).poison ?? 'TRANSIENT',
    code: 'Code',
    bytes: bytesOf(input),
  })
  const updates = inputs.filter(({ kind }) => kind === 'update')
  const earlier = updates.find(({ id, n }) => updates.some((later) => later.id === id && later.n > n))

  function breachesAfter(tamper, phase = 'quarantined') {
    const good = inputs.filter((input) => !natureOf(input).poison && input.kind !== 'noise').map(documentOf)
    const documents = new Map(good.map((document) => [document.id, document]))
    const letters = inputs.filter((input) => natureOf(input).poison).map(letterOf)
    tamper(documents, letters)
    return Object.keys(judge(inputs, { documents: [...documents.values()], letters }, phase).breaches).sort()
  }

  test.each([
    ['nothing', [], () => {}],
    ['a missing document', ['lost'], (documents) => documents.delete('derived-0')],
    ['a second id', ['duplicated'], (documents) => documents.set('b', { ...documentOf(inputs[0]), id: 'b' })],
    ['an older write', ['lost', 'stale write'], (documents) => documents.set(earlier.id, documentOf(earlier))],
    ['a skipped write', ['lost write'], (documents) => Object.assign(documents.get(earlier.id), { version: 1 })],
    ['a changed value', ['wrong document'], (documents) => documents.get('derived-0').source.amount++],
    ['delivered poison', ['wrongly delivered'], (documents) => documents.set('b', documentOf(first('comma')))],
    ['a second letter', ['duplicated'], (_, letters) => letters.push(letters[0])],
    ['a good record in quarantine', ['wrongly quarantined'], (_, letters) => letters.push(letterOf(inputs[0]))],
    ['another class', ['wrong class'], (_, letters) => Object.assign(letters[0], { failureClass: 'UNKNOWN' })],
  ])('judges %s', (_, breaches, tamper) => expect(breachesAfter(tamper)).toEqual(breaches))

  test('judges a replay that did nothing', () => {
    expect(breachesAfter(() => {}, 'replayed')).toEqual(['lost', 'wrong state'])
  })
})

test('the soak tells a leak from warm-up and from work in flight', () => {
  const samples = Array.from({ length: 240 }, (_, i) => ({
    rss: Math.min(i, 50) * 4e6,
    heap: 30e6 + i * 25_000,
    buffers: i % 3 === 0 ? i * 1e6 : 0,
    descriptors: 30 + Math.floor(i / 20),
    handles: 10,
  }))
  const grown = Object.entries(trendsOf(samples)).filter(([, { hasGrown }]) => hasGrown)
  expect(grown.map(([measure]) => measure)).toEqual(['heap', 'descriptors'])
})
