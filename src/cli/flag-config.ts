import { resolve } from 'node:path'
import { configFrom, type LoadedConfig } from '../config/load.js'
import { UsageError } from '../support/errors.js'
import type { RunFlags } from './commands/run.js'
import { configOf, DEFAULT_CONFIG, hasConfig } from './context.js'

type Section = Record<string, unknown>

function sourceOf(input: string, configured: Section = {}): Section {
  const { format, multiline, encoding, max_record_size } = configured
  const framing = {
    format: format ?? (/\.(jsonl|ndjson)(\.gz)?$/i.test(input) ? 'json' : 'lines'),
    multiline,
    encoding,
    max_record_size,
  }
  return input === '-' ? { type: 'stdin', ...framing } : { type: 'file', path: resolve(input), ...framing }
}

function sinkOf(output: string, configured: Section = {}): Section {
  if (output === '-') return { type: 'stdout' }
  if (/^https?:\/\//.test(output)) return { type: 'elasticsearch', url: output, index: configured.index }
  if (/^[\w.-]+:\d+\/?$|^\w+:\/\//.test(output))
    throw new UsageError(`--output ${output} is neither a URL nor a file; write it as http://HOST:PORT`)
  return { type: 'file', path: resolve(output) }
}

function applyFlags(flags: RunFlags, raw: Section): void {
  if (flags.pipeline !== undefined) raw.pipeline = resolve(flags.pipeline)
  if (flags.input !== undefined) raw.source = sourceOf(flags.input, raw.source as Section)
  if (flags.output !== undefined) raw.sink = sinkOf(flags.output, raw.sink as Section)
  const source = raw.source as Section | undefined
  const sink = raw.sink as Section | undefined
  if (source === undefined || sink === undefined) return
  if (flags.format !== undefined) source.format = flags.format
  if ((flags.follow || flags.fromStart) && source.type !== 'file')
    throw new UsageError('--follow and --from-start need a file source')
  if (flags.follow) source.follow = true
  if (flags.fromStart) source.from_start = true
  if (flags.index !== undefined && (sink.type === 'elasticsearch' || sink.type === 'opensearch'))
    sink.index = flags.index
}

/** The config for `run`: a file with flags laid over it, or flags alone. */
export function runConfig(flags: RunFlags): LoadedConfig {
  const standsAlone = flags.config === undefined && flags.input !== undefined && flags.output !== undefined
  if (!standsAlone && hasConfig(flags)) return configOf(flags, (raw) => applyFlags(flags, raw))
  if (!standsAlone)
    throw new UsageError(
      `there is no ${DEFAULT_CONFIG} here; name a config with --config, or give --input and --output`,
    )
  const raw: Section = {}
  applyFlags(flags, raw)
  return configFrom(raw)
}
