import type { Writable } from 'node:stream'
import type { Config } from '../config/schema.js'
import type { Source } from '../flow/source.js'
import type { Protection } from '../governance/protection.js'
import { under } from '../support/errors.js'
import type { Logger } from '../support/log.js'

/** The keys of `section` that `schema` knows. */
export function pick<Shape extends object, Section extends object>(
  schema: { shape: Shape },
  section: Section,
): Pick<Section, keyof Shape & keyof Section> {
  return Object.fromEntries(Object.entries(section).filter(([key]) => key in schema.shape)) as Pick<
    Section,
    keyof Shape & keyof Section
  >
}

/** What any source that stands in for the configured one must be given, so that records keep their ids and target. */
export function sourceSettingsOf(
  config: Config,
  log: Logger,
): Pick<Config, 'id_field' | 'tenant_field' | 'data_dir' | 'high_water_mark'> & { index?: string; log: Logger } {
  const { id_field, tenant_field, data_dir, high_water_mark, sink } = config
  return { id_field, tenant_field, data_dir, high_water_mark, index: 'index' in sink ? sink.index : undefined, log }
}

export async function buildSource(config: Config, log: Logger, protection: Protection): Promise<Source> {
  const settings = sourceSettingsOf(config, log)
  const { source } = config
  switch (source.type) {
    case 'file': {
      const { type, encoding, ...options } = source
      const { fileSource } = await import('../sources/file/file-source.js')
      return under(['source'], () => fileSource({ ...options, ...settings, protection }))
    }
    case 'stdin': {
      const { type, encoding, ...options } = source
      const { stdinSource } = await import('../sources/file/stream-source.js')
      return under(['source'], () => stdinSource({ ...options, ...settings, protection }))
    }
    case 'kafka': {
      const { configuredKafkaSource } = await import('./kafka.js')
      return under(['source'], () => configuredKafkaSource(config, source, settings))
    }
    case 'http': {
      const { configuredHttpSource } = await import('./http.js')
      return under(['source'], () => configuredHttpSource(config, source, settings))
    }
  }
}

export async function buildSink(config: Config): Promise<Writable> {
  const { sink, retry, high_water_mark } = config
  switch (sink.type) {
    case 'elasticsearch':
    case 'opensearch': {
      const { type, ...options } = sink
      const { bulkSink } = await import('../sinks/bulk/sink.js')
      return under(['sink'], () => bulkSink({ ...options, retry, high_water_mark }))
    }
    case 'kafka': {
      const { configuredKafkaSink } = await import('./kafka.js')
      return under(['sink'], () => configuredKafkaSink(config, sink))
    }
    case 'file':
      return (await import('../sinks/file.js')).fileSink({ path: sink.path, metadata: sink.metadata })
    case 'stdout':
      return (await import('../sinks/file.js')).stdoutSink({ metadata: sink.metadata, high_water_mark })
  }
}

export function deadLetterType(config: Config): 'file' | 'kafka' {
  return config.dead_letter?.type ?? (config.source.type === 'kafka' ? 'kafka' : 'file')
}

export async function buildDeadLetters(config: Config, log: Logger, protection: Protection): Promise<Writable> {
  if (deadLetterType(config) === 'kafka')
    return (await import('./kafka.js')).configuredKafkaDeadLetters(config, log, protection)
  const [{ fileDeadLetters }, { fileDeadLetterOptions }] = await Promise.all([
    import('../dead-letters/file-sink.js'),
    import('../dead-letters/options.js'),
  ])
  return fileDeadLetters({
    ...pick(fileDeadLetterOptions, config.dead_letter ?? {}),
    data_dir: config.data_dir,
    protection,
  })
}
