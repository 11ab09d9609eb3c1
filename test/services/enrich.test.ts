import { randomUUID } from 'node:crypto'
import { expect, it, onTestFinished, vi } from 'vitest'
import { livePipeline } from '../support/live-pipeline.js'
import { runProcessors } from '../support/pipeline.js'

const url = process.env.OPENSEARCH_URL

async function call(method, path, body = undefined) {
  const response = await fetch(`${url}/${path}`, { method, body, headers: { 'content-type': 'application/json' } })
  return response.json()
}

async function fill(index, rows) {
  const { errors } = await call(
    'POST',
    `${index}/_bulk?refresh=true`,
    rows.map((row) => `{"index":{}}\n${row}\n`).join(''),
  )
  expect(errors).toBe(false)
}

async function newIndex(properties, rows) {
  const index = `enrich-${randomUUID()}`
  onTestFinished(() => call('DELETE', index))
  await call('PUT', index, JSON.stringify({ mappings: { properties } }))
  await fill(index, rows)
  return index
}

const enriching = (policy, resources = {}) =>
  livePipeline([{ enrich: { field: 'k', target_field: 't', policy: { cluster: { url }, ...policy } } }], resources)

it('loads every page of an index, with longs exact', async () => {
  const rows = Array.from(
    { length: 2500 },
    (_, i) => `{"user":{"id":${i}},"big":${9007199254740993n + BigInt(i)},"other":1}`,
  )
  const run = await enriching({ index: await newIndex({}, rows), match_field: 'user.id', enrich_fields: ['big'] })
  expect(rows.every((_, k) => run({ k }).t !== undefined)).toBe(true)
  expect(run({ k: 2498 }).t).toEqual({ user: { id: 2498 }, big: 9007199254743491n })
})

it('reads range fields, and only the rows that the query selects', async () => {
  const index = await newIndex({ net: { type: 'ip_range' } }, [
    '{"net":"10.0.0.0/8","live":false}',
    '{"net":"10.1.0.0/16","live":true}',
    '{"net":{"gte":"192.0.2.1","lt":"192.0.2.9"},"live":true}',
  ])
  const run = await enriching({ index, type: 'range', match_field: 'net', query: { term: { live: true } } })
  const found = ['10.1.2.3', '10.2.0.0', '192.0.2.8', '192.0.2.9'].map((k) => run({ k }).t?.live)
  expect(found).toEqual([true, undefined, true, undefined])
})

it('sees new rows, and keeps its table when the index goes away', async () => {
  const log = { warn: vi.fn() }
  const index = await newIndex({}, ['{"id":"a"}'])
  const run = await enriching({ index, match_field: 'id', refresh: '100ms' }, { log })
  await fill(index, ['{"id":"b"}'])
  await vi.waitFor(() => expect(run({ k: 'b' }).t).toEqual({ id: 'b' }), 60_000)
  await call('DELETE', index)
  await vi.waitFor(() => expect(log.warn.mock.lastCall[0].reason).toMatch(/index_not_found/), 60_000)
  expect(run({ k: 'b' }).t).toEqual({ id: 'b' })
})

it('does not start without its index', async () => {
  await expect(enriching({ index: `none-${randomUUID()}`, match_field: 'id' })).rejects.toThrow(/404 \(index_not_found/)
})

it.each([
  ['M', 'yyyy-MM-dd', '2024-12-01'],
  ['d', 'YYYY.MM.dd', '2024.12.31'],
  ['w', 'YYYY.ww', '2025.01'],
])('the server resolves a date_index_name rounded to %s as %s', async (date_rounding, index_name_format, expected) => {
  const prefix = `dated-${randomUUID()}-`
  const options = { field: 'f', index_name_prefix: prefix, date_rounding, index_name_format, timezone: 'Asia/Tokyo' }
  const { record } = runProcessors([{ date_index_name: options }], { f: '2024-12-30T20:00:00.000Z' })
  const { items } = await call('POST', '_bulk', `${JSON.stringify({ index: { _index: record.index } })}\n{}\n`)
  await call('DELETE', encodeURIComponent(items[0].index._index))
  expect(items[0].index._index).toBe(prefix + expected)
})
