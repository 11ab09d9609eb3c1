import { asElement } from '../runtime/access.js'
import { allocateItems } from '../runtime/budget.js'
import { defaultValue } from '../runtime/casts.js'
import { equals } from '../runtime/equality.js'
import { checkRange } from '../runtime/exceptions.js'
import { JavaArray } from '../runtime/objects.js'
import { edit } from '../runtime/run.js'
import { show } from '../runtime/text.js'
import { instanceOf, type JavaClass, type MethodTable, statics } from './declare.js'
import { sort } from './list.js'
import { Stream } from './stream.js'

function copyRange({ className, items }: JavaArray, start: number, stop: number): JavaArray {
  checkRange(start, Math.min(stop, items.length), items.length, 'Array')
  allocateItems(stop - start)
  const filler = defaultValue(className.slice(0, -2))
  return new JavaArray(
    className,
    Array.from({ length: stop - start }, (_, i) => items[start + i] ?? filler),
  )
}

function arraysStatics(): MethodTable {
  return statics({
    'asList(Array):List': ({ items }) => items,
    'stream(Array):Stream': ({ items }) => new Stream(items),
    'toString(Array):String': ({ items }) => show(items),
    'deepToString(Array):String': ({ items }) => show(items),
    'equals(Array,Array):boolean': (left, right) => equals(left.items, right.items),
    'sort(Array)': ({ items }) => sort(items),
    'fill(Array,def)': (array, item) => edit(array.items).fill(asElement(array, item)),
    'copyOf(Array,int):def': (array, length) => copyRange(array, 0, length),
    'copyOfRange(Array,int,int):def': copyRange,
  })
}

export function copyBetween(source: JavaArray, from: number, target: JavaArray, to: number, length: number): void {
  checkRange(from, from + length, source.items.length, 'Array')
  checkRange(to, to + length, target.items.length, 'Array')
  const items = source.items.slice(from, from + length)
  for (let i = 0; i < length; i++) edit(target.items)[to + i] = asElement(target, items[i]!)
}

export function arrayClasses(): JavaClass[] {
  return [
    { name: 'Array', test: instanceOf(JavaArray) },
    { name: 'Arrays', statics: arraysStatics() },
  ]
}
