import { appendFileSync, copyFileSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { expect, test } from 'vitest'
import { until, workspace } from '../support/cli.js'
import { lines, read, startReading, texts } from './file-support.js'

async function following(first, options = {}) {
  const dir = workspace({ 'app.log': lines(first) })
  const run = startReading(dir, { follow: true, ...options })
  await run.has(first.length)
  return { dir, log: join(dir, 'app.log'), run }
}

async function expectExactly(run, messages) {
  await run.has(messages.length)
  await run.stop()
  expect(run.messages).toEqual(messages)
  expect(new Set(run.ids).size).toBe(messages.length)
}

const checkpointCount = (dir) => JSON.parse(readFileSync(join(dir, 'data/checkpoints.json'), 'utf8')).files.length

test('it waits for a file, and for the end of a line', async () => {
  const dir = workspace()
  const run = startReading(dir, { follow: true })
  await until(() => run.logged().includes('waiting for one'))
  writeFileSync(join(dir, 'app.log'), 'a\nhalf')
  await run.has(1)
  await sleep(250)
  appendFileSync(join(dir, 'app.log'), ' and half\nunfinished')
  await expectExactly(run, ['a', 'half and half'])
  expect((await read(dir)).messages).toEqual(['unfinished'])
})

test.each(['app.log', 'app.log*'])(
  '%s is followed through a rename, with what is written to the old file after it',
  async (path) => {
    const { dir, log, run } = await following(['same'], { path })
    renameSync(log, `${log}.1`)
    writeFileSync(log, 'same\n')
    await run.has(2)
    appendFileSync(`${log}.1`, 'late\n')
    await expectExactly(run, ['same', 'same', 'late'])
    expect((await read(dir, { path })).messages).toEqual([])
  },
)

test.each([
  ['app.log', 2],
  ['app.log', 50],
  ['app.log*', 2],
  ['app.log*', 50],
])('%s loses nothing to a copytruncate after %i lines', async (path, count) => {
  const { dir, log, run } = await following(texts('old', count), { path })
  writeFileSync(`${log}.1`, lines([...texts('old', count), 'unread']))
  writeFileSync(log, 'new\n')
  await run.has(count + 2)
  if (path !== 'app.log') await sleep(1100)
  await expectExactly(run, [...texts('old', count), 'unread', 'new'])
  expect((await read(dir, { path })).messages).toEqual([])
})

test('a file that is truncated and grows past its old size between two looks is read from its start', async () => {
  const { log, run } = await following(texts('old', 3))
  writeFileSync(log, lines(texts('new', 9)))
  await expectExactly(run, [...texts('old', 3), ...texts('new', 9)])
})

test('a file that has long been quiet is still seen to change, even at the same size', async () => {
  const { log, run } = await following(['old'])
  await sleep(3300)
  writeFileSync(log, 'new\n')
  await expectExactly(run, ['old', 'new'])
})

test('a file that is removed is read to its end, and so is its successor', async () => {
  const { log, run } = await following(['a'])
  appendFileSync(log, 'b\n')
  rmSync(log)
  writeFileSync(log, 'a\n')
  await expectExactly(run, ['a', 'b', 'a'])
})

test('files that come and go while the sink is down are all read, in order', async () => {
  const { dir, log, run } = await following(['first'])
  run.isStalled = true
  appendFileSync(log, lines(texts('backlog', 40_000)))
  await until(() => run.source.pausedFor > 0)
  for (const [n, text] of ['middle', 'last'].entries()) {
    renameSync(log, `${log}.gone`)
    writeFileSync(log, `${text}\n`)
    await until(() => checkpointCount(dir) === n + 2)
  }
  run.isStalled = false
  await expectExactly(run, ['first', ...texts('backlog', 40_000), 'middle', 'last'])
})

test('two copytruncates while the sink is down lose nothing', async () => {
  const { log, run } = await following(['first'])
  run.isStalled = true
  appendFileSync(log, lines(texts('backlog', 40_000)))
  await until(() => run.source.pausedFor > 0)
  copyFileSync(log, `${log}.2`)
  await sleep(20)
  writeFileSync(`${log}.1`, 'middle\n')
  writeFileSync(log, 'last\n')
  run.isStalled = false
  await expectExactly(run, ['first', ...texts('backlog', 40_000), 'middle', 'last'])
})

test('a multi-line record is complete once the file has been quiet', async () => {
  const dir = workspace({ 'app.log': 'one\n more\ntwo\n more\n' })
  await expectExactly(startReading(dir, { follow: true, multiline: { start: '^\\S', timeout: 50 } }), [
    'one\n more',
    'two\n more',
  ])
})
