import { setTimeout as sleep } from 'node:timers/promises'
import { describe, expect, test } from 'vitest'
import { customSink } from '../../src/flow/sink.js'
import { invalid } from '../../src/record/failure.js'
import { jsonText } from '../../src/record/json-writer.js'
import { EvidenceSource } from '../../src/sources/evidence.js'
import { blameFor } from '../../src/stages/custom/blame.js'
import { loadCustomStages } from '../../src/stages/custom/load.js'
import { customStageOptions } from '../../src/stages/custom/options.js'
import { customStage } from '../../src/stages/custom/stage.js'
import { parse } from '../../src/stages/parse.js'
import { lazaret, until, workspace } from '../support/cli.js'
import { ListSource, recordingLog, runTopology, startTopology } from '../support/topology.js'

const numbered = (count) => Array.from({ length: count }, (_, n) => ({ n }))
const start = (payloads, options, source = {}, sink = undefined) =>
  startTopology(new ListSource(payloads, source), [parse(), customStage({ name: 'mine', ...options })], sink)
const never = () => new Promise(() => {})

describe('calls', () => {
  test('keep source order under bounded concurrency, and run once each', async () => {
    let [active, most, calls] = [0, 0, 0]
    const run = async (doc) => {
      calls++
      most = Math.max(most, ++active)
      await sleep((doc.n * 7) % 5)
      active--
      return { n: doc.n, seen: true }
    }
    const { docs } = await start(numbered(200), { run, concurrency: 8 }, { perBatch: 3 }).done
    expect(docs).toEqual(numbered(200).map((doc) => ({ ...doc, seen: true })))
    expect([most, calls]).toEqual([8, 200])
  })

  test('a stalled call times out alone, is aborted, and touches nothing later', async () => {
    const kept = []
    const run = (doc, context) => {
      kept.push({ doc, context })
      return doc.n === 1 ? never() : undefined
    }
    const topology = start(numbered(3), { run, timeout: 200 })
    await until(() => kept.length === 3)
    for (const { doc } of kept) doc.late = true
    const { docs, letters } = await topology.done
    expect(docs).toEqual([{ n: 0 }, { n: 2 }])
    expect(letters).toMatchObject([{ failureClass: 'TIMEOUT', code: 'DeadlineExceeded', stage: 'mine' }])
    expect(kept.map(({ context }) => context.signal.aborted)).toEqual([false, true, false])
  })

  test('an endless loop is interrupted, and its neighbours keep their time', async () => {
    const calls = []
    const run = async ({ n }) => {
      calls.push(n)
      while (n === 1 || n === 3);
      await sleep(5)
    }
    const { docs, letters } = await start(numbered(5), { run, timeout: 400 }).done
    expect(docs).toEqual([{ n: 0 }, { n: 2 }, { n: 4 }])
    expect(letters.map(({ code }) => code)).toEqual(['BudgetExceeded', 'BudgetExceeded'])
    expect(calls).toEqual([0, 1, 2, 3, 4])
  })

  test('can drop, reject and throw', async () => {
    const run = ({ n }, { drop, reject }) => {
      if (n === 0) drop()
      if (n === 1) return reject('the card has expired', 'CardExpired')
      if (n === 2) throw new Error('boom')
      if (n === 3) throw invalid('Mine', 'no')
      if (n === 4) throw Object.create(null)
      return n === 5 ? null : undefined
    }
    const { totals, letters } = await start(numbered(7), { run }).done
    expect(totals).toEqual({ read: 7, delivered: 1, dropped: 1, quarantined: 5 })
    expect(letters.map(({ failureClass, code }) => `${failureClass} ${code}`)).toEqual([
      'VALIDATION CardExpired',
      'UNKNOWN StageError',
      'VALIDATION Mine',
      'UNKNOWN StageError',
      'UNKNOWN UnwritableDocument',
    ])
  })

  test('see bare numbers, which get their types back', async () => {
    const texts = []
    const write = async (records) => void texts.push(...records.map(({ doc }) => jsonText(doc)))
    const run = (doc, { id, tenant }) => {
      Object.assign(doc, { type: typeof doc.a, b: doc.b * 2, at: new Date(0), bytes: Buffer.from('hi'), id, tenant })
    }
    const input = '{"a":18.0,"b":1.5,"c":9007199254740993,"__proto__":{"x":1}}'
    await start([input], { run }, { tenant_field: 'c' }, customSink({ name: 'texts', write })).done
    expect(texts).toEqual([
      '{"a":18.0,"b":3.0,"c":9007199254740993,"__proto__":{"x":1},"type":"number","at":"1970-01-01T00:00:00.000Z","bytes":"aGk=","id":"record-0","tenant":"9007199254740993"}',
    ])
  })

  test('that leave something unwritable quarantine their record', async () => {
    const spoil = [(doc) => doc, () => () => {}, () => new Date(Number.NaN), () => Promise.resolve()]
    const { letters } = await start(numbered(4), { run: (doc) => Object.assign(doc, { x: spoil[doc.n](doc) }) }).done
    expect(letters.map(({ code }) => code)).toEqual(Array(4).fill('UnwritableDocument'))
  })

  test('stop while the sink is stalled', async () => {
    let calls = 0
    let release = () => {}
    const gate = new Promise((resolve) => {
      release = resolve
    })
    const sink = customSink({ name: 'stalled', write: () => gate })
    const topology = start(numbered(2000), { run: () => void calls++ }, { perBatch: 10 }, sink)
    await sleep(300)
    expect(calls).toBeLessThan(200)
    release()
    expect((await topology.done).totals.delivered).toBe(2000)
  })
})

