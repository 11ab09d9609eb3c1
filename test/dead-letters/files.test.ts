import { appendFileSync, readdirSync, readFileSync, statSync, truncateSync, writeFileSync } from 'node:fs'
import { open } from 'node:fs/promises'
import { join } from 'node:path'
import { buffer } from 'node:stream/consumers'
import { pipeline } from 'node:stream/promises'
import fc from 'fast-check'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { blobWriter, readBlob, removeBlob } from '../../src/dead-letters/blob.js'
import { decodeMetadata, encodeMetadata } from '../../src/dead-letters/codec.js'
import { decodeEntry, EntryEncoder } from '../../src/dead-letters/entry.js'
import { FileDeadLetterReader } from '../../src/dead-letters/file-reader.js'
import { fileDeadLetters, SegmentWriter } from '../../src/dead-letters/file-sink.js'
import { customSink } from '../../src/flow/sink.js'
import { protectionOf } from '../../src/governance/protection.js'
import { parse } from '../../src/stages/parse.js'
import { until, workspace } from '../support/cli.js'
import { letter, letters, newKey } from '../support/recovery.js'
import { ListSource } from '../support/topology.js'

const segments = (dir) => readdirSync(join(dir, 'dead-letters')).map((name) => join(dir, 'dead-letters', name))

async function write(data_dir, batch, options = {}) {
  const writer = new SegmentWriter({ data_dir, ...options })
  await writer.write(batch).finally(() => writer.close())
}

function readerOf(dir) {
  const saved = new Map()
  const reader = new FileDeadLetterReader(dir, {
    load: async () => new Map(saved),
    save: async (name, offset) => void saved.set(name, offset),
    forget: async (name) => void saved.delete(name),
  })
  const seen = []
  const keep = async (batch) => void seen.push(...batch)
  return { reader, seen, keep, catchUp: () => reader.read(keep, { follow: false }).then(() => seen) }
}

/** Has the next calls of a method of every open file write a little and then find the disk full. */
async function fillDisk(method, partly) {
  const handle = await open(import.meta.filename)
  const prototype = Object.getPrototypeOf(handle)
  await handle.close()
  const real = prototype[method]
  const spy = vi.spyOn(prototype, method).mockImplementation(async function (...args) {
    await real.apply(this, partly(...args))
    throw Object.assign(new Error('full'), { code: 'ENOSPC' })
  })
  onTestFinished(() => spy.mockRestore())
  return () => spy.mockRestore()
}

describe('the format', () => {
  const text = fc.string({ unit: 'binary', maxLength: 120 })
  const few = fc.constantFrom(undefined, 'a', '"\0\n')
  const bytes = fc.option(fc.uint8Array().map((array) => Buffer.from(array)))
  const maybe = (arbitrary) => fc.option(arbitrary, { nil: undefined })
  const changes = fc.record({
    eventId: text,
    message: text,
    tenant: maybe(text),
    tag: few,
    step: few,
    failedPipeline: few,
    target: fc.record({ index: few, routing: few }),
    failedAt: fc.nat(1),
    payload: bytes,
    key: maybe(bytes),
    headers: maybe(fc.array(fc.tuple(text, bytes))),
    requested: maybe(fc.constant({ id: 'a', metadata: { _version: 9007199254740993n } })),
    source: fc.constantFrom(
      { type: 'file', path: '/a"b', offset: 2 ** 40, line: 3 },
      { type: 'file', path: '/c', offset: 0, line: 1 },
      { type: 'stdin', offset: 1, line: 1 },
      { type: 'kafka', topic: 't', partition: 1, offset: '9007199254740993', timestamp: -1 },
      { type: 'http', request: 'q', item: 0 },
    ),
  })

  test('the text of an entry is not stored again once its letter is redacted or sealed', () => {
    const line = new EntryEncoder()
      .encode([letter(1, { message: 'bad password=hunter2' })])
      .toString()
      .trimEnd()
    expect(encodeMetadata(decodeEntry(line))).not.toContain('payload')
    for (const keys of [{}, { encryption: { key: newKey() } }])
      expect(encodeMetadata(protectionOf(keys).protect([decodeEntry(line)])[0])).not.toContain('hunter2')
  })

  test('gives back any letters as they were', () => {
    const encoder = new EntryEncoder()
    const property = fc.property(fc.array(changes, { minLength: 1 }), (all) => {
      const given = all.map((change, n) => letter(n, change))
      const decoded = encoder.encode(given).toString().trimEnd().split('\n').map(decodeEntry)
      expect(decoded.map(({ read, ...rest }) => rest)).toEqual(given)
      for (const some of [given, decoded])
        expect(some.map((one) => decodeMetadata(encodeMetadata(one), one))).toEqual(given)
    })
    fc.assert(property, { seed: 1 })
  })

  test('still reads an entry of version 1', () => {
    const entry =
      '{"v":1,"failureClass":"TRANSFORM","code":"FailProcessor","boundary":"processing","stage":"fail","failedPipeline":"p",' +
      '"step":"processors.0","pipeline":{"name":"p","version":"0-677d10b679e9"},"target":{"action":"index"},"format":"lines",' +
      '"receivedAt":1798906797207,"failedAt":1798906797209,"source":{"type":"file","path":"/var/log/app.log","offset":41,"line":2},' +
      '"id":"f2WSe_yMr2h-------dfACCy","eventId":"f2WSe_yMr2h-------dfACCy","message":"no","payload":"b2xkIDE="}'
    const { v, payload, ...fields } = JSON.parse(entry)
    expect(decodeEntry(entry)).toMatchObject({ ...fields, payload: Buffer.from('old 1') })
  })

  test('refuses a later version, and anything that is not a letter', () => {
    const good = JSON.parse(encodeMetadata(letter(1)))
    for (const bad of [null, 1, [], { ...good, v: 2 }, { ...good, id: '../x' }, { ...good, failedAt: 1e300 }])
      expect(decodeEntry(JSON.stringify(bad))).toBeUndefined()
  })
})

