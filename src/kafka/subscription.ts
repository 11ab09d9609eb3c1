import type { Health } from '../support/health.js'
import type { Cluster } from './cluster.js'
import type { Group } from './group.js'
import { type Moment, type Offsets, offsetsAt } from './offsets.js'
import { partitionName, type TopicPartition } from './partitions.js'
import { topicIds } from './topic-ids.js'

/** What is known of the topics that a consumer reads. */
export class Subscription {
  ids = new Map<string, string>()
  /** Topics that came into being while they were being waited for, so that all they hold is new. */
  private readonly awaited = new Set<string>()

  constructor(
    private readonly cluster: Cluster,
    readonly topics: string[],
  ) {}

  /** Changes when the group must share out the partitions again. */
  get layout(): string {
    return this.topics.map((topic) => this.cluster.partitionsOf(topic).length).join()
  }

  get missing(): string[] {
    return this.topics.filter((topic) => this.cluster.partitionsOf(topic).length === 0)
  }

  async refresh(): Promise<void> {
    await this.cluster.refresh(this.topics)
    for (const topic of this.missing) this.awaited.add(topic)
    const ids = await topicIds(this.cluster, this.topics)
    for (const [topic, id] of ids) if ((this.ids.get(topic) ?? id) !== id) this.awaited.add(topic)
    this.ids = ids
  }

  reportMissing(health: Health): void {
    const { missing } = this
    for (const topic of this.topics) {
      if (missing.includes(topic))
        health.down(
          `topic ${topic}`,
          'it does not exist; create it, or correct source.topics',
          'it is read once it exists',
        )
      else health.up(`topic ${topic}`)
    }
  }

  /** The group's offsets. A topic that is new to it gets `startFrom` committed whole, so that a restart cannot move it. */
  async committed(group: Group, places: readonly TopicPartition[], startFrom: Moment): Promise<Offsets> {
    if (startFrom === 'earliest') return group.committed(places)
    const topics = [...new Set(places.map(({ topic }) => topic))].map((topic) => this.cluster.partitionsOf(topic))
    const committed = await group.committed(topics.flat())
    const unread = topics
      .filter((all) => !all.some((place) => committed.has(partitionName(place)) || this.awaited.has(place.topic)))
      .flat()
    const starts = await offsetsAt(this.cluster, unread, startFrom)
    await group.commit(unread.map((place) => ({ ...place, offset: starts.get(partitionName(place))! })))
    return new Map([...committed, ...starts])
  }
}
