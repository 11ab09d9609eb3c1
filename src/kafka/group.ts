import { ConfigError } from '../support/errors.js'
import type { Cluster } from './cluster.js'
import { CODE, check } from './errors.js'
import { type Api, kafkajs } from './kafkajs.js'
import { type Offsets, type OffsetsResponse, offsetsIn } from './offsets.js'
import type { Address } from './options.js'
import { byTopic, type TopicPartition } from './partitions.js'

interface Joined {
  errorCode: number
  generationId: number
  leaderId: string
  memberId: string
  members: { memberId: string; memberMetadata: Buffer }[]
}

/** The names that Java, librdkafka and kafkajs give round robin, so that a group can be taken over member by member. */
const ASSIGNORS = ['roundrobin', 'RoundRobinAssigner']
const REBALANCE_MILLIS = 60_000
const NO_DATA = Buffer.alloc(0)

/** Gives each partition to the subscriber that has the fewest so far. */
export function assign(
  subscriptions: ReadonlyMap<string, readonly string[]>,
  places: readonly TopicPartition[],
): Map<string, TopicPartition[]> {
  const shares = new Map([...subscriptions.keys()].sort().map((member) => [member, [] as TopicPartition[]]))
  for (const place of places) {
    const candidates = [...shares].filter(([member]) => subscriptions.get(member)!.includes(place.topic))
    candidates.sort(([, a], [, b]) => a.length - b.length)[0]?.[1].push(place)
  }
  return shares
}

/** The requests of a consumer group. Without `join`, a commit is taken only while the group has no members. */
export class Group {
  memberId = ''
  generation = -1
  private coordinator: Address | undefined

  constructor(
    private readonly cluster: Cluster,
    readonly name: string,
  ) {}

  /** Resolves with this member's partitions once the whole group has joined. */
  async join(topics: string[], sessionTimeout: number): Promise<TopicPartition[]> {
    const { MemberMetadata, MemberAssignment } = kafkajs.assignerProtocol()
    const metadata = MemberMetadata.encode({ version: 0, topics, userData: NO_DATA })
    const joined = await this.ask<Joined>('JoinGroup', {
      sessionTimeout,
      rebalanceTimeout: Math.max(sessionTimeout, REBALANCE_MILLIS),
      protocolType: 'consumer',
      groupProtocols: ASSIGNORS.map((name) => ({ name, metadata })),
    })
    if (joined.errorCode === CODE.MEMBER_ID_REQUIRED) {
      this.memberId = joined.memberId
      return this.join(topics, sessionTimeout)
    }
    if (joined.errorCode === CODE.INVALID_SESSION_TIMEOUT)
      throw new ConfigError(
        `the brokers refuse a session_timeout of ${sessionTimeout}ms; by default they take 6s to 30m`,
      )
    if (joined.errorCode === CODE.INCONSISTENT_GROUP_PROTOCOL)
      throw new ConfigError(`group ${this.name} is in use by another kind of consumer; stop it, or set another group`)
    check(joined.errorCode, `join group ${this.name}`)
    this.memberId = joined.memberId
    this.generation = joined.generationId
    const groupAssignment = joined.leaderId === joined.memberId ? await this.plan(joined.members) : []
    const synced = await this.ask<{ errorCode: number; memberAssignment: Buffer }>('SyncGroup', { groupAssignment })
    check(synced.errorCode, `join group ${this.name}`)
    return Object.entries(MemberAssignment.decode(synced.memberAssignment)?.assignment ?? {})
      .filter(([topic]) => topics.includes(topic))
      .flatMap(([topic, partitions]) => partitions.map((partition) => ({ topic, partition })))
  }

  async heartbeat(): Promise<void> {
    check((await this.ask<{ errorCode: number }>('Heartbeat', {})).errorCode, `stay in group ${this.name}`)
  }

  async leave(): Promise<void> {
    if (this.memberId !== '') await this.ask('LeaveGroup', {})
  }

  async committed(places: readonly TopicPartition[]): Promise<Offsets> {
    if (places.length === 0) return new Map()
    const topics = byTopic(places, ({ partition }) => ({ partition }))
    return offsetsIn(await this.ask('OffsetFetch', { topics }), `read the offsets of group ${this.name}`)
  }

  /** Each offset is that of the first message that has not been dealt with. */
  async commit(positions: readonly (TopicPartition & { offset: number })[]): Promise<void> {
    if (positions.length === 0) return
    const topics = byTopic(positions, ({ partition, offset }) => ({ partition, offset }))
    offsetsIn(await this.ask<OffsetsResponse>('OffsetCommit', { topics }), `commit for group ${this.name}`)
  }

  /** After a failure, the coordinator may be another broker. */
  forgetCoordinator(): void {
    this.coordinator = undefined
  }

  private async plan(members: Joined['members']): Promise<{ memberId: string; memberAssignment: Buffer }[]> {
    const { MemberMetadata, MemberAssignment } = kafkajs.assignerProtocol()
    const subscriptions = new Map(
      members.map(({ memberId, memberMetadata }) => [memberId, MemberMetadata.decode(memberMetadata)!.topics]),
    )
    const topics = [...new Set([...subscriptions.values()].flat())].sort()
    await this.cluster.refresh(topics)
    const places = topics.flatMap((topic) => this.cluster.partitionsOf(topic))
    return [...assign(subscriptions, places)].map(([memberId, share]) => {
      const entries = byTopic(share, ({ partition }) => partition).map(({ topic, partitions }) => [topic, partitions])
      const assignment = Object.fromEntries(entries)
      return { memberId, memberAssignment: MemberAssignment.encode({ version: 0, assignment, userData: NO_DATA }) }
    })
  }

  private async ask<Response>(api: Api, fields: object): Promise<Response> {
    const { cluster, name: groupId, memberId, generation } = this
    if (this.coordinator === undefined) {
      const found = await cluster.askAny<{ errorCode: number; coordinator: Address }>('GroupCoordinator', {
        groupId,
        coordinatorType: 0,
      })
      check(found.errorCode, `use group ${groupId}`)
      this.coordinator = found.coordinator
    }
    const member = { groupId, memberId, generationId: generation, groupGenerationId: generation }
    return cluster.ask(this.coordinator, 'group', api, { ...member, ...fields })
  }
}
