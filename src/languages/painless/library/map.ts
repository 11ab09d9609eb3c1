import { quoted } from '../../../record/failure.js'
import { childOf } from '../../../record/field.js'
import { type Fields, isFields, keysOf, type Value } from '../../../record/value.js'
import { counted } from '../runtime/budget.js'
import { asBoolean, cannotCast, isInt } from '../runtime/casts.js'
import { MapView } from '../runtime/collections.js'
import { equals } from '../runtime/equality.js'
import { illegalArgument, nullPointer } from '../runtime/exceptions.js'
import { type KeyOrder, keyOrders, orderedKeys } from '../runtime/key-order.js'
import { keyValue } from '../runtime/keys.js'
import {
  insertionOrder,
  MapEntry,
  mapGet,
  mapHas,
  mapPut,
  mapRemove,
  orderedMap,
  sortedOrder,
} from '../runtime/maps.js'
import { type Call, Lambda } from '../runtime/objects.js'
import { kept } from '../runtime/run.js'
import { itemAtEnd } from './collection.js'
import { aliases, instanceOf, type JavaClass, type MethodTable, methods, statics } from './declare.js'
import { comparing, orderOf } from './functions.js'
import { variant } from './lineage.js'

function entriesOf(map: Fields): MapEntry[] {
  return orderedKeys(map).map((name) => new MapEntry(keyValue(name), map[name]!))
}

function putAll(map: Fields, source: Fields): Fields {
  const keepsOrder = keyOrders.has(map)
  for (const name of keepsOrder ? orderedKeys(source) : keysOf(source)) mapPut(map, keyValue(name), source[name]!)
  return map
}

function putOrRemove(map: Fields, key: Value, value: Value): Value {
  if (value === null) mapRemove(map, key)
  else mapPut(map, key, value)
  return value
}

export function merge(map: Fields, key: Value, value: Value, combine: Call): Value {
  if (value === null) throw nullPointer('merge')
  const old = mapGet(map, key)
  return putOrRemove(map, key, old === null ? value : combine(old, value))
}

function forEach(map: Fields, action: Call): Fields {
  for (const name of orderedKeys(map)) action(keyValue(name), map[name] ?? null)
  return map
}

export function getByPath(root: Value, path: string, fallback?: Value): Value {
  const found = path.split('.').reduce<Value | undefined>(childOf, root)
  if (found === undefined && fallback === undefined) throw illegalArgument(`found no value at ${quoted(path)}`)
  return found === undefined ? fallback! : found
}

function isEmpty(map: Fields): boolean {
  for (const name in map) if (map[name] !== undefined) return false
  return true
}

function matching(test: Call): (entry: MapEntry) => boolean {
  return ({ key, value }) => asBoolean(test(key, value))
}

