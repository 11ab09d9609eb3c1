import { spawnSync } from 'node:child_process'
import { expect, it } from 'vitest'
import { statsOf } from '../../src/recovery/review.js'
import { Claim } from '../../src/recovery/store/claims.js'
import { auditTrail } from '../../src/recovery/store/journal.js'
import { newHolder } from '../../src/recovery/store/leases.js'
import { startLazaret, until } from './cli.js'
import { afterFailures, numbered } from './replay.js'

const numbersOf = (docs) => docs.map(({ n }) => n)
const upTo = (count) => numbersOf(numbered(count))

/** What must hold on each store. `storeKeys` gives the `recovery` section for an empty one. */
export function replaySuite(storeKeys) {
  const project = async (records, keys = {}) => afterFailures(records, { recovery: await storeKeys(), ...keys })
  const states = async ({ recovery }) => (await statsOf(recovery)).by_state

  it('replays in source order, over several pages', async () => {
    const { replay, docs } = await project(numbered(4500))
    expect(await replay()).toMatchObject({ total: 4500, replayed: 4500, failed: 0, cancelled: false })
    expect(numbersOf(docs())).toEqual(upTo(4500))
    expect(await replay()).toMatchObject({ total: 0, replayed: 0 })
  })

  it('loses and doubles nothing through repeated SIGKILLs', async () => {
    const given = await project(numbered(12_000))
    for (let kills = 0; kills < 3; kills++) {
      const before = given.docs().length
      const { child, done } = startLazaret(given.dir, ['replay', '--all', '--rate', '4000'])
      await until(() => given.docs().length > before)
      child.kill('SIGKILL')
      await done
    }
    await given.replay()
    expect(numbersOf(given.docs()).sort((a, b) => a - b)).toEqual(upTo(12_000))
    expect(await states(given)).toMatchObject({ REPLAYED: 12_000, REPLAYING: 0, PENDING_REVIEW: 0 })
  })

  it('does not append again what it wrote just before a crash, even where lines are alike', async () => {
    const { replay, crash, docs } = await project(Array(3000).fill({ n: 1 }))
    await crash()
    expect(docs().length).toBeGreaterThan(0)
    expect(await replay()).toMatchObject({ replayed: 3000 })
    expect(docs()).toHaveLength(3000)
  })

  it('takes over from a replay on another machine when its lease runs out', async () => {
    const { recovery, replay, docs } = await project(numbered(10))
    const [held] = await new Claim(recovery.store, {}, { name: 'elsewhere' }, 600).next(4)
    expect(await replay()).toMatchObject({ replayed: 10 })
    expect(numbersOf(docs()).sort()).toEqual(upTo(10))
    expect((await auditTrail(recovery.store, held.id)).map(({ outcome }) => outcome)).toEqual([
      'interrupted',
      'delivered',
    ])
  })

  it('takes over at once from a dead process on this machine, whatever its lease', async () => {
    const { recovery, replay } = await project(numbered(10))
    const holder = newHolder().replace(`:${process.pid}:`, `:${spawnSync(process.execPath, ['-v']).pid}:`)
    await new Claim(recovery.store, {}, { name: 'killed' }, 3_600_000, holder).next(4)
    expect(await replay()).toMatchObject({ total: 10, replayed: 10 })
  })

  it('stops on SIGINT with the rest pending, and goes on from there', async () => {
    const given = await project(numbered(600))
    const { child, done } = startLazaret(given.dir, ['replay', '--all', '--rate', '20', '--json'])
    await until(() => given.docs().length > 0)
    child.kill('SIGINT')
    const { status, jsonLines } = await done
    const replayed = given.docs().length
    expect([status, jsonLines()]).toMatchObject([0, [{ replayed, failed: 0, cancelled: true }]])
    expect(await states(given)).toMatchObject({ REPLAYED: replayed, REPLAYING: 0, PENDING_REVIEW: 600 - replayed })
    expect(await given.replay()).toMatchObject({ replayed: 600 - replayed })
    expect(numbersOf(given.docs())).toEqual(upTo(600))
  })

  it('shares the work between two at once, and tries each record once', async () => {
    const fixed = { processors: [{ fail: { if: 'ctx.n % 10 == 9', message: 'still wrong' } }] }
    const given = await project(numbered(2000), { fixed })
    const slow = startLazaret(given.dir, ['replay', '--all', '--rate', '100', '--json'])
    await until(() => given.docs().length > 0)
    const quick = await given.replay({ rate: 2000 })
    const [other] = (await slow.done).jsonLines()
    expect(Math.min(quick.replayed, other.replayed)).toBeGreaterThan(0)
    expect(quick.replayed + other.replayed).toBe(1800)
    expect(numbersOf(given.docs()).sort((a, b) => a - b)).toEqual(upTo(2000).filter((n) => n % 10 !== 9))
    expect(await states(given)).toMatchObject({ REPLAYED: 1800, REPLAYING: 0, PENDING_REVIEW: 200 })
    expect((await given.records({ states: ['REPLAYED'] })).every(({ replay_count }) => replay_count === 1)).toBe(true)
  })

  it('keeps an undecodable record the same through 20 replays', async () => {
    const bytes = Buffer.from([0xff, 0x00, 0xfe])
    const { replay, records, cli } = await project([bytes])
    const [before] = await records()
    for (let i = 0; i < 20; i++) expect(await replay()).toMatchObject({ replayed: 0, failed: 1 })
    expect((await cli('dlq', 'export')).jsonLines()).toEqual([
      {
        ...before,
        payload_base64: bytes.toString('base64'),
        replay_count: 20,
        pipeline_version: expect.stringMatching(/^2/),
      },
    ])
  })
}
