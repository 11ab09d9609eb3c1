import { existsSync } from 'node:fs'
import { type LoadedConfig, loadConfig } from '../config/load.js'
import type { Config } from '../config/schema.js'
import { UsageError } from '../support/errors.js'
import type { Logger } from '../support/log.js'
import type { CommonFlags } from './command.js'
import { cliLogger } from './logger.js'

export const DEFAULT_CONFIG = 'lazaret.yaml'

export function hasConfig(flags: CommonFlags): boolean {
  return flags.config !== undefined || existsSync(DEFAULT_CONFIG)
}

export function configOf(flags: CommonFlags, adjust?: (raw: Record<string, unknown>) => void): LoadedConfig {
  if (!hasConfig(flags)) throw new UsageError(`there is no ${DEFAULT_CONFIG} here; name a config with --config`)
  return loadConfig(flags.config ?? DEFAULT_CONFIG, adjust)
}

/** Runs a command's work on its config. A `ConfigError` from the work is given its file and line. */
export async function withConfig<T>(
  loaded: LoadedConfig,
  work: (config: Config, log: Logger) => Promise<T>,
): Promise<T> {
  try {
    return await work(loaded.config, cliLogger())
  } catch (error) {
    throw loaded.explain(error)
  }
}
