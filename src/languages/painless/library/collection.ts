import { double, type Value } from '../../../record/value.js'
import { counted } from '../runtime/budget.js'
import { asDouble, asString, isInt } from '../runtime/casts.js'
import { type Collection, isCollection, itemsOf, JavaSet, KeyedCollection } from '../runtime/collections.js'
import { indexIn } from '../runtime/equality.js'
import { noSuchElement } from '../runtime/exceptions.js'
import { iterate, JavaIterator, ListIterator } from '../runtime/iterators.js'
import type { KeyOrder } from '../runtime/key-order.js'
import { insertionOrder, mapGet, mapPut, orderedMap, sortedOrder } from '../runtime/maps.js'
import { type Call, JavaArray, Lambda } from '../runtime/objects.js'
import { edit, kept } from '../runtime/run.js'
import { joinTexts, show } from '../runtime/text.js'
import { aliases, instanceOf, type JavaClass, type MethodTable, methods, statics } from './declare.js'
import { orderOf, predicate } from './functions.js'
import { variant } from './lineage.js'
import { Stream } from './stream.js'

function addTo(collection: Collection, item: Value): boolean {
  return Array.isArray(collection) ? edit(collection).push(kept(item)) > 0 : collection.add(item)
}

export function addAll(collection: Collection, items: readonly Value[]): boolean {
  let isChanged = false
  for (const item of items.slice()) isChanged = addTo(collection, item) || isChanged
  return isChanged
}

function contains(collection: Collection, item: Value): boolean {
  return Array.isArray(collection) ? indexIn(collection, item) >= 0 : collection.has(item)
}

function sizeOf(collection: Collection): number {
  return Array.isArray(collection) ? collection.length : collection.size()
}

/** Puts `items` in place of what the list holds. */
export function refill(list: Value[], items: readonly Value[]): void {
  edit(list).length = items.length
  for (let i = 0; i < items.length; i++) list[i] = items[i]!
}

function removeWhere(collection: Collection, matches: (item: Value) => boolean): boolean {
  if (Array.isArray(collection)) {
    const rest = collection.filter((item) => !matches(item))
    if (rest.length === collection.length) return false
    refill(collection, rest)
    return true
  }
  let isChanged = false
  for (const name of collection.unorderedNames())
    if (matches(collection.item(name))) isChanged = collection.removeName(name) || isChanged
  return isChanged
}

function forEach(collection: Collection, action: Call): void {
  for (const iterator = iterate(collection); iterator.hasNext(); ) action(iterator.next())
}

function mapItems(collection: Collection, change: Call): Value[] {
  return itemsOf(collection).map((item) => kept(change(item)))
}

function firstResult(collection: Collection, change: Call): Value {
  for (const item of itemsOf(collection)) {
    const result = change(item)
    if (result !== null) return result
  }
  return null
}

function total(items: readonly Value[]): number {
  return items.reduce<number>((sum, item) => sum + asDouble(item), 0)
}

/** What Painless adds to Java's collections. */
function extraMethods(): MethodTable {
  return methods<Collection>()({
    'each(Function):def': (self, action) => {
      forEach(self, action)
      return self
    },
    'eachWithIndex(Function):def': (self, action) => {
      let index = 0
      forEach(self, (item) => action(item, index++))
      return self
    },
    'any(Function):boolean': (self, test) => itemsOf(self).some(predicate(test)),
    'every(Function):boolean': (self, test) => itemsOf(self).every(predicate(test)),
    'find(Function):def': (self, test) => itemsOf(self).find(predicate(test)),
    'findAll(Function):List': (self, test) => counted(itemsOf(self).filter(predicate(test))),
    'findResult(Function):def': firstResult,
    'findResults(Function):List': (self, change) => mapItems(self, change).filter((item) => item !== null),
    'collect(Function):List': mapItems,
    'groupBy(Function):Map': (self, key) => {
      const groups = orderedMap(insertionOrder)
      for (const item of itemsOf(self).slice()) {
        const name = key(item)
        if (mapGet(groups, name) === null) mapPut(groups, name, [])
        addTo(mapGet(groups, name) as Value[], item)
      }
      return groups
    },
    'join(def):String': (self, separator) => joinTexts(itemsOf(self), asString(separator), show),
    'sum():def': (self) => double(total(itemsOf(self))),
    'sum(Function):def': (self, measure) => double(total(mapItems(self, measure))),
    'asList():List': (self) => (Array.isArray(self) ? self : self.items()),
    'asCollection():def': (self) => self,
  })
}