function mapMethods(): MethodTable {
  return methods<Fields>()({
    'get(def):def': mapGet,
    'containsKey(def):boolean': mapHas,
    'put(def,def):def': mapPut,
    'remove(def):def': mapRemove,
    'size():int': (map) => keysOf(map).length,
    'isEmpty():boolean': isEmpty,
    'getOrDefault(def,def):def': (map, key, fallback) => (mapHas(map, key) ? mapGet(map, key) : fallback),
    'containsValue(def):boolean': (map, value) => keysOf(map).some((name) => equals(value, map[name]!)),
    'getByPath(String):def': getByPath,
    'getByPath(String,def):def': getByPath,
    'putAll(Map)': putAll,
    'putIfAbsent(def,def):def': (map, key, value) => mapGet(map, key) ?? mapPut(map, key, value),
    'replace(def,def):def': (map, key, value) => (mapHas(map, key) ? mapPut(map, key, value) : null),
    'remove(def,def):boolean': (map, key, value) => {
      const matches = mapHas(map, key) && equals(mapGet(map, key), value)
      if (matches) mapRemove(map, key)
      return matches
    },
    'clear()': (map) => {
      for (const name of keysOf(map)) mapRemove(map, name)
    },
    'compute(def,Function):def': (map, key, change) => putOrRemove(map, key, change(key, mapGet(map, key))),
    'computeIfAbsent(def,Function):def': (map, key, create) => {
      const value = mapGet(map, key) ?? create(key)
      if (value !== null) mapPut(map, key, value)
      return value
    },
    'computeIfPresent(def,Function):def': (map, key, change) =>
      mapGet(map, key) === null ? null : putOrRemove(map, key, change(key, mapGet(map, key))),
    'merge(def,def,Function):def': merge,
    'forEach(Function)': forEach,
    'replaceAll(Function)': (map, change) => forEach(map, (key, value) => mapPut(map, key, change(key, value))),
    'keySet():Set': (map) => new MapView(map, 'KeySet'),
    'values():Collection': (map) => new MapView(map, 'Values'),
    'entrySet():Set': (map) => new MapView(map, 'EntrySet'),
    'clone():def': (map) => putAll(newMap(keyOrders.get(map)), map),
    'firstKey():def': (map) => itemAtEnd(orderedKeys(map).map(keyValue), 0),
    'lastKey():def': (map) => itemAtEnd(orderedKeys(map).map(keyValue), -1),
    'each(Function):def': forEach,
    'any(Function):boolean': (map, test) => entriesOf(map).some(matching(test)),
    'every(Function):boolean': (map, test) => entriesOf(map).every(matching(test)),
    'count(Function):int': (map, test) => entriesOf(map).filter(matching(test)).length,
    'find(Function):def': (map, test) => entriesOf(map).find(matching(test)),
    'findAll(Function):Map': (map, test) => {
      const found = orderedMap(insertionOrder)
      for (const { key, value } of entriesOf(map).filter(matching(test))) mapPut(found, key, value)
      return found
    },
    'collect(Function):List': (map, change) => counted(entriesOf(map).map(({ key, value }) => change(key, value))),
  })
}

function newMap(order: KeyOrder | undefined): Fields {
  return order === undefined ? {} : orderedMap(order)
}

function constructors(order?: KeyOrder): MethodTable {
  return statics({
    'new():Map': () => newMap(order),
    'new(def):Map': (start) => {
      if (start instanceof Lambda) return newMap(sortedOrder(orderOf(start)))
      if (isInt(start)) return newMap(order)
      if (!isFields(start)) throw cannotCast(start, 'Map')
      return putAll(newMap(order), start)
    },
  })
}

function partOf(part: 'key' | 'value'): Call {
  return (entry) => {
    if (!(entry instanceof MapEntry)) throw cannotCast(entry, 'Map.Entry')
    return entry[part]
  }
}

export function mapClasses(): JavaClass[] {
  const map: JavaClass = { name: 'Map', test: isFields, methods: mapMethods() }
  const entry: JavaClass = {
    name: 'Map.Entry',
    test: instanceOf(MapEntry),
    statics: statics({
      'comparingByKey():def': () => comparing(partOf('key')),
      'comparingByValue():def': () => comparing(partOf('value')),
      'comparingByKey(def):def': (order) => comparing(partOf('key'), orderOf(order)),
      'comparingByValue(def):def': (order) => comparing(partOf('value'), orderOf(order)),
    }),
    methods: methods<MapEntry>()({
      'getKey():def': ({ key }) => key,
      'getValue():def': ({ key, value, map: owner }) =>
        owner !== undefined && mapHas(owner, key) ? mapGet(owner, key) : value,
      'setValue(def):def': (self, value) => {
        const old = self.value
        if (self.map !== undefined) mapPut(self.map, self.key, value)
        self.value = value
        return old
      },
    }),
  }
  return [
    map,
    ...aliases(map, 'HashMap', constructors()),
    ...variant(map, 'Hashtable', constructors()),
    ...variant(map, 'LinkedHashMap', constructors(insertionOrder)),
    ...variant(map, 'TreeMap', constructors(sortedOrder())),
    ...aliases(map, 'AbstractMap SortedMap'),
    entry,
    ...aliases(
      entry,
      'AbstractMap.SimpleEntry AbstractMap.SimpleImmutableEntry',
      statics({ 'new(def,def):Map.Entry': (key, value) => new MapEntry(kept(key), kept(value)) }),
    ),
  ]
}
