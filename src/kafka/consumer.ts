import { setTimeout as sleep } from 'node:timers/promises'
import { FatalError, messageOf } from '../support/errors.js'
import { backoff, type Health } from '../support/health.js'
import type { Logger } from '../support/log.js'
import type { Stretch } from './batch-reader.js'
import type { Cluster } from './cluster.js'
import { CODE, isOneOf, refusalCode } from './errors.js'
import { Cursor, Fetcher } from './fetcher.js'
import { Group } from './group.js'
import { type Moment, offsetsAt } from './offsets.js'
import { partitionName, type TopicPartition } from './partitions.js'
import { Subscription } from './subscription.js'
import { Trouble } from './trouble.js'

/** The owner's account of one partition. */
export interface Progress {
  readonly isIdle: boolean
  /** The offset of the first message that has not settled. */
  position(): number
  /** The partition is no longer ours. */
  abandon(): void
}

/** A partition that this member holds. */
export class Claim<Work extends Progress> extends Cursor {
  constructor(
    { topic, partition }: TopicPartition,
    public committed: number | undefined,
    readonly topicId: string | undefined,
    readonly work: Work,
  ) {
    super(topic, partition, committed)
  }

  get position(): number {
    return Math.max(this.start ?? 0, this.work.position())
  }
}

interface ConsumerOptions<Work> {
  cluster: Cluster
  group: string
  topics: string[]
  sessionTimeout: number
  startFrom: Moment
  log: Logger
  health: Health
  /** Whether a topic that does not exist is worth reporting. */
  needsTopics: boolean
  track(place: TopicPartition, offset: number): Work
  onFatal(error: Error): void
}

const BEAT_MILLIS = 1000
const SURVEY_MILLIS = 5000
/** How long a rebalance waits for work in flight, which would otherwise be done twice. */
const HANDOVER_MILLIS = 3000
const CLOSE_MILLIS = 5000

/** A member of a group. Heartbeats and commits have their own loop, where kafkajs's wait for the work on records. */
export class Consumer<Work extends Progress> {
  /** Changes of the group since this member first joined it. */
  rebalances = 0
  private readonly group: Group
  private readonly subscription: Subscription
  private readonly trouble: Trouble
  private readonly fetcher: Fetcher<Claim<Work>>
  private readonly closer = new AbortController()
  private readonly running: Promise<void>
  /** Runs out when the coordinator may have given the partitions to another member. */
  private lease: NodeJS.Timeout | undefined
  /** The generation in which the partitions were given, and those of them that are not being read yet. */
  private generation: number | undefined
  private unclaimed: TopicPartition[] = []
  private mustJoin = true
  private layout = ''
  private surveyedAt = Number.NEGATIVE_INFINITY
  private readonly busy = new Set<string>()
  private wake: () => void = () => {}

  constructor(private readonly options: ConsumerOptions<Work>) {
    const { cluster, log, health, onFatal } = options
    this.group = new Group(cluster, options.group)
    this.subscription = new Subscription(cluster, options.topics)
    this.trouble = new Trouble(health)
    this.fetcher = new Fetcher({ cluster, log, trouble: this.trouble, onFatal, onArrival: () => this.wake() })
    this.running = this.run().catch(onFatal)
  }

  get claims(): Claim<Work>[] {
    return [...this.fetcher.cursors.values()]
  }

  get isCaughtUp(): boolean {
    return this.fetcher.isCaughtUp
  }

  /** The next messages, if there are any. Track them before awaiting anything, or a rebalance could miss them. */
  take(limit: number): (Stretch & { cursor: Claim<Work> }) | undefined {
    return this.mustJoin ? undefined : this.fetcher.take(limit)
  }

  /** Resolves when `take` may have more, and after `stopFetching`. */
  arrival(): Promise<void> {
    return new Promise((resolve) => {
      this.wake = resolve
    })
  }

  rest(claim: Claim<Work>, offset: number, millis: number): void {
    this.fetcher.rest(claim, offset, millis)
  }

  /** Heartbeats and commits go on. */
  stopFetching(): void {
    this.fetcher.stop()
    this.wake()
  }

  /** Commits what has settled and leaves the group. It gives up soon on a cluster that does not answer. */
  async close(): Promise<void> {
    const { cluster, log } = this.options
    this.stopFetching()
    this.closer.abort()
    const deadline = setTimeout(() => cluster.close(), CLOSE_MILLIS)
    cluster.interrupt()
    await this.running
    clearTimeout(this.lease)
    await this.commit().catch((error) =>
      log.warn({}, `the last offsets were not committed, so some records will be read again: ${messageOf(error)}`),
    )
    // If this fails, the member's session runs out instead.
    await this.group.leave().catch(() => {})
    clearTimeout(deadline)
    cluster.close()
  }

  private async run(): Promise<void> {
    const { signal } = this.closer
    const beat = Math.min(BEAT_MILLIS, this.options.sessionTimeout / 5)
    for (let failures = 0; !signal.aborted; ) {
      try {
        if (this.mustJoin) await this.join()
        else await this.group.heartbeat()
        this.renewLease()
        void this.aside('claim', () => this.claimAssigned())
        void this.aside('survey', () => this.survey())
        await this.commit()
        this.trouble.clear('group')
        failures = 0
      } catch (error) {
        if (signal.aborted) return
        if (error instanceof FatalError) throw error
        this.recover(error)
        failures++
      }
      await sleep(failures === 0 ? beat : backoff(failures, 20, beat), undefined, { signal }).catch(() => {})
    }
  }

