import { double, type Fields, isFields, keysOf, long, type Value } from '../../../record/value.js'
import { asString, cannotCast } from '../runtime/casts.js'
import { isCollection, JavaSet } from '../runtime/collections.js'
import { JavaException, nullPointer } from '../runtime/exceptions.js'
import { keyValue } from '../runtime/keys.js'
import { mapGet, mapOf, mapPut } from '../runtime/maps.js'
import type { Call } from '../runtime/objects.js'
import { edit } from '../runtime/run.js'
import { joinTexts, show } from '../runtime/text.js'
import { addAll } from './collection.js'
import { family, type JavaClass, statics } from './declare.js'
import { orderOf } from './functions.js'
import { merge } from './map.js'
import { Collector, extreme, meanOf, sumOf } from './stream.js'

function createdMap(create: Call | undefined): Fields {
  const map = create === undefined ? {} : create()
  if (!isFields(map)) throw cannotCast(map, 'Map')
  return map
}

function refuseDuplicate(held: Value): never {
  throw new JavaException('IllegalStateException', `duplicate key for the value [${show(held).slice(0, 200)}]`)
}

function toMap(key: Call, value: Call, combine: Call = refuseDuplicate, create?: Call): Collector {
  return new Collector((items) => {
    const map = createdMap(create)
    for (const item of items) merge(map, key(item), value(item), combine)
    return map
  })
}

function grouping(key: Call, start: () => Fields, downstream?: Collector): Collector {
  return new Collector((items) => {
    const groups = start()
    for (const item of items) {
      const name = key(item)
      if (name === null) throw nullPointer('group by')
      const group = mapGet(groups, name)
      if (Array.isArray(group)) edit(group).push(item)
      else mapPut(groups, name, [item])
    }
    for (const name of keysOf(groups)) {
      const group = groups[name]
      if (downstream !== undefined && Array.isArray(group)) mapPut(groups, keyValue(name), downstream.collect(group))
    }
    return groups
  })
}

function joining(separator = '', prefix = '', suffix = ''): Collector {
  return new Collector((items) => prefix + joinTexts(items, separator, (item) => asString(item ?? 'null')) + suffix)
}

export function collectorsClass(): JavaClass {
  const partitions = (): Fields => mapOf(false, [], true, [])
  return {
    name: 'Collectors',
    statics: {
      ...family(['Int', 'Long', 'Double'], (title) => ({
        [`summing${title}(Function):Collector`]: (measure: Call) =>
          new Collector((items) =>
            sumOf(
              items.map((item) => measure(item)),
              title.toLowerCase(),
            ),
          ),
        [`averaging${title}(Function):Collector`]: (measure: Call) =>
          new Collector((items) => meanOf(items.map((item) => measure(item))) ?? double(0)),
      })),
      ...statics({
        'toList():Collector': () => new Collector((items) => items),
        'toSet():Collector': () => new Collector((items) => new JavaSet(items)),
        'toCollection(Function):Collector': (create) =>
          new Collector((items) => {
            const collection = create()
            if (!isCollection(collection)) throw cannotCast(collection, 'Collection')
            addAll(collection, items)
            return collection
          }),
        'toMap(Function,Function):Collector': toMap,
        'toMap(Function,Function,Function):Collector': toMap,
        'toMap(Function,Function,Function,Function):Collector': toMap,
        'joining():Collector': joining,
        'joining(String):Collector': joining,
        'joining(String,String,String):Collector': joining,
        'counting():Collector': () => new Collector((items) => long(items.length)),
        'minBy(def):Collector': (order) => new Collector((items) => extreme(items, orderOf(order), -1)),
        'maxBy(def):Collector': (order) => new Collector((items) => extreme(items, orderOf(order), 1)),
        'mapping(Function,Collector):Collector': (change, next: Collector) =>
          new Collector((items) => next.collect(items.map((item) => change(item)))),
        'collectingAndThen(Collector,Function):Collector': (first: Collector, finish) =>
          new Collector((items) => finish(first.collect(items))),
        'groupingBy(Function):Collector': (key) => grouping(key, mapOf),
        'groupingBy(Function,Collector):Collector': (key, next: Collector) => grouping(key, mapOf, next),
        'groupingBy(Function,Function,Collector):Collector': (key, create, next: Collector) =>
          grouping(key, () => createdMap(create), next),
        'partitioningBy(Function):Collector': (test) => grouping(test, partitions),
        'partitioningBy(Function,Collector):Collector': (test, next: Collector) => grouping(test, partitions, next),
      }),
    },
  }
}
