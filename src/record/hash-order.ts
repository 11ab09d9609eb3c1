import { type Fields, keysOf } from './value.js'

/** Java's `String.hashCode`. */
export function hashOfText(text: string): number {
  let hash = 0
  for (let i = 0, end = text.length; i < end; i++)
    hash = (Math.imul(hash, 31) + String.prototype.charCodeAt.call(text, i)) | 0
  return hash
}

/** Up to this many keys, sorting by insertion beats the cost of a typed array. */
const FEW_KEYS = 24

/** Keys, given in order of insertion, in the order of a `HashMap`'s buckets. It shows wherever the engines walk a map. */
export function inHashOrder(keys: string[], hashOf: (key: string) => number = hashOfText): string[] {
  const { length } = keys
  if (length < 2) return keys
  let buckets = 16
  while (length > buckets * 0.75) buckets *= 2
  const places = new Array<number>(length)
  for (let i = 0; i < length; i++) {
    const hash = hashOf(keys[i]!)
    const place = ((hash ^ (hash >>> 16)) & (buckets - 1)) * length + i
    let at = i
    for (; length <= FEW_KEYS && at > 0 && places[at - 1]! > place; at--) places[at] = places[at - 1]!
    places[at] = place
  }
  const sorted = length <= FEW_KEYS ? places : Float64Array.from(places).sort()
  return keys.map((_, i) => keys[sorted[i]! % length]!)
}

export function hashOrderedKeys(fields: Fields): string[] {
  return inHashOrder(keysOf(fields))
}