function collectionMethods(): MethodTable {
  return methods<Collection>()({
    'size():int': sizeOf,
    'isEmpty():boolean': (self) => sizeOf(self) === 0,
    'contains(def):boolean': contains,
    'containsAll(Collection):boolean': (self, items) => {
      const held = new JavaSet(itemsOf(self))
      return items.every((item) => held.has(item))
    },
    'add(def):boolean': addTo,
    'addAll(Collection):boolean': addAll,
    'removeIf(Function):boolean': (self, test) => removeWhere(self, predicate(test)),
    'removeAll(Collection):boolean': (self, items) => {
      const unwanted = new JavaSet(items)
      return removeWhere(self, (item) => unwanted.has(item))
    },
    'retainAll(Collection):boolean': (self, items) => {
      const wanted = new JavaSet(items)
      return removeWhere(self, (item) => !wanted.has(item))
    },
    'clear()': (self) => removeWhere(self, () => true),
    'forEach(Function)': forEach,
    'iterator():Iterator': iterate,
    'stream():Stream': (self) => new Stream(itemsOf(self)),
    'toArray():def[]': (self) => new JavaArray('def[]', [...itemsOf(self)]),
    'toArray(Array):def': (self, { className }) =>
      new JavaArray(className === 'String[]' ? className : 'def[]', [...itemsOf(self)]),
  })
}

function setConstructors(order?: KeyOrder): MethodTable {
  return statics({
    'new():Set': () => new JavaSet([], order),
    'new(def):Set': (start) => {
      if (start instanceof Lambda) return new JavaSet([], sortedOrder(orderOf(start)))
      return new JavaSet(isInt(start) ? [] : itemsOf(start), order)
    },
  })
}

export function itemAtEnd(items: readonly Value[], index: 0 | -1): Value {
  if (items.length === 0) throw noSuchElement()
  return items.at(index)!
}

export function collectionClasses(): JavaClass[] {
  const set: JavaClass = {
    name: 'Set',
    parents: ['Collection'],
    test: (value) => value instanceof KeyedCollection && value.isSet,
    methods: methods<KeyedCollection>()({
      'first():def': (self) => itemAtEnd(self.items(), 0),
      'last():def': (self) => itemAtEnd(self.items(), -1),
      'clone():def': (self) => new JavaSet(self.items(), self instanceof JavaSet ? self.order : undefined),
    }),
  }
  return [
    set,
    ...aliases(set, 'HashSet', setConstructors()),
    ...variant(set, 'LinkedHashSet', setConstructors(insertionOrder)),
    ...variant(set, 'TreeSet', setConstructors(sortedOrder())),
    ...aliases(set, 'AbstractSet SortedSet'),
    {
      name: 'Collection',
      parents: ['Iterable'],
      test: isCollection,
      methods: {
        ...collectionMethods(),
        ...extraMethods(),
        // Lists have their own, which is found first.
        ...methods<KeyedCollection>()({ 'remove(def):def': (self, item) => self.remove(item) }),
      },
    },
    {
      name: 'ListIterator',
      parents: ['Iterator'],
      test: instanceOf(ListIterator),
      methods: methods<ListIterator>()({ 'set(def)': (self, item) => self.set(item) }),
    },
    {
      name: 'Iterator',
      test: instanceOf(JavaIterator),
      methods: methods<JavaIterator>()({
        'hasNext():boolean': (self) => self.hasNext(),
        'next():def': (self) => self.next(),
        'remove():def': (self) => {
          self.remove()
          return null
        },
        'forEachRemaining(Function)': (self, action) => {
          while (self.hasNext()) action(self.next())
        },
      }),
    },
  ]
}
