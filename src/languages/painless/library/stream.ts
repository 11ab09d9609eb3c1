import { double, type Value } from '../../../record/value.js'
import { add } from '../runtime/arithmetic.js'
import { allocateItems, step } from '../runtime/budget.js'
import { asDouble, WIDENINGS, widening } from '../runtime/casts.js'
import { itemsOf, JavaSet } from '../runtime/collections.js'
import { compare } from '../runtime/equality.js'
import { nullPointer } from '../runtime/exceptions.js'
import { ListIterator } from '../runtime/iterators.js'
import { type Call, JavaArray, JavaObject } from '../runtime/objects.js'
import { kept } from '../runtime/run.js'
import { aliases, family, instanceOf, type JavaClass, methods, statics } from './declare.js'
import { type Order, orderOf, predicate } from './functions.js'
import { Optional } from './optional.js'

/** Lazy, as in Java: an item that a short-circuit never reaches cannot fail. */
export class Stream extends JavaObject {
  readonly className = 'Stream'

  constructor(
    readonly items: Iterable<Value>,
    /** The primitive that it holds, where the script has said. */
    readonly element = 'def',
  ) {
    super()
    allocateItems(16)
  }

  list(): Value[] {
    return Array.from(this.items, kept)
  }

  with(items: Iterable<Value>): Stream {
    return new Stream(items, this.element)
  }

  /** `call`, with each result widened to the primitive. */
  typed(call: Call): Call {
    const widen = WIDENINGS.get(this.element)
    return widen === undefined ? call : (...args) => widen(call(...args))
  }

  optional({ value }: Optional): Optional {
    return new Optional(value, this.element)
  }
}

export class Collector extends JavaObject {
  readonly className = 'Collector'

  constructor(readonly collect: (items: Value[]) => Value) {
    super()
  }
}

function* flatMapped(items: Iterable<Value>, expand: (item: Value) => Iterable<Value>): Iterable<Value> {
  for (const item of items) yield* expand(item)
}

function* mapped(items: Iterable<Value>, change: Call): Iterable<Value> {
  for (const item of items) yield change(item)
}

function* filtered(items: Iterable<Value>, accepts: (item: Value) => boolean): Iterable<Value> {
  for (const item of items) if (accepts(item)) yield item
}

function* limited(items: Iterable<Value>, count: number): Iterable<Value> {
  if (count <= 0) return
  let left = count
  for (const item of items) {
    yield item
    if (--left === 0) return
  }
}

function* range(start: number, end: number): Iterable<Value> {
  for (let value = start; value < end; value++) {
    step()
    yield value
  }
}

function some({ items }: Stream, accepts: (item: Value) => boolean): boolean {
  for (const item of items) if (accepts(item)) return true
  return false
}

function forEach({ items }: Stream, action: Call): void {
  for (const item of items) action(item)
}

function first({ items, element }: Stream): Optional {
  const [item] = items
  if (item === null) throw nullPointer('make an Optional of')
  return new Optional(item ?? null, element)
}

function reduced(items: readonly Value[], combine: Call): Optional {
  return new Optional(items.length === 0 ? null : items.reduce((result, item) => combine(result, item)))
}

export function extreme(items: readonly Value[], order: Order, sign: 1 | -1): Optional {
  return reduced(items, (best, item) => (sign * order(item, best) > 0 ? item : best))
}

/** Kahan's summation, as in Java's streams, by which 0.1, 0.2 and 0.3 make 0.6. */
function compensatedSum(items: readonly Value[]): number {
  let sum = 0
  let plain = 0
  let excess = 0
  for (const item of items) {
    const addend = asDouble(item) - excess
    excess = sum + addend - sum - addend
    sum += addend
    plain += asDouble(item)
  }
  // An infinity makes the excess NaN.
  return Number.isNaN(sum - excess) ? plain : sum - excess
}

export function sumOf(items: readonly Value[], type: string): Value {
  if (type === 'double') return double(compensatedSum(items))
  const widen = widening(type)
  return items.reduce<Value>((total, item) => add(total, widen(item)), widen(0))
}

export function meanOf(items: readonly Value[]): Value {
  return items.length === 0 ? null : double(compensatedSum(items) / items.length)
}

function expanded(value: Value): Iterable<Value> {
  return value instanceof Stream ? value.items : itemsOf(value ?? [])
}

