import { homedir } from 'node:os'
import { dirname, join, resolve } from 'node:path'
import { SourceDocument } from '../documents/document.js'
import { isFields } from '../record/value.js'
import { refuseIndexInUrl } from '../sinks/bulk/options.js'
import { ConfigError, UsageError, under } from '../support/errors.js'
import { withPathBase } from '../support/options.js'
import { parseOptions } from '../support/parse-options.js'
import { withEnvironment } from './environment.js'
import { type Config, configSchema } from './schema.js'

/** A checked config, which still knows where each of its keys came from. */
export interface LoadedConfig {
  readonly config: Config
  /** Turns a `ConfigError` whose path starts at the config's root into one that names the file and the line. */
  explain(error: unknown): unknown
}

/** No shell has seen a path in a config, and a folder named `~` is never what was meant. */
export function absolutePath(given: string, base = '.'): string {
  return given.startsWith('~/') ? join(homedir(), given.slice(2)) : resolve(base, given)
}

function parseConfig(raw: unknown): Config {
  const config = parseOptions(configSchema, raw)
  const { sink } = config
  if ('index' in sink) under(['sink'], () => refuseIndexInUrl(sink, (raw as { sink: { index?: string } }).sink.index))
  return config
}

/** `adjust` may change the raw keys before they are checked, as command-line flags do. */
export function loadConfig(path: string, adjust?: (raw: Record<string, unknown>) => void): LoadedConfig {
  const document = SourceDocument.read(resolve(path))
  const config = document.locate(() => {
    if (!isFields(document.value)) throw new ConfigError('expected keys such as source and sink')
    const raw = withEnvironment(document.value) as Record<string, unknown>
    adjust?.(raw)
    return withPathBase(
      (given) => absolutePath(given, dirname(document.path)),
      () => parseConfig(raw),
    )
  })
  return { config, explain: (error) => (error instanceof ConfigError ? document.explain(error) : error) }
}

/** A config that comes from no file. */
export function configFrom(raw: unknown): LoadedConfig {
  const explain = (error: unknown): unknown =>
    error instanceof ConfigError
      ? new UsageError([error.path.join('.'), error.message].filter(Boolean).join(': '))
      : error
  try {
    return { config: withPathBase(absolutePath, () => parseConfig(raw)), explain }
  } catch (error) {
    throw explain(error)
  }
}
