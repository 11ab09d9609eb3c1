import { execFileSync } from 'node:child_process'
import { readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs'
import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { lazaret, startLazaret, until, workspace } from '../support/cli.js'
import { BUSY, fakeCluster, refusal } from '../support/fake-cluster.js'
import { lines, texts } from './file-support.js'

const retry = { initial_backoff: '5ms', max_backoff: '20ms' }
const config = (source, { url }, sink = {}) => ({
  source,
  sink: { type: 'elasticsearch', url, index: 'main', ...sink },
  retry,
})
const indexed = (cluster) => [...cluster.docs.values()].map(({ message }) => message)

test('SIGKILL again and again under a flaky sink leaves each record in exactly one place', async () => {
  const all = texts('record', 12_000)
  const isBad = (text) => text.includes('77 ')
  let items = 0
  const cluster = await fakeCluster({
    onItem: ({ doc }) => (isBad(doc.message) ? refusal(400, 'mapper_parsing_exception') : ++items % 23 === 0 && BUSY),
    async onRequest({ number, apply }) {
      await new Promise((resolve) => setTimeout(resolve, 20 + (number % 4) * 10))
      if (number % 11 === 0) return { status: 503 }
      return number % 13 === 0 ? apply() && ((response) => response.destroy()) : undefined
    },
  })
  const dir = workspace({
    'app.log': lines(all),
    'lazaret.yaml': config({ type: 'file', path: 'app.log' }, cluster, { batch_records: 200 }),
  })
  for (const count of [1, 3000, 6500, 10_000]) {
    const { child, done } = startLazaret(dir, ['run'])
    await until(() => cluster.docs.size >= count)
    child.kill('SIGKILL')
    await done
  }
  const last = await lazaret(dir, ['run', '--json'])
  expect(last.status).toBe(0)
  expect(last.jsonLines().at(-1).read).toBeLessThan(all.length)
  expect(indexed(cluster).sort()).toEqual(all.filter((text) => !isBad(text)).sort())
  const letters = (await lazaret(dir, ['dlq', 'export'])).jsonLines()
  expect(letters.map(({ payload_base64 }) => atob(payload_base64)).sort()).toEqual(all.filter(isBad).sort())
})

test('a 401 on the second of three requests exits 3, with the position at the second record', async () => {
  const cluster = await fakeCluster({ onRequest: ({ number }) => (number === 2 ? { status: 401 } : undefined) })
  const dir = workspace({
    'app.log': 'a\nb\nc\n',
    'lazaret.yaml': config({ type: 'file', path: 'app.log' }, cluster, { batch_records: 1, concurrency: 1 }),
  })
  expect(await lazaret(dir, ['run'])).toMatchObject({
    status: 3,
    stderr: expect.stringContaining('refused the credentials'),
  })
  expect((await lazaret(dir, ['run'])).status).toBe(0)
  expect(cluster.requests.map(({ items }) => items[0].doc.message)).toEqual(['a', 'b', 'b', 'c'])
})

test('a record that is stuck at a crash is delivered again, though later ones had landed', async () => {
  const cluster = await fakeCluster({ onItem: ({ doc }) => doc.message === 'b' && BUSY })
  const dir = workspace({ 'app.log': 'a\nb\nc\n', 'lazaret.yaml': config({ type: 'file', path: 'app.log' }, cluster) })
  const { child, done } = startLazaret(dir, ['run'])
  await until(
    () =>
      cluster.docs.size === 2 && readFileSync(join(dir, '.lazaret/checkpoints.json'), 'utf8').includes('"offset":2'),
  )
  child.kill('SIGKILL')
  await done
  cluster.onItem = () => undefined
  expect((await lazaret(dir, ['run', '--json'])).jsonLines().at(-1).read).toBe(2)
  expect(indexed(cluster)).toEqual(['a', 'c', 'b'])
})

test('standard input gives each run its own ids, and SIGTERM delivers all that it has taken', async () => {
  const cluster = await fakeCluster()
  const dir = workspace({ 'lazaret.yaml': config({ type: 'stdin' }, cluster) })
  await lazaret(dir, ['run'], { input: 'a\n' })
  const { child, done, output } = startLazaret(dir, ['run'])
  cluster.onRequest = () => until(() => output.stderr.includes('draining')).then(() => {})
  child.stdin.write('a\nunfinished')
  await until(() => cluster.requests.length === 2)
  child.kill('SIGTERM')
  expect((await done).status).toBe(0)
  expect(indexed(cluster).sort()).toEqual(['a', 'a', 'unfinished'])
})

test.skipIf(process.platform === 'win32')(
  'a named pipe is read until its writer leaves, or across writers when followed',
  async () => {
    const cluster = await fakeCluster()
    const dir = workspace()
    execFileSync('mkfifo', [join(dir, 'pipe')])
    const args = ['run', '--input', 'pipe', '--output', cluster.url, '--index', 'main']
    const [once] = await Promise.all([lazaret(dir, args), writeFile(join(dir, 'pipe'), 'a\n')])
    const { child, done } = startLazaret(dir, [...args, '--follow'])
    for (const [i, text] of ['b\n', 'c\n'].entries()) {
      await writeFile(join(dir, 'pipe'), text)
      await until(() => cluster.docs.size === i + 2)
    }
    child.kill('SIGTERM')
    expect([once.status, (await done).status, indexed(cluster)]).toEqual([0, 0, ['a', 'b', 'c']])
  },
)

test('an output file that is also an input is refused, under any name', async () => {
  const dir = workspace({ 'app.log': 'a\n' })
  symlinkSync('app.log', join(dir, 'out.json'))
  const { status, stderr } = await lazaret(dir, ['run', '--input', '*.log', '--output', 'out.json'])
  expect([status, readFileSync(join(dir, 'app.log'), 'utf8')]).toEqual([2, 'a\n'])
  expect(stderr).toMatch(/output/)
})

test('all that a run keeps of the records is for its owner only', async () => {
  const source = { type: 'file', path: 'app.log', format: 'json', max_record_size: '1kb' }
  const dir = workspace({
    'app.log': `broken\n${'x'.repeat(5000)}`,
    'lazaret.yaml': { source, sink: { type: 'stdout' } },
  })
  await lazaret(dir, ['run'])
  const kept = readdirSync(join(dir, '.lazaret'), { recursive: true }).filter((name) => !name.endsWith('.lock'))
  expect(kept.filter((name) => /\.(blob|jsonl|json)$/.test(name))).toHaveLength(3)
  expect(['', ...kept].filter((name) => statSync(join(dir, '.lazaret', name)).mode & 0o077)).toEqual([])
})
