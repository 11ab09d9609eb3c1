import { cpSync, readdirSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { SegmentWriter } from '../../src/dead-letters/file-sink.js'
import { protectionOf } from '../../src/governance/protection.js'
import { lazaret, startLazaret, until, workspace, writeFiles } from '../support/cli.js'
import { letter, newKey } from '../support/recovery.js'

const PIPELINE = {
  processors: [
    { dissect: { field: 'message', pattern: '%{id}|%{tenant}|%{n}' } },
    { convert: { field: 'n', type: 'integer' } },
  ],
}

const config = (keys = {}) => ({
  source: { type: 'file', path: 'in.log', format: 'lines', max_record_size: '1kb' },
  id_field: 'id',
  tenant_field: 'tenant',
  pipeline: 'pipeline.json',
  sink: { type: 'file', path: 'out.jsonl' },
  recovery: { listen: 0 },
  ...keys,
})

async function quarantine(input, keys = {}) {
  const dir = workspace({ 'in.log': input, 'pipeline.json': PIPELINE, 'lazaret.yaml': config(keys) })
  expect(await lazaret(dir, ['run'])).toMatchObject({ status: 0 })
  return { dir, ...commandsIn(dir) }
}

function commandsIn(dir) {
  const dlq = (...args) => lazaret(dir, ['dlq', ...args], { env: { LAZARET_ACTOR: 'on-call' } })
  const json = async (...args) => {
    const result = await dlq(...args, '--json')
    expect(result.status, result.stderr).toBe(0)
    return result.jsonLines()
  }
  return { dlq, json, payloads: async () => (await json('export')).map(({ payload_base64 }) => atob(payload_base64)) }
}

/** Everything in the data folder. */
function onDisk(dir) {
  const entries = readdirSync(join(dir, '.lazaret'), { recursive: true, withFileTypes: true })
  const files = entries.filter((entry) => entry.isFile())
  return files.map(({ parentPath, name }) => readFileSync(join(parentPath, name), 'latin1')).join()
}

describe('dlq', () => {
  test('works with no config after a run from flags', async () => {
    const dir = workspace({ 'in.log': Buffer.from('a|t|1\r\nb|t|x\r\n\xff\0\n', 'latin1'), 'p.json': PIPELINE })
    const { dlq, json, payloads } = commandsIn(dir)
    expect(await dlq('stats')).toMatchObject({ status: 2, stderr: expect.stringContaining('--config') })
    await lazaret(dir, ['run', '--pipeline', 'p.json', '--input', 'in.log', '--output', 'out.jsonl'])
    expect((await payloads()).sort()).toEqual(['b|t|x', '\xff\0'])
    expect(await json('stats')).toMatchObject([
      { backlog: 2, by_class: { TRANSFORM: 1, VALIDATION: 1 }, not_imported: 0 },
    ])
  })

  test('with no config, leaves alone the records of a config beside it that has its own store', async () => {
    const recovery = { url: 'postgres://db.invalid/lazaret' }
    const dir = workspace({ 'in.log': 'a|t|x\n', 'pipeline.json': PIPELINE, 'prod.yaml': config({ recovery }) })
    await lazaret(dir, ['run', '--config', 'prod.yaml'])
    const before = onDisk(dir)
    const refusal = (fix) => ({ status: 2, stderr: expect.stringContaining(fix) })
    expect(await lazaret(dir, ['dlq', 'purge', '--all'])).toMatchObject(refusal('--config prod.yaml'))
    expect(await lazaret(dir, ['recover'])).toMatchObject(refusal('--config'))
    expect(onDisk(dir)).toBe(before)
  })

  test('with no config, shows nothing that a config in another folder would hide', async () => {
    const keys = { data_dir: '../work/.lazaret', redact: { patterns: ['SSN-\\d+'] } }
    const root = workspace({
      'my etc/in.log': 'a|t|SSN-123\n',
      'my etc/pipeline.json': PIPELINE,
      'my etc/app.yaml': config(keys),
    })
    await lazaret(root, ['run', '--config', 'my etc/app.yaml'])
    const { dlq } = commandsIn(join(root, 'work'))
    const refusal = (fix) => ({ status: 2, stdout: '', stderr: expect.stringMatching(fix) })
    expect(await dlq('list')).toMatchObject(refusal(/--config '.*my etc\/app.yaml'/))
    expect((await dlq('list', '--config', '../my etc/app.yaml')).stdout).toContain('[«redacted»]')
    rmSync(join(root, 'my etc'), { recursive: true })
    expect(await dlq('list')).toMatchObject(refusal(/app.yaml, which is gone.*delete .lazaret\/config-path/))
    rmSync(join(root, 'work/.lazaret/config-path'))
    expect((await dlq('list', '--json')).stdout).toContain('a|t|SSN-123')
  })

  test("with no config, a copy of a project names its own config, and not the original's", async () => {
    const root = workspace({ 'a/in.log': 'a|t|x\n', 'a/pipeline.json': PIPELINE, 'a/app.yaml': config() })
    await lazaret(join(root, 'a'), ['run', '--config', 'app.yaml'])
    cpSync(join(root, 'a'), join(root, 'b'), { recursive: true })
    expect((await lazaret(join(root, 'b'), ['dlq', 'list'])).stderr).toMatch(/add --config app.yaml$/m)
  })

  test('views hide a tenant and an event id whose fields are redacted, and filters still find them', async () => {
    const { dlq, json } = await quarantine('id-77|acme|x\n', { redact: { fields: ['id', 'tenant'] } })
    const hidden = { tenant: '«redacted»', event_id: '«redacted»' }
    expect(await json('list', '--tenant', 'acme')).toMatchObject([hidden])
    expect(await json('groups')).toMatchObject([{ tenants: [{ name: '«redacted»', count: 1 }], sample: hidden }])
    expect((await dlq('show', 'id-77')).status).toBe(0)
  })

  test('with no config, refuses the dead letters of a program that has redaction rules of its own', async () => {
    const dir = workspace()
    const protection = protectionOf({ redact: { fields: ['ssn'] } })
    const writer = new SegmentWriter({ data_dir: join(dir, '.lazaret'), protection })
    await writer.write([letter(1, { payload: Buffer.from('ssn=123') })]).finally(() => writer.close())
    expect(await lazaret(dir, ['dlq', 'list'])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('by a program'),
    })
  })

  test('a config with no source or sink serves for triage, and never for a replay', async () => {
    const { dir, dlq, json } = await quarantine('a|t|x\n')
    writeFiles(dir, { 'lazaret.yaml': { recovery: {} } })
    const refusal = { status: 2, stdout: '', stderr: expect.stringContaining('names the source') }
    expect(await lazaret(dir, ['replay', '--all', '--override', 'hurry'])).toMatchObject(refusal)
    expect(await dlq('discard', '--all', '--reason', '--json')).toMatchObject({ status: 2 })
    expect(await json('stats')).toMatchObject([{ backlog: 1 }])
  })

  test('default views hold no secret and no terminal escape, and raw ones are audited', async () => {
    const line = 'a|\x1b]0;t\x07|\x1b[2J\u009b\u202e 4111111111111111 password=hunter2'
    const { dlq, json } = await quarantine(`${line}\n`, { owner: 'ingest-team' })
    for (const view of [['groups'], ['list'], ['show', 'a']]) {
      for (const { stdout } of await Promise.all([dlq(...view), dlq(...view, '--json')])) {
        expect(stdout).toContain('«redacted»')
        expect(stdout.replaceAll('\n', '')).not.toMatch(/hunter2|41111|[\p{Cc}\u202e]/u)
      }
    }
    expect((await dlq('show', 'a', '--raw', '--reason', 'ticket 7')).stdout).toBe(line)
    expect((await dlq('export')).stdout.trim()).not.toMatch(/[\p{Cc}\u202e]/u)
    const version = expect.stringMatching(/^0-\w{12}$/)
    expect((await json('show', 'a'))[0]).toMatchObject({
      owner: 'ingest-team',
      audit: [
        { action: 'view', actor: expect.stringContaining('on-call'), reason: 'ticket 7', pipeline_version: version },
        { action: 'export' },
      ],
    })
  })

  test('takes a correction as editors save it, and refuses what cannot be meant', async () => {
    const { dir, dlq, json, payloads } = await quarantine('a|t|x\n')
    const refused = {
      'UTF-8': Buffer.from('\ufeffa|t|1', 'utf16le'),
      empty: '\r\n',
      'stands in': '{"n":"\\u00abredacted\\u00bb"}',
      max_record_size: 'x'.repeat(2000),
    }
    for (const [cause, content] of Object.entries(refused)) {
      writeFiles(dir, { fix: content })
      expect(await dlq('correct', 'a', '--file', 'fix')).toMatchObject({
        status: 2,
        stderr: expect.stringContaining(cause),
      })
    }
    writeFiles(dir, { fix: '\ufeffa|t|1\r\n' })
    expect(await json('correct', 'a', '--file', 'fix')).toMatchObject([{ revision: 1 }])
    expect([(await dlq('show', 'a', '--raw')).stdout, await payloads()]).toEqual(['a|t|1', ['a|t|x']])
  })

  test("takes a correction only in the source's encoding", async () => {
    const { dir, dlq } = await quarantine('a|t|x\n', { source: { ...config().source, encoding: 'windows-1252' } })
    const statuses = []
    for (const fix of [Buffer.from('a|é|1'), Buffer.from('\ufeffa|é|1', 'utf16le'), Buffer.from('a|é|1', 'latin1')]) {
      writeFiles(dir, { fix })
      statuses.push((await dlq('correct', 'a', '--file', 'fix')).status)
    }
    expect(statuses).toEqual([2, 2, 0])
  })

  test('pages, and refuses a mistaken filter or an unbounded discard', async () => {
    const { dlq, json } = await quarantine('a|t|x\nb|t|x\nc|u|x\n')
    const first = await json('list', '--limit', '2', '--state', 'pending', '--since', '1h')
    const rest = await json('list', '--after', first[1].id)
    expect([...first, ...rest].map(({ event_id }) => event_id)).toEqual(['c', 'b', 'a'])
    const mistakes = [
      ['list', '--class', 'nope'],
      ['list', '--since', '2026-02-30'],
      ['list', '--since', '1h', '--until', '2h'],
      ['discard', '--reason', 'r'],
      ['discard', 'a'],
      ['discard', '--tenant', '', '--reason', 'r'],
    ]
    for (const args of mistakes) expect((await dlq(...args)).status, args.join(' ')).toBe(2)
    expect((await dlq('discard', 'a', 'typo', '--reason', 'r')).status).toBe(1)
    expect(await json('discard', '--tenant', 't', '--reason', 'r')).toEqual([{ discarded: 2 }])
  })

  test('exports an oversized record whole, and a purge leaves nothing of it or any other on disk', async () => {
    const big = `MARKER${'0123456789'.repeat(300_000)}`
    const { dir, dlq, json, payloads } = await quarantine(`${big}\na|t|MARKER\nb|t|kept\n`)
    expect((await payloads()).sort()).toEqual([big, 'a|t|MARKER', 'b|t|kept'])
    const [oversized] = await json('list', '--class', 'VALIDATION')
    expect((await json('show', oversized.id))[0].preview).toMatchObject({ size: big.length, truncated: true })
    await json('discard', 'a', oversized.id, '--reason', 'r')
    expect([await json('purge'), await json('purge', '--older-than', '1h')].flat()).toEqual([
      { purged: 0 },
      { purged: 0 },
    ])
    expect(await json('purge', '--all')).toEqual([{ purged: 2 }])
    expect(onDisk(dir)).not.toContain('MARKER')
    expect(await payloads()).toEqual(['b|t|kept'])
    expect((await dlq('purge', '--state', 'pending')).stderr).toContain('needs a reason')
    const erasing = ['--state', 'pending', '--reason', 'erasure']
    expect((await dlq('purge', '--id', 'typo', ...erasing)).status).toBe(1)
    expect(await json('purge', '--id', 'b', ...erasing)).toEqual([{ purged: 1 }])
  })

  test('a key can be added and then rotated, and the old one retired', async () => {
    const lines = ['MARKER'.repeat(1000), 'a|t|MARKER']
    const { dir, dlq, json, payloads } = await quarantine(`${lines.join('\n')}\n`)
    writeFiles(dir, { fix: 'a|MARKER|1' })
    await json('correct', 'a', '--file', 'fix')
    const [first, second] = [newKey(), newKey()]
    for (const encryption of [{ key: first }, { key: second, previous_keys: [first] }]) {
      writeFiles(dir, { 'lazaret.yaml': config({ encryption }) })
      expect(await json('rekey')).toMatchObject([{ rekeyed: 2 }])
      expect(onDisk(dir)).not.toMatch(/MARKER/)
    }
    writeFiles(dir, { 'lazaret.yaml': config({ encryption: { key: second } }) })
    expect([(await payloads()).sort(), (await dlq('show', 'a', '--raw')).stdout]).toEqual([lines, 'a|MARKER|1'])
    writeFiles(dir, { 'lazaret.yaml': config({ encryption: { key: first } }) })
    expect(await dlq('export')).toMatchObject({
      status: 1,
      stdout: '',
      stderr: expect.stringContaining('encrypted with key'),
    })
  })

  test('each dead letter has the version of the pipeline that failed it', async () => {
    const { dir, json } = await quarantine('a|t|x\n')
    writeFiles(dir, { 'in.log': 'a|t|x\nb|t|x\n', 'pipeline.json': { ...PIPELINE, version: 2 } })
    await lazaret(dir, ['run'])
    expect((await json('export')).map(({ pipeline_version }) => pipeline_version[0])).toEqual(['0', '2'])
    expect(await json('groups')).toMatchObject([{ count: 2 }])
  })
})