describe('segments', () => {
  test('are owner-only, and redacted with no options given', async () => {
    const dir = workspace()
    await write(dir, [letter(1, { message: 'bad [password=hunter2]' })])
    expect([statSync(segments(dir)[0]).mode & 0o777, statSync(join(dir, 'dead-letters')).mode & 0o777]).toEqual([
      0o600, 0o700,
    ])
    expect(readFileSync(segments(dir)[0], 'utf8')).toContain('bad [password=«redacted»]')
  })

  test('a torn last entry hides no other, and a damaged one is kept as a record', async () => {
    const dir = workspace()
    await write(dir, letters(3))
    truncateSync(segments(dir)[0], statSync(segments(dir)[0]).size - 20)
    await write(dir, [letter(7, { payload: Buffer.alloc(5_000_000, 1) })])
    const { reader, catchUp } = readerOf(dir)
    expect(await reader.unread()).toBe(3)
    expect((await catchUp()).map(({ id }) => id).sort()).toEqual(['r0', 'r1', 'r7'])
    appendFileSync(
      segments(dir).find((path) => statSync(path).size > 1e6),
      'not\0json\n',
    )
    expect((await catchUp()).slice(3)).toMatchObject([
      { code: 'UnreadableDeadLetter', payload: Buffer.from('not\0json') },
    ])
    expect(await reader.unread()).toBe(0)
  })

  test('a batch that could not be stored is read again', async () => {
    const dir = workspace()
    await write(dir, letters(12_000))
    const { reader, keep, seen, catchUp } = readerOf(dir)
    const failSecond = (batch) => (seen.length > 0 ? Promise.reject(new Error('down')) : keep(batch))
    await expect(reader.read(failSecond, { follow: false })).rejects.toThrow('down')
    expect((await catchUp()).map(({ id }) => id)).toEqual(letters(12_000).map(({ id }) => id))
  })

  test('two readers that keep reclaiming lose nothing of what three writers write', async () => {
    const dir = workspace()
    let writing = true
    const readers = [readerOf(dir), readerOf(dir)]
    const reclaiming = readers.map(async ({ reader, keep }) => {
      // Bounded, because on a slow disk an endless loop would take each segment before its writer's fsync is done.
      for (let round = 0; writing && round < 500; round++) await reader.reclaim(keep)
    })
    const writeSome = async (first) => {
      const writer = new SegmentWriter({ data_dir: dir, segment_size: '2kb' })
      for (let n = first; n < first + 60; n++) await writer.write([letter(n)])
      await writer.close()
    }
    await Promise.all([0, 60, 120].map(writeSome)).finally(() => {
      writing = false
    })
    await Promise.all(reclaiming)
    await readers[0].reader.reclaim(readers[0].keep)
    expect(new Set(readers.flatMap(({ seen }) => seen.map(({ id }) => id)))).toEqual(
      new Set(letters(180).map(({ id }) => id)),
    )
    expect(segments(dir)).toEqual([])
  })

  test('a full disk pauses the source, which resumes by itself with each letter written once', async () => {
    const dir = workspace()
    const free = await fillDisk('appendFile', (bytes) => [bytes.subarray(0, 700)])
    const source = new ListSource(Array(5000).fill('{bad'), { perBatch: 10 })
    source.sideOutput.pipe(fileDeadLetters({ data_dir: dir }))
    const done = pipeline(source, parse(), customSink({ name: 'none', write: async () => {} }))
    await until(() => source.ledger.health.outages.size > 0 && source.sideOutput.isFull)
    expect(source.totals.quarantined).toBe(0)
    expect(source.totals.read).toBeLessThan(5000)
    free()
    await done
    expect([source.totals.quarantined, (await readerOf(dir).catchUp()).length]).toEqual([5000, 5000])
  })
})

