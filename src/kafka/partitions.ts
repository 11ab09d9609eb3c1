export interface TopicPartition {
  readonly topic: string
  readonly partition: number
}

export function partitionName({ topic, partition }: TopicPartition): string {
  return `${topic}:${partition}`
}

export function groupBy<Key, Item>(items: Iterable<Item>, keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>()
  for (const item of items) {
    const key = keyOf(item)
    const group = groups.get(key)
    if (group === undefined) groups.set(key, [item])
    else group.push(item)
  }
  return groups
}

/** Partitions as requests list them: under their topics. */
export function byTopic<Item extends TopicPartition, Entry>(
  items: Iterable<Item>,
  entryOf: (item: Item) => Entry,
): { topic: string; partitions: Entry[] }[] {
  return [...groupBy(items, ({ topic }) => topic)].map(([topic, all]) => ({ topic, partitions: all.map(entryOf) }))
}
