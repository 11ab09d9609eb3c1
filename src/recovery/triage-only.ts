import type { Config } from '../config/schema.js'
import { UsageError } from '../support/errors.js'

const standIns = new WeakSet<Config>()

/** Marks a config whose source and sink were filled in only so that triage can run. */
export function markTriageOnly(config: Config): void {
  standIns.add(config)
}

/** A replay through stand-ins would count records as delivered that went nowhere. */
export function requireTopology(config: Config): void {
  if (standIns.has(config))
    throw new UsageError(
      'this needs a config that names the source, the pipeline and the sink; write lazaret.yaml, or name one with --config',
    )
}
