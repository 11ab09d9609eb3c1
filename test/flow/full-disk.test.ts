import { readdirSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { pipeline } from 'node:stream/promises'
import { expect, onTestFinished, test, vi } from 'vitest'
import { fileDeadLetters, fileSink, fileSource, parse } from '../../src/index.js'
import { AppendFile } from '../../src/support/append-file.js'
import { until, workspace } from '../support/cli.js'
import { recordingLog } from '../support/topology.js'

/** Writes to a path that holds `disk.fullAt` fail, after half of their bytes where that can happen. */
const disk = vi.hoisted(() => ({ fullAt: undefined }))

vi.mock('node:fs/promises', async (original) => {
  const fs = await original()
  const unlessFull =
    (path, write, writeHalf = async () => {}) =>
    async (...args) => {
      if (disk.fullAt === undefined || !path.includes(disk.fullAt)) return write(...args)
      await writeHalf(...args)
      throw Object.assign(new Error('no space left on device'), { code: 'ENOSPC' })
    }
  async function open(path, ...rest) {
    const handle = await fs.open(path, ...rest)
    const append = handle.appendFile.bind(handle)
    handle.appendFile = unlessFull(path, append, (bytes) => append(bytes.slice(0, bytes.length / 2)))
    handle.write = unlessFull(path, handle.write.bind(handle))
    return handle
  }
  return { ...fs, open, writeFile: (path, ...rest) => unlessFull(path, fs.writeFile)(path, ...rest) }
})

function fill(place) {
  disk.fullAt = place
  onTestFinished(() => {
    disk.fullAt = undefined
  })
}

const jsonLines = (path) =>
  readFileSync(path, 'utf8')
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line))

test.each(['dead-letters', 'out.jsonl', 'checkpoints.json', 'blobs'])(
  'a full disk under %s pauses the source, and loses nothing',
  async (place) => {
    const count = 12_000
    const line = (n) =>
      n === 6000 ? 'x'.repeat(1_200_000) : n % 20 === 0 ? `broken ${n}` : JSON.stringify({ n, pad: '.'.repeat(400) })
    const dir = workspace({ 'app.log': Array.from({ length: count }, (_, n) => `${line(n)}\n`).join('') })
    const [log, data_dir] = [recordingLog(), join(dir, 'data')]
    const source = fileSource({ path: join(dir, 'app.log'), format: 'json', max_record_size: '1mb', data_dir, log })
    source.sideOutput.pipe(fileDeadLetters({ data_dir }))
    source.once('data', () => {
      fill(place)
      // Checkpoints are saved on a timer, which a quick run could beat.
      source.hold('the test')
      if (place !== 'checkpoints.json') source.release('the test')
    })
    const done = pipeline(source, parse(), fileSink({ path: join(dir, 'out.jsonl') }))

    await until(() =>
      log.lines.some(({ message }) => /the disk that holds .* is full; the source is paused/.test(message)),
    )
    source.release('the test')
    if (place !== 'blobs') await until(() => source.pausedFor > 100)
    expect(source.totals.read).toBeLessThan(count)
    disk.fullAt = undefined
    await done

    expect(source.totals).toEqual({ read: count, delivered: 11_400, dropped: 0, quarantined: 600 })
    expect(jsonLines(join(dir, 'out.jsonl')).map(({ n }) => n)).toEqual(
      [...Array(count).keys()].filter((n) => n % 20 !== 0),
    )
    const inFolder = (name) => readdirSync(join(data_dir, name)).map((file) => join(data_dir, name, file))
    expect(inFolder('dead-letters').flatMap(jsonLines)).toHaveLength(600)
    expect(inFolder('blobs').map((path) => readFileSync(path, 'utf8') === line(6000))).toEqual([true])
    expect(log.lines.at(-1).message).toMatch(/is back/)
  },
)

test('an append that fails leaves nothing behind, and a file that was removed to make room is made again', async () => {
  const path = join(workspace({ out: 'torn' }), 'out')
  const file = new AppendFile(path)
  await file.append(Buffer.from('one\n'))
  fill('out')
  await expect(file.append(Buffer.from('two\n'))).rejects.toThrow('is full')
  await file.close()
  expect(readFileSync(path, 'utf8')).toBe('torn\none\n')
  disk.fullAt = undefined
  await file.append(Buffer.from('two\n'))
  rmSync(path)
  await file.append(Buffer.from('three\n'))
  await file.close()
  expect(readFileSync(path, 'utf8')).toBe('three\n')
})
