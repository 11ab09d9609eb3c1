import { inHashOrder } from '../../../record/hash-order.js'
import { type Fields, keysOf } from '../../../record/value.js'
import { counted } from './budget.js'
import { hashOf } from './hash.js'
import { keyValue } from './keys.js'

/** Puts the property names of a map or a set, given in order of insertion, in the order of its Java class. */
export type KeyOrder = (names: string[]) => string[]

const hashOfKey = (name: string): number => hashOf(keyValue(name))

export const hashOrder: KeyOrder = (names) => inHashOrder(names, hashOfKey)

/** The maps that are not `HashMap`s. */
export const keyOrders = new WeakMap<Fields, KeyOrder>()

export function orderedKeys(map: Fields): string[] {
  return (keyOrders.get(map) ?? hashOrder)(counted(keysOf(map)))
}
