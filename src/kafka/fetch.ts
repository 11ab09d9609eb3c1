import { type AbortedTransaction, BatchReader } from './batch-reader.js'
import type { Cluster } from './cluster.js'
import { check } from './errors.js'
import { kafkajs } from './kafkajs.js'
import type { TopicPartition } from './partitions.js'

export const READ_COMMITTED = 1

/** The size of one response. A broker exceeds it only to send one larger batch. */
export const FETCH_BYTES = 4 * 2 ** 20
const PARTITION_BYTES = 2 ** 20

export interface Fetched extends TopicPartition {
  errorCode: number
  /** The end of what can be read: an open transaction holds it back. */
  end: number
  aborted: AbortedTransaction[]
  bytes: Buffer
}

/** kafkajs's own also decodes the records, and throws for all partitions if one batch is damaged. */
function decode(response: Buffer, version: number): { errorCode: number; partitions: Fetched[] } {
  const input = new (kafkajs.Decoder())(response)
  const int64 = (): number => Number(input.readInt64())
  const readPartition = (topic: string): Fetched => {
    const partition = input.readInt32()
    const errorCode = input.readInt16()
    const highWatermark = int64()
    const stableOffset = int64()
    if (version >= 5) int64()
    const aborted = input.readArray(() => ({ producerId: int64(), firstOffset: int64() }))
    if (version >= 11) input.readInt32()
    const bytes = input.readBytes() ?? Buffer.alloc(0)
    return { topic, partition, errorCode, end: stableOffset < 0 ? highWatermark : stableOffset, aborted, bytes }
  }
  const throttle = { clientSideThrottleTime: input.readInt32() }
  const errorCode = version >= 7 ? input.readInt16() : 0
  if (version >= 7) input.readInt32()
  const topics = input.readArray(() => {
    const topic = input.readString()
    return input.readArray(() => readPartition(topic))
  })
  return { ...throttle, errorCode, partitions: topics.flat() }
}

/** Their one leader fills the response in the order of `wanted`, and waits up to `waitMillis` for a first byte. */
export async function fetchBatches(
  cluster: Cluster,
  wanted: readonly (TopicPartition & { offset: number })[],
  waitMillis: number,
): Promise<Fetched[]> {
  // A topic may be listed more than once. Gathering its partitions would let a busy one keep the other topics waiting.
  const topics = wanted.map(({ topic, partition, offset }) => ({
    topic,
    partitions: [{ partition, fetchOffset: offset, maxBytes: PARTITION_BYTES }],
  }))
  const { errorCode, partitions } = await cluster.askLeader<ReturnType<typeof decode>>(
    wanted,
    waitMillis > 0 ? 'data' : 'control',
    'Fetch',
    { isolationLevel: READ_COMMITTED, maxWaitTime: waitMillis, minBytes: 1, maxBytes: FETCH_BYTES, topics },
    { decode },
  )
  check(errorCode, 'fetch')
  return partitions
}

/** One fetch from one partition, which does not wait for new messages. */
export async function fetchFrom(cluster: Cluster, place: TopicPartition, offset: number): Promise<BatchReader> {
  const { topic, partition } = place
  const [fetched] = await fetchBatches(cluster, [{ topic, partition, offset }], 0)
  check(fetched!.errorCode, `read topic ${topic}`)
  return new BatchReader(fetched!.bytes, offset, fetched!.aborted)
}