describe('outages', () => {
  test('stalled calls among healthy ones are no outage', async () => {
    const run = async ({ n }) => (n % 2 === 0 ? never() : undefined)
    const topology = start(numbered(120), { run, timeout: 100, concurrency: 30 })
    expect((await topology.done).totals).toMatchObject({ delivered: 60, quarantined: 60 })
    expect(topology.source.ledger.log.lines).toEqual([])
  })

  test('a stage that says so pauses the source, and loses no record', async () => {
    let isDown = true
    const run = async (_doc, context) => (isDown ? context.unavailable() : undefined)
    const topology = start(numbered(3000), { run, healthy: () => true }, { perBatch: 10 })
    await until(() => topology.source.ledger.health.outages.has('stage mine'))
    await sleep(200)
    expect(topology.source.totals.read).toBeLessThan(200)
    isDown = false
    const { docs, letters } = await topology.done
    expect([docs, letters]).toEqual([numbered(3000), []])
    expect(topology.source.ledger.log.lines.map(({ level }) => level)).toEqual(['warn', 'info'])
  })

  test.each(['sync', 'async', 'checked'])(
    '%s failures in a row pause the source, and none is run twice',
    async (kind) => {
      let isDown = true
      const calls = []
      const call = ({ n }) => {
        calls.push(n)
        if (isDown) throw new Error('connection refused')
      }
      const run = kind === 'sync' ? call : async (doc) => call(doc)
      const topology = start(numbered(1000), { run, healthy: kind === 'checked' ? () => !isDown : undefined })
      await until(() => topology.source.ledger.health.outages.size > 0)
      await sleep(100)
      isDown = false
      const { totals } = await topology.done
      expect(totals.quarantined).toBeGreaterThanOrEqual(20)
      expect(totals.quarantined).toBeLessThan(40)
      expect(calls).toEqual(numbered(1000).map(({ n }) => n))
    },
  )

  test.each([
    ['throws at once', ({ card }) => void card.length],
    ['has a check that passes', async ({ card }) => void card.length, () => true],
  ])('a long run of bad records is no outage for a stage that %s', async (_name, run, healthy) => {
    const topology = start([...numbered(1000), { card: 'a' }], { run, healthy })
    expect((await topology.done).totals).toMatchObject({ delivered: 1, quarantined: 1000 })
    expect(topology.source.ledger.log.lines).toEqual([])
  })

  test('failures that show no outage are tried in growing rounds, so the records behind them get through', async () => {
    const calls = []
    const run = async ({ n }) => {
      calls.push(n)
      if (n < 60) throw new Error('no such card')
    }
    const { totals } = await start(numbered(70), { run }).done
    expect(totals).toMatchObject({ delivered: 10, quarantined: 60 })
    expect(calls).toEqual(numbered(70).map(({ n }) => n))
  })

  test("one tenant's run of stalled calls does not hold back the others", async () => {
    const records = numbered(62).map(({ n }) => ({ tenant: n % 61 === 0 ? 'sound' : 'stalled' }))
    const run = ({ tenant }) => (tenant === 'stalled' ? never() : undefined)
    const { totals } = await start(records, { run, timeout: 100 }, { tenant_field: 'tenant' }).done
    expect(totals).toMatchObject({ delivered: 2, quarantined: 60 })
  })

  test('stalled calls of several tenants are an outage', async () => {
    const records = numbered(1000).map(({ n }) => ({ n, tenant: `t${n % 2}` }))
    const run = ({ n }) => (n < 2 ? undefined : never())
    const topology = start(records, { run, timeout: 50, concurrency: 4 }, { tenant_field: 'tenant' })
    await until(() => topology.source.ledger.health.outages.size > 0)
    await sleep(1500)
    expect(topology.letters.length).toBeLessThan(30)
    topology.source.destroy()
    await expect(topology.done).rejects.toThrow()
  })

  test.each([
    [new TypeError('fetch failed', { cause: { code: 'ECONNREFUSED' } }), 'dependency'],
    [new DOMException('too slow', 'TimeoutError'), 'dependency'],
    [Object.assign(new Error('no'), { status: 503 }), 'dependency'],
    [new Error('Request failed with status code 502'), 'dependency'],
    [new Error('Connection is closed.'), 'dependency'],
    [new Error('amount 500 is over the limit'), 'unclear'],
    [new TypeError("Cannot read properties of undefined (reading 'connection')"), 'unclear'],
    [Object.assign(new Error('no'), { status: 404 }), 'unclear'],
  ])('%s points to: %s', (error, blame) => expect(blameFor(error, true)).toBe(blame))
})

