/** The value under `key`, which is made if there is none. */
export function entryOf<Key, Value>(map: Map<Key, Value>, key: Key, make: () => NoInfer<Value>): Value {
  let value = map.get(key)
  if (value === undefined) {
    value = make()
    map.set(key, value)
  }
  return value
}

export function newMap<Key, Value>(): Map<Key, Value> {
  return new Map()
}

export function newList<Item>(): Item[] {
  return []
}
