import { setTimeout as sleep } from 'node:timers/promises'
import fc from 'fast-check'
import { sql } from 'kysely'
import { describe, expect, test } from 'vitest'
import { unreadableLetter } from '../../src/dead-letters/codec.js'
import { protectionOf } from '../../src/governance/protection.js'
import { revealPayload } from '../../src/recovery/raw.js'
import { importRead } from '../../src/recovery/recovery.js'
import { correctRecord, discard, StaleRevisionError } from '../../src/recovery/resolve.js'
import { findRecord, listGroups, listRecords, showRecord, statsOf } from '../../src/recovery/review.js'
import { purgeRecords } from '../../src/recovery/store/changes.js'
import { Claim } from '../../src/recovery/store/claims.js'
import { importLetters } from '../../src/recovery/store/import.js'
import { auditTrail } from '../../src/recovery/store/journal.js'
import { reclaimExpired } from '../../src/recovery/store/leases.js'
import { currentLetter } from '../../src/recovery/store/records.js'
import { countRecords, lastSeq } from '../../src/recovery/store/summaries.js'
import { BLOCK } from '../../src/recovery/store/tallies.js'
import { failuresOverTime } from '../../src/recovery/store/timeline.js'
import { exported, FAILED_AT, letter, letters, newKey, testRecovery } from './recovery.js'

const ana = { name: 'reviewer', reason: 'known bad', pipelineVersion: '2-def' }
const idsOf = (records) => records.map(({ id }) => id)
const rejected = { failureClass: 'REJECTED', boundary: 'sink', code: 'mapper_parsing_exception', stage: 'sink' }
const again = (record) => ({ record, letter: letter(0, { ...rejected, message: 'failed to parse field [status]' }) })
const rows = (store, text) => store.write(async (db) => (await sql.raw(text).execute(db)).rows)

/** Imports each batch across the end of a block of the kept counts, as if many records had come between them. */
async function importAcrossBlocks({ store, config }, batches) {
  for (const [i, batch] of batches.entries()) {
    await importLetters(store, batch)
    const seq = (i + 1) * BLOCK - 3
    await rows(
      store,
      config.recovery.url
        ? `select setval(pg_get_serial_sequence('lazaret_records', 'seq'), ${seq})`
        : `update sqlite_sequence set seq = ${seq} where name = 'lazaret_records'`,
    )
  }
}

