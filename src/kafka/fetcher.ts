import { FatalError } from '../support/errors.js'
import { groupBy } from '../support/group-by.js'
import type { Logger } from '../support/log.js'
import { BatchReader, type Stretch } from './batch-reader.js'
import type { Cluster } from './cluster.js'
import { CODE, check } from './errors.js'
import { FETCH_BYTES, type Fetched, fetchBatches } from './fetch.js'
import { offsetsAt } from './offsets.js'
import { partitionName, type TopicPartition } from './partitions.js'
import type { Trouble } from './trouble.js'

const WAIT_MILLIS = 500
const RETRY_MILLIS = 250

/** The reading of one partition. */
export class Cursor implements TopicPartition {
  readonly name: string
  /** Where the next fetch starts. */
  offset: number
  /** The partition's end, when it was last seen. */
  end: number
  /** Changes when what has been fetched must be thrown away. */
  epoch = 0
  isFetching = false
  restsUntil = 0
  /** When it last got bytes. Those that waited longest are asked for first, so that none starves. */
  servedAt = 0

  constructor(
    readonly topic: string,
    readonly partition: number,
    /** Where reading began. With none given it is wherever the partition starts, once a fetch has shown that. */
    public start: number | undefined,
  ) {
    this.name = partitionName(this)
    this.offset = start ?? 0
    this.end = this.offset
  }
}

interface Arrival<Reading> {
  cursor: Reading
  reader: BatchReader
  size: number
}

interface FetcherContext {
  cluster: Cluster
  log: Logger
  trouble: Trouble
  /** There is something to `take`. */
  onArrival(): void
  onFatal(error: Error): void
}

/** Keeps a bounded amount fetched ahead, with one request at a time to each leader. */
export class Fetcher<Reading extends Cursor> {
  readonly cursors = new Map<string, Reading>()
  private queue: Arrival<Reading>[] = []
  private readonly busyLeaders = new Set<number>()
  private readonly timer = setInterval(() => this.pump(), RETRY_MILLIS).unref()
  private refreshing: Promise<void> | undefined
  private isStopped = false

  constructor(private readonly context: FetcherContext) {}

  /** Nothing is waiting, here or on the brokers. */
  get isCaughtUp(): boolean {
    if (this.queue.length > 0) return false
    for (const cursor of this.cursors.values()) if (cursor.offset < cursor.end && cursor.restsUntil === 0) return false
    return true
  }

  add(cursors: readonly Reading[]): void {
    for (const cursor of cursors) this.cursors.set(cursor.name, cursor)
    this.pump()
  }

  remove(cursor: Reading): void {
    this.discard(cursor)
    this.cursors.delete(cursor.name)
    this.context.trouble.clear(cursor.name)
  }

  /** Goes back to `offset`, and leaves the partition alone for a while. */
  rest(cursor: Reading, offset: number, millis: number): void {
    this.discard(cursor)
    cursor.offset = offset
    cursor.restsUntil = performance.now() + millis
  }

  take(limit: number): (Stretch & { cursor: Reading }) | undefined {
    const arrival = this.queue[0]
    if (arrival === undefined) return undefined
    const stretch = arrival.reader.read(limit)
    if (arrival.reader.isDone) {
      this.queue.shift()
      this.pump()
    }
    return { ...stretch, cursor: arrival.cursor }
  }

  stop(): void {
    this.isStopped = true
    this.queue = []
    clearInterval(this.timer)
  }

  private discard(cursor: Reading): void {
    cursor.epoch++
    this.queue = this.queue.filter((arrival) => arrival.cursor !== cursor)
  }

  private pump(): void {
    if (this.isStopped || this.queue.reduce((sum, { size }) => sum + size, 0) >= FETCH_BYTES) return
    const now = performance.now()
    const due = [...this.cursors.values()].filter(({ isFetching, restsUntil }) => !isFetching && restsUntil <= now)
    due.sort((a, b) => a.servedAt - b.servedAt)
    for (const [leader, cursors] of groupBy(due, (cursor) => this.context.cluster.leaderOf(cursor)))
      if (!this.busyLeaders.has(leader)) void this.fetch(leader, cursors)
  }

  private async fetch(leader: number, cursors: Reading[]): Promise<void> {
    this.busyLeaders.add(leader)
    const epochs = new Map(cursors.map((cursor) => [cursor, cursor.epoch]))
    const isCurrent = (cursor: Reading): boolean => !this.isStopped && epochs.get(cursor) === cursor.epoch
    for (const cursor of cursors) cursor.isFetching = true
    try {
      for (const fetched of await fetchBatches(this.context.cluster, cursors, WAIT_MILLIS)) {
        const cursor = this.cursors.get(partitionName(fetched))
        if (cursor === undefined || !isCurrent(cursor)) continue
        try {
          if (fetched.errorCode === CODE.OFFSET_OUT_OF_RANGE) await this.relocate(cursor, isCurrent)
          else this.accept(cursor, fetched)
        } catch (error) {
          if (isCurrent(cursor)) this.fail(cursor, error)
        }
      }
    } catch (error) {
      for (const cursor of cursors.filter(isCurrent)) this.fail(cursor, error)
    }
    for (const cursor of cursors) cursor.isFetching = false
    this.busyLeaders.delete(leader)
    if (this.queue.length > 0) this.context.onArrival()
    this.pump()
  }

  private accept(cursor: Reading, { errorCode, end, bytes, aborted }: Fetched): void {
    check(errorCode, `read ${cursor.name} at offset ${cursor.offset}`)
    this.context.trouble.clear(cursor.name)
    cursor.restsUntil = 0
    cursor.start ??= cursor.offset
    cursor.end = end
    if (bytes.length === 0) return
    const reader = new BatchReader(bytes, cursor.offset, aborted)
    if (reader.isDone) return
    cursor.offset = reader.end
    cursor.servedAt = performance.now()
    this.queue.push({ cursor, reader, size: bytes.length })
  }

  /** Goes on from the earliest offset. Going to the latest, as clients do by default, would skip what is still there. */
  private async relocate(cursor: Reading, isCurrent: (cursor: Reading) => boolean): Promise<void> {
    const { cluster, log } = this.context
    const { topic, partition, name, offset } = cursor
    const earliest = (await offsetsAt(cluster, [cursor], 'earliest')).get(name)!
    if (!isCurrent(cursor)) return
    const lost = Math.max(0, earliest - offset)
    if (cursor.start !== undefined)
      log.error(
        { topic, partition, offset, earliest, lost },
        lost > 0
          ? `${lost} offsets of ${name} (${offset} to ${earliest - 1}) were deleted before they were read; raise the topic's retention`
          : `${name} no longer reaches offset ${offset}, so it was truncated or recreated; reading it again from ${earliest}`,
      )
    cursor.offset = earliest
    // A start beyond the end would be committed in place of the true position.
    cursor.start = Math.min(cursor.start ?? earliest, earliest)
    this.queue.push({ cursor, reader: new BatchReader(Buffer.alloc(0), earliest), size: 0 })
  }

  private fail(cursor: Reading, error: unknown): void {
    const { cluster, trouble, onFatal } = this.context
    cursor.restsUntil = performance.now() + RETRY_MILLIS
    if (error instanceof FatalError) onFatal(error)
    trouble.report(cursor.name, error)
    const topics = new Set([...this.cursors.values()].map(({ topic }) => topic))
    this.refreshing ??= cluster
      .refresh([...topics])
      .catch((cause) => {
        if (cause instanceof FatalError) onFatal(cause)
      })
      .finally(() => {
        this.refreshing = undefined
      })
  }
}
