import { setTimeout as sleep } from 'node:timers/promises'
import { FatalError } from '../support/errors.js'
import { groupBy } from '../support/group-by.js'
import { encodeBatch, messageSize, type Stamp } from './batch-writer.js'
import type { Cluster } from './cluster.js'
import type { Compression } from './codecs.js'
import { DEFAULT_TIMEOUT_MILLIS } from './connection.js'
import { CODE, check, isOneOf, refusal } from './errors.js'
import { type Encoder, encoder } from './kafkajs.js'
import type { Message } from './messages.js'
import { partitionOfKey } from './partitioner.js'
import { byTopic, partitionName, type TopicPartition } from './partitions.js'

export interface Outgoing extends Message {
  topic: string
  /** Messages with the same number go to the same partition. Without one, the key decides. */
  lane?: number
  /** Set once the brokers have it. */
  partition?: number
  offset?: number
  /** The error code with which the broker refused this very message. */
  refused?: number
  /** It is left out if its receipt is given up before it is sent. */
  receipt?: { readonly abandoned: boolean }
}

interface Queue extends TopicPartition {
  messages: Outgoing[]
  sent: number
  /** How many messages the next batch may hold. It narrows down on one that the broker refuses. */
  most: number
  /** Kept until the broker answers, because only the same batch is known for a repeat. */
  batch?: { messages: Outgoing[]; until: number; bytes: Buffer }
}

interface Produced {
  topics: { topicName: string; partitions: { partition: number; errorCode: number; baseOffset: string }[] }[]
}

const ALL_REPLICAS = -1
/** Under the default limit of a topic. */
const BATCH_BYTES = 1_000_000
/** A record's length, attributes, time and offset. */
const RECORD_OVERHEAD_BYTES = 10
/** A broker hangs up on a request of over 100 MB, and gives no reason. */
const MAX_REQUEST_BYTES = 64 * 2 ** 20
const METADATA_MILLIS = 60_000
/** Enough to follow a leader that has moved, or a topic that has just been made, without calling it an outage. */
const QUICK_RETRY_MILLIS = [50, 150, 400, 800]
const NOT_IDEMPOTENT = { producerId: -1n, producerEpoch: -1 }

/**
 * An idempotent producer with `acks=all` and one batch at a time for each partition, which keeps their order.
 * kafkajs's partitions its messages again on a retry, and can then report success for ones that it never sent.
 */
export class Producer {
  private identity: Omit<Stamp, 'sequence'> | undefined
  private readonly sequences = new Map<string, number>()
  private readonly refreshedAt = new Map<string, number>()
  private unfinished: { messages: readonly Outgoing[]; queues?: Queue[] } | undefined
  private turn = Math.floor(Math.random() * 2 ** 16)

  constructor(
    private readonly cluster: Cluster,
    private readonly options: { compression: Compression; createsTopics: boolean },
  ) {}

  /**
   * Resolves when each message has its `offset` or is `refused`. After a throw, a call with the same array goes on
   * from where this one stopped, so nothing is written twice or out of order. One call runs at a time.
   */
  async send(messages: readonly Outgoing[], signal: AbortSignal): Promise<void> {
    if (this.unfinished?.messages !== messages) {
      // The broker may hold a batch that was given up, and would take a new one with its number for a repeat.
      if (this.unfinished !== undefined) this.identity = undefined
      this.unfinished = { messages }
    }
    const job = this.unfinished
    const topics = [...new Set(messages.map(({ topic }) => topic))]
    for (let failures = 0; ; ) {
      try {
        await this.locate(topics)
        job.queues ??= this.distribute(messages)
        await this.drain(job.queues)
        this.unfinished = undefined
        return
      } catch (error) {
        this.refreshedAt.clear()
        if (error instanceof FatalError || failures === QUICK_RETRY_MILLIS.length) throw error
        await sleep(QUICK_RETRY_MILLIS[failures++], undefined, { signal })
      }
    }
  }

  private async locate(topics: string[]): Promise<void> {
    const now = performance.now()
    if (topics.every((topic) => now - (this.refreshedAt.get(topic) ?? -METADATA_MILLIS) < METADATA_MILLIS)) return
    await this.cluster.refresh(topics, this.options.createsTopics)
    for (const topic of topics) {
      if (this.cluster.partitionsOf(topic).length === 0) throw new Error(`topic ${topic} does not exist; create it`)
      this.refreshedAt.set(topic, now)
    }
  }

  private distribute(messages: readonly Outgoing[]): Queue[] {
    const turn = this.turn++
    return [...groupBy(messages, ({ topic }) => topic)].flatMap(([topic, all]) => {
      const count = this.cluster.partitionsOf(topic).length
      const place = ({ lane, key }: Outgoing): number =>
        lane === undefined && key !== null ? partitionOfKey(key, count) : (lane ?? turn) % count
      return [...groupBy(all, place)].map(([partition, messages]) => ({
        topic,
        partition,
        messages,
        sent: 0,
        most: messages.length,
      }))
    })
  }

