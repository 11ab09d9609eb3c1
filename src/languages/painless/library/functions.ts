import type { Value } from '../../../record/value.js'
import { asBoolean, cannotCast, castToInt } from '../runtime/casts.js'
import { compare } from '../runtime/equality.js'
import { type Call, Lambda } from '../runtime/objects.js'
import { aliases, instanceOf, type JavaClass, methods, statics } from './declare.js'

export type Order = (left: Value, right: Value) => number

/** A null comparator means the natural order. */
export function orderOf(comparator: Value): Order {
  if (comparator === null) return compare
  if (!(comparator instanceof Lambda)) throw cannotCast(comparator, 'Comparator')
  return (left, right) => castToInt(comparator.call(left, right))
}

export function comparing(key: Call, order: Order = compare): Lambda {
  return new Lambda((left, right) => order(key(left), key(right)))
}

export function reversed(order: Order): Lambda {
  return new Lambda((left, right) => order(right, left))
}

export function predicate(test: Call): (value: Value) => boolean {
  return (value) => asBoolean(test(value))
}

function chained(first: Lambda, second: Lambda): Lambda {
  return new Lambda((left, right) => orderOf(first)(left, right) || orderOf(second)(left, right))
}

function placingNulls(comparator: Value, sign: number): Lambda {
  const order = orderOf(comparator)
  return new Lambda((left, right) =>
    left === null || right === null
      ? (sign * (Number(left === null) - Number(right === null))) | 0
      : order(left, right),
  )
}

export function functionClasses(): JavaClass[] {
  const anyFunction: JavaClass = {
    name: 'Function',
    test: instanceOf(Lambda),
    statics: statics({ 'identity():def': () => new Lambda((value) => value) }),
    methods: methods<Lambda>()({
      'get():def': ({ call }) => call(),
      'apply(def):def': ({ call }, value) => call(value),
      'apply(def,def):def': ({ call }, first, second) => call(first, second),
      'accept(def)': ({ call }, value) => call(value),
      'accept(def,def)': ({ call }, first, second) => call(first, second),
      'test(def):boolean': ({ call }, value) => asBoolean(call(value)),
      'test(def,def):boolean': ({ call }, first, second) => asBoolean(call(first, second)),
      'negate():def': ({ call }) => new Lambda((...args) => !asBoolean(call(...args))),
      'compare(def,def):int': (self, left, right) => orderOf(self)(left, right),
      'reversed():def': (self) => reversed(orderOf(self)),
      'thenComparing(Function):def': (self, next) => chained(self, new Lambda(next)),
      'thenComparing(Function,def):def': (self, key, order) => chained(self, comparing(key, orderOf(order))),
    }),
  }
  const comparators = statics({
    'naturalOrder():def': () => new Lambda(compare),
    'reverseOrder():def': () => reversed(compare),
    'comparing(Function):def': (key) => comparing(key),
    'comparing(Function,def):def': (key, order) => comparing(key, orderOf(order)),
    'comparingInt(Function):def': (key) => comparing(key),
    'comparingLong(Function):def': (key) => comparing(key),
    'comparingDouble(Function):def': (key) => comparing(key),
    'nullsFirst(def):def': (order) => placingNulls(order, -1),
    'nullsLast(def):def': (order) => placingNulls(order, 1),
  })
  return [
    anyFunction,
    ...aliases(anyFunction, 'Comparator', comparators),
    ...aliases(
      anyFunction,
      'BiFunction Predicate BiPredicate Consumer BiConsumer Supplier UnaryOperator BinaryOperator',
    ),
  ]
}
