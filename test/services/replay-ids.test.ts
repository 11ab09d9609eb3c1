import { createServer } from 'node:http'
import { expect, it, onTestFinished } from 'vitest'
import { importLetters } from '../../src/recovery/store/import.js'
import { auditTrail } from '../../src/recovery/store/journal.js'
import { writeFiles } from '../support/cli.js'
import { uniqueName } from '../support/kafka.js'
import { letter } from '../support/recovery.js'
import { afterFailures, BROKEN, FIXED, numbered } from '../support/replay.js'

const url = process.env.OPENSEARCH_URL
const RESCUING = { ...BROKEN, on_failure: [{ set: { field: 'rescued', value: true } }] }
const TIME = { '@timestamp': '2026-09-11T08:00:00Z' }

async function ask(method, path, body = undefined) {
  const headers = { 'content-type': 'application/json' }
  return (await fetch(`${url}/${path}`, { method, headers, body: body && JSON.stringify(body) })).json()
}

async function docsIn(index) {
  await ask('POST', `${index}/_refresh`)
  const { hits } = await ask('GET', `${index}/_search?size=10000&sort=n`)
  return hits.hits.map(({ _source }) => _source)
}

async function newTarget(kind = 'index') {
  const name = uniqueName('replay')
  const body = { settings: { number_of_replicas: 0 }, mappings: { properties: { n: { type: 'long' } } } }
  onTestFinished(async () => {
    for (const path of [`_data_stream/${name}`, `_index_template/${name}`, `${name}*`]) await ask('DELETE', path)
  })
  if (kind === 'index') await ask('PUT', name, body)
  if (kind === 'data stream')
    await ask('PUT', `_index_template/${name}`, { index_patterns: [name], data_stream: {}, template: body })
  if (kind === 'alias')
    for (const n of [1, 2])
      await ask('PUT', `${name}-${n}`, { ...body, aliases: { [name]: { is_write_index: n === 2 } } })
  return name
}

const into = (index, records, { sink = {}, ...keys } = {}) =>
  afterFailures(records, { id_field: 'id', sink: { type: 'elasticsearch', url, index, ...sink }, ...keys })

/** The cluster behind a proxy. `refuse` may give a status in place of its answer. */
async function behindProxy(refuse) {
  const server = createServer(async (request, response) => {
    const body = Buffer.concat(await request.toArray())
    const status = refuse(request.url)
    if (status) return response.writeHead(status).end()
    const init = { method: request.method, headers: { 'content-type': request.headers['content-type'] } }
    const answer = await fetch(url + request.url, { ...init, body: body.length > 0 ? body : undefined })
    response.writeHead(answer.status, { 'content-type': 'application/json' }).end(await answer.text())
  })
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve))
  onTestFinished(() => void server.close().closeAllConnections())
  return `http://127.0.0.1:${server.address().port}`
}

const KINDS = ['index', 'alias', 'data stream']

it.each(KINDS)("leaves another's document in the %s until an audited overwrite", async (kind) => {
  const index = await newTarget(kind)
  const newer = { id: 'a', n: 2, bad: false, ...TIME }
  const { recovery, replay, dryRun, records, cli } = await into(index, [{ id: 'a', n: 1, ...TIME }, newer])
  const [{ id, group }] = await records()
  expect(await dryRun()).toMatchObject({ replayed: 0, failed: 1, held: 1 })
  expect(await replay()).toMatchObject({ replayed: 0, failed: 1, held: 1 })
  expect(await docsIn(index)).toEqual([newer])
  expect((await cli('dlq', 'show', id)).stdout).toContain('--overwrite')
  expect(await replay({ filter: { groups: [group] }, overwrite: true })).toMatchObject({ replayed: 1, overwritten: 1 })
  expect(await docsIn(index)).toMatchObject([{ n: 1, fixed: true }])
  expect((await auditTrail(recovery.store, id)).slice(-2)).toMatchObject([
    { action: 'overwrite' },
    { outcome: 'overwritten' },
  ])
})

it.each(KINDS)('replaces its own rescued copy in the %s, by its own id or a derived one', async (kind) => {
  const index = await newTarget(kind)
  const inputs = [
    { id: 'a', n: 1, ...TIME },
    { n: 2, ...TIME },
  ]
  const { replay } = await into(index, inputs, { broken: RESCUING })
  expect(await docsIn(index)).toMatchObject([{ rescued: true }, { rescued: true }])
  expect(await replay()).toMatchObject({ replayed: 2, overwritten: 0 })
  expect(await docsIn(index)).toEqual(inputs.map((input) => ({ ...input, fixed: true })))
})

it('leaves one document when the data stream has rolled over since the copy', async () => {
  const index = await newTarget('data stream')
  const { replay } = await into(index, [{ id: 'a', n: 1, ...TIME }], { broken: RESCUING })
  await ask('POST', `${index}/_rollover`)
  await replay()
  expect(await docsIn(index)).toEqual([{ id: 'a', n: 1, ...TIME, fixed: true }])
})