describe('encryption', () => {
  const [oldKey, key] = [newKey(), newKey()]
  const old = protectionOf({ encryption: { key: oldKey } })
  const marked = () =>
    letter(1, {
      payload: Buffer.from('MARKER'),
      key: Buffer.from('MARKER'),
      headers: [
        ['h', Buffer.from('MARKER')],
        ['n', null],
      ],
      message: '[MARKER]',
    })

  test('covers all that a letter holds of its record, and opens after a rotation', async () => {
    const dir = workspace()
    await write(dir, [marked()], { protection: old })
    expect(readFileSync(segments(dir)[0], 'utf8')).not.toMatch(/MARKER|TUFSS0VS/)
    const [stored] = await readerOf(dir).catchUp()
    expect(protectionOf({ encryption: { key, previous_keys: [oldKey] } }).open(stored)).toEqual(marked())
    for (const without of [protectionOf(), protectionOf({ encryption: { key } })])
      expect(() => without.open(stored)).toThrow(`encrypted with key ${old.keyring.activeId}`)
  })

  test('notices altered bytes, and bytes moved to another record', () => {
    const [stored] = old.protect([marked()])
    expect(() => old.open({ ...stored, id: 'r2' })).toThrow(/damaged or altered/)
    stored.payload[20] ^= 1
    expect(() => old.open(stored)).toThrow(/damaged or altered/)
  })

  test.each([
    ['plain', undefined],
    ['encrypted', old],
  ])('a blob, %s, survives a full disk and a redelivery, and damage is noticed', async (_name, protection) => {
    const dir = workspace()
    const parts = [Buffer.alloc(2_500_000, 'MARKER'), Buffer.from('end')]
    const writeBlob = async () => {
      const writer = blobWriter(dir, 'big', protection)
      await writer.write(parts[0])
      const free = await fillDisk('write', (bytes, at, _length, position) => [bytes, at, 2, position])
      await expect(writer.write(parts[1])).rejects.toThrow(/is full/)
      free()
      await writer.write(parts[1])
      return writer.finish()
    }
    await writeBlob()
    const blob = await writeBlob()
    expect(readdirSync(join(dir, 'blobs'))).toHaveLength(1)
    expect((await buffer(readBlob(dir, blob, protection))).equals(Buffer.concat(parts))).toBe(true)
    expect(readFileSync(blob.path).includes('MARKER')).toBe(protection === undefined)
    truncateSync(blob.path, statSync(blob.path).size - 1)
    await expect(buffer(readBlob(dir, blob, protection))).rejects.toThrow(/damaged or altered/)
  })

  test('a reference cannot lead outside the blob folder', async () => {
    const dir = workspace()
    const outside = { path: join(dir, 'mine.blob'), size: 1, sha256: '' }
    writeFileSync(outside.path, 'x')
    await expect(buffer(readBlob(dir, outside))).rejects.toThrow(/cannot read the blob/)
    await removeBlob(dir, outside)
    expect(readFileSync(outside.path, 'utf8')).toBe('x')
  })
})
