import type { Cluster } from './cluster.js'
import { check, isDenial } from './errors.js'
import { type Encoder, encoder } from './kafkajs.js'

const TOPIC_RESOURCE = 2
const CREATE_MILLIS = 10_000
const REPLICAS = 3
const SET_ON_TOPIC = 1
/** Unlike AlterConfigs, it leaves a topic's other settings as they are. */
const INCREMENTAL_ALTER_CONFIGS = 44
const SET = 0

interface Setting {
  value: string
  /** It comes from the brokers, and nobody chose it for this topic. */
  isInherited: boolean
}

/** Gives the broker's error code, which is 0 if it made the topic. */
export async function createTopic(
  cluster: Cluster,
  topic: string,
  partitions: number,
  settings: Record<string, string>,
): Promise<number> {
  if (cluster.controller === undefined) throw new Error('the cluster has no controller')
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
): Promise<Map<string, Setting> | undefined> {
  const { resources } = await cluster.askAny<{
    resources: {
      errorCode: number
      configEntries: { configName: string; configValue: string; configSource?: number }[]
    }[]
  }>('DescribeConfigs', { resources: [{ type: TOPIC_RESOURCE, name: topic, configNames }], includeSynonyms: false })
  const { errorCode, configEntries } = resources[0]!
  if (isDenial(errorCode)) return undefined
  check(errorCode, `read the settings of topic ${topic}`)
  return new Map(
    configEntries.map(({ configName, configValue, configSource = SET_ON_TOPIC }) => [
      configName,
      { value: configValue, isInherited: configSource !== SET_ON_TOPIC },
    ]),
  )
}

/** Says whether the brokers agreed. */
export async function alterTopic(cluster: Cluster, topic: string, settings: Record<string, string>): Promise<boolean> {
  const changes = Object.entries(settings).map(([name, value]) =>
    encoder().writeString(name).writeInt8(SET).writeString(value),
  )
  const resource = encoder().writeInt8(TOPIC_RESOURCE).writeString(topic).writeArray(changes)
  // The last byte would ask for a dry run.
  const encode = async (): Promise<Encoder> => encoder().writeArray([resource]).writeInt8(0)
  const response = await cluster.askAny<{ resources: { errorCode: number }[] } | undefined>(
    'AlterConfigs',
    {},
    { apiKey: INCREMENTAL_ALTER_CONFIGS, version: 0, encode },
  )
  return response?.resources[0]?.errorCode === 0
}
