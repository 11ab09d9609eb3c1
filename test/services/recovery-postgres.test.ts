import { execFile } from 'node:child_process'
import { readFileSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { promisify } from 'node:util'
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest'
import { SegmentWriter } from '../../src/dead-letters/file-sink.js'
import { purge } from '../../src/recovery/purge.js'
import { catchUp } from '../../src/recovery/recovery.js'
import { rekey } from '../../src/recovery/rekey.js'
import { correctRecord, discard } from '../../src/recovery/resolve.js'
import { listGroups, showRecord, statsOf } from '../../src/recovery/review.js'
import { startRecoveryService } from '../../src/recovery/service.js'
import { Claim } from '../../src/recovery/store/claims.js'
import { importLetters } from '../../src/recovery/store/import.js'
import { lazaret, until, workspace } from '../support/cli.js'
import { exported, letter, letters, newDatabase, newKey, query, testRecovery } from '../support/recovery.js'
import { startPostgres, tlsFiles } from '../support/servers.js'

const actor = { name: 'tester', reason: 'a test' }
const docs = readFileSync(new URL('../../docs/security.md', import.meta.url), 'utf8')

let server: Awaited<ReturnType<typeof startPostgres>>
beforeAll(async () => {
  server = await startPostgres()
})
afterAll(() => server.remove())

async function write(data_dir, batch) {
  const writer = new SegmentWriter({ data_dir })
  await writer.write(batch).finally(() => writer.close())
}

test('each documented role can do its own work and no other', async () => {
  const url = await newDatabase(server.address)
  const data_dir = workspace()
  const encryption = { key: newKey() }
  await statsOf(await testRecovery({ recovery: { url } }))
  await query(url, /```sql\n(.*?)```/s.exec(docs)[1])
  const as = {}
  for (const role of ['writer', 'reviewer', 'replayer', 'keeper']) {
    await query(url, `create user a_${role} in role lazaret_${role}`)
    const login = url.replace('postgres@', `a_${role}@`)
    const keys = role === 'keeper' ? { key: newKey(), previous_keys: [encryption.key] } : encryption
    as[role] = await testRecovery({ data_dir, encryption: keys, recovery: { url: login } })
  }
  await write(
    data_dir,
    letters(6, () => ({ copy: { index: 'i', id: 'x' } })),
  )
  expect(await catchUp(as.reviewer)).toEqual({ imported: 0, unread: 6 })
  expect(as.reviewer.log.lines[0].message).toMatch(/^6 dead letters are not yet imported/)
  expect(await catchUp(as.writer)).toEqual({ imported: 6, unread: 0 })

  const replay = async ({ store }) => {
    const claim = new Claim(store, { ids: ['r2', 'r3', 'r4'] }, actor)
    const [good, bad] = await claim.next()
    await claim.markReplayed([good])
    await claim.returnToPending([{ record: bad, letter: letter(0, { code: 'Other' }) }])
    await claim.renew()
    return claim.release()
  }
  const acts = [
    [['writer'], ({ store }) => importLetters(store, [letter(0, { copy: { index: 'i', id: 'y' } }), letter(9)])],
    [['writer'], ({ store }) => importLetters(store, [letter(9)], { mayHoldPurged: true })],
    [['reviewer', 'replayer', 'keeper'], (recovery) => Promise.all([listGroups(recovery), exported(recovery)])],
    [['reviewer'], (recovery) => correctRecord(recovery, 'r0', Buffer.from('fixed'), actor)],
    [['reviewer'], (recovery) => discard(recovery, { ids: ['r1'] }, actor)],
    [['replayer'], replay],
    [['keeper'], (recovery) => purge(recovery, {}, actor)],
  ]
  for (const [allowed, act] of acts) {
    for (const role of Object.keys(as).filter((name) => !allowed.includes(name)))
      await expect(act(as[role]), `${role}: ${act}`).rejects.toThrow(/role may not do that/)
    for (const role of allowed) await act(as[role])
  }
  expect(await rekey(as.keeper, actor)).toMatchObject({ rekeyed: 5 })
  await expect(query(url, 'truncate lazaret_audit')).rejects.toThrow(/append-only/)
})

test('the documented backup restores records, revisions and the audit trail, and later files are imported', async () => {
  const [url, restoredUrl] = [await newDatabase(server.address), await newDatabase(server.address)]
  const data_dir = workspace()
  const recovery = await testRecovery({ data_dir, recovery: { url } })
  await write(
    data_dir,
    letters(3, (n) => ({ payload: Buffer.from([0, 255, n]) })),
  )
  await catchUp(recovery)
  await correctRecord(recovery, 'r1', Buffer.from('fixed'), actor)
  const before = [await exported(recovery), await showRecord(recovery, 'r1')]
  const programs = dirname(server.state.command.file)
  const env = { PATH: `${programs}:${process.env.PATH}`, RECOVERY_URL: url, NEW_RECOVERY_URL: restoredUrl }
  await promisify(execFile)('sh', ['-ec', /```sh\n(pg_dump.*?)```/s.exec(docs)[1]], { cwd: data_dir, env })
  await write(data_dir, [letter(5)])
  await catchUp(recovery)

  const restored = await testRecovery({ data_dir, recovery: { url: restoredUrl } })
  const record = await showRecord(restored, 'r1')
  expect([await exported(restored), record]).toEqual(before)
  expect(await catchUp(restored)).toEqual({ imported: 1, unread: 0 })
  await expect(query(restoredUrl, 'delete from lazaret_audit')).rejects.toThrow(/append-only/)
})

test('TLS checks the certificate, and a refused login is status 3 with no password shown', async () => {
  const url = await newDatabase(server.address)
  const secure = await testRecovery({ recovery: { url, ca: tlsFiles(server).certificate } })
  await statsOf(secure)
  const sessions =
    "select ssl from pg_stat_ssl join pg_stat_activity using (pid) where application_name = 'lazaret' and datname = current_database()"
  expect((await query(url, sessions)).rows).toEqual([{ ssl: true }])
  const untrusting = await testRecovery({ recovery: { url: `${url}?sslmode=verify-full` } })
  await expect(statsOf(untrusting)).rejects.toThrow(/self.signed certificate/)

  const recovery = { url: url.replace('postgres@', 'nobody:hunter2@'), listen: 0 }
  const dir = workspace({
    'lazaret.yaml': { source: { type: 'stdin', format: 'lines' }, sink: { type: 'stdout' }, recovery },
  })
  for (const args of [['dlq', 'stats'], ['recover']]) {
    const { status, stderr } = await lazaret(dir, args)
    expect([status, stderr.includes('hunter2')]).toEqual([3, false])
  }
})

test('a mistake in reaching the store gets one sentence that names the fix', async () => {
  const url = await newDatabase(server.address)
  const rules = (await query(url, 'show hba_file')).rows[0].hba_file
  writeFileSync(rules, `host all guarded 127.0.0.1/32 scram-sha-256\n${readFileSync(rules)}`)
  await query(url, "create user guarded password 'hunter2'; create user stranger; select pg_reload_conf()")
  await query(url, 'revoke create on schema public from public')
  const mistakes = [
    [{ url: url.replace('postgres@', 'guarded@') }, 3, 'asks for a password'],
    [{ url: url.replace('postgres@', 'stranger@') }, 1, "as the database's owner"],
    [{ url: `${url}_typo` }, 1, 'create the database'],
    [{ url: `${url}?sslmode=require` }, 1, 'name its authority in recovery.ca'],
    [{ url, ca: 'missing.pem' }, 2, 'give the path of a PEM file'],
    [{ url: url.replace('postgres@', 'localhost:1/hunter2@') }, 2, 'percent-encoded'],
  ]
  for (const [recovery, status, fix] of mistakes) {
    const result = await lazaret(workspace({ 'lazaret.yaml': { recovery } }), ['dlq', 'stats'])
    expect([result.status, result.stderr.trim().split('\n')]).toEqual([status, [expect.stringContaining(fix)]])
    expect(result.stderr).not.toContain('hunter2')
  }
})

test('a run goes on while the store is down, and the service outlasts two outages', async () => {
  const url = await newDatabase(server.address)
  const dir = workspace({
    'lazaret.yaml': { source: { type: 'stdin', format: 'json' }, sink: { type: 'stdout' }, recovery: { url } },
  })
  const { config, log } = await testRecovery({ data_dir: join(dir, '.lazaret'), recovery: { url } })
  await server.kill()
  const service = await startRecoveryService(config, log)
  onTestFinished(() => service.stop())
  for (const total of [1, 2]) {
    const run = await lazaret(dir, ['run', '--json'], { input: '{"a":1}\n{bad\n' })
    expect(run.jsonLines().at(-1)).toMatchObject({ delivered: 1, quarantined: 1 })
    expect(await lazaret(dir, ['dlq', 'stats'])).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('cannot use the recovery store'),
    })
    await until(() => service.outages.has('import'))
    await server.start()
    await until(() => service.totals.imported === total && service.outages.size === 0)
    expect(await statsOf(service.recovery)).toMatchObject({ total })
    if (total === 1) await server.kill()
  }
})
