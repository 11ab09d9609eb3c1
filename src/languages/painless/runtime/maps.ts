import { type Fields, getKey, putKey, removeKey, type Value } from '../../../record/value.js'
import { allocate } from './budget.js'
import { classNameOf } from './casts.js'
import { compare, equals } from './equality.js'
import { unsupported } from './exceptions.js'
import { hashOf } from './hash.js'
import { type Comparator, type KeyOrder, keyOrders } from './key-order.js'
import { KEY_MARK, keyValue } from './keys.js'
import { JavaObject } from './objects.js'
import { edit, kept, keptAt, run } from './run.js'
import { show } from './text.js'

/** The property name for a key. Keys that are equal in Java get the same name, and no others do. */
export function keyName(key: Value): string {
  if (typeof key === 'string') return key
  run.keys ??= new Map()
  run.needsSettling = true
  for (let name = `${KEY_MARK}${classNameOf(key)}${hashOf(key)}`; ; name += '+') {
    const known = run.keys.get(name)
    if (known === undefined) {
      allocate(128)
      run.keys.set(name, key)
    } else if (!equals(known, key)) continue
    return name
  }
}

/** `keyName` under a comparator: a key takes the name of one that is held and ranks alike. */
export function rankedNamer(comparator: Comparator, isHeld: (name: string) => boolean): (key: Value) => string {
  const sorted: string[] = []
  return (key) => {
    let low = 0
    for (let high = sorted.length; low < high; ) {
      const middle = (low + high) >>> 1
      const sign = comparator(key, keyValue(sorted[middle]!))
      if (sign === 0) {
        if (!isHeld(sorted[middle]!)) sorted[middle] = keyName(key)
        return sorted[middle]!
      }
      if (sign < 0) high = middle
      else low = middle + 1
    }
    sorted.splice(low, 0, keyName(key))
    return sorted[low]!
  }
}

export function nameIn(map: Fields, key: Value): string {
  return run.namers?.get(map)?.(key) ?? keyName(key)
}

export function mapGet(map: Fields, key: Value): Value {
  return getKey(map, nameIn(map, key)) ?? null
}

export function mapHas(map: Fields, key: Value): boolean {
  return getKey(map, nameIn(map, key)) !== undefined
}

/** Returns what the key held before. */
export function mapPut(map: Fields, key: Value, value: Value): Value {
  const name = nameIn(map, key)
  const old = getKey(map, name)
  if (old === undefined) allocate(name.length)
  putKey(edit(map), name, keptAt(map, name, value))
  return old ?? null
}

export function mapRemove(map: Fields, key: Value): Value {
  return removeKey(edit(map), nameIn(map, key)) ?? null
}

export function mapOf(...keysAndValues: Value[]): Fields {
  const map: Fields = {}
  for (let i = 0; i < keysAndValues.length; i += 2) putKey(map, keyName(keysAndValues[i]!), kept(keysAndValues[i + 1]!))
  return map
}

export const insertionOrder: KeyOrder = (names) => names

export function sortedOrder(comparator?: Comparator): KeyOrder {
  const order = comparator ?? compare
  const sort = (names: string[]): string[] =>
    names.sort((a, b) => {
      const sign = order(keyValue(a), keyValue(b))
      // `map.name = value` does not ask the comparator, where Java would have merged the two.
      if (sign === 0 && a !== b) throw unsupported("a sorted map's comparator ranks two different keys alike; use put")
      return sign
    })
  return Object.assign(sort, { comparator })
}

export function orderedMap(order: KeyOrder): Fields {
  const map: Fields = {}
  keyOrders.set(map, order)
  if (order === insertionOrder) {
    allocate(256)
    run.insertions ??= new Map()
    run.insertions.set(map, new Set())
  } else if (order.comparator !== undefined) {
    allocate(256)
    run.namers ??= new Map()
    run.namers.set(
      map,
      rankedNamer(order.comparator, (name) => getKey(map, name) !== undefined),
    )
  }
  return map
}

export class MapEntry extends JavaObject {
  readonly className = 'Map.Entry'

  constructor(
    readonly key: Value,
    public value: Value,
    /** The map that `setValue` writes through to. */
    readonly map?: Fields,
  ) {
    super()
  }

  override equals(other: Value): boolean {
    return other instanceof MapEntry && equals(this.key, other.key) && equals(this.value, other.value)
  }

  override hash(): number {
    return hashOf(this.key) ^ hashOf(this.value)
  }

  override toString(): string {
    return `${show(this.key)}=${show(this.value)}`
  }
}
