import { absolutePath, configFrom, type LoadedConfig } from '../config/load.js'
import { ConfigError, UsageError } from '../support/errors.js'
import type { RunFlags } from './commands/run.js'
import { configOf, DEFAULT_CONFIG, hasConfig } from './context.js'

type Section = Record<string, unknown>

const JSON_LINES = /\.(jsonl|ndjson)(\.gz)?$/i

/** `host:9200`, `[::1]:9200/web`, `kafka://host` or `http:/host`, but not the drive in `C:/logs`. */
const MISSPELT_URL = /^([\w.-]+|\[[\da-f:]+\]):\d+(\/|$)|^\w{2,}:\//i

function formatByName(inputs: readonly string[]): string {
  const json = inputs.filter((input) => JSON_LINES.test(input))
  if (json.length > 0 && json.length < inputs.length)
    throw new UsageError('only some of the --input files are named as JSON lines; add --format json or --format lines')
  return json.length > 0 ? 'json' : 'lines'
}

function sourceOf(inputs: readonly string[], flags: RunFlags, configured: Section = {}): Section {
  const { format, multiline, encoding, max_record_size } = configured
  const framing = { format: flags.format ?? format ?? formatByName(inputs), multiline, encoding, max_record_size }
  if (!inputs.includes('-')) return { type: 'file', path: inputs.map((input) => absolutePath(input)), ...framing }
  if (inputs.length > 1) throw new UsageError('--input takes files or -, and not both')
  return { type: 'stdin', ...framing }
}

function sinkOf(output: string, flags: RunFlags, configured: Section = {}): Section {
  if (output === '-') return { type: 'stdout' }
  if (/^https?:\/\//.test(output) && URL.canParse(output)) {
    const index = flags.index ?? configured.index
    if (index === undefined && new URL(output).pathname !== '/')
      throw new UsageError("the path in --output is taken as a proxy's prefix; name the index with --index")
    return { type: 'elasticsearch', url: output, index }
  }
  if (MISSPELT_URL.test(output))
    throw new UsageError('--output is neither a URL nor a file; write it as http://HOST:PORT')
  return { type: 'file', path: absolutePath(output) }
}

function applyFlags(flags: RunFlags, raw: Section): void {
  if (flags.pipeline !== undefined) raw.pipeline = absolutePath(flags.pipeline)
  if (flags.input !== undefined) raw.source = sourceOf(flags.input, flags, raw.source as Section)
  if (flags.output !== undefined) raw.sink = sinkOf(flags.output, flags, raw.sink as Section)
  const { source, sink } = raw
  // The schema reports a section that is missing, or is no map.
  if (!isSection(source) || !isSection(sink)) return
  if (flags.format !== undefined) source.format = flags.format
  if ((flags.follow || flags.fromStart) && source.type !== 'file')
    throw new UsageError('--follow and --from-start need a file source')
  if (flags.follow) source.follow = true
  if (flags.fromStart) source.from_start = true
  if (flags.index !== undefined && (sink.type === 'elasticsearch' || sink.type === 'opensearch'))
    sink.index = flags.index
}

function isSection(value: unknown): value is Section {
  return typeof value === 'object' && value !== null
}

/** A mistake in a path that a flag gave names that flag, and not a line of the config that it replaced. */
function blamingFlags(flags: RunFlags, { config, explain }: LoadedConfig): LoadedConfig {
  const flagOf: Record<string, 'input' | 'output'> = { 'source.path': 'input', 'sink.path': 'output' }
  return {
    config,
    explain(error): unknown {
      if (!(error instanceof ConfigError)) return error
      const flag = flagOf[error.path.join('.')]
      return flag && flags[flag] !== undefined ? new UsageError(`--${flag}: ${error.message}`) : explain(error)
    },
  }
}

/** Whether the flags name both ends, so that a config that merely lies here is not read. */
export function standsAlone({ config, input, output }: RunFlags): boolean {
  return config === undefined && input !== undefined && output !== undefined
}

/** The config for `run`: a file with flags laid over it, or flags alone. */
export function runConfig(flags: RunFlags): LoadedConfig {
  if (standsAlone(flags)) {
    const raw: Section = {}
    applyFlags(flags, raw)
    return blamingFlags(flags, configFrom(raw))
  }
  if (!hasConfig(flags))
    throw new UsageError(
      `there is no ${DEFAULT_CONFIG} here; name a config with --config, or give --input and --output`,
    )
  const loaded = configOf(flags, (raw) => applyFlags(flags, raw))
  return blamingFlags(flags, loaded)
}
