import { isDeepStrictEqual } from 'node:util'
import type { LoadedConfig } from '../config/load.js'
import type { Config } from '../config/schema.js'
import { StepStats } from '../pipeline/node.js'
import type { Work } from '../pipeline/work.js'
import { LazaretError, messageOf } from '../support/errors.js'
import type { Logger } from '../support/log.js'
import { loadProcessing } from '../topology/processing.js'
import type { Topology } from '../topology/topology.js'

/** The keys that a reload takes up. The others shape the source and the sinks, which stay as they are. */
const RELOADED = ['pipeline', 'pipelines', 'validate', 'enrich', 'geoip', 'fixtures'] as const

export interface ReloadParts {
  readonly topology: Topology
  /** The config that the run began with. */
  readonly config: Config
  readonly log: Logger
  readConfig(): LoadedConfig
  onResult(result: 'applied' | 'refused'): void
}

function keysNeedingRestart(running: Config, latest: Config): string[] {
  const keys = Object.keys({ ...running, ...latest }) as (keyof Config)[]
  return keys.filter((key) => !RELOADED.some((name) => name === key) && !isDeepStrictEqual(running[key], latest[key]))
}

/** The fixtures run on the very work that will be swapped in, so no file can change between the test and its use. */
async function requireFixtures(config: Config, log: Logger, work: Work): Promise<void> {
  if (config.fixtures === undefined) return
  const { runFixtures } = await import('../fixtures/run.js')
  const { file, total, failures } = await runFixtures(config, log, work)
  if (failures.length > 0)
    throw new LazaretError(
      `${failures.length} of ${total} fixtures fail, the first at ${file}:${failures[0]!.line}; see why with: lazaret test`,
    )
  // Fixtures are not traffic.
  for (const pipeline of work.pipelines ?? [])
    for (const unit of pipeline.units.values())
      for (const { stats } of [unit, ...unit.nodes]) Object.assign(stats, new StepStats())
}

async function testedWork(config: Config, log: Logger): Promise<Work> {
  const work = await loadProcessing(config, log)
  try {
    await requireFixtures(config, log, work)
    return work
  } catch (error) {
    work.close?.()
    throw error
  }
}

/** Swaps in the pipelines, rules and tables as they now stand, if they are valid and pass their fixtures. It never rejects. */
export async function reload({ topology, config, log, readConfig, onResult }: ReloadParts): Promise<void> {
  const { ledger } = topology.source
  const previous = ledger.pipeline?.version
  let loaded: LoadedConfig | undefined
  try {
    loaded = readConfig()
    const latest = loaded.config
    const next = { ...config, ...Object.fromEntries(RELOADED.map((key) => [key, latest[key]])) }
    const work = await testedWork(next, log)
    if (topology.processing.destroyed) return work.close?.()
    topology.replace(work, next)
    const version = ledger.pipeline?.version
    log.info({ reload: 'applied', version, previous }, `reloaded${version ? `; the pipeline is at ${version}` : ''}`)
    const keys = keysNeedingRestart(config, latest)
    if (keys.length > 0) log.warn({ keys }, `changes to ${keys.join(', ')} need a restart, and are not in force`)
    onResult('applied')
  } catch (error) {
    const reason = messageOf(loaded?.explain(error) ?? error)
    log.error(
      { reload: 'refused', version: previous },
      `the reload was refused, and the old version runs on: ${reason}`,
    )
    onResult('refused')
  }
}
