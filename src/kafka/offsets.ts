import { groupBy } from '../support/group-by.js'
import type { Cluster } from './cluster.js'
import { check } from './errors.js'
import { READ_COMMITTED } from './fetch.js'
import { byTopic, partitionName, type TopicPartition } from './partitions.js'

/** Offsets by `partitionName`. */
export type Offsets = Map<string, number>

export interface OffsetsResponse {
  errorCode?: number
  responses: { topic: string; partitions: { partition: number; errorCode: number; offset: string }[] }[]
}

/** `earliest`, `latest`, or a time in epoch milliseconds. */
export type Moment = 'earliest' | 'latest' | number

/** Leaves out the partitions that have no such offset. */
export function offsetsIn({ errorCode = 0, responses }: OffsetsResponse, action: string): Offsets {
  check(errorCode, action)
  const offsets: Offsets = new Map()
  for (const { topic, partitions } of responses) {
    for (const { partition, errorCode, offset } of partitions) {
      check(errorCode, `${action} in topic ${topic}`)
      if (Number(offset) >= 0) offsets.set(partitionName({ topic, partition }), Number(offset))
    }
  }
  return offsets
}

/** A time after a partition's last message gives its end. */
export async function offsetsAt(cluster: Cluster, places: readonly TopicPartition[], moment: Moment): Promise<Offsets> {
  const ends = typeof moment === 'number' ? await offsetsAt(cluster, places, 'latest') : []
  const timestamp = moment === 'earliest' ? -2 : moment === 'latest' ? -1 : moment
  const responses = await Promise.all(
    [...groupBy(places, (place) => cluster.leaderOf(place)).values()].map((led) =>
      cluster.askLeader<OffsetsResponse>(led, 'control', 'ListOffsets', {
        isolationLevel: READ_COMMITTED,
        topics: byTopic(led, ({ partition }) => ({ partition, timestamp })),
      }),
    ),
  )
  return new Map([...ends, ...responses.flatMap((response) => [...offsetsIn(response, 'list offsets')])])
}
