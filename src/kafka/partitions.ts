import { groupBy } from '../support/group-by.js'

export interface TopicPartition {
  readonly topic: string
  readonly partition: number
}

export function partitionName({ topic, partition }: TopicPartition): string {
  return `${topic}:${partition}`
}

/** Partitions as requests list them: under their topics. */
export function byTopic<Item extends TopicPartition, Entry>(
  items: Iterable<Item>,
  entryOf: (item: Item) => Entry,
): { topic: string; partitions: Entry[] }[] {
  return [...groupBy(items, ({ topic }) => topic)].map(([topic, all]) => ({ topic, partitions: all.map(entryOf) }))
}