it('does not take a later write for its copy', async () => {
  const index = await newTarget()
  const { replay } = await into(index, [{ id: 'a', n: 1 }], { broken: RESCUING })
  await ask('PUT', `${index}/_doc/a`, { n: 2 })
  expect(await replay()).toMatchObject({ held: 1 })
  expect(await docsIn(index)).toEqual([{ n: 2 }])
})

it('keeps its write in an index that was made again, where sequence numbers start again', async () => {
  const index = await newTarget()
  const { replay } = await into(index, [{ id: 'a', n: 1 }], { broken: RESCUING })
  await ask('DELETE', index)
  await replay()
  expect(await docsIn(index)).toMatchObject([{ fixed: true }])
})

it('removes a copy from a failure index only after the good write', async () => {
  const [index, failures] = [await newTarget(), await newTarget()]
  await ask('PUT', `${index}/_mapping`, { properties: { size: { type: 'long' } } })
  const broken = { ...BROKEN, on_failure: [{ set: { field: '_index', value: failures } }] }
  const { replay } = await into(index, [{ id: 'a', n: 1 }, { n: 2 }, { id: 'c', n: 3, size: 'large' }], { broken })
  expect(await replay()).toMatchObject({ replayed: 2, failed: 1, causes: [{ failure_class: 'REJECTED' }] })
  expect(await docsIn(index)).toMatchObject([{ n: 1 }, { n: 2 }])
  expect(await docsIn(failures)).toMatchObject([{ n: 3 }])
})

it.each([
  ['alone', ({ replay }) => replay()],
  ['two at once', ({ replay }) => Promise.all([replay({ rate: 1500 }), replay({ rate: 1000 })])],
  ['after a crash', ({ crash, replay }) => crash().then(() => replay())],
])('leaves the last record for each id, %s', async (_, run) => {
  const index = await newTarget()
  const inputs = numbered(2500, (n) => ({ id: `id-${n % 5}` }))
  const project = await into(index, inputs)
  await run(project)
  expect((await docsIn(index)).map(({ n }) => n)).toEqual([2495, 2496, 2497, 2498, 2499])
  expect(await project.records({ states: ['REPLAYED'] })).toHaveLength(2500)
})

it("leaves the last record where its copy has replaced an earlier record's", async () => {
  const index = await newTarget()
  const { replay, dryRun } = await into(
    index,
    numbered(3, () => ({ id: 'a' })),
    { broken: RESCUING },
  )
  expect(await dryRun()).toMatchObject({ replayed: 3, failed: 0 })
  expect(await replay()).toMatchObject({ replayed: 3, failed: 0 })
  expect(await docsIn(index)).toEqual([{ id: 'a', n: 2, fixed: true }])
})

it.each(KINDS)('knows its own write to the %s after a crash, though the pipeline has changed', async (kind) => {
  const index = await newTarget(kind)
  const { dir, crash, replay } = await into(index, [{ id: 'a', n: 1, ...TIME }])
  await crash()
  writeFiles(dir, { 'pipeline.json': { processors: [...FIXED.processors, { set: { field: 'later', value: 1 } }] } })
  expect(await replay()).toMatchObject({ replayed: 1, overwritten: 0 })
  expect(await docsIn(index)).toMatchObject([{ later: 1 }])
})

it('keeps deletes in order, and deletes no document of another', async () => {
  const index = await newTarget()
  const { recovery, replay } = await into(index, [{ id: 'c', n: 9, bad: false }])
  const steps = ['index a', 'delete a', 'delete b', 'index b', 'delete c'].map((step) => step.split(' '))
  const letterOf = ([action, id], n) =>
    letter(n, { format: 'json', payload: Buffer.from(`{"n":${n}}`), requested: { action, id } })
  await importLetters(recovery.store, steps.map(letterOf))
  expect(await replay()).toMatchObject({ replayed: 4, held: 1 })
  expect((await docsIn(index)).map(({ n }) => n)).toEqual([3, 9])
})

it('does not count a held id as delivered because the request was retried', async () => {
  const index = await newTarget()
  let requests = 0
  const sink = { url: await behindProxy(() => requests++ === 0 && 502) }
  const { replay } = await into(
    index,
    [
      { id: 'a', n: 1 },
      { id: 'b', n: 2 },
    ],
    { sink },
  )
  await ask('PUT', `${index}/_doc/a`, { n: 0 })
  expect(await replay()).toMatchObject({ replayed: 1, held: 1 })
})

it('stays safe with credentials that may only write', async () => {
  const index = await newTarget()
  const sink = { url: await behindProxy((path) => !path.startsWith('/_bulk') && 403) }
  const { replay } = await into(
    index,
    [
      { id: 'a', n: 1 },
      { id: 'b', n: 2 },
    ],
    { sink, broken: RESCUING },
  )
  await ask('PUT', `${index}/_doc/b`, { n: 3 })
  expect(await replay()).toMatchObject({ replayed: 1, held: 1 })
  expect(await docsIn(index)).toEqual([{ id: 'a', n: 1, fixed: true }, { n: 3 }])
  expect(await replay({ overwrite: true })).toMatchObject({ overwritten: 1 })
  expect(await docsIn(index)).toMatchObject([{ n: 1 }, { n: 2, fixed: true }])
})