test('a promise that a stage leaves behind neither ends the process nor reaches the log', async () => {
  const dir = workspace({
    'careless.mjs': 'export default (doc) => { Promise.reject(new Error(doc.message)) }',
    'lazaret.yaml': { source: { type: 'stdin' }, stages: [{ module: 'careless.mjs' }], sink: { type: 'stdout' } },
  })
  const { status, stdout, stderr } = await lazaret(dir, ['run'], { input: 'secret\n' })
  expect(stderr).toContain('nothing awaiting it')
  expect(stderr).not.toContain('secret')
  expect([status, stdout]).toEqual([0, '{"message":"secret"}\n'])
})

describe.concurrent('a long run of failures that show no outage', { timeout: 90_000 }, () => {
  const counting = (fails) => {
    const passes = []
    const state = { calls: 0, passes }
    state.run = async ({ n }, { id }) => {
      state.calls++
      if (fails(n)) throw new Error('no answer')
      passes.push(id)
    }
    return state
  }

  test.for([
    ['from the start', 0],
    ['later on', 500],
  ])('is waited out when it is an outage %s, although all the input has been tried', async ([, first], { expect }) => {
    let isDown = true
    const stage = counting(() => isDown && stage.calls > first)
    const topology = start(numbered(first + 400), { run: stage.run })
    await until(() => stage.calls > first + 402, 60_000)
    const lost = topology.letters.length
    expect(lost).toBeLessThan(120)
    isDown = false
    const { docs, letters } = await topology.done
    expect(letters).toHaveLength(lost)
    expect(docs.map(({ n }) => n)).toEqual(
      numbered(first + 400).flatMap(({ n }) => (n < first || n >= first + lost ? n : [])),
    )
  })

  test('does not stall the records behind it when it is bad records, and none of those runs twice', async ({
    expect,
  }) => {
    const stage = counting((n) => n < 400)
    const { totals } = await start(numbered(500), { run: stage.run }).done
    expect(totals).toMatchObject({ delivered: 100, quarantined: 400 })
    expect(stage.passes).toHaveLength(100)
  })

  test('at the end of the input is judged by the last record that passed', async ({ expect }) => {
    const stage = counting((n) => n >= 2)
    const { totals, docs } = await start(numbered(200), { run: stage.run }, { perBatch: 4 }).done
    expect([totals.quarantined, docs]).toEqual([198, numbered(2)])
    expect(stage.passes).toEqual(['record-0', 'record-1', 'record-1'])
  })

  test('is not blamed on the held records when their second tries meet an outage', async ({ expect }) => {
    let [hasPassed, isBack, refusals] = [false, false, 0]
    const run = async ({ n }) => {
      if (n === 300) hasPassed = true
      else if (!hasPassed) throw new Error('no answer')
      else if (!isBack) throw new Error(`connection refused ${++refusals} times`)
    }
    const topology = start(numbered(301), { run })
    await until(() => refusals >= 20, 60_000)
    await sleep(200)
    isBack = true
    const { letters } = await topology.done
    expect(letters.filter(({ message }) => message.includes('refused')).length).toBeLessThan(50)
  })

  test('is no outage in a stage that has only ever thrown a TypeError', async ({ expect }) => {
    const { totals } = await start(numbered(200), { run: async ({ card }) => card.length }).done
    expect(totals.quarantined).toBe(200)
  })

  test('does not hold up records that are kept elsewhere', async ({ expect }) => {
    const evidenceOf = ({ n }) => ({ id: `kept-${n}`, payload: Buffer.from('{}'), format: 'json' })
    const source = new EvidenceSource(
      { items: () => [numbered(200)], evidenceOf, settled() {} },
      { log: recordingLog() },
    )
    const { totals } = await runTopology(source, [
      parse(),
      customStage({ name: 'mine', run: counting(() => true).run }),
    ])
    expect(totals.quarantined).toBe(200)
  })
})