function streamMethods(): JavaClass['methods'] {
  return {
    ...family(['Int', 'Long', 'Double'], (title) => {
      const type = title.toLowerCase()
      const widen = WIDENINGS.get(type)!
      return {
        [`mapTo${title}(Function):Stream`]: ({ items }: Stream, change: Call) =>
          new Stream(
            mapped(items, (item) => widen(change(item))),
            type,
          ),
      }
    }),
    ...methods<Stream>()({
      'filter(Function):Stream': (self, test) => self.with(filtered(self.items, predicate(test))),
      'map(Function):Stream': (self, change) => self.with(mapped(self.items, self.typed(change))),
      'mapToObj(Function):Stream': ({ items }, change) => new Stream(mapped(items, change)),
      'flatMap(Function):Stream': (self, expand) => self.with(flatMapped(self.items, (item) => expanded(expand(item)))),
      'peek(Function):Stream': (self, look) =>
        self.with(
          mapped(self.items, (item) => {
            look(item)
            return item
          }),
        ),
      'boxed():Stream': ({ items }) => new Stream(items),
      'distinct():Stream': (self) => {
        const seen = new JavaSet()
        return self.with(filtered(self.items, (item) => seen.add(item)))
      },
      'sorted():Stream': (self) => self.with(self.list().sort(compare)),
      'sorted(def):Stream': (self, order) => self.with(self.list().sort(orderOf(order))),
      'limit(long):Stream': (self, count) => self.with(limited(self.items, Number(count))),
      'skip(long):Stream': (self, count) => {
        let passed = 0
        return self.with(filtered(self.items, () => passed++ >= count))
      },
      'anyMatch(Function):boolean': (self, test) => some(self, predicate(test)),
      'noneMatch(Function):boolean': (self, test) => !some(self, predicate(test)),
      'allMatch(Function):boolean': (self, test) => !some(self, (item) => !predicate(test)(item)),
      'findFirst():Optional': first,
      'findAny():Optional': first,
      'count():long': (self) => self.list().length,
      'sum():def': (self) => sumOf(self.list(), self.element),
      'average():Optional': (self) => new Optional(meanOf(self.list()), 'double'),
      'min():Optional': (self) => self.optional(extreme(self.list(), compare, -1)),
      'max():Optional': (self) => self.optional(extreme(self.list(), compare, 1)),
      'min(def):Optional': (self, order) => extreme(self.list(), orderOf(order), -1),
      'max(def):Optional': (self, order) => extreme(self.list(), orderOf(order), 1),
      'reduce(Function):Optional': (self, combine) => self.optional(reduced(self.list(), self.typed(combine))),
      'reduce(def,Function):def': (self, start, combine) =>
        reduced([widening(self.element)(start), ...self.list()], self.typed(combine)).value,
      'forEach(Function)': forEach,
      'forEachOrdered(Function)': forEach,
      'collect(Collector):def': (self, collector: Collector) => collector.collect(self.list()),
      'collect(Function,Function,Function):def': (self, create, accumulate) => {
        const result = create()
        for (const item of self.items) accumulate(result, item)
        return result
      },
      'toList():List': (self) => self.list(),
      'toArray():def': (self) => new JavaArray(`${self.element}[]`, self.list()),
      'toArray(Function):def': (self) => new JavaArray(`${self.element}[]`, self.list()),
      'iterator():Iterator': (self) => new ListIterator(self.list()),
    }),
  }
}

export function streamClasses(): JavaClass[] {
  const creators = statics({
    'empty():Stream': () => new Stream([]),
    'of(def):Stream': (value) => new Stream(value instanceof JavaArray ? value.items : [value]),
    'concat(Stream,Stream):Stream': (head: Stream, tail: Stream) => head.with(flatMapped([head, tail], expanded)),
  })
  const stream = { name: 'Stream', test: instanceOf(Stream), methods: streamMethods(), statics: creators }
  const ranges = statics({
    'range(int,int):Stream': (start, end) => new Stream(range(start, end), 'int'),
    'rangeClosed(int,int):Stream': (start, end) => new Stream(range(start, end + 1), 'int'),
  })
  return [
    stream,
    ...aliases(stream, 'IntStream', { ...creators, ...ranges }),
    ...aliases(stream, 'LongStream DoubleStream', creators),
    { name: 'Collector', test: instanceOf(Collector) },
  ]
}
