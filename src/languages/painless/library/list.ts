import type { Value } from '../../../record/value.js'
import { replaceAt } from '../runtime/access.js'
import { allocateItems, counted } from '../runtime/budget.js'
import { isInt } from '../runtime/casts.js'
import { itemsOf, JavaSet } from '../runtime/collections.js'
import { compare, equals, indexIn } from '../runtime/equality.js'
import { checkIndex, checkRange } from '../runtime/exceptions.js'
import { ListIterator } from '../runtime/iterators.js'
import { mapOf } from '../runtime/maps.js'
import { edit, kept } from '../runtime/run.js'
import { subList } from '../runtime/sub-list.js'
import { addAll, refill } from './collection.js'
import { aliases, family, type JavaClass, type MethodTable, methods, statics } from './declare.js'
import { orderOf, reversed } from './functions.js'
import { variant } from './lineage.js'
import { getByPath } from './map.js'
import { extreme } from './stream.js'

function copyOf(items: readonly Value[]): Value[] {
  return counted(items.slice())
}

function insert(list: Value[], index: number, items: readonly Value[]): boolean {
  checkIndex(index, list.length + 1)
  refill(list, [...list.slice(0, index), ...items.map(kept), ...list.slice(index)])
  return items.length > 0
}

function removeAt(list: Value[], index: number): Value {
  return edit(list).splice(checkIndex(index, list.length), 1)[0]!
}

export function sort(list: Value[], comparator: Value = null): void {
  refill(list, list.toSorted(orderOf(comparator)))
}

function listMethods(): MethodTable {
  return methods<Value[]>()({
    'size():int': (list) => list.length,
    'getLength():int': (list) => list.length,
    'get(int):def': (list, index) => list[checkIndex(index, list.length)],
    'set(int,def):def': replaceAt,
    'add(int,def)': (list, index, item) => edit(list).splice(checkIndex(index, list.length + 1), 0, kept(item)),
    'addAll(int,Collection):boolean': insert,
    'remove(int):def': removeAt,
    'indexOf(def):int': indexIn,
    'lastIndexOf(def):int': (list, sought) => list.findLastIndex((item) => equals(sought, item)),
    'sort(def)': sort,
    'replaceAll(Function)': (list, change) =>
      refill(
        list,
        list.map((item) => kept(change(item))),
      ),
    'clone():def': copyOf,
    'getByPath(String):def': getByPath,
    'getByPath(String,def):def': getByPath,
    'listIterator():ListIterator': (list) => new ListIterator(list),
    'subList(int,int):List': (list, start, stop) => {
      checkRange(start, stop, list.length)
      return subList(list, start, stop)
    },
    'clear()': (list) => refill(list, []),
  })
}

function collectionsStatics(): MethodTable {
  return {
    ...family(['List', 'Set', 'Map', 'Collection'], (type) => ({
      [`unmodifiable${type}(Object):def`]: (value: Value) => value,
    })),
    ...statics({
      'sort(List)': sort,
      'sort(List,def)': sort,
      'reverse(List)': (list) => edit(list).reverse(),
      'reverseOrder():def': () => reversed(compare),
      'reverseOrder(def):def': (order) => reversed(orderOf(order)),
      'swap(List,int,int)': (list, a, b) => replaceAt(list, a, replaceAt(list, b, list[checkIndex(a, list.length)]!)),
      'min(Collection):def': (items) => extreme(items, compare, -1).get(),
      'max(Collection):def': (items) => extreme(items, compare, 1).get(),
      'min(Collection,def):def': (items, order) => extreme(items, orderOf(order), -1).get(),
      'max(Collection,def):def': (items, order) => extreme(items, orderOf(order), 1).get(),
      'frequency(Collection,def):int': (items, sought) => items.filter((item) => equals(sought, item)).length,
      'disjoint(Collection,Collection):boolean': (items, others) => {
        const set = new JavaSet(others)
        return !items.some((item) => set.has(item))
      },
      'addAll(List,Array):boolean': (list, { items }) => addAll(list, items),
      'emptyList():List': () => [],
      'emptySet():Set': () => new JavaSet(),
      'emptyMap():Map': () => ({}),
      'singletonList(def):List': (item) => [kept(item)],
      'singleton(def):Set': (item) => new JavaSet([item]),
      'singletonMap(def,def):Map': mapOf,
      'nCopies(int,def):List': (count, item) => {
        allocateItems(checkIndex(count, 2 ** 31))
        return new Array<Value>(count).fill(item)
      },
    }),
  }
}

export function listConstructors(): MethodTable {
  return statics({
    'new():List': () => [],
    'new(def):List': (start) => (isInt(start) ? [] : copyOf(itemsOf(start))),
  })
}

export function listClasses(): JavaClass[] {
  const list: JavaClass = { name: 'List', parents: ['Collection'], test: Array.isArray, methods: listMethods() }
  return [
    list,
    ...aliases(list, 'ArrayList', listConstructors()),
    ...variant(list, 'Vector', listConstructors()),
    ...aliases(list, 'AbstractList AbstractCollection'),
    {
      name: 'Collections',
      statics: collectionsStatics(),
      constants: statics({
        'EMPTY_LIST():List': () => [],
        'EMPTY_MAP():Map': () => ({}),
        'EMPTY_SET():Set': () => new JavaSet(),
      }),
    },
  ]
}
