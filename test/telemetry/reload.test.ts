import { expect, test } from 'vitest'
import { FileDeadLetterReader } from '../../src/dead-letters/file-reader.js'
import { until, writeFiles } from '../support/cli.js'
import { good, NUMBERS, poison, startRun } from '../support/telemetry.js'

const stamping = (version) => ({
  version,
  processors: [...NUMBERS.processors, { set: { field: 'v', value: version } }],
})

async function lettersOf(dir) {
  const letters = []
  const positions = { load: async () => new Map(), save: async () => {}, forget: async () => {} }
  const reader = new FileDeadLetterReader(`${dir}/.lazaret`, positions)
  await reader.read(async (batch) => void letters.push(...batch), { follow: false })
  return letters
}

test('a bad record, a reload and another bad record give two dead letters, each with its pipeline version', async () => {
  const run = await startRun()
  run.feed(poison(1))
  await run.settled(1)
  writeFiles(run.dir, { 'numbers.json': stamping(2) })
  const { previous, version } = await run.reload()
  run.feed(poison(1))
  await run.settled(2)
  expect(await run.metric('lazaret_processor_failures_total', { tag: 'number' })).toBe(2)
  expect(await run.metric('lazaret_pipeline_info')).toBe(1)
  expect(await run.metric('lazaret_pipeline_info', { version })).toBe(1)
  await run.stop()
  expect([previous, version]).toEqual([expect.stringMatching(/^1-/), expect.stringMatching(/^2-/)])
  expect((await lettersOf(run.dir)).map(({ pipeline }) => pipeline.version)).toEqual([previous, version])
})

test('reloads under load lose, repeat and reorder nothing, and the counts carry on', async () => {
  const run = await startRun({}, { 'numbers.json': stamping(1) })
  let fed = 0
  for (let version = 2; version <= 8; version++) {
    run.feed(Array.from({ length: 20_000 }, () => ({ n: String(fed++) })))
    await run.settled(fed - 19_999)
    writeFiles(run.dir, { 'numbers.json': stamping(version) })
    await run.reload()
  }
  await run.settled(fed)
  expect(await run.metric('lazaret_processor_records_total', { tag: 'number' })).toBe(fed)
  expect(await run.stop()).toMatchObject({ read: fed, delivered: fed })
  const docs = run.docs()
  expect(docs.length).toBe(fed)
  expect(docs.findIndex(({ n, v }, i) => n !== i || v < (docs[i - 1]?.v ?? 1))).toBe(-1)
  expect(new Set(docs.map(({ v }) => v)).size).toBeGreaterThanOrEqual(7)
})

test.each([
  ['a wrong processor', { 'numbers.json': { processors: [{ sett: {} }] } }, /numbers.json:\d+.*did you mean "set"/],
  ['half a file', { 'numbers.json': '{"processors": [' }, /numbers.json:1/],
  ['a broken config', { 'lazaret.yaml': 'source: [' }, /lazaret.yaml:1/],
  ['a failing fixture', { 'numbers.json': { processors: [] } }, /fixtures.yaml/],
])('%s is refused, and the old version runs on', async (_name, files, reason) => {
  const fixtures = [{ input: '{"n":"7"}', expect: { n: 7 } }]
  const run = await startRun({ fixtures: 'fixtures.yaml' }, { 'numbers.json': stamping(1), 'fixtures.yaml': fixtures })
  writeFiles(run.dir, files)
  expect(await run.reload()).toMatchObject({ reload: 'refused', msg: expect.stringMatching(reason) })
  run.feed(good(1))
  await run.settled(1)
  expect(await run.metric('lazaret_reload_refused')).toBe(1)

  writeFiles(run.dir, { 'lazaret.yaml': run.config, 'numbers.json': stamping(2) })
  expect(await run.reload()).toMatchObject({ reload: 'applied' })
  run.feed(good(1))
  await run.settled(2)
  expect(run.docs().map(({ v }) => v)).toEqual([1, 2])
  expect(await run.metric('lazaret_reload_refused')).toBe(0)
  expect(await run.metric('lazaret_reloads_total', { result: 'refused' })).toBe(1)
  expect(await run.metric('lazaret_reloads_total', { result: 'applied' })).toBe(1)
  // The fixtures are not traffic.
  expect(await run.metric('lazaret_pipeline_records_total')).toBe(2)
})

test('partner rules and enrich tables are read again, and a table stays fresh after its fixtures have run', async () => {
  const teams = { file: 'teams.csv', match_field: 'tenant', enrich_fields: ['team'], refresh: '100ms' }
  const run = await startRun(
    { tenant_field: 'tenant', validate: { partners: 'partners.yaml' }, enrich: { teams }, fixtures: 'fixtures.yaml' },
    {
      'numbers.json': { processors: [{ enrich: { policy_name: 'teams', field: 'tenant', target_field: 'of' } }] },
      'partners.yaml': { acme: { required: 'serial' } },
      'teams.csv': 'tenant,team\nacme,red\n',
      'fixtures.yaml': [{ input: '{"tenant":"acme"}', expect: { 'of.team': 'blue' } }],
    },
  )
  run.feed([{ tenant: 'acme' }, { tenant: 'acme', serial: 1 }])
  await run.settled(2)
  writeFiles(run.dir, { 'partners.yaml': { acme: {} }, 'teams.csv': 'tenant,team\nacme,blue\n' })
  expect(await run.reload()).toMatchObject({ reload: 'applied' })
  run.feed([{ tenant: 'acme' }])
  await run.settled(3)
  expect(run.docs().map(({ of }) => of.team)).toEqual(['red', 'blue'])

  writeFiles(run.dir, { 'teams.csv': 'tenant,team\nacme,green\n' })
  await until(() => {
    run.feed([{ tenant: 'acme' }])
    return run.docs().at(-1).of.team === 'green'
  })
})

test('a change to another key is reported as needing a restart, and the rest is applied', async () => {
  const run = await startRun()
  const changed = { ...run.config, pipeline: 'next.json', sink: { type: 'stdout' } }
  writeFiles(run.dir, { 'lazaret.yaml': changed, 'next.json': stamping(5) })
  await run.reload()
  run.feed(good(1))
  await run.settled(1)
  expect(run.docs()).toEqual([{ n: 0, v: 5 }])
  expect(run.logs().flatMap(({ keys }) => keys ?? [])).toEqual(['sink'])
})