  private async drain(queues: Queue[]): Promise<void> {
    for (;;) {
      if (this.identity === undefined) await this.identify(queues)
      let room = MAX_REQUEST_BYTES
      const ready = queues.filter((queue) => {
        if (room <= MAX_REQUEST_BYTES / 2) return false
        queue.batch ??= this.cut(queue)
        room -= queue.batch?.bytes.length ?? 0
        return queue.batch !== undefined
      })
      if (ready.length === 0) return
      const byLeader = groupBy(ready, (queue) => this.cluster.leaderOf(queue))
      const outcomes = await Promise.allSettled([...byLeader.values()].map((led) => this.produce(led)))
      for (const outcome of outcomes) if (outcome.status === 'rejected') throw outcome.reason
    }
  }

  private async identify(queues: Queue[]): Promise<void> {
    const { errorCode, producerId, producerEpoch } = await this.cluster.askAny<{
      errorCode: number
      producerId: string
      producerEpoch: number
    }>('InitProducerId', { transactionalId: null, transactionTimeout: DEFAULT_TIMEOUT_MILLIS })
    // Brokers before 2.8 ask a separate permission for idempotence.
    const isAllowed = errorCode !== CODE.CLUSTER_AUTHORIZATION_FAILED
    if (isAllowed) check(errorCode, 'start a producer')
    this.identity = isAllowed ? { producerId: BigInt(producerId), producerEpoch } : NOT_IDEMPOTENT
    this.sequences.clear()
    for (const queue of queues) queue.batch = undefined
  }

  private cut(queue: Queue): Queue['batch'] {
    const messages: Outgoing[] = []
    let until = queue.sent
    for (let size = 0; until < queue.messages.length && messages.length < queue.most; until++) {
      const message = queue.messages[until]!
      if (message.receipt?.abandoned) continue
      const more = messageSize(message) + RECORD_OVERHEAD_BYTES
      if (more > MAX_REQUEST_BYTES) message.refused = CODE.MESSAGE_TOO_LARGE
      else if (size > 0 && size + more > BATCH_BYTES) break
      else {
        messages.push(message)
        size += more
      }
    }
    if (messages.length === 0) return undefined
    const sequence = this.identity === NOT_IDEMPOTENT ? -1 : (this.sequences.get(partitionName(queue)) ?? 0)
    const bytes = encodeBatch(messages, { ...this.identity!, sequence }, this.options.compression, Date.now())
    return { messages, until, bytes }
  }

  private async produce(queues: Queue[]): Promise<void> {
    const timeout = this.cluster.options.timeout ?? DEFAULT_TIMEOUT_MILLIS
    const topics = byTopic(queues, ({ partition, batch }) =>
      encoder().writeInt32(partition).writeBytes(batch!.bytes),
    ).map(({ topic, partitions }) => encoder().writeString(topic).writeArray(partitions))
    const encode = async (): Promise<Encoder> =>
      encoder().writeString(null).writeInt16(ALL_REPLICAS).writeInt32(timeout).writeArray(topics)
    const response = await this.cluster.askLeader<Produced>(
      queues,
      'data',
      'Produce',
      { acks: ALL_REPLICAS },
      { encode },
    )
    const byName = new Map(queues.map((queue) => [partitionName(queue), queue]))
    let failure: Error | undefined
    for (const { topicName: topic, partitions } of response.topics) {
      for (const { partition, errorCode, baseOffset } of partitions) {
        const problem = this.conclude(byName.get(partitionName({ topic, partition }))!, errorCode, Number(baseOffset))
        failure ??= problem
      }
    }
    if (failure !== undefined) throw failure
  }

  private conclude(queue: Queue, code: number, baseOffset: number): Error | undefined {
    const { messages, until } = queue.batch!
    if (code === 0 || code === CODE.DUPLICATE_SEQUENCE_NUMBER) {
      messages.forEach((message, i) => {
        message.partition = queue.partition
        message.offset = Math.max(0, baseOffset) + i
      })
      const name = partitionName(queue)
      this.sequences.set(name, ((this.sequences.get(name) ?? 0) + messages.length) % 2 ** 31)
      queue.sent = until
      queue.most *= 2
    } else if (isOneOf(code, 'MESSAGE_TOO_LARGE', 'RECORD_LIST_TOO_LARGE', 'INVALID_RECORD')) {
      queue.most = Math.ceil(messages.length / 2)
      if (messages.length === 1) {
        messages[0]!.refused = code
        queue.sent = until
      }
    } else {
      if (isOneOf(code, 'OUT_OF_ORDER_SEQUENCE_NUMBER', 'UNKNOWN_PRODUCER_ID', 'INVALID_PRODUCER_EPOCH'))
        this.identity = undefined
      return refusal(code, `write to topic ${queue.topic}`)
    }
    queue.batch = undefined
    return undefined
  }
}
