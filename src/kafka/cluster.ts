import type { SecureContext } from 'node:tls'
import { FatalError } from '../support/errors.js'
import { groupBy } from '../support/group-by.js'
import { Connection, DEFAULT_TIMEOUT_MILLIS, type Overrides, secureContextOf } from './connection.js'
import { check, isDenial } from './errors.js'
import type { Api } from './kafkajs.js'
import { OAuthLogin } from './oauth.js'
import { type Address, addressOf, type ConnectionOptions } from './options.js'
import { partitionName, type TopicPartition } from './partitions.js'

/** A broker answers one request at a time on a connection, so requests that wait get connections of their own. */
type Channel = 'control' | 'group' | 'data'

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

const NO_LEADER = -1

/** The brokers of one cluster, and which of them leads each partition. Nothing here retries. */
export class Cluster {
  id = ''
  controller: Address | undefined
  brokers = new Map<number, Address>()
  private readonly leaders = new Map<string, number[]>()
  private readonly connections = new Map<string, Connection>()
  private readonly secureContext: SecureContext | undefined
  private readonly oauth: OAuthLogin | undefined
  private answered: Address | undefined
  private isClosed = false

  constructor(readonly options: ConnectionOptions) {
    this.secureContext = secureContextOf(options)
    const { sasl, timeout = DEFAULT_TIMEOUT_MILLIS } = options
    this.oauth = sasl?.mechanism === 'oauthbearer' ? new OAuthLogin(sasl, timeout) : undefined
  }

  /** With `create`, a broker that makes topics on demand makes the missing ones. */
  async refresh(topics: readonly string[], create = false): Promise<void> {
    const metadata = await this.askAny<Metadata>('Metadata', { topics, allowAutoTopicCreation: create })
    if (metadata.brokers.length === 0) throw new Error('no broker has joined the cluster')
    this.id = metadata.clusterId ?? ''
    this.brokers = new Map(metadata.brokers.map((broker) => [broker.nodeId, broker]))
    this.controller = this.brokers.get(metadata.controllerId)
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

  /** `places` have one leader. */
  async askLeader<Response>(
    places: readonly TopicPartition[],
    channel: Channel,
    api: Api,
    fields: object,
    overrides?: Overrides,
  ): Promise<Response> {
    const leader = this.brokers.get(this.leaderOf(places[0]!))
    if (leader === undefined) throw new Error(`${partitionName(places[0]!)} has no leader`)
    return this.ask(leader, channel, api, fields, overrides)
  }

  async ask<Response>(
    address: Address,
    channel: Channel,
    api: Api,
    fields: object,
    overrides?: Overrides,
  ): Promise<Response> {
    if (this.isClosed) throw new Error('the client is closed')
    const key = `${channel} ${address.host} ${address.port}`
    if (!this.connections.get(key)?.isOpen)
      this.connections.set(key, new Connection(address, this.options, this.secureContext, this.oauth?.authenticator))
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
    this.oauth?.interrupt()
  }

  close(): void {
    this.isClosed = true
    this.interrupt()
  }
}
