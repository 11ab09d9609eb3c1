import { createServer } from 'node:http'
import { expect, it, onTestFinished } from 'vitest'
import { lazaret, workspace } from '../support/cli.js'

const docs = [{ _source: { n: '18' } }]
const toDouble = { processors: [{ convert: { field: 'n', type: 'double' } }] }
const ends = { source: { type: 'stdin' }, sink: { type: 'stdout' } }

it('answers each file on one line, and goes on after an invalid pipeline', async () => {
  const dir = workspace({
    'bad.json': { pipeline: { processors: [{ sett: {} }] }, docs },
    'good.json': `\ufeff${JSON.stringify({ pipeline: { processors: [{ pipeline: { name: 'numbers' } }] }, docs })}\r\n`,
    'named/numbers.json': toDouble,
  })
  const { status, stdout, jsonLines } = await lazaret(dir, [
    'simulate',
    '--pipelines',
    'named',
    'bad.json',
    'good.json',
  ])
  expect([status, jsonLines().length]).toEqual([0, 2])
  expect(jsonLines()[0].error.reason).toBe(
    'bad.json:5: pipeline.processors.0.sett: unsupported processor; did you mean "set"?',
  )
  expect(stdout).toContain('"_source":{"n":18.0}')
})

it('exits 2 for a file that it cannot read, after answering the others', async () => {
  const dir = workspace({ 'good.json': { pipeline: toDouble, docs } })
  const { status, jsonLines } = await lazaret(dir, ['simulate', 'absent.json', 'good.json'])
  expect([status, ...jsonLines().map((line) => Object.keys(line)[0])]).toEqual([2, 'error', 'docs'])
})

it("uses the config's pipeline and index for a request that has none", async () => {
  const dir = workspace({
    'lazaret.yaml': {
      ...ends,
      sink: { type: 'elasticsearch', url: 'http://127.0.0.1:9200', index: 'logs' },
      pipeline: 'main.json',
    },
    'main.json': toDouble,
    'docs.json': { docs },
  })
  const [response] = (await lazaret(dir, ['simulate', '--verbose', 'docs.json'])).jsonLines()
  expect(response.docs[0].processor_results).toMatchObject([
    { processor_type: 'convert', doc: { _index: 'logs', _ingest: { pipeline: 'main' } } },
  ])
})

it('is stopped by a broken config only when it was asked for', async () => {
  const dir = workspace({ 'lazaret.yaml': { ...ends, typo: 1 }, 'good.json': { pipeline: toDouble, docs } })
  expect(await lazaret(dir, ['simulate', 'good.json'])).toMatchObject({
    status: 0,
    stderr: expect.stringContaining('typo'),
  })
  expect(await lazaret(dir, ['simulate', '-c', 'lazaret.yaml', 'good.json'])).toMatchObject({ status: 2, stdout: '' })
})

async function faultyCluster(status) {
  const credentials = []
  const server = createServer((request, response) => {
    credentials.push(request.headers.authorization)
    response.writeHead(status, { 'content-type': 'text/html' }).end('<html>')
  })
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve))
  onTestFinished(() => void server.close())
  return { url: `http://127.0.0.1:${server.address().port}`, credentials }
}

it("compares with the sink's credentials only on the sink's cluster, and says what went wrong", async () => {
  const [own, other] = [await faultyCluster(401), await faultyCluster(200)]
  const sink = { type: 'elasticsearch', url: own.url, index: 'logs', api_key: 'secret' }
  const dir = workspace({ 'lazaret.yaml': { ...ends, sink }, 'good.json': { pipeline: toDouble, docs } })
  const compare = ({ url }) => lazaret(dir, ['simulate', '--compare', url, 'good.json'])
  expect(await compare(own)).toMatchObject({ status: 3, stderr: expect.stringContaining('answered 401') })
  expect(await compare(other)).toMatchObject({ status: 1, stderr: expect.stringContaining('no simulation') })
  expect([own.credentials, other.credentials]).toEqual([['ApiKey secret'], [undefined]])
})