describe('a throw outside the call', () => {
  const runWith = (code, input, args = {}) =>
    lazaret(
      workspace({
        'stage.mjs': code,
        'lazaret.yaml': {
          source: { type: 'stdin' },
          stages: [{ module: 'stage.mjs', ...args }],
          sink: { type: 'stdout' },
        },
      }),
      ['run', '--json'],
      { input },
    )

  test('costs its own record and no more, and does not reach the log', async () => {
    const code = `
      const boom = () => { throw new Error('secret') }
      setTimeout(boom)
      export default ({ message }, { signal }) => new Promise((resolve) => {
        if (message === 'timer') return setTimeout(boom)
        if (message === 'listener') return signal.addEventListener('abort', boom)
        if (message === 'afterwards') setTimeout(boom, 10)
        resolve()
      })`
    const { status, stdout, stderr } = await runWith(code, 'timer\nlistener\nafterwards\nfine\n', { timeout: '1s' })
    expect(stderr.match(/a stage threw in a timer/g)).toHaveLength(4)
    expect(stderr).not.toContain('secret')
    expect([status, stdout]).toEqual([
      0,
      '{"message":"afterwards"}\n{"message":"fine"}\n{"read":4,"delivered":2,"dropped":0,"quarantined":2}\n',
    ])
  })

  test("still ends the process where it is not the stage's, after an interrupt too", async () => {
    const code = `
      const write = process.stdout.write
      process.stdout.write = function (...args) {
        process.nextTick(() => { throw new Error('in the sink') })
        return write.apply(this, args)
      }
      export default ({ message }) => { while (message === 'loop'); }`
    const { status, stderr } = await runWith(code, 'fine\nloop\n', { budget: '200ms' })
    expect([status, stderr]).toEqual([1, expect.stringContaining('in the sink')])
  })
})

test('a stage loads from a module, or says why it cannot', async () => {
  const dir = workspace({
    'tag.mjs': 'export default (doc, { options }) => { doc.tag = options.tag }',
    'empty.mjs': 'export const x = 1',
  })
  const load = (name) =>
    loadCustomStages([customStageOptions.parse({ module: `${dir}/${name}`, options: { tag: 'a' } })])
  const { docs } = await runTopology(new ListSource([{}]), [parse(), ...(await load('tag.mjs'))])
  expect(docs).toEqual([{ tag: 'a' }])
  await expect(load('empty.mjs')).rejects.toThrow('exports no stage')
  await expect(load('absent.mjs')).rejects.toThrow('there is no file')
})
