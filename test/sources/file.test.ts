import { appendFileSync, copyFileSync, readFileSync, renameSync, rmSync, utimesSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { gzipSync } from 'node:zlib'
import { expect, test } from 'vitest'
import { workspace } from '../support/cli.js'
import { lines, read, startReading, texts } from './file-support.js'

const age = (path, hours) => utimesSync(path, Date.now() / 1000 - hours * 3600, Date.now() / 1000 - hours * 3600)

test.each(['a\nb\n', 'a\nb', '\ufeffa\r\nb\r\n', '\ufeff\r\n\na\n \t\r\n\nb\n\n'])(
  '%j holds two records',
  async (text) => {
    expect((await read(workspace({ 'app.log': text }))).messages).toEqual(['a', 'b'])
  },
)

test('bad input is quarantined with its bytes and its place, and its neighbours flow', async () => {
  const bad = [
    Buffer.from('{"a":"\xff"}', 'latin1'),
    '{"a":',
    '[1]',
    `{"a":${'['.repeat(5000)}${']'.repeat(5000)}}`,
  ].map((line) => Buffer.from(line))
  const dir = workspace({
    'app.log': Buffer.concat(
      ['\ufeff{"n":1}', ...bad, '{"n":2}'].flatMap((line) => [Buffer.from(line), Buffer.from('\r\n')]),
    ),
  })
  const { messages, letters } = await read(dir, { format: 'json' })
  expect(messages).toEqual([{ n: 1 }, { n: 2 }])
  expect(letters.map(({ payload, failureClass, source }) => [payload, failureClass, source.line])).toEqual(
    bad.map((bytes, i) => [bytes, 'VALIDATION', i + 2]),
  )
  expect(letters[0].source).toEqual({ type: 'file', path: join(dir, 'app.log'), offset: 12, line: 2 })
})

test('an oversized line goes to a blob with its exact bytes', async () => {
  const long = Buffer.alloc(1_500_000, Buffer.from([0x61, 0xff, 0x0d, 0x00, 0x62]))
  const dir = workspace({ 'app.log': Buffer.concat([Buffer.from('a\n'), long, Buffer.from('\r\nb\n'), long]) })
  const { messages, letters } = await read(dir, { max_record_size: '1mb' })
  expect(messages).toEqual(['a', 'b'])
  expect(letters.map(({ code, blob, source }) => [code, source.line, readFileSync(blob.path).equals(long)])).toEqual([
    ['TooLarge', 2, true],
    ['TooLarge', 4, true],
  ])
})

test('a glob reads by name, with the rotations of one log oldest first', async () => {
  const dir = workspace({
    'a10.log': 'e',
    'a9.log': 'd',
    'a1.log': 'c',
    'a1.log.1': 'b',
    'a1.log.2.gz': gzipSync('a'),
    other: 'no',
  })
  age(join(dir, 'a1.log.1'), 1)
  age(join(dir, 'a1.log.2.gz'), 2)
  expect((await read(dir, { path: '**/*.log*' })).messages).toEqual(['a', 'b', 'c', 'd', 'e'])
})

test('a path that names nothing, or a folder, says so', async () => {
  const dir = workspace({ 'logs/[a].log': 'a' })
  await expect(read(dir)).rejects.toThrow(/no file matches .*app.log/)
  await expect(read(dir, { path: 'logs' })).rejects.toThrow(/is a folder/)
  expect(() => read(dir, { path: 'logs/[a].log/*' })).toThrow(/^cannot read .* \(ENOTDIR\); check the path/)
  expect((await read(dir, { path: 'logs/[a].log' })).messages).toEqual(['a'])
})

test('a file that cannot be read fails the run, after all that can be read', async () => {
  const all = texts('packed', 30_000)
  const packed = gzipSync(lines(all))
  const dir = workspace({
    'a.gz': packed.subarray(0, -8),
    'b.txt': Buffer.from('\ufeffwide\n', 'utf16le'),
    'c.txt': 'fine',
  })
  const run = startReading(dir, { path: '*' })
  await expect(run.done).rejects.toThrow('2 of the files could not be read')
  expect(run.messages.length).toBe(all.length + 1)
  expect(run.logged()).toMatch(/a.gz: its gzip data is damaged.*\n.*b.txt: it is UTF-16/)
})

test.each([
  ['utf-16le', Buffer.from('hello\n', 'utf16le')],
  ['utf-16be', Buffer.from('hello\n', 'utf16le').swap16()],
  ['utf-16le', Buffer.from('\r\nhello\r\n', 'utf16le')],
  ['utf-16be', Buffer.from('a\tb\n', 'utf16le').swap16()],
  ['zstd', Buffer.from('28b52ffd04583100006865', 'hex')],
  ['xz', Buffer.from('fd377a585a000004e6d6', 'hex')],
  ['bzip2', Buffer.from('BZh91AY&SY\n')],
  ['unzip', Buffer.from('PK\x03\x04\n')],
])('a file that needs %s is refused by name, and is not taken for bad records', async (remedy, bytes) => {
  const run = startReading(workspace({ 'app.log': bytes }))
  await expect(run.done).rejects.toThrow('could not be read')
  expect([run.logged(), run.source.totals.read]).toEqual([expect.stringContaining(remedy), 0])
})

test('gzip members are read one after another, and padding after them is no damage', async () => {
  const dir = workspace({ 'app.log': Buffer.concat([gzipSync('a\n'), gzipSync('b\n'), Buffer.alloc(100_000)]) })
  expect((await read(dir)).messages).toEqual(['a', 'b'])
})

test('a gzip file that was cut short carries on once it is whole', async () => {
  const all = texts('packed', 30_000)
  const packed = gzipSync(lines(all))
  const dir = workspace({ 'app.log': packed.subarray(0, packed.length / 2) })
  const first = startReading(dir)
  await expect(first.done).rejects.toThrow('could not be read')
  expect(first.messages.length).toBeGreaterThan(14_000)
  writeFileSync(join(dir, 'app.log'), packed)
  expect([...first.messages, ...(await read(dir)).messages]).toEqual(all)
})

test('a second run says that it resumed, and starting over keeps the ids', async () => {
  const dir = workspace({ 'app.log': 'a\na\n' })
  const first = await read(dir)
  const second = await read(dir)
  expect(second.messages).toEqual([])
  expect(second.logged()).toMatch(/resumed .*app.log after line 2.*--from-start/)
  appendFileSync(join(dir, 'app.log'), 'b\n')
  const third = await read(dir)
  expect(third.messages).toEqual(['b'])
  expect((await read(dir, { from_start: true })).ids).toEqual([...first.ids, ...third.ids])
  rmSync(join(dir, 'data'), { recursive: true })
  expect((await read(dir)).ids).toEqual([...new Set([...first.ids, ...third.ids])])
})

test.each([
  ['b\nc\n', ['ab', 'c']],
  ['\nc\n', ['c']],
  ['\r\nc\n', ['c']],
])('a last line that gains %j between runs gives %j', async (rest, expected) => {
  const dir = workspace({ 'app.log': 'first\na' })
  await read(dir)
  appendFileSync(join(dir, 'app.log'), Buffer.from(`${rest}\xff`, 'latin1'))
  const { messages, letters } = await read(dir)
  expect(messages).toEqual(expected)
  expect(letters[0].source.line).toBe(4)
})

test('a rewritten file is read again, under new ids', async () => {
  const dir = workspace({ 'app.log': lines([...texts('same', 50), 'old']) })
  const first = await read(dir)
  writeFileSync(join(dir, 'app.log'), lines([...texts('same', 50), 'new']))
  const second = await read(dir)
  expect(second.messages).toEqual([...texts('same', 50), 'new'])
  expect(new Set([...first.ids, ...second.ids]).size).toBe(102)
})

test('a file that an editor has saved under a new inode carries on, and a twin beside it is new', async () => {
  const dir = workspace({ 'app.log': lines(texts('a', 50)), draft: lines(texts('a', 51)) })
  await read(dir)
  renameSync(join(dir, 'draft'), join(dir, 'app.log'))
  expect((await read(dir)).messages).toEqual(texts('a', 1, 50))
  copyFileSync(join(dir, 'app.log'), join(dir, 'twin.log'))
  expect((await read(dir, { path: 'twin.log' })).messages).toEqual(texts('a', 51))
})

const ROTATIONS = {
  rename: (from, to) => renameSync(from, to),
  copytruncate: (from, to) => copyFileSync(from, to),
  compress(from, to) {
    writeFileSync(`${to}.gz`, gzipSync(readFileSync(from)))
    rmSync(from)
    return `${to}.gz`
  },
}
const rotationCases = Object.keys(ROTATIONS).flatMap((how) =>
  ['app.log', 'app.log*'].flatMap((path) => [2, 50].map((count) => [how, path, count])),
)

test.each(rotationCases)(
  '%s between two runs of %s, after %i lines, loses and repeats nothing',
  async (how, path, count) => {
    const dir = workspace({ 'app.log': lines(texts('old', count)) })
    const log = join(dir, 'app.log')
    const first = await read(dir, { path })
    appendFileSync(log, 'late\n')
    age(ROTATIONS[how](log, `${log}.1`) ?? `${log}.1`, 1)
    writeFileSync(log, lines(texts('new', 60)))
    const second = await read(dir, { path })
    expect(second.messages).toEqual(['late', ...texts('new', 60)])
    expect(new Set([...first.ids, ...second.ids].map((id) => id.slice(0, 11))).size).toBe(2)
    expect((await read(dir, { path })).messages).toEqual([])
  },
)

test.each(Object.keys(ROTATIONS))(
  '%s twice between two runs loses nothing, and older rotations stay unread',
  async (how) => {
    const dir = workspace({ 'app.log': lines(texts('old', 50)), 'app.log.3': 'ancient\n' })
    const log = join(dir, 'app.log')
    age(`${log}.3`, 3)
    await read(dir)
    for (const [hours, next] of [
      [2, 'middle\n'],
      [1, 'new\n'],
    ]) {
      appendFileSync(log, 'late\n')
      age(ROTATIONS[how](log, `${log}.${hours}`) ?? `${log}.${hours}`, hours)
      writeFileSync(log, next)
    }
    expect((await read(dir)).messages).toEqual(['late', 'middle', 'late', 'new'])
    expect((await read(dir)).messages).toEqual([])
  },
)

test('a run that stops in a rotated file leaves the rest of it for the next', async () => {
  const dir = workspace({ 'app.log': 'first\n' })
  const log = join(dir, 'app.log')
  await read(dir)
  appendFileSync(log, lines(texts('late', 60_000)))
  renameSync(log, join(dir, 'archived'))
  writeFileSync(log, 'new\n')
  const stopped = startReading(dir)
  stopped.source.once('data', () => stopped.source.stop())
  const { messages } = await stopped.done
  expect(messages.length).toBeLessThan(60_000)
  expect([...messages, ...(await read(dir)).messages]).toEqual([...texts('late', 60_000), 'new'])
})

test('many files with one long header are all read, once', async () => {
  const header = 'h'.repeat(1100)
  const dir = workspace(Object.fromEntries(texts('file', 300).map((text, n) => [`${n}.log`, lines([header, text])])))
  const { messages, ids } = await read(dir, { path: '*.log' })
  expect(messages).toEqual(texts('file', 300).flatMap((text) => [header, text]))
  expect(new Set(ids).size).toBe(600)
  expect((await read(dir, { path: '*.log' })).logged()).toContain('resumed 300 files')
})

test('a second run on one data_dir is refused while the first lives', async () => {
  const dir = workspace({ 'app.log': 'a\n' })
  const first = startReading(dir, { follow: true })
  await first.has(1)
  await expect(read(dir)).rejects.toThrow(/another lazaret run is using/)
  await first.stop()
  expect((await read(dir)).messages).toEqual([])
})

test('a checkpoint of version 1 still resumes its file, under the same ids', async () => {
  const checkpoint = {
    path: '/var/log/app.log',
    identity: '1:1',
    token: 'f2WSe_yMr2h',
    position: { offset: 1189, line: 30 },
    fingerprint: {
      length: 1230,
      lead: 'KBhRG4duowbDdLKC6hL-8K',
      head: 'TidaW5DIiQSqLxbuo739MM',
      tail: 'Dn6-tGBU17cirJ6799-lYK',
    },
    seenAt: Date.now(),
  }
  const saved = JSON.stringify({ version: 1, host: 'a', files: [checkpoint] })
  const { messages, ids } = await read(
    workspace({ 'app.log': lines(texts('old', 30)), 'data/checkpoints.json': saved }),
  )
  expect([messages, ids]).toEqual([texts('old', 1, 29), ['f2WSe_yMr2h------H_jHqls']])
})

test.each([
  ['{"version":1,"fi', /is damaged/],
  ['{"version":2}', /newer lazaret/],
])('checkpoints of %s are refused', async (text, message) => {
  await expect(read(workspace({ 'app.log': 'a', 'data/checkpoints.json': text }))).rejects.toThrow(message)
})

test.each([{ start: '^\\d' }, { continues: '^(\\s|Caused)' }])(
  '%j joins a stack trace, whatever its line endings',
  async (multiline) => {
    const records = Array.from(
      { length: 9000 },
      (_, n) => `${n} failed é\n\tat one\n\nCaused by: it\n\tat two ${'.'.repeat(n % 50)}`,
    )
    const dir = workspace({ 'app.log': `\ufeff${lines(records).replaceAll('\n', '\r\n')}` })
    expect((await read(dir, { multiline })).messages).toEqual(records)
  },
)
