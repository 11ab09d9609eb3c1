import { type Fields, isFields, isNumber, putKey, type Value } from './value.js'

const MOST_VALUES = 512
const MOST_ITEMS = 16
const DEEPEST = 20
const LONGEST_TEXT = 512

type Container = Fields | Value[]

/** `undefined` for what is large. A slice of a string keeps the whole of it alive, so text is copied. */
function smallScalar(value: Value | undefined): Value | undefined {
  if (typeof value === 'string') return value.length > LONGEST_TEXT ? undefined : structuredClone(value)
  return value === null || typeof value === 'boolean' || isNumber(value) ? value : undefined
}

function emptyLike(value: Value | undefined): Container | undefined {
  if (Array.isArray(value)) return value.length > MOST_ITEMS ? undefined : []
  return isFields(value) ? {} : undefined
}

/**
 * A copy of a document's small values, the shallowest first. A record that ran past a budget waits for the rest of its
 * batch, and must not hold on to what it made meanwhile. Its tenant and id can still be read from the copy.
 */
export function shrunken(doc: Fields): Fields {
  const small: Fields = {}
  const seen = new Set<unknown>([doc])
  const queue: [from: Container, to: Container, depth: number][] = [[doc, small, 1]]
  let room = MOST_VALUES
  for (const [from, to, depth] of queue) {
    for (const key in from) {
      if (room-- === 0) return small
      const value = (from as Fields)[key]
      if (key.length > LONGEST_TEXT || seen.has(value)) continue
      const container = depth < DEEPEST ? emptyLike(value) : undefined
      const copy = container ?? smallScalar(value)
      if (copy !== undefined) putKey(to as Fields, key, copy)
      if (container === undefined) continue
      seen.add(value)
      queue.push([value as Container, container, depth + 1])
    }
  }
  return small
}
