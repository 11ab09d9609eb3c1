import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { sloOptions } from '../../src/config/telemetry.js'
import { parseOptions } from '../../src/support/parse-options.js'
import { FailureCounts } from '../../src/telemetry/figures/failures.js'
import { Latency } from '../../src/telemetry/figures/latency.js'
import { Window } from '../../src/telemetry/figures/window.js'
import { SloBoard } from '../../src/telemetry/slo/board.js'
import { letter, letters } from '../support/recovery.js'

const SEED = { seed: 6, numRuns: 200 }

describe('a window', () => {
  test('holds all of its period, and little more', () => {
    fc.assert(
      fc.property(fc.array(fc.nat(50), { minLength: 1, maxLength: 400 }), (arrivals) => {
        const window = new Window(120_000, 0, [0])
        const sumOfLast = (seconds, upTo) => arrivals.slice(Math.max(0, upTo - seconds), upTo).reduce((a, b) => a + b)
        for (let second = 1; second <= arrivals.length; second++) {
          const [grown] = window.growth(second * 1000, [sumOfLast(second, second)])
          expect(grown >= sumOfLast(120, second) && grown <= sumOfLast(124, second)).toBe(true)
        }
      }),
      { ...SEED, size: 'max', numRuns: 30 },
    )
  })

  test('stretches on a quiet source, so that one bad record an hour adds up', () => {
    const window = new Window(60_000, 0, [0, 0], 20)
    const grown = Array.from({ length: 50 }, (_, i) => window.growth((i + 1) * 3_600_000, [i + 1, i + 1]))
    expect([grown[4], grown[49]]).toEqual([
      [5, 5],
      [20, 20],
    ])
  })
})

describe('latency', () => {
  test('quantiles are by record, and at most 10% high', () => {
    const batches = fc.array(fc.tuple(fc.integer({ min: 1, max: 200 }), fc.integer({ min: 1, max: 1e6 })), {
      minLength: 1,
    })
    fc.assert(
      fc.property(batches, fc.constantFrom(0.5, 0.95, 0.99), (given, share) => {
        const latency = new Latency(60_000, 0)
        for (const [size, millis] of given) {
          const receipt = { remaining: size, openedAt: 0 }
          latency.open(receipt)
          latency.close(Object.assign(receipt, { remaining: 0 }), millis)
        }
        const sorted = given.flatMap(([size, millis]) => Array(size).fill(millis)).sort((a, b) => a - b)
        const ratio = latency.quantile(share) / sorted[Math.ceil(share * sorted.length) - 1]
        expect(ratio >= 1 && ratio < 1.1).toBe(true)
      }),
      SEED,
    )
  })

  test('one record in retry does not make its batch slow, and old records leave the window', () => {
    const latency = new Latency(60_000, 0)
    const receipt = { remaining: 1000, openedAt: 0 }
    latency.open(receipt)
    receipt.remaining = 1
    latency.sweep(512)
    latency.close(Object.assign(receipt, { remaining: 0 }), 32_768)
    expect([latency.quantile(0.99), latency.quantile(1)]).toEqual([512, 32_768])
    for (const now of [33_000, 94_000]) latency.sweep(now)
    expect(latency.quantile(0.99)).toBeUndefined()
  })
})

describe('failure counts', () => {
  test('stay bounded and exact under endless tenants and codes', () => {
    const counts = new FailureCounts((tenant) => ({ tenant }))
    counts.add(letters(30_000, (n) => ({ tenant: `t${n % 400}`, code: `Code${n % 7919}` })))
    const points = counts.points()
    expect(points.length).toBeLessThanOrEqual(1501)
    expect(new Set(points.map(([, { tenant }]) => tenant)).size).toBeLessThanOrEqual(101)
    expect(points.reduce((sum, [count]) => sum + count, 0)).toBe(30_000)
  })

  test('junk tenants leave room for a real one, who is then the culprit', () => {
    const counts = new FailureCounts((tenant) => ({ tenant }))
    counts.add([...letters(5000, (n) => ({ tenant: `junk-${n}` })), letter(0, { tenant: 'x'.repeat(500) })])
    expect(counts.culprit()).toEqual({ cause: 'TRANSFORM InvalidTimestamp in date', pipeline: 'app' })
    counts.fade(0.001)
    counts.add(letters(100, () => ({ tenant: 'acme' })))
    expect(counts.culprit().tenant).toBe('acme')
  })
})

test('a value that hovers at its limit is one breach', () => {
  const changes = []
  const judge = (now) => ({ value: 0, reason: now < 60_000 && now % 2000 === 0 ? 'too many' : undefined })
  const board = new SloBoard([{ name: 'x', unit: 'ratio', limit: 1, calmMillis: 15_000, judge }], ({ breached }) =>
    changes.push(breached),
  )
  for (let now = 0; now < 120_000; now += 1000) board.evaluate(now)
  expect(changes).toEqual([true, false])
})

test.each([
  ['5%', 0.05],
  [' 2.5 % ', 0.025],
  ['0.1', 0.1],
  [0, 0],
  ['off', Number.POSITIVE_INFINITY],
  [false, Number.POSITIVE_INFINITY],
])('the share %j is read', (quarantine_rate, expected) => {
  expect(parseOptions(sloOptions, { quarantine_rate }).quarantine_rate).toBe(expected)
})

test.each([5, '150%', '0,5', true])('the share %j is refused, with an example', (quarantine_rate) => {
  expect(() => parseOptions(sloOptions, { quarantine_rate })).toThrow(/such as 5%/)
})
