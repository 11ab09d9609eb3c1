import type { Writable } from 'node:stream'
import type { z } from 'zod'
import type { Config } from '../config/schema.js'
import type { DeadLetterReader } from '../dead-letters/reader.js'
import type { sourceSettings } from '../flow/options.js'
import type { Source } from '../flow/source.js'
import type { Protection } from '../governance/protection.js'
import { type ConnectionOptions, connectionOptions } from '../kafka/options.js'
import { kafkaDeadLetterReader } from '../sinks/kafka/dead-letter-reader.js'
import { deadLetterTopics } from '../sinks/kafka/dead-letter-topic.js'
import { kafkaDeadLetters } from '../sinks/kafka/dead-letters.js'
import { kafkaDeadLetterOptions } from '../sinks/kafka/options.js'
import { kafkaSink } from '../sinks/kafka/sink.js'
import { kafkaSource } from '../sources/kafka/source.js'
import { ConfigError, under } from '../support/errors.js'
import type { Logger } from '../support/log.js'

type KafkaSourceConfig = Extract<Config['source'], { type: 'kafka' }>
type KafkaSinkConfig = Extract<Config['sink'], { type: 'kafka' }>
type Reach = Partial<ConnectionOptions>

function sourceOf({ source }: Config): KafkaSourceConfig | undefined {
  return source.type === 'kafka' ? source : undefined
}

/** Credentials are inherited only with the brokers that they are for. */
function connectionOf(section: Reach, ...others: (Reach | undefined)[]): ConnectionOptions {
  const base = [section, ...others].find((candidate) => candidate?.brokers !== undefined)
  if (base === undefined) throw new ConfigError('this key is required; add it', ['brokers'])
  const keys = Object.keys(connectionOptions.shape) as (keyof Reach)[]
  return Object.fromEntries(keys.map((key) => [key, section[key] ?? base[key]])) as ConnectionOptions
}

function refuseLoop(config: Config, { brokers }: ConnectionOptions, topics: string[]): void {
  const source = sourceOf(config)
  const looped = topics.find((topic) => source?.topics.includes(topic))
  if (looped !== undefined && brokers.some((broker) => source!.brokers.includes(broker)))
    throw new ConfigError(`the source reads ${looped}, so records would go round for ever; use another topic`, [
      'topic',
    ])
}

function deadLetterPlan(config: Config): {
  options: z.output<typeof kafkaDeadLetterOptions>
  connection: ConnectionOptions
  topics: string[]
} {
  const { type, ...section } = config.dead_letter ?? {}
  const options = kafkaDeadLetterOptions.parse(section)
  const source = sourceOf(config)
  if (options.topic === undefined && source === undefined)
    throw new ConfigError('this key is required when the source is not Kafka; add it', ['topic'])
  const connection = connectionOf(options, source, config.sink.type === 'kafka' ? config.sink : undefined)
  const topics = deadLetterTopics(options, source?.topics)
  refuseLoop(config, connection, topics)
  return { options, connection, topics }
}

/** A misspelt name would be read as a field that no record has, and each would get a derived id. */
function checkKafkaFields({ id_field = [], tenant_field }: Config): void {
  for (const [key, names] of Object.entries({ id_field, tenant_field: [tenant_field ?? ''] })) {
    const wrong = names.find((name) => /^_kafka\.(?!key$|headers\..)/.test(name))
    if (wrong !== undefined)
      throw new ConfigError(`it has no ${wrong} for ${key} to name; write _kafka.key or _kafka.headers.NAME`)
  }
}

export function configuredKafkaSource(
  config: Config,
  { type, encoding, max_record_size, avro, ...options }: KafkaSourceConfig,
  settings: z.input<typeof sourceSettings>,
): Source {
  checkKafkaFields(config)
  const tombstones = options.tombstones ?? (config.sink.type === 'kafka' ? 'delete' : 'quarantine')
  const indexes = config.sink.type === 'elasticsearch' || config.sink.type === 'opensearch'
  if (tombstones === 'delete' && indexes && config.id_field === undefined && config.pipeline === undefined)
    throw new ConfigError('no document has its key for an id, so none would be deleted; set id_field: _kafka.key', [
      'tombstones',
    ])
  return kafkaSource({ ...options, tombstones, ...settings })
}

export function configuredKafkaSink(config: Config, { type, ...options }: KafkaSinkConfig): Writable {
  const source = sourceOf(config)
  const connection = connectionOf(options, source)
  refuseLoop(config, connection, [options.topic])
  // Validation rewrites a partner's timestamps, which is no reason to put JSON in a topic of Avro.
  const rewrites = config.validate !== undefined && source?.format !== 'avro'
  const canChange = rewrites || Boolean(config.pipeline ?? config.pipelines) || config.stages.length > 0
  const value = options.value === 'auto' && !canChange ? 'original' : options.value
  return kafkaSink({ ...options, ...connection, value, avro: source?.avro })
}

export function configuredKafkaDeadLetters(config: Config, log: Logger, protection: Protection): Writable {
  return under(['dead_letter'], () => {
    const { options, connection } = deadLetterPlan(config)
    return kafkaDeadLetters({ ...options, ...connection, source_topics: sourceOf(config)?.topics, protection, log })
  })
}

export function configuredKafkaDeadLetterReader(config: Config, log: Logger): DeadLetterReader {
  return under(['dead_letter'], () => {
    const { options, connection, topics } = deadLetterPlan(config)
    const group = options.group ?? `${sourceOf(config)?.group ?? options.topic}.recovery`
    return kafkaDeadLetterReader({ ...connection, topics, group, log })
  })
}
