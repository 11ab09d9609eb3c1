import { existsSync } from 'node:fs'
import pino from 'pino'
import { type LoadedConfig, loadConfig } from '../config/load.js'
import type { Config } from '../config/schema.js'
import { UsageError } from '../support/errors.js'
import { lazy } from '../support/lazy.js'
import type { Logger } from '../support/log.js'
import type { CommonFlags } from './command.js'
import { printable } from './terminal.js'

export const DEFAULT_CONFIG = 'lazaret.yaml'

const LEVELS = ['debug', 'info', 'warn', 'error'] as const

/** Sentences on a terminal, and pino's JSON anywhere else. Both go to stderr. `LAZARET_LOG` sets the lowest level. */
export function cliLogger(): Logger {
  const lowest = LEVELS.find((level) => level === process.env.LAZARET_LOG) ?? 'info'
  const json = lazy(() => pino({ level: lowest }, pino.destination({ fd: 2, sync: true })))
  const method =
    (level: (typeof LEVELS)[number]): Logger['info'] =>
    (fields, message) => {
      if (LEVELS.indexOf(level) < LEVELS.indexOf(lowest)) return
      if (!process.stderr.isTTY) json()[level](fields, message)
      else process.stderr.write(`\r\x1b[K${level === 'info' ? '' : `${level}: `}${printable(message)}\n`)
    }
  return { debug: method('debug'), info: method('info'), warn: method('warn'), error: method('error') }
}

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

/** Prints a line of data, and waits while the reader is behind. `false` means that the reader has gone. */
export function printLine(line: string): Promise<boolean> {
  return new Promise((resolve) => process.stdout.write(`${line}\n`, (error) => resolve(!error)))
}

/** Calls `stop` on SIGINT or SIGTERM, and exits at once on a second one. Returns a function that stops listening. */
export function onStopSignal(stop: () => void): () => void {
  let stopping = false
  const listener = (): void => {
    if (stopping) process.exit(1)
    stopping = true
    stop()
  }
  process.on('SIGINT', listener).on('SIGTERM', listener)
  return () => void process.off('SIGINT', listener).off('SIGTERM', listener)
}
