/**
 * Remembers answers, `undefined` included. Keys taken from records cannot fill memory: long ones are not kept, and
 * the least recently used are forgotten, `capacity` at a time. A budget may interrupt it anywhere without harm.
 */
export function memoize<Key extends string | number, Result>(
  compute: (key: Key) => Result,
  capacity = 1024,
  longestKey = 256,
): (key: Key) => Result {
  let recent = new Map<Key, Result>()
  let older = new Map<Key, Result>()
  return (key) => {
    const known = recent.get(key)
    if (known !== undefined || recent.has(key)) return known as Result
    if (typeof key === 'string' && key.length > longestKey) return compute(key)
    // A slice of a record would keep its whole batch alive.
    const ownKey = typeof key === 'string' ? structuredClone(key) : key
    const answer = older.has(key) ? (older.get(key) as Result) : compute(ownKey)
    if (recent.size >= capacity) {
      older = recent
      recent = new Map()
    }
    recent.set(ownKey, answer)
    return answer
  }
}
