import { type Fields, keysOf, removeKey, type Value } from '../../../record/value.js'
import { counted } from './budget.js'
import { cannotCast } from './casts.js'
import { indexIn } from './equality.js'
import { unsupported } from './exceptions.js'
import { hashOf } from './hash.js'
import { hashOrder, type KeyOrder, keyOrders, orderedKeys } from './key-order.js'
import { keyValue } from './keys.js'
import { keyName, MapEntry, mapHas, nameIn, rankedNamer } from './maps.js'
import { JavaObject } from './objects.js'
import { edit, kept } from './run.js'
import { show } from './text.js'

/** A set, or a view of a map. Each of its items is held under a property name. */
export abstract class KeyedCollection extends JavaObject {
  abstract readonly isSet: boolean
  /** In no particular order, which is cheaper. */
  abstract unorderedNames(): string[]
  abstract names(): string[]
  abstract item(name: string): Value
  abstract removeName(name: string): boolean

  add(_item: Value): boolean {
    throw unsupported("cannot add to a map's keys, values or entries")
  }

  size(): number {
    return this.unorderedNames().length
  }

  items(): Value[] {
    return this.names().map((name) => this.item(name))
  }

  has(item: Value): boolean {
    return indexIn(this.items(), item) >= 0
  }

  remove(item: Value): boolean {
    const name = this.names()[indexIn(this.items(), item)]
    return name !== undefined && this.removeName(name)
  }

  override stored(): Value {
    return this.items()
  }

  override equals(other: Value): boolean {
    if (!this.isSet || !(other instanceof KeyedCollection) || !other.isSet) return this === other
    return this.size() === other.size() && this.items().every((item) => other.has(item))
  }

  override hash(): number {
    return this.items().reduce<number>((hash, item) => (hash + hashOf(item)) | 0, 0)
  }

  override toString(): string {
    return show(this.items())
  }
}

export class JavaSet extends KeyedCollection {
  readonly className = 'HashSet'
  readonly isSet = true
  private readonly members = new Set<string>()
  private readonly nameOf: (item: Value) => string

  constructor(
    items: Iterable<Value> = [],
    readonly order: KeyOrder = hashOrder,
  ) {
    super()
    this.nameOf =
      order.comparator === undefined ? keyName : rankedNamer(order.comparator, (name) => this.members.has(name))
    for (const item of items) this.add(item)
  }

  unorderedNames(): string[] {
    return counted([...this.members])
  }

  names(): string[] {
    return this.order(this.unorderedNames())
  }

  item(name: string): Value {
    return keyValue(name)
  }

  removeName(name: string): boolean {
    return this.members.delete(name)
  }

  override add(item: Value): boolean {
    const { size } = this.members
    return this.members.add(this.nameOf(kept(item))).size > size
  }

  override size(): number {
    return this.members.size
  }

  override has(item: Value): boolean {
    return this.members.has(this.nameOf(item))
  }

  override remove(item: Value): boolean {
    return this.removeName(this.nameOf(item))
  }
}

export class MapView extends KeyedCollection {
  readonly isSet: boolean

  constructor(
    private readonly map: Fields,
    readonly className: 'KeySet' | 'Values' | 'EntrySet',
  ) {
    super()
    this.isSet = className !== 'Values'
  }

  unorderedNames(): string[] {
    return keyOrders.has(this.map) ? this.names() : keysOf(this.map)
  }

  names(): string[] {
    return orderedKeys(this.map)
  }

  item(name: string): Value {
    if (this.className === 'KeySet') return keyValue(name)
    const value = this.map[name] ?? null
    return this.className === 'Values' ? value : new MapEntry(keyValue(name), value, this.map)
  }

  removeName(name: string): boolean {
    return removeKey(edit(this.map), name) !== undefined
  }

  override has(item: Value): boolean {
    return this.className === 'KeySet' ? mapHas(this.map, item) : super.has(item)
  }

  override remove(item: Value): boolean {
    return this.className === 'KeySet' ? this.removeName(nameIn(this.map, item)) : super.remove(item)
  }
}

export type Collection = Value[] | KeyedCollection

export function isCollection(value: Value): value is Collection {
  return Array.isArray(value) || value instanceof KeyedCollection
}

/** For reading only: a list is not copied. */
export function itemsOf(value: Value): readonly Value[] {
  if (Array.isArray(value)) return value
  if (value instanceof KeyedCollection) return value.items()
  throw cannotCast(value, 'Collection')
}
