import { inHashOrder } from '../../../record/hash-order.js'
import { type Fields, keysOf, type Value } from '../../../record/value.js'
import { counted } from './budget.js'
import { hashOf } from './hash.js'
import { keyValue } from './keys.js'
import { run } from './run.js'

export type Comparator = (left: Value, right: Value) => number

/** Puts the property names of a map or a set, given in order of insertion, in the order of its Java class. */
export interface KeyOrder {
  (names: string[]): string[]
  /** A script's own comparator, by which two keys that are not equal may be the same key. */
  readonly comparator?: Comparator
}

const hashOfKey = (name: string): number => hashOf(keyValue(name))

export const hashOrder: KeyOrder = (names) => inHashOrder(names, hashOfKey)

/** The maps that are not `HashMap`s. */
export const keyOrders = new WeakMap<Fields, KeyOrder>()

export function orderedKeys(map: Fields): string[] {
  const inserted = run.insertions?.get(map)
  if (inserted === undefined) return (keyOrders.get(map) ?? hashOrder)(counted(keysOf(map)))
  // `field(path).set` puts keys unnoticed.
  return counted([...new Set([...inserted, ...keysOf(map)])].filter((name) => map[name] !== undefined))
}
