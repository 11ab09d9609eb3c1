import type { SecureContext } from 'node:tls'
import { FatalError } from '../support/errors.js'
import { Connection, type Overrides, secureContextOf } from './connection.js'
import { check, isDenial } from './errors.js'
import type { Api } from './kafkajs.js'
import { type Address, addressOf, type ConnectionOptions } from './options.js'

export interface TopicPartition {
  readonly topic: string
  readonly partition: number
}

/** A broker answers one request at a time on a connection, so requests that wait get connections of their own. */
export type Channel = 'control' | 'group' | 'data'

interface Metadata {
  clusterId: string | null
  controllerId: number
  brokers: (Address & { nodeId: number })[]
  topicMetadata: {
    topicErrorCode: number
    topic: string
    partitionMetadata: { partitionId: number; leader: number }[]
  }[]
}

export const NO_LEADER = -1

export function partitionName({ topic, partition }: TopicPartition): string {
  return `${topic}:${partition}`
}

export function groupBy<Key, Item>(items: Iterable<Item>, keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>()
  for (const item of items) {
    const key = keyOf(item)
    const group = groups.get(key)
    if (group === undefined) groups.set(key, [item])
    else group.push(item)
  }
  return groups
}

/** Partitions as requests list them: under their topics. */
export function byTopic<Item extends TopicPartition, Entry>(
  items: Iterable<Item>,
  entryOf: (item: Item) => Entry,
): { topic: string; partitions: Entry[] }[] {
  return [...groupBy(items, ({ topic }) => topic)].map(([topic, all]) => ({ topic, partitions: all.map(entryOf) }))
}

/** The brokers of one cluster, and which of them leads each partition. Nothing here retries. */
export class Cluster {
  id = ''
  controller = NO_LEADER
  brokers = new Map<number, Address>()
  private readonly leaders = new Map<string, number[]>()
  private readonly connections = new Map<string, Connection>()
  private readonly secureContext: SecureContext | undefined
  private answered: Address | undefined
  private isClosed = false

  constructor(readonly options: ConnectionOptions) {
    this.secureContext = secureContextOf(options)
  }

  /** With `create`, a broker that makes topics on demand makes the missing ones. */
  async refresh(topics: readonly string[], create = false): Promise<void> {
    const metadata = await this.askAny<Metadata>('Metadata', { topics, allowAutoTopicCreation: create })
    if (metadata.brokers.length === 0) throw new Error('no broker has joined the cluster')
    this.id = metadata.clusterId ?? ''
    this.controller = metadata.controllerId
    this.brokers = new Map(metadata.brokers.map((broker) => [broker.nodeId, broker]))
    for (const { topic, topicErrorCode, partitionMetadata } of metadata.topicMetadata) {
      if (isDenial(topicErrorCode)) check(topicErrorCode, `use topic ${topic}`)
      const leaders = new Array<number>(partitionMetadata.length)
      for (const { partitionId, leader } of partitionMetadata) leaders[partitionId] = leader
      this.leaders.set(topic, leaders)
    }
  }

  /** None for a topic that does not exist. */
  partitionsOf(topic: string): TopicPartition[] {
    return (this.leaders.get(topic) ?? []).map((_, partition) => ({ topic, partition }))
  }

  leaderOf({ topic, partition }: TopicPartition): number {
    return this.leaders.get(topic)?.[partition] ?? NO_LEADER
  }

  async ask<Response>(
    broker: number | Address,
    channel: Channel,
    api: Api,
    fields: object,
    overrides?: Overrides,
  ): Promise<Response> {
    if (this.isClosed) throw new Error('the client is closed')
    const address = typeof broker === 'number' ? this.brokers.get(broker) : broker
    if (address === undefined) throw new Error('a partition has no leader')
    const key = `${channel} ${address.host} ${address.port}`
    if (!this.connections.get(key)?.isOpen)
      this.connections.set(key, new Connection(address, this.options, this.secureContext))
    return this.connections.get(key)!.request(api, fields, overrides)
  }

  /** Asks the broker that answered last, and then each of the others. */
  async askAny<Response>(api: Api, fields: object, overrides?: Overrides): Promise<Response> {
    const seeds = this.options.brokers.map((broker) => addressOf(broker)!)
    const candidates = [...(this.answered ? [this.answered] : []), ...this.brokers.values(), ...seeds]
    let failure: unknown
    for (const [address] of groupBy(candidates, ({ host, port }) => `${host} ${port}`).values()) {
      try {
        const response = await this.ask<Response>(address!, 'control', api, fields, overrides)
        this.answered = address
        return response
      } catch (error) {
        if (error instanceof FatalError) throw error
        failure ??= error
      }
    }
    throw failure
  }

  /** Fails each request that is waiting. Later ones connect again. */
  interrupt(): void {
    for (const connection of this.connections.values()) connection.close()
    this.connections.clear()
  }

  close(): void {
    this.isClosed = true
    this.interrupt()
  }
}
