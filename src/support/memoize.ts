/** Remembers answers, `undefined` included. It starts afresh when full, so keys taken from records cannot fill memory. */
export function memoize<Key extends string | number, Result>(
  compute: (key: Key) => Result,
  capacity = 1024,
): (key: Key) => Result {
  const answers = new Map<Key, Result>()
  return (key) => {
    const known = answers.get(key)
    if (known !== undefined || answers.has(key)) return known as Result
    const answer = compute(key)
    if (typeof key === 'string' && key.length > 256) return answer
    if (answers.size >= capacity) answers.clear()
    // A slice of a record would keep its whole batch alive.
    answers.set(typeof key === 'string' ? structuredClone(key) : key, answer)
    return answer
  }
}
