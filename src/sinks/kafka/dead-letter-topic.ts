import type { z } from 'zod'
import type { Cluster } from '../../kafka/cluster.js'
import { CODE, check, codeName, isDenial, isOneOf } from '../../kafka/errors.js'
import { alterTopic, createTopic, topicSettings } from '../../kafka/topics.js'
import { ConfigError } from '../../support/errors.js'
import type { Logger } from '../../support/log.js'
import type { kafkaDeadLetterOptions } from './options.js'

type Options = z.output<typeof kafkaDeadLetterOptions>

const LIMITS = ['retention.ms', 'retention.bytes']
const KEEP_FOR_EVER = { 'cleanup.policy': 'delete', 'retention.ms': '-1', 'retention.bytes': '-1' }
const KEEP_FOR_EVER_TEXT = Object.entries(KEEP_FOR_EVER)
  .map((setting) => setting.join('='))
  .join()
/** Room for a record at the default limit of a topic, with headers added, so that it need not be sliced. */
const MAX_MESSAGE_BYTES = String(2 * 2 ** 20)

export function defaultTopicOf(sourceTopic: string): string {
  return `${sourceTopic}.dlq`
}

/** All the topics that dead letters can go to. */
export function deadLetterTopics(
  { topic, edge_topic }: Pick<Options, 'topic' | 'edge_topic'>,
  sourceTopics: readonly string[] = [],
): string[] {
  const main = topic === undefined ? sourceTopics.map(defaultTopicOf) : [topic]
  return [...new Set(edge_topic === undefined ? main : [...main, edge_topic])]
}

/** Says whether it made the topic. Another process may have been first. */
async function create(cluster: Cluster, topic: string, partitions: number): Promise<boolean> {
  const code = await createTopic(cluster, topic, partitions, {
    ...KEEP_FOR_EVER,
    'max.message.bytes': MAX_MESSAGE_BYTES,
  })
  if (isDenial(code) || isOneOf(code, 'POLICY_VIOLATION', 'INVALID_CONFIG'))
    throw new ConfigError(
      `dead-letter topic ${topic} does not exist and cannot be created (${codeName(code)}); create it with ${KEEP_FOR_EVER_TEXT}`,
    )
  if (code !== CODE.TOPIC_ALREADY_EXISTS) check(code, `create topic ${topic}`)
  return code === 0
}

/** Creates the topic, or makes sure that the one that exists keeps what it is given. */
export async function secureTopic(cluster: Cluster, topic: string, options: Options, log: Logger): Promise<void> {
  await cluster.refresh([topic])
  if (cluster.partitionsOf(topic).length === 0 && (await create(cluster, topic, options.partitions))) {
    log.info({ topic }, `created dead-letter topic ${topic}`)
    return
  }
  const settings = await topicSettings(cluster, topic, Object.keys(KEEP_FOR_EVER))
  const fix = `run kafka-configs.sh --alter --topic ${topic} --add-config ${KEEP_FOR_EVER_TEXT}`
  if (settings?.get('cleanup.policy')?.value.includes('compact'))
    throw new ConfigError(`dead-letter topic ${topic} is compacted, which loses dead letters that share a key; ${fix}`)
  const limits = LIMITS.filter((name) => Number(settings?.get(name)?.value) >= 0)
  if (settings !== undefined && limits.length === 0) return
  const found = limits.map((name) => `${name}=${settings!.get(name)!.value}`).join()
  // A limit that someone chose for this topic is theirs to lift.
  const mayLift =
    settings !== undefined && !options.allow_expiry && limits.every((name) => settings.get(name)!.isInherited)
  if (mayLift && (await alterTopic(cluster, topic, Object.fromEntries(limits.map((name) => [name, '-1']))))) {
    log.warn(
      { topic },
      `dead-letter topic ${topic} had the brokers' default of ${found}; its retention is now unlimited`,
    )
    return
  }
  const problem = settings
    ? `dead-letter topic ${topic} has ${found}, so dead letters can expire unseen; ${fix}`
    : `the retention of dead-letter topic ${topic} cannot be checked; grant this account DescribeConfigs on it`
  if (!options.allow_expiry) throw new ConfigError(`${problem}, or set dead_letter.allow_expiry`)
  log.warn({ topic }, problem)
}
