function editDistance(a: string, b: string): number {
  let row = Array.from({ length: b.length + 1 }, (_, j) => j)
  for (let i = 0; i < a.length; i++) {
    const next = [i + 1]
    for (let j = 0; j < b.length; j++)
      next.push(Math.min(next[j]! + 1, row[j + 1]! + 1, row[j]! + (a[i] === b[j] ? 0 : 1)))
    row = next
  }
  return row[b.length]!
}

/** The fix for a name that is not known: the nearest known name, or else all of them. */
export function suggest(name: string, known: readonly string[]): string {
  const distance = (candidate: string): number => editDistance(name.toLowerCase().slice(0, 64), candidate)
  const nearest = known.toSorted((a, b) => distance(a) - distance(b))[0]
  if (nearest !== undefined && distance(nearest) <= Math.max(2, name.length / 4)) return `did you mean "${nearest}"?`
  return `use one of ${known.join(', ')}`
}
