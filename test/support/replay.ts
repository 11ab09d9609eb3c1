import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, vi } from 'vitest'
import { loadConfig } from '../../src/config/load.js'
import { catchUp, openRecovery } from '../../src/recovery/recovery.js'
import { dryRun } from '../../src/recovery/replay/dry-run.js'
import { replay } from '../../src/recovery/replay/replay.js'
import { Claim } from '../../src/recovery/store/claims.js'
import { buildTopology } from '../../src/topology/topology.js'
import { lazaret, workspace, writeFiles } from './cli.js'
import { exported } from './recovery.js'
import { recordingLog } from './topology.js'

export const BROKEN = { version: 1, processors: [{ fail: { if: 'ctx.bad != false', message: 'not handled yet' } }] }
export const FIXED = { version: 2, processors: [{ set: { field: 'fixed', value: true } }] }

export const numbered = (count, more = () => ({})) => Array.from({ length: count }, (_, n) => ({ n, ...more(n) }))

/** A project whose pipeline has quarantined `records`, and has been fixed since unless `fixed` says otherwise. */
export async function afterFailures(records, { broken = BROKEN, fixed = FIXED, ...keys } = {}) {
  const settings = {
    source: { type: 'file', path: 'in.jsonl', format: 'json' },
    pipeline: 'pipeline.json',
    fixtures: 'fixtures.yaml',
    sink: { type: 'file', path: 'out.jsonl' },
    ...keys,
  }
  const lineOf = (record) => (Buffer.isBuffer(record) ? record : Buffer.from(JSON.stringify(record)))
  const dir = workspace({
    'lazaret.yaml': settings,
    'pipeline.json': broken,
    'fixtures.yaml': [{ input: { n: 0 }, expect: { n: 0 } }],
    'in.jsonl': Buffer.concat(records.flatMap((record) => [lineOf(record), Buffer.from('\n')])),
  })
  const config = () => loadConfig(join(dir, 'lazaret.yaml')).config
  await (await buildTopology(config(), { log: recordingLog() })).run()
  writeFiles(dir, { 'pipeline.json': fixed })
  const recovery = await openRecovery(config(), recordingLog())
  onTestFinished(() => recovery.close())
  await catchUp(recovery)
  const out = join(dir, 'out.jsonl')
  const project = {
    dir,
    recovery,
    cli: (...args) => lazaret(dir, args),
    replay: (options = {}) => replay(recovery, { filter: {}, actor: { name: 'operator' }, ...options }),
    dryRun: (options = {}) => dryRun(recovery, { filter: {}, ...options }),
    records: (filter = {}) => exported(recovery, filter),
    configure: (changes) => writeFiles(dir, { 'lazaret.yaml': { ...settings, ...changes } }),
    docs: () =>
      existsSync(out)
        ? readFileSync(out, 'utf8')
            .split('\n')
            .slice(0, -1)
            .map((line) => JSON.parse(line))
        : [],
    /** Ends a replay at the worst moment: its writes have landed, and the store has heard of none. */
    async crash() {
      const marking = vi.spyOn(Claim.prototype, 'markReplayed').mockRejectedValue(new Error('power cut'))
      await expect(project.replay())
        .rejects.toThrow('power cut')
        .finally(() => marking.mockRestore())
    },
  }
  return project
}