/** What every store must do. `place` gives the config keys of a new, empty one. */
export function storeSuite(place) {
  const open = async (batch = [], keys = {}) => {
    const recovery = await testRecovery({ ...(await place()), ...keys })
    await importLetters(recovery.store, batch)
    return recovery
  }
  const reopen = ({ config }, keys = {}) =>
    testRecovery({ data_dir: config.data_dir, recovery: { url: config.recovery.url }, ...keys })

  describe('import', () => {
    test('keeps every part of a letter, with null apart from empty', async () => {
      const full = letter(1, {
        payload: Buffer.from([0, 255, 10, 0xc3]),
        key: Buffer.alloc(0),
        headers: [
          ['a\0', null],
          ['a\0', Buffer.from([0])],
        ],
        source: { type: 'kafka', topic: 't', partition: 3, offset: '9007199254740993', timestamp: 5 },
        requested: { action: 'create', metadata: { _version: 9007199254740993n } },
        copy: { index: 'failed', id: 'x', seqNo: 4, primaryTerm: 1 },
        traceparent: '00-a-b-01',
        tenant: 'acme',
      })
      const others = [letter(2, { payload: null, key: null }), letter(3, { payload: Buffer.alloc(0) })]
      const recovery = await open([full, ...others])
      for (const given of [full, ...others])
        expect(currentLetter(await findRecord(recovery, given.id), recovery.protection)).toMatchObject(given)
      expect((await exported(recovery)).map((line) => line.payload_base64)).toEqual(['AP8Kww==', null, ''])
    })

    test('stores a NUL or half a surrogate pair in any diagnostic', async () => {
      const odd = 'a\0b\ud800"\\{,}'
      const fields = ['eventId', 'tenant', 'message', 'code', 'stage', 'tag', 'failedPipeline', 'step']
      const recovery = await open([
        letter(1, Object.fromEntries(fields.map((name) => [name, odd]))),
        letter(2, { tenant: '€'.repeat(9000) }),
      ])
      expect((await exported(recovery, { tenants: [odd] }))[0]).toMatchObject({ message: odd, event_id: odd })
      expect(await listGroups(recovery)).toHaveLength(2)
    })

    test('takes a redelivery once, from two processes at once too, and notes its new copy', async () => {
      const keys = await place()
      const first = await testRecovery(keys)
      const second = await reopen(first)
      const counts = await Promise.all(
        [first, second].map(({ store }) => importLetters(store, [...letters(50), letter(0)])),
      )
      expect(counts.sort()).toEqual([0, 50])
      await discard(first, { ids: ['r1'] }, ana)
      const copy = { index: 'failed', id: 'x', seqNo: 9 }
      expect(await importLetters(first.store, [letter(1), letter(2, { copy })])).toBe(0)
      expect(await statsOf(first)).toMatchObject({
        total: 50,
        backlog: 49,
        oldest_unreplayed_at: '2026-09-11T08:00:00.000Z',
      })
      expect((await showRecord(first, 'r2')).copy).toEqual(copy)
    })

    test('a topic that is read again brings back no purged record, unless it has failed since', async () => {
      const old = letters(3, () => ({ failedAt: 1000 }))
      const recovery = await open(old, { dead_letter: { type: 'kafka', brokers: ['127.0.0.1:1'], topic: 'dlq' } })
      await purgeRecords(recovery.store, { ids: ['r0', 'r1'] }, ana, async () => {})
      expect([await importRead(recovery, old), await importRead(recovery, old.slice(0, 1))]).toEqual([0, 0])
      expect(await importRead(recovery, [letter(1, { failedAt: Date.now() + 60_000 })])).toBe(1)
      expect(idsOf((await listRecords(recovery)).records)).toEqual(['r1', 'r2'])
    })

    test('a purged entry that was no dead letter stays away too, though each reading dates it anew', async () => {
      const source = { type: 'kafka', topic: 'dlq', partition: 0, offset: '7', timestamp: 5 }
      const entry = unreadableLetter({ payload: Buffer.from('stray') }, source)
      const { store } = await open([entry])
      expect(await purgeRecords(store, {}, ana, async () => {})).toBe(1)
      const reread = { ...entry, failedAt: Date.now() + 60_000 }
      expect(await importLetters(store, [reread], { mayHoldPurged: true })).toBe(0)
    })

    test('opens a version 1 store whole', async () => {
      const old = await open()
      const all = letters(12, (n) => ({ failedAt: FAILED_AT + n * 36e6, tenant: `t${n % 2}`, ...(n > 8 && rejected) }))
      await importAcrossBlocks(old, [all.slice(0, 6), all.slice(6)])
      await correctRecord(old, 'r3', Buffer.from('fixed'), ana)
      await discard(old, { ids: ['r4'] }, ana)
      const contents = async (recovery) => [
        await listGroups(recovery, { since: FAILED_AT + 1 }),
        await listRecords(recovery),
        await statsOf(recovery),
        await showRecord(recovery, 'r3'),
      ]
      const before = await contents(old)
      // Version 1 differs only in keeping its counts by day.
      for (const statement of [
        'delete from lazaret_tallies',
        'alter table lazaret_tallies rename column block to day',
        `insert into lazaret_tallies select group_id, state, tenant, failed_at / 86400000, count(*), min(failed_at),
          max(failed_at) from lazaret_records group by 1, 2, 3, 4`,
        'update lazaret_version set version = 1',
      ])
        await rows(old.store, statement)
      const upgraded = await reopen(old)
      expect(await contents(upgraded)).toEqual(before)
      expect(await purgeRecords(upgraded.store, {}, ana, async () => {})).toBe(12)
      expect(await rows(upgraded.store, 'select * from lazaret_tallies')).toEqual([])
    })

    test('refuses a store from a later version', async () => {
      const recovery = await open([letter(1)])
      await rows(recovery.store, 'update lazaret_version set version = 99')
      await expect(statsOf(await reopen(recovery))).rejects.toThrow(/later lazaret/)
    })
  })

  describe('triage', () => {
    const mixed = () =>
      letters(30, (n) => ({ tenant: `t${n % 3}`, ...(n >= 20 && { ...rejected, message: `bad [${n}]` }) }))

    test('groups by cause, with tenants, owner, times and a sample', async () => {
      const recovery = await open(mixed(), { owner: { pipelines: { app: 'ingest' }, tenants: { t2: 'partners' } } })
      expect(await listGroups(recovery)).toMatchObject([
        {
          count: 20,
          cause: 'unable to parse date […]',
          tenants: [
            { name: 't0', count: 7 },
            { name: 't1', count: 7 },
            { name: 't2', count: 6 },
          ],
          owner: 'ingest, partners',
          first_seen: '2026-09-11T08:00:00.000Z',
          last_seen: '2026-09-11T08:00:00.019Z',
          sample: { id: 'r19', preview: { text: '2026-99-19|broken' } },
        },
        { count: 10, failure_class: 'REJECTED' },
      ])
    })

    test("a group's first and last seen leave out the records that have been resolved", async () => {
      const recovery = await open(letters(10, (n) => ({ tenant: `t${n % 2}` })))
      await discard(recovery, { ids: ['r0', 'r1', 'r2', 'r9'] }, ana)
      const seen = async (filter) => {
        const [{ first_seen, last_seen }] = await listGroups(recovery, filter)
        return [first_seen, last_seen].map((time) => Date.parse(time) - FAILED_AT)
      }
      expect(await seen({})).toEqual([3, 8])
      expect(await seen({ tenants: ['t1'] })).toEqual([3, 7])
      expect(await seen({ states: ['DISCARDED'] })).toEqual([0, 9])
    })

    test('bounds the groups of one step, however its messages vary', async () => {
      const word = (n) => [...String(n)].map((digit) => 'abcdefghij'[digit]).join('')
      const groups = await listGroups(await open(letters(300, (n) => ({ message: `no ${word(n)}` }))))
      expect(groups).toHaveLength(51)
      expect(groups[0]).toMatchObject({ count: 250, cause: 'various other messages' })
    })

    test('lists, counts and groups agree on each filter, page after page', async () => {
      const recovery = await open(mixed())
      await discard(recovery, { ids: ['r0', 'r1'] }, ana)
      const [{ group }] = await listGroups(recovery)
      const cases = [
        [{}, 30],
        [{ groups: [group] }, 20],
        [{ tenants: ['t0', 't1'], classes: ['REJECTED'] }, 6],
        [{ states: ['DISCARDED'] }, 2],
        [{ since: FAILED_AT + 5, until: FAILED_AT + 12 }, 7],
        [{ since: FAILED_AT, until: FAILED_AT + 30 }, 30],
        [{ since: FAILED_AT + 1, until: FAILED_AT + 29 }, 28],
        [{ ids: ['r3', 'r4', 'nope'] }, 2],
        [{ eventIds: ['event-7'] }, 1],
        [{ ids: [] }, 0],
        [{ tenants: ["' or 1=1 --"] }, 0],
      ]
      for (const [filter, count] of cases) {
        const seen = []
        for (let after: number | undefined; after !== null; ) {
          const page = await listRecords(recovery, filter, { limit: 4, after })
          seen.push(...idsOf(page.records))
          after = page.next
        }
        const groups = await listGroups(recovery, { states: ['PENDING_REVIEW', 'DISCARDED'], ...filter })
        const grouped = groups.reduce((sum, view) => sum + view.count, 0)
        const counts = [seen.length, new Set(seen).size, await countRecords(recovery.store, filter), grouped]
        expect(counts, JSON.stringify(filter)).toEqual([count, count, count, count])
      }
    })

    test('counts and lists a range exactly, whether it takes whole blocks or cuts them', async () => {
      const all = letters(40, (n) => ({
        failedAt: FAILED_AT + (n === 33 ? 2 : n) * 3 * 3_600_000,
        tenant: `t${n >> 2}`,
      }))
      const recovery = await open()
      await importAcrossBlocks(
        recovery,
        [0, 8, 16, 24, 32].map((start) => all.slice(start, start + 8)),
      )
      await discard(recovery, { ids: ['r9', 'r20'] }, ana)
      const stored = await rows(recovery.store, 'select * from lazaret_records order by seq desc')
      const oneOf = (values) => fc.option(fc.constantFrom(...values), { nil: undefined, freq: 3 })
      const time = oneOf(all.flatMap(({ failedAt }) => [failedAt, failedAt + 1]))
      const bounds = fc.record({ since: time, until: time, lastSeq: oneOf(stored.map(({ seq }) => seq)) })
      const counts = fc.asyncProperty(bounds, async (given) => {
        const { since = 0, until = Infinity, lastSeq = Infinity } = given
        const filter = { ...given, states: ['PENDING_REVIEW'] }
        const inside = stored.filter(
          ({ state, failed_at, seq }) =>
            state !== 'DISCARDED' && failed_at >= since && failed_at < until && seq <= lastSeq,
        )
        const groups = await listGroups(recovery, filter)
        const grouped = groups.reduce((sum, { count }) => sum + count, 0)
        const times = inside.map(({ failed_at }) => failed_at)
        for (const { first_seen, last_seen } of groups)
          expect([first_seen, last_seen].map(Date.parse)).toEqual([Math.min(...times), Math.max(...times)])
        expect([await countRecords(recovery.store, filter), grouped]).toEqual([inside.length, inside.length])
        expect(idsOf((await listRecords(recovery, filter)).records)).toEqual(idsOf(inside))
      })
      await fc.assert(counts, { seed: 7, numRuns: 100 })
    })

    test('a count can be pinned, so that records imported after it are left alone', async () => {
      const recovery = await open(letters(3))
      const { store } = recovery
      const counted = { lastSeq: await lastSeq(store) }
      expect(await countRecords(store, counted)).toBe(3)
      await importLetters(store, [letter(7, { failedAt: FAILED_AT - 1 })])
      expect(await countRecords(store, counted)).toBe(3)
      const claim = new Claim(store, counted, ana)
      expect(idsOf(await claim.next())).toEqual(['r0', 'r1', 'r2'])
      await claim.release()
      expect(await discard(recovery, counted, ana)).toBe(3)
    })

    test('charts failures over time', async () => {
      const { store } = await open(
        letters(6, (n) => ({ failedAt: FAILED_AT + n * 1_800_000, ...(n === 5 && rejected) })),
      )
      const range = { since: FAILED_AT, until: FAILED_AT + 3 * 3_600_000 }
      const hourly = await failuresOverTime(store, 'class', { ...range, step: 3_600_000 })
      expect(hourly.series).toEqual({ TRANSFORM: [2, 2, 1], REJECTED: [0, 0, 1] })
      const finer = await failuresOverTime(store, 'group', { ...range, step: 1_800_000 }, { classes: ['REJECTED'] })
      expect(Object.values(finer.series)).toEqual([[0, 0, 0, 0, 0, 1]])
    })

    test('keeps corrections beside the original, and audits each act beyond a purge', async () => {
      const recovery = await open([letter(1)])
      await correctRecord(recovery, 'event-1', Buffer.from('first'), ana)
      await correctRecord(recovery, 'r1', Buffer.from('second'), ana)
      await expect(correctRecord(recovery, 'r1', Buffer.from('a «redacted»'), ana)).rejects.toThrow(/stands in/)
      expect(String((await revealPayload(recovery, 'r1', ana)).chunks[0])).toBe('second')
      expect(atob((await exported(recovery))[0].payload_base64)).toBe('2026-99-1|broken')
      await expect(discard(recovery, {}, { name: 'x' })).rejects.toThrow(/needs a reason/)
      await discard(recovery, {}, ana)
      await expect(correctRecord(recovery, 'r1', Buffer.from('late'), ana)).rejects.toThrow(/is DISCARDED/)
      expect(await purgeRecords(recovery.store, {}, ana, async () => {})).toBe(1)
      const trail = await auditTrail(recovery.store, 'r1')
      expect(trail.map(({ action }) => action).join()).toBe('correct,correct,view,export,discard,purge')
      expect(trail[4]).toMatchObject({ actor: 'reviewer', reason: 'known bad', pipeline_version: '2-def' })
      for (const table of ['records', 'evidence', 'revisions', 'tallies'])
        expect(await rows(recovery.store, `select * from lazaret_${table}`)).toEqual([])
    })

    test('of two corrections to one revision at the same instant, one is saved and the other refused', async () => {
      const first = await open([letter(1)])
      const both = [first, await reopen(first)]
      const results = await Promise.allSettled(
        both.map((recovery, i) => correctRecord(recovery, 'r1', Buffer.from(`edit ${i}`), ana, 0)),
      )
      const saved = results.findIndex(({ status }) => status === 'fulfilled')
      expect(results[1 - saved].reason).toBeInstanceOf(StaleRevisionError)
      expect(await showRecord(first, 'r1')).toMatchObject({ revision: 1, preview: { text: `edit ${saved}` } })
    })

    test('the database itself refuses to change the audit trail', async () => {
      const recovery = await open([letter(1)])
      await discard(recovery, {}, ana)
      for (const statement of ["update lazaret_audit set actor = 'x'", 'delete from lazaret_audit'])
        await expect(rows(recovery.store, statement)).rejects.toThrow(/append-only/)
    })
  })

  describe('claims', () => {
    test('come in source order, and never compare offsets across partitions', async () => {
      const at = (partition, offset) => ({ source: { type: 'kafka', topic: 't', partition, offset, timestamp: 0 } })
      const rotated = letter(0, { id: 'rotated', receivedAt: FAILED_AT + 1 })
      const kafka = [letter(5, at(0, '10')), letter(6, at(1, '2')), letter(7, at(0, '9'))]
      const { store } = await open([rotated, letter(40), letter(2), ...kafka])
      const claim = new Claim(store, {}, ana)
      expect(idsOf([...(await claim.next(4)), ...(await claim.next(4))])).toEqual([
        'r7',
        'r5',
        'r6',
        'r2',
        'r40',
        'rotated',
      ])
    })

    test('two at once try each record once, also those that fail again', async () => {
      const recovery = await open(letters(200))
      await sleep(5)
      const tried = []
      const claims = [recovery, await reopen(recovery)].map(({ store }) => new Claim(store, {}, ana))
      const firsts = await Promise.all(claims.map((claim) => claim.next(7)))
      const work = async (claim, i) => {
        for (let batch = firsts[i]; batch.length > 0; batch = await claim.next(7)) {
          tried.push(...idsOf(batch))
          await claim.markReplayed(batch.filter(({ seq }) => seq % 2 === 0))
          await claim.returnToPending(batch.filter(({ seq }) => seq % 2 === 1).map(again))
          claim.rewind()
        }
      }
      await Promise.all(claims.map(work))
      expect(tried.sort()).toEqual(idsOf(letters(200)).sort())
      expect(await statsOf(recovery)).toMatchObject({ by_state: { REPLAYED: 100 }, by_class: { REJECTED: 100 } })
    })

    test('an expired lease is reclaimed, and its old holder can then change nothing', async () => {
      const recovery = await open(letters(4))
      const { store } = recovery
      const [dead, live] = [new Claim(store, {}, ana, 1), new Claim(store, {}, ana, 60_000)]
      const [lost] = [await dead.next(2), await live.next(2)]
      await sleep(10)
      expect([await reclaimExpired(store), await dead.renew(), await live.renew()]).toEqual([2, false, true])
      expect(idsOf(await new Claim(store, {}, ana).next())).toEqual(['r0', 'r1'])
      expect([await dead.markReplayed(lost), await dead.returnToPending(lost.map(again))]).toEqual([0, 0])
      await expect(dead.next()).rejects.toThrow(/lost its records/)
      expect([await discard(recovery, {}, ana), await dead.release(), await live.release()]).toEqual([0, 0, 2])
      expect((await showRecord(recovery, 'r0')).audit).toMatchObject([{ action: 'replay', outcome: 'interrupted' }])
    })

    test('a record that fails 20 replays keeps its bytes, and its diagnostics do not grow', async () => {
      const recovery = await open([letter(1, { headers: [['h', Buffer.from('v')]] })])
      const sizes = new Set()
      for (let i = 0; i < 20; i++) {
        await sleep(2)
        const claim = new Claim(recovery.store, {}, ana)
        await claim.returnToPending((await claim.next()).map(again))
        sizes.add(JSON.stringify({ ...(await exported(recovery))[0], replay_count: 0 }))
      }
      expect(sizes.size).toBe(1)
      expect(await showRecord(recovery, 'r1')).toMatchObject({
        replay_count: 20,
        state: 'PENDING_REVIEW',
        ...{ code: rejected.code },
      })
    })

    test('a cause that returns after a replay is marked', async () => {
      const recovery = await open(letters(2))
      const claim = new Claim(recovery.store, {}, ana)
      await claim.markReplayed(await claim.next(1))
      expect(await listGroups(recovery)).toMatchObject([{ came_back: false }])
      await importLetters(recovery.store, [letter(9, { failedAt: Math.max(Date.now(), FAILED_AT) + 1000 })])
      expect(await listGroups(recovery)).toMatchObject([{ came_back: true, count: 2 }])
    })

    test('the kept counts equal the records after any series of changes', async () => {
      const recovery = await open()
      await importAcrossBlocks(recovery, [letters(4)])
      const { store } = recovery
      const claim = new Claim(store, {}, ana)
      const some = (picks) => ({ ids: picks.map((n) => `r${n}`) })
      const take = (picks) => claim.rewind() ?? claim.next(picks.length)
      const acts = [
        (picks) =>
          importLetters(
            store,
            picks.map((n) => letter(n, { tenant: n % 3 ? `t${n % 3}` : undefined })),
          ),
        (picks) => discard(recovery, some(picks), ana),
        (picks) => purgeRecords(store, some(picks), ana, async () => {}),
        async (picks) => claim.markReplayed((await take(picks)).slice(1)),
        async (picks) => claim.returnToPending((await take(picks)).slice(1).map(again)),
        async (picks) => claim.passOver((await take(picks)).slice(1), 'held'),
        () => claim.release(),
      ]
      const steps = fc.tuple(fc.nat(acts.length - 1), fc.array(fc.nat(30), { minLength: 1 }))
      for (const [act, picks] of fc.sample(steps, { seed: 7, numRuns: 120 })) {
        await acts[act](picks)
        expect(
          await rows(store, 'select group_id, state, tenant, block, total from lazaret_tallies order by 1, 2, 3, 4'),
        ).toEqual(
          await rows(
            store,
            `select group_id, state, tenant, seq / ${BLOCK} as block, count(*) as total from lazaret_records
              group by 1, 2, 3, 4 order by 1, 2, 3, 4`,
          ),
        )
      }
    })
  })

  describe('encryption', () => {
    test('leaves nothing of a record in the clear, and without the key nothing can be read', async () => {
      const encryption = { key: newKey() }
      const secret = (n) =>
        letter(n, { payload: Buffer.from('MARKER'), key: Buffer.from('MARKER'), message: 'bad [MARKER]' })
      const recovery = await open([secret(1), ...protectionOf({ encryption }).protect([secret(2)])], { encryption })
      await correctRecord(recovery, 'r1', Buffer.from('MARKER two'), ana)
      const claim = new Claim(recovery.store, {}, ana)
      await claim.returnToPending((await claim.next()).map((record) => ({ record, letter: secret(0) })))
      for (const table of ['records', 'evidence', 'revisions', 'groups', 'audit'])
        for (const row of await rows(recovery.store, `select * from lazaret_${table}`))
          for (const value of Object.values(row))
            expect(String(value instanceof ArrayBuffer ? Buffer.from(value) : value)).not.toMatch(/MARKER|TUFSS0VS/)
      expect(await listGroups(recovery)).toMatchObject([{ count: 2, sample: { message: 'bad [MARKER]' } }])
      const keyless = await reopen(recovery)
      expect(await showRecord(keyless, 'r1')).toMatchObject({ locked: true, preview: null })
      await expect(exported(keyless)).rejects.toThrow(/2 records were not exported: .* encrypted with key/)
    })
  })
}