  private recover(error: unknown): void {
    const code = refusalCode(error)
    if (code === CODE.REBALANCE_IN_PROGRESS) this.mustJoin = true
    else if (isOneOf(code, 'UNKNOWN_MEMBER_ID', 'ILLEGAL_GENERATION')) {
      if (code === CODE.UNKNOWN_MEMBER_ID) this.group.memberId = ''
      this.loseAll()
    } else {
      this.group.forgetCoordinator()
      this.trouble.report('group', error)
    }
  }

  private async join(): Promise<void> {
    const { topics, sessionTimeout, log } = this.options
    await this.handOver()
    await this.subscription.refresh()
    this.closer.signal.throwIfAborted()
    this.layout = this.subscription.layout
    const assigned = await this.group.join(topics, sessionTimeout)
    const { generation, name } = this.group
    // Only across one step can no other member have held a partition in between.
    const kept = new Set(generation - 1 === this.generation ? assigned.map(partitionName) : [])
    for (const claim of this.claims) if (!kept.has(claim.name)) this.revoke(claim)
    if (this.generation !== undefined && generation !== this.generation) this.rebalances++
    this.generation = generation
    this.unclaimed = assigned.filter((place) => !this.fetcher.cursors.has(partitionName(place)))
    this.mustJoin = false
    this.wake()
    log.info({ group: name, generation, partitions: assigned.map(partitionName) }, `joined group ${name}`)
  }

  private async handOver(): Promise<void> {
    const deadline = performance.now() + Math.min(HANDOVER_MILLIS, this.options.sessionTimeout / 3)
    while (this.claims.some(({ work }) => !work.isIdle) && performance.now() < deadline)
      await sleep(10, undefined, { signal: this.closer.signal })
    await this.commit().catch((error) => {
      if (refusalCode(error) !== CODE.REBALANCE_IN_PROGRESS) throw error
    })
  }

  private async claimAssigned(): Promise<void> {
    const places = this.unclaimed
    if (places.length === 0) return
    await this.subscription.refresh()
    const starts = await this.subscription.committed(this.group, places, this.options.startFrom)
    if (places !== this.unclaimed) return
    this.unclaimed = []
    // With no offset, it is the start: that is also right for a partition added to a topic that the group already reads.
    this.fetcher.add(places.map((place) => this.claim(place, starts.get(partitionName(place)))))
  }

  private claim(place: TopicPartition, committed?: number): Claim<Work> {
    const work = this.options.track(place, committed ?? 0)
    return new Claim(place, committed, this.subscription.ids.get(place.topic), work)
  }

  private async commit(): Promise<void> {
    // After a join that did not finish, the broker would take commits for partitions that are no longer ours.
    if (this.group.generation !== this.generation) return
    const moved = this.claims
      .map((claim) => ({ claim, topic: claim.topic, partition: claim.partition, offset: claim.position }))
      .filter(({ claim, offset }) => offset !== claim.committed && claim.start !== undefined)
    await this.group.commit(moved).catch((error) => {
      // A deleted topic. The others in the request have been committed, and `survey` will notice.
      if (refusalCode(error) !== CODE.UNKNOWN_TOPIC_OR_PARTITION) throw error
    })
    for (const { claim, offset } of moved) claim.committed = offset
  }

  /** Looks for new partitions and topics, and keeps lag true while backpressure stops fetches. */
  private async survey(): Promise<void> {
    const { subscription } = this
    const { cluster, health, needsTopics } = this.options
    if (subscription.missing.length === 0 && performance.now() - this.surveyedAt < SURVEY_MILLIS) return
    await subscription.refresh()
    this.restartRecreated()
    if (this.layout !== subscription.layout) this.mustJoin = true
    if (needsTopics) subscription.reportMissing(health)
    const ends = await offsetsAt(cluster, this.claims, 'latest')
    for (const claim of this.claims) claim.end = ends.get(claim.name) ?? claim.end
    this.surveyedAt = performance.now()
  }

  /** Runs one `task` of each name at a time. It asks other brokers, and one that hangs must not delay a heartbeat. */
  private async aside(name: string, task: () => Promise<void>): Promise<void> {
    if (this.busy.has(name)) return
    this.busy.add(name)
    try {
      await task()
      this.trouble.clear(name)
    } catch (error) {
      if (this.closer.signal.aborted) return
      if (error instanceof FatalError) this.options.onFatal(error)
      else this.trouble.report(name, error)
    }
    this.busy.delete(name)
  }

  /** A position in the old topic would skip the start of the new one. */
  private restartRecreated(): void {
    for (const claim of this.claims) {
      const { topic, partition, name, topicId } = claim
      if (topicId === undefined || topicId === (this.subscription.ids.get(topic) ?? topicId)) continue
      this.options.log.warn({ topic, partition }, `${name} was recreated; reading it from its start`)
      this.revoke(claim)
      this.fetcher.add([this.claim({ topic, partition })])
    }
  }

  private renewLease(): void {
    clearTimeout(this.lease)
    this.lease = setTimeout(() => this.loseAll(), this.options.sessionTimeout).unref()
  }

  private loseAll(): void {
    for (const claim of this.claims) this.revoke(claim)
    this.unclaimed = []
    this.mustJoin = true
  }

  private revoke(claim: Claim<Work>): void {
    this.fetcher.remove(claim)
    claim.work.abandon()
  }
}
