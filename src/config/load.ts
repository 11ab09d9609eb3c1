import { dirname, resolve } from 'node:path'
import { SourceDocument } from '../documents/document.js'
import { Boxed, isFields, type Value } from '../record/value.js'
import { ConfigError, type KeyPath, UsageError } from '../support/errors.js'
import { parseOptions, withPathBase } from '../support/options.js'
import { type Config, configSchema } from './schema.js'

/** A checked config, which still knows where each of its keys came from. */
export interface LoadedConfig {
  readonly config: Config
  /** Turns a `ConfigError` whose path starts at the config's root into one that names the file and the line. */
  explain(error: unknown): unknown
}

/** `${NAME}`, `${NAME:-default}`, and `$${` for a literal `${`. */
const VARIABLE = /\$(\$?)\{([A-Za-z_]\w*)(?::-([^}]*))?\}/g

function expand(text: string, path: KeyPath): string | boolean {
  const expanded = text.replace(VARIABLE, (whole, escaped: string, name: string, fallback: string | undefined) => {
    if (escaped) return whole.slice(1)
    const value = fallback === undefined ? process.env[name] : process.env[name] || fallback
    if (value !== undefined) return value
    throw new ConfigError(`the environment variable ${name} is not set; set it, or write \${${name}:-default}`, path)
  })
  return expanded !== text && /^(true|false)$/.test(expanded) ? expanded === 'true' : expanded
}

/** Variables are read after parsing, so that a value such as a password can never change the file's structure. */
function withEnvironment(value: Value | undefined, path: KeyPath): unknown {
  if (typeof value === 'string') return expand(value, path)
  if (value instanceof Boxed) return value.toJSON()
  if (Array.isArray(value)) return value.map((item, i) => withEnvironment(item, [...path, i]))
  if (!isFields(value)) return value
  // A key with nothing after it is how people switch a section off.
  const entries = Object.entries(value).filter(([, item]) => item !== null)
  return Object.fromEntries(entries.map(([key, item]) => [key, withEnvironment(item, [...path, key])]))
}

/** `adjust` may change the raw keys before they are checked, as command-line flags do. */
export function loadConfig(path: string, adjust?: (raw: Record<string, unknown>) => void): LoadedConfig {
  const document = SourceDocument.read(resolve(path))
  const config = document.locate(() => {
    if (!isFields(document.value)) throw new ConfigError('expected keys such as source and sink')
    const raw = withEnvironment(document.value, []) as Record<string, unknown>
    adjust?.(raw)
    return withPathBase(
      (given) => resolve(dirname(document.path), given),
      () => parseOptions(configSchema, raw),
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
    return { config: withPathBase(resolve, () => parseOptions(configSchema, raw)), explain }
  } catch (error) {
    throw explain(error)
  }
}
