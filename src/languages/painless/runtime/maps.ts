import { type Fields, getKey, putKey, removeKey, type Value } from '../../../record/value.js'
import { allocate } from './budget.js'
import { classNameOf } from './casts.js'
import { compare, equals } from './equality.js'
import { unsupported } from './exceptions.js'
import { hashOf } from './hash.js'
import { type KeyOrder, keyOrders } from './key-order.js'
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

export function mapGet(map: Fields, key: Value): Value {
  return getKey(map, keyName(key)) ?? null
}

export function mapHas(map: Fields, key: Value): boolean {
  return getKey(map, keyName(key)) !== undefined
}

/** Returns what the key held before. */
export function mapPut(map: Fields, key: Value, value: Value): Value {
  const name = keyName(key)
  const old = getKey(map, name)
  if (old === undefined) allocate(name.length)
  putKey(edit(map), name, keptAt(map, name, value))
  return old ?? null
}

export function mapRemove(map: Fields, key: Value): Value {
  return removeKey(edit(map), keyName(key)) ?? null
}

export function mapOf(...keysAndValues: Value[]): Fields {
  const map: Fields = {}
  for (let i = 0; i < keysAndValues.length; i += 2) putKey(map, keyName(keysAndValues[i]!), kept(keysAndValues[i + 1]!))
  return map
}

export const insertionOrder: KeyOrder = (names) => names

export function sortedOrder(order: (left: Value, right: Value) => number = compare): KeyOrder {
  return (names) =>
    names.sort((a, b) => {
      const sign = order(keyValue(a), keyValue(b))
      // Java would have merged the two, but keys are told apart here by `equals`.
      if (sign === 0 && a !== b) throw unsupported("a sorted map's or set's comparator ranks two different keys alike")
      return sign
    })
}

export function orderedMap(order: KeyOrder): Fields {
  const map: Fields = {}
  keyOrders.set(map, order)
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
