import { setTimeout as sleep } from 'node:timers/promises'
import { z } from 'zod'
import type { DeadLetterReader, LetterHandler, ReadOptions } from '../../dead-letters/reader.js'
import { logOption } from '../../flow/options.js'
import { Cluster } from '../../kafka/cluster.js'
import { Consumer, type Progress } from '../../kafka/consumer.js'
import { isOneOf, Refusal, refusalCode } from '../../kafka/errors.js'
import { fetchFrom } from '../../kafka/fetch.js'
import { Group } from '../../kafka/group.js'
import { offsetsAt } from '../../kafka/offsets.js'
import { connectionOptions, topicNames } from '../../kafka/options.js'
import { partitionName, type TopicPartition } from '../../kafka/partitions.js'
import { FatalError, LazaretError, messageOf } from '../../support/errors.js'
import { Health } from '../../support/health.js'
import { defaultLogger, type Logger } from '../../support/log.js'
import { parseOptions } from '../../support/parse-options.js'
import { lettersIn } from './letter-decoder.js'

const settingsSchema = connectionOptions.extend({ topics: topicNames, group: z.string().min(1), log: logOption })

const BATCH_BYTES = 2 * 2 ** 20
const SESSION_MILLIS = 15_000
/** A broker that answers may still be moving a leader or loading a group. One that does not is not waited for. */
const RETRY_MILLIS = [50, 100, 200, 400, 800, 1600]

class Import implements Progress {
  isIdle = true

  constructor(public offset: number) {}

  position(): number {
    return this.offset
  }

  /** Importing a letter twice does no harm. */
  abandon(): void {}
}

interface Backlog extends TopicPartition {
  offset: number
  end: number
  /** Offsets that were deleted before they were imported. */
  lost: number
}

class KafkaDeadLetterReader implements DeadLetterReader {
  private readonly cluster: Cluster
  private readonly group: Group
  private readonly log: Logger
  private readonly closer = new AbortController()
  /** How far catch-ups have got, which the group does not know while it refuses their commits. */
  private readonly reached = new Map<string, number>()

  constructor(private readonly options: z.output<typeof settingsSchema>) {
    this.cluster = new Cluster(options)
    this.group = new Group(this.cluster, options.group)
    this.log = options.log ?? defaultLogger
  }

  read(handle: LetterHandler, { follow, signal }: ReadOptions): Promise<void> {
    const ending = AbortSignal.any([this.closer.signal, ...(signal ? [signal] : [])])
    return follow ? this.follow(handle, ending) : this.catchUp(handle, ending)
  }

  async unread(): Promise<number> {
    const backlogs = await this.attempt(() => this.backlogs())
    return backlogs.reduce((sum, { offset, end }) => sum + end - offset, 0)
  }

  async close(): Promise<void> {
    this.closer.abort()
    this.cluster.close()
  }

  private async follow(handle: LetterHandler, ending: AbortSignal): Promise<void> {
    const { log, options } = this
    const cluster = new Cluster(options)
    const health = new Health(log)
    const failing = new AbortController()
    const signal = AbortSignal.any([ending, failing.signal])
    const consumer = new Consumer({
      cluster,
      group: options.group,
      topics: options.topics,
      sessionTimeout: SESSION_MILLIS,
      startFrom: 'earliest',
      log,
      health,
      needsTopics: false,
      track: (_place, offset) => new Import(offset),
      onFatal: (error) => failing.abort(error),
    })
    signal.addEventListener('abort', () => consumer.stopFetching())
    try {
      while (!signal.aborted) {
        const taken = consumer.take(BATCH_BYTES)
        if (taken === undefined) {
          await consumer.arrival()
          continue
        }
        const { cursor, content, next } = taken
        cursor.work.isIdle = false
        const letters = await health.persist('the dead-letter topic', signal, () => lettersIn(cluster, cursor, content))
        if (letters.length > 0) await handle(letters)
        Object.assign(cursor.work, { offset: next, isIdle: true })
      }
    } catch (error) {
      if (!signal.aborted || (error as Error).name !== 'AbortError') throw error
    } finally {
      await consumer.close()
    }
    failing.signal.throwIfAborted()
  }

  /** It does not join the group, so it neither waits for a rebalance nor disturbs a running `recover`. */
  private async catchUp(handle: LetterHandler, signal: AbortSignal): Promise<void> {
    for (const backlog of await this.attempt(() => this.backlogs())) {
      const { topic, partition, lost } = backlog
      if (lost > 0) {
        this.log.error(
          { topic, partition, lost },
          `${lost} dead letters expired from ${topic} before they were imported`,
        )
        await this.save(backlog)
      }
      while (backlog.offset < backlog.end && !signal.aborted) {
        const reader = await this.attempt(() => fetchFrom(this.cluster, backlog, backlog.offset))
        if (reader.isDone) break
        while (!reader.isDone && !signal.aborted) {
          const { content, next } = reader.read(BATCH_BYTES)
          const letters = await this.attempt(() => lettersIn(this.cluster, backlog, content))
          if (letters.length > 0) await handle(letters)
          backlog.offset = next
          await this.save(backlog)
        }
      }
    }
  }

  private async save(backlog: Backlog): Promise<void> {
    this.reached.set(partitionName(backlog), backlog.offset)
    await this.attempt(() =>
      this.group.commit([backlog]).catch((error) => {
        // The group has members, who will import the same letters and commit them.
        if (!isOneOf(refusalCode(error), 'UNKNOWN_MEMBER_ID', 'ILLEGAL_GENERATION', 'REBALANCE_IN_PROGRESS'))
          throw error
      }),
    )
  }

  private async backlogs(): Promise<Backlog[]> {
    const { cluster, options } = this
    await cluster.refresh(options.topics)
    const places = options.topics.flatMap((topic) => cluster.partitionsOf(topic))
    const committed = await this.group.committed(places)
    const [starts, ends] = await Promise.all([
      offsetsAt(cluster, places, 'earliest'),
      offsetsAt(cluster, places, 'latest'),
    ])
    return places.map((place) => {
      const name = partitionName(place)
      const [start, end] = [starts.get(name)!, ends.get(name)!]
      const saved = Math.max(committed.get(name) ?? start, this.reached.get(name) ?? 0)
      return { ...place, offset: saved < start || saved > end ? start : saved, end, lost: Math.max(0, start - saved) }
    })
  }

  private async attempt<Result>(task: () => Promise<Result>): Promise<Result> {
    for (let failures = 0; ; failures++) {
      try {
        if (failures > 0) await this.cluster.refresh(this.options.topics)
        return await task()
      } catch (error) {
        if (error instanceof FatalError) throw error
        this.group.forgetCoordinator()
        // The one retry for other failures is for a connection that went stale while idle.
        if (failures >= (error instanceof Refusal ? RETRY_MILLIS.length : 1))
          throw new LazaretError(`cannot read the dead-letter topic: ${messageOf(error)}`)
        await sleep(RETRY_MILLIS[failures])
      }
    }
  }
}

/** Reads dead letters back, in a consumer group of its own. `unread` also counts the slices of an oversized letter. */
export function kafkaDeadLetterReader(options: z.input<typeof settingsSchema>): DeadLetterReader {
  return new KafkaDeadLetterReader(parseOptions(settingsSchema, options))
}
