import type { Cluster } from './cluster.js'
import { check, isDenial } from './errors.js'

const TOPIC_RESOURCE = 2
const CREATE_MILLIS = 10_000
const REPLICAS = 3

/** Gives the broker's error code, which is 0 if it made the topic. */
export async function createTopic(
  cluster: Cluster,
  topic: string,
  partitions: number,
  settings: Record<string, string>,
): Promise<number> {
  const configEntries = Object.entries(settings).map(([name, value]) => ({ name, value }))
  const replicationFactor = Math.min(REPLICAS, cluster.brokers.size)
  const { topicErrors } = await cluster.ask<{ topicErrors: { errorCode: number }[] }>(
    cluster.controller,
    'control',
    'CreateTopics',
    { topics: [{ topic, numPartitions: partitions, replicationFactor, configEntries }], timeout: CREATE_MILLIS },
  )
  return topicErrors[0]!.errorCode
}

/** `undefined` if this account may not see them. */
export async function topicSettings(
  cluster: Cluster,
  topic: string,
  configNames: string[],
): Promise<Map<string, string> | undefined> {
  const { resources } = await cluster.askAny<{
    resources: { errorCode: number; configEntries: { configName: string; configValue: string }[] }[]
  }>('DescribeConfigs', { resources: [{ type: TOPIC_RESOURCE, name: topic, configNames }], includeSynonyms: false })
  const { errorCode, configEntries } = resources[0]!
  if (isDenial(errorCode)) return undefined
  check(errorCode, `read the settings of topic ${topic}`)
  return new Map(configEntries.map(({ configName, configValue }) => [configName, configValue]))
}
