import { mkdtempSync, renameSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import fc from 'fast-check'
import { afterAll, describe, expect, it, vi } from 'vitest'
import { enrichOptions } from '../../src/enrich/options.js'
import { RangeIndex } from '../../src/enrich/ranges.js'
import { LazaretError } from '../../src/support/errors.js'
import { livePipeline } from '../support/live-pipeline.js'

const directory = mkdtempSync(join(tmpdir(), 'lazaret-enrich-'))
afterAll(() => rmSync(directory, { recursive: true }))

function save(name, content) {
  writeFileSync(join(directory, 'next'), content)
  renameSync(join(directory, 'next'), join(directory, name))
  return join(directory, name)
}

/** Gives what a key is enriched with, or the failure's code. */
async function enricher(name, content, policy = {}, options = {}, log = { warn() {} }) {
  const enrich = enrichOptions.parse({ p: { file: save(name, content), match_field: 'id', ...policy } })
  const run = await livePipeline([{ enrich: { policy_name: 'p', field: 'k', target_field: 't', ...options } }], {
    enrich,
    log,
  })
  return (k, rest = {}) => {
    const result = run({ k, ...rest })
    return typeof result === 'string' ? result : result.t
  }
}

const jsonLines = (...rows) => rows.map((row) => JSON.stringify(row)).join('\n')

describe('match', () => {
  const table = jsonLines({ id: 7, n: 'a', x: 1 }, { id: ['7', 'b'], n: 'b' }, { n: 'keyless' }, { id: 'c', n: 'c' })

  it('copies the first row, or up to max_matches', async () => {
    const one = await enricher('a.jsonl', table, { enrich_fields: ['n'] })
    expect([one('7'), one('none'), one(null)]).toEqual([{ id: 7, n: 'a' }, undefined, 'MissingField'])
    const many = await enricher('a.jsonl', table, {}, { max_matches: 2 })
    expect([7, ['c', 'b'], 'c'].map((key) => many(key).map(({ n }) => n))).toEqual([['a', 'b'], ['b', 'c'], ['c']])
  })

  it('fails a key of the wrong type, and a miss where a match is required', async () => {
    const find = await enricher('b.csv', 'id,n\n007,a', { key_type: 'long', required: true })
    expect([7, 'seven', 7.5, {}, 8].map((key) => find(key))).toEqual([
      { id: '007', n: 'a' },
      'InvalidEnrichKey',
      'InvalidEnrichKey',
      'InvalidEnrichKey',
      'NoEnrichMatch',
    ])
  })

  it('does not load an empty table in silence', async () => {
    const log = { warn: vi.fn() }
    await enricher('none.csv', 'id,n\n', {}, {}, log)
    expect(log.warn.mock.calls).toEqual([[{ policy: 'p' }, expect.stringContaining('has no rows')]])
    await expect(enricher('none.csv', 'id,n\n', { required: true })).rejects.toThrow('every record would fail')
  })

  it('keeps a target that is there when override is off', async () => {
    expect((await enricher('a.jsonl', table, {}, { override: false }))(7, { t: 'mine' })).toBe('mine')
  })

  it('takes an inline policy, keeps longs exact and gives each record its own copy', async () => {
    const policy = {
      file: save('c.jsonl', '{"id":9007199254740992,"l":[0]}\n{"id":9007199254740993,"l":[1]}'),
      match_field: 'id',
    }
    const run = await livePipeline([
      { enrich: { policy, field: 'k', target_field: 't' } },
      { append: { field: 't.l', value: 2 } },
    ])
    for (const _ of [1, 2]) expect(run('{"k":9007199254740993}').t).toEqual({ id: 9007199254740993n, l: [1, 2] })
  })

  it('refuses a policy that is not there', async () => {
    await expect(enricher('a.jsonl', table, {}, { policy_name: 'q' })).rejects.toThrow(/did you mean "p"/)
  })
})

describe('range', () => {
  it.each([
    [
      'id,n\n10.0.0.0/8,a\n192.0.2.5-192.0.2.9,b\n2001:db8::/32,c',
      { '10.255.0.1': 'a', '192.0.2.9': 'b', '192.0.2.10': undefined, '2001:db8::1': 'c' },
    ],
    ['id,n\n-5--1,a\n0-9.5,b\n100..,c', { '-5': 'a', 9.5: 'b', 10: undefined, 1e9: 'c' }],
    ['id.gte,id.lt,n\n0,10,a\n10,,b', { 0: 'a', 10: 'b', '-1': undefined }],
    [
      'id,n\n2024-01-01..2024-01-31,a\n2024-02-01,b',
      { '2024-01-31T23:59:59Z': 'a', '2024-01-31T23:00:00-02:00': 'b', 1704067200000: 'a' },
    ],
  ])('finds rows in %j', async (table, expected) => {
    const find = await enricher('r.csv', table, { type: 'range' })
    expect(Object.keys(expected).map((key) => find(key)?.n)).toEqual(Object.values(expected))
    expect(find('word')).toBe('InvalidEnrichKey')
  })

  it('finds what a scan of all the ranges would', () => {
    const range = fc.tuple(fc.nat(40), fc.nat(15), fc.boolean(), fc.boolean())
    const property = fc.property(fc.array(range, { maxLength: 60, size: 'max' }), fc.nat(60), (tuples, key) => {
      const ranges = tuples.map(([low, size, holdsLow, holdsHigh], row) => ({
        low,
        high: low + size,
        holdsLow,
        holdsHigh,
        row,
      }))
      const scanned = ranges.filter(
        (r) => (r.holdsLow ? key >= r.low : key > r.low) && (r.holdsHigh ? key <= r.high : key < r.high),
      )
      expect(new RangeIndex([...ranges]).holding(key).sort((a, b) => a.row - b.row)).toEqual(scanned)
    })
    fc.assert(property, { seed: 9, numRuns: 500 })
  })
})

describe('CSV', () => {
  it.each([
    'id,site.city\n1,"Köln, Süd"',
    '\ufeffid;site.city\r\n1;Köln, Süd\r\n;\r\n\r\n',
    'sep=;\r\nid;site.city;;\r\n\r\n1;Köln, Süd;;\r\n',
    'ID,site.city\n1,"Köln, Süd"',
    'Sites, May\n\n id , site.city \n 1 , "Köln, Süd" \n',
    '"id"\t"site.city"\r"1"\t"Köln, Süd"\r',
  ])('reads %j', async (content) => {
    expect((await enricher('s.csv', content))(1)).toEqual({ id: '1', site: { city: 'Köln, Süd' } })
  })

  it('keeps __proto__ as data', async () => {
    expect(Object.keys((await enricher('s.csv', 'id,__proto__.x\n1,y'))(1))).toEqual(['id', '__proto__'])
    expect({}.x).toBeUndefined()
  })

  it.each([
    ['uid,n\n1,a', /no column "id"; did you mean "uid"/],
    ['id,n,n\n1,a,b', /two columns "n"/],
    ['id,n\n1,a,b', /row 2 has more cells/],
    ['id,n\n1,"a', /quote is out of place/],
    ['', /no header row/],
    [Buffer.from('id,n\n1,Köln', 'latin1'), /not UTF-8/],
  ])('names the cause for %j', async (content, message) => {
    await expect(enricher('s.csv', content)).rejects.toThrow(message)
  })

  it('loads or refuses random files, and never crashes', async () => {
    const junk = fc.string({ unit: fc.constantFrom(...',;"\n\r .-/1\0', 'id', '..', '::'), maxLength: 30 })
    for (const [i, body] of fc.sample(junk, { seed: 9, numRuns: 200 }).entries()) {
      const outcome = await enricher('j.csv', `id,n\n${body}`, { type: i % 2 ? 'range' : 'match' }).catch(
        (error) => error,
      )
      if (typeof outcome === 'function') outcome('1')
      else
        expect([outcome instanceof LazaretError, outcome.message]).toEqual([
          true,
          expect.stringMatching(/j\.csv: [^;]+; /),
        ])
    }
  })
})

it('refreshes in the background, and keeps the last good table', async () => {
  const log = { warn: vi.fn() }
  const find = await enricher('live.csv', 'id,n\n1,old', { refresh: '10ms' }, {}, log)
  for (const [content, reason] of [
    ['id,n\n1,"secret', /quote/],
    ['id,n\n', /empty/],
  ]) {
    save('live.csv', content)
    await vi.waitFor(() => expect(log.warn.mock.lastCall[0].reason).toMatch(reason), 20_000)
    expect(find(1).n).toBe('old')
  }
  expect(JSON.stringify(log.warn.mock.calls)).not.toContain('secret')
  save('live.csv', 'id,n\n1,new')
  await vi.waitFor(() => expect(find(1).n).toBe('new'), 20_000)
})
