import type { Value } from '../../../record/value.js'
import { classNameOf } from '../runtime/casts.js'
import { isView } from '../runtime/run.js'
import { aliases, type JavaClass, type MethodTable } from './declare.js'

/**
 * Every list is an array here and every map a plain object, so a cast takes any of them. Only `instanceof` tells their
 * classes apart, by these ancestors.
 */
const ANCESTORS: Readonly<Record<string, readonly string[]>> = {
  ArrayList: ['AbstractList', 'AbstractCollection'],
  Vector: ['AbstractList', 'AbstractCollection'],
  Stack: ['Vector', 'AbstractList', 'AbstractCollection'],
  LinkedList: ['Deque', 'Queue', 'AbstractList', 'AbstractCollection'],
  ArrayDeque: ['Deque', 'Queue', 'AbstractCollection'],
  HashMap: ['AbstractMap'],
  LinkedHashMap: ['HashMap', 'AbstractMap'],
  TreeMap: ['SortedMap', 'AbstractMap'],
  Hashtable: [],
  HashSet: ['AbstractSet', 'AbstractCollection'],
  LinkedHashSet: ['HashSet', 'AbstractSet', 'AbstractCollection'],
  TreeSet: ['SortedSet', 'AbstractSet', 'AbstractCollection'],
}

/** The collections that are no `ArrayList`, `HashMap` or `HashSet`. */
const constructedAs = new WeakMap<object, string>()

export function classOf(collection: Value & object): string {
  return constructedAs.get(collection) ?? classNameOf(collection)
}

/** A class like `of`, whose constructors note that they made each instance. */
export function variant(of: JavaClass, name: string, constructors: MethodTable): JavaClass[] {
  const noting = Object.entries(constructors).map(([signature, construct]) => [
    signature,
    (...args: never[]): object => {
      const made = construct(...args) as object
      constructedAs.set(made, name)
      return made
    },
  ])
  return aliases(of, name, Object.fromEntries(noting))
}

/** The `instanceof` test for a class of collection, and `undefined` for any other type. */
export function lineageTest(type: string): ((value: Value) => boolean) | undefined {
  const classes = Object.keys(ANCESTORS).filter((name) => name === type || ANCESTORS[name]!.includes(type))
  if (classes.length === 0) return undefined
  return (value) => typeof value === 'object' && value !== null && classes.includes(classOf(value)) && !isView(value)
}