describe('recover', () => {
  test('imports while a run writes, through a kill, and reclaims the files', async () => {
    const dir = workspace({
      'pipeline.json': PIPELINE,
      'lazaret.yaml': config({ source: { type: 'stdin', format: 'lines' } }),
    })
    const { json } = commandsIn(dir)
    const run = startLazaret(dir, ['run'])
    const send = (first) => run.child.stdin.write(Array.from({ length: 3000 }, (_, n) => `${first + n}|t|x\n`).join(''))
    const killed = startLazaret(dir, ['recover'])
    send(0)
    await until(async () => (await json('stats'))[0].total === 3000)
    send(3000)
    killed.child.kill('SIGKILL')
    const service = startLazaret(dir, ['recover', '--json'])
    await until(() => readdirSync(join(dir, '.lazaret/dead-letters')).length === 0)
    send(6000)
    run.child.stdin.end()
    await run.done
    await until(() => readdirSync(join(dir, '.lazaret/dead-letters')).length === 0)
    service.child.kill('SIGTERM')
    expect((await service.done).status).toBe(0)
    expect(await json('stats')).toMatchObject([{ total: 9000 }])
  })

  test('goes on after SIGHUP, and says that it does not reload', async () => {
    const { dir } = await quarantine('a|t|x\n')
    const service = startLazaret(dir, ['recover'])
    await until(() => service.output.stderr.includes('importing dead letters'))
    service.child.kill('SIGHUP')
    await until(() => service.output.stderr.includes('restart it'))
    service.child.kill('SIGTERM')
    expect((await service.done).status).toBe(0)
  })

  test('stops with the fix where waiting cannot mend the store', async () => {
    const dir = workspace({ 'a-file': '', 'damaged/recovery.db': 'not a database\n'.repeat(100) })
    for (const [data_dir, fix] of Object.entries({ 'a-file': 'check the path', damaged: 'restore it from a backup' })) {
      writeFiles(dir, { 'lazaret.yaml': config({ data_dir }) })
      expect(await lazaret(dir, ['recover'])).toMatchObject({ status: 1, stderr: expect.stringContaining(fix) })
    }
  })

  test('refuses a retention with no unit, which would be milliseconds', async () => {
    const dir = workspace({ 'lazaret.yaml': config({ recovery: { retention: { pending: 30 } } }) })
    expect(await lazaret(dir, ['recover'])).toMatchObject({ status: 2, stderr: expect.stringContaining('such as 30d') })
  })

  test('retention purges resolved records, and pending ones only when told to', async () => {
    const { dir, json } = await quarantine('a|t|x\nb|t|x\n')
    await json('discard', 'a', '--reason', 'r')
    for (const [retention, left] of [
      [{ resolved: '1ms' }, 1],
      [{ pending: '1ms' }, 0],
    ]) {
      writeFiles(dir, { 'lazaret.yaml': config({ recovery: { listen: 0, retention } }) })
      const service = startLazaret(dir, ['recover'])
      await until(() => service.output.stderr.includes('retention purged 1'))
      service.child.kill('SIGTERM')
      await service.done
      expect(await json('stats')).toMatchObject([{ total: left, backlog: left }])
    }
  })
})
