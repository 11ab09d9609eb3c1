/** The store on databases that are set up in other ways than the default, and beside other writers. */
import { once } from 'node:events'
import { connect, createServer } from 'node:net'
import { sql } from 'kysely'
import pg from 'pg'
import { expect, onTestFinished, test } from 'vitest'
import { purge } from '../../src/recovery/purge.js'
import { discard } from '../../src/recovery/resolve.js'
import { statsOf } from '../../src/recovery/review.js'
import { purgeRecords } from '../../src/recovery/store/changes.js'
import { importLetters } from '../../src/recovery/store/import.js'
import { until } from '../support/cli.js'
import { exported, letter, letters, newDatabase, query, testRecovery } from '../support/recovery.js'

const actor = { name: 'tester', reason: 'a test' }
const open = (url) => testRecovery({ recovery: { url } })
const inEncoding = (name) =>
  newDatabase(undefined, `encoding '${name}' locale_provider libc locale 'C' template template0`)

async function databaseWith(setting) {
  const url = await newDatabase()
  await query(url, `alter database ${new URL(url).pathname.slice(1)} set ${setting}`)
  return url
}

async function hasWaiter(url) {
  const waiting = "select from pg_stat_activity where wait_event_type = 'Lock' and datname = current_database()"
  return (await query(url, waiting)).rowCount > 0
}

/** A store of three records, and a session of someone else's that has locked the last of them. */
async function withLockedRecord() {
  const url = await newDatabase()
  const recovery = await open(url)
  await importLetters(recovery.store, letters(3))
  const other = new pg.Client({ connectionString: url })
  await other.connect()
  onTestFinished(() => other.end())
  await other.query("begin; set deadlock_timeout = '1h'; select from lazaret_records where id = 'r2' for update")
  return { recovery, other, isWaiting: () => hasWaiter(url) }
}

test('a discard and a purge wait for a record that another transaction holds, and leave none out', async () => {
  const acts = [
    (recovery) => discard(recovery, {}, actor),
    (recovery) => purge(recovery, { states: ['PENDING_REVIEW'] }, actor),
  ]
  for (const act of acts) {
    const { recovery, other, isWaiting } = await withLockedRecord()
    const count = act(recovery)
    await Promise.race([count, until(isWaiting)])
    await other.query('commit')
    expect(await count).toBe(3)
  }
})

test('a record that is purged while its topic is read again does not come back', async () => {
  const url = await newDatabase()
  const { store } = await open(url)
  const old = [letter(1, { failedAt: 1000, payload: null, blob: { path: 'b', size: 1, sha256: '' } })]
  await importLetters(store, old)
  let imported: Promise<number>
  // The blob is removed between the purge's delete and its commit.
  await purgeRecords(store, {}, actor, async () => {
    imported = importLetters(store, old, { mayHoldPurged: true })
    await until(() => hasWaiter(url))
  })
  expect(await imported).toBe(0)
})

test('a change that loses a deadlock is made again, once', async () => {
  const { recovery, other, isWaiting } = await withLockedRecord()
  let attempts = 0
  let crossing: Promise<unknown>
  await recovery.store.write(async (db) => {
    await sql`update lazaret_records set size = size + 1000 where id = 'r0'`.execute(db)
    if (++attempts > 1) return
    crossing = other.query("select from lazaret_records where id = 'r0' for update; commit")
    await until(isWaiting)
    await sql`select from lazaret_records where id = 'r2' for update`.execute(db)
  })
  await crossing
  const { rows } = await other.query('select (size / 1000)::int as times from lazaret_records order by seq')
  expect([attempts, rows.map(({ times }) => times)]).toEqual([2, [1, 0, 0]])
})

test('writers share a database whose default isolation is serializable', async () => {
  const url = await databaseWith("default_transaction_isolation = 'serializable'")
  const all = await Promise.all([url, url, url].map(open))
  const counts = await Promise.all(all.map(({ store }, i) => importLetters(store, letters(100 * (i + 1)))))
  expect(counts[0] + counts[1] + counts[2]).toBe(300)
  expect(await statsOf(all[0])).toMatchObject({ total: 300 })
})

test.each([
  ['off', 'on'],
  ['remote_apply', 'remote_apply'],
])('with synchronous_commit %s, a write commits with %s, and cannot sit idle', async (given, used) => {
  const { store } = await open(await databaseWith(`synchronous_commit = ${given}`))
  const settings = sql`select current_setting('synchronous_commit') as commit,
    current_setting('idle_in_transaction_session_timeout') as idle`
  expect((await store.write((db) => settings.execute(db))).rows).toEqual([{ commit: used, idle: '1min' }])
})

test('a login names only the parameters that PgBouncer accepts', async () => {
  const url = new URL(await newDatabase())
  const { hostname, port } = url
  const names = new Set()
  const proxy = createServer((client) => {
    client.once('data', (login) => {
      for (const [i, word] of login.subarray(8).toString().split('\0').entries())
        if (word && i % 2 === 0) names.add(word)
    })
    client.pipe(connect(Number(port), hostname)).pipe(client)
  }).listen(0, '127.0.0.1')
  onTestFinished(() => void proxy.close())
  await once(proxy, 'listening')
  url.host = `127.0.0.1:${proxy.address().port}`
  await statsOf(await open(url.href))
  expect([...names].sort()).toEqual(['application_name', 'client_encoding', 'database', 'user'])
})

test('a database that cannot hold all text is refused before any table is made', async () => {
  const url = await inEncoding('LATIN1')
  await expect(statsOf(await open(url))).rejects.toThrow(/is in LATIN1, .* ENCODING 'UTF8'/)
  expect((await query(url, "select from pg_class where relname like 'lazaret%'")).rowCount).toBe(0)
})

test('text and bytes survive SQL_ASCII and the escape format of bytea', async () => {
  for (const url of [await inEncoding('SQL_ASCII'), await databaseWith("bytea_output = 'escape'")]) {
    const recovery = await open(url)
    const payload = Buffer.from(Array.from({ length: 256 }, (_, byte) => byte))
    await importLetters(recovery.store, [letter(1, { tenant: '東京€', payload })])
    expect(await exported(recovery, { tenants: ['東京€'] })).toMatchObject([
      { tenant: '東京€', payload_base64: payload.toString('base64') },
    ])
  }
})

test('a session that the server ends gives its reason, and the next change has a new one', async () => {
  const recovery = await open(await newDatabase())
  const ended = recovery.store.write((db) => sql`select pg_terminate_backend(pg_backend_pid())`.execute(db))
  await expect(ended).rejects.toThrow(/terminating connection due to administrator command/)
  expect(await importLetters(recovery.store, letters(2))).toBe(2)
})
