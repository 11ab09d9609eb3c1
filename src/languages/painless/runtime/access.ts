import { isFields, type Value } from '../../../record/value.js'
import { allocateItems } from './budget.js'
import { asInt, cannotCast, classNameOf, defaultValue, WIDENINGS } from './casts.js'
import { checkIndex, type Indexed, illegalArgument, JavaException, nullPointer } from './exceptions.js'
import { mapGet, mapPut } from './maps.js'
import { JavaArray } from './objects.js'
import { edit, kept, keptAt } from './run.js'

export function noSuchField(target: Value, name: string): JavaException {
  if (target === null) return nullPointer(`reach the field [${name}] of`)
  return illegalArgument(`${classNameOf(target)} has no field [${name}]`)
}

export function noSuchMethod(target: Value, name: string): JavaException {
  if (target === null) return nullPointer(`call ${name} on`)
  return illegalArgument(`${classNameOf(target)} has no method ${name}`)
}

/** A negative index counts from the end. */
function place(items: readonly Value[], key: Value, kind: Indexed): number {
  const index = asInt(key)
  return checkIndex(index < 0 ? index + items.length : index, items.length, kind)
}

function notIndexable(target: Value): JavaException {
  return target === null ? nullPointer('index into') : illegalArgument(`cannot index into a ${classNameOf(target)}`)
}

export function getIndex(target: Value, key: Value): Value {
  if (isFields(target)) return mapGet(target, key)
  if (Array.isArray(target)) return target[place(target, key, '')]!
  if (target instanceof JavaArray) return target.items[place(target.items, key, 'Array')]!
  throw notIndexable(target)
}

export function asElement(array: JavaArray, value: Value): Value {
  const type = array.className.slice(0, -2)
  if (type === 'String' && value !== null && typeof value !== 'string') throw cannotCast(value, type)
  return WIDENINGS.get(type)?.(value) ?? kept(value)
}

/** Returns what was there. */
export function replaceAt(list: Value[], index: number, item: Value): Value {
  const old = list[checkIndex(index, list.length)]!
  edit(list)[index] = keptAt(list, index, item)
  return old
}

export function setIndex(target: Value, key: Value, value: Value): Value {
  if (isFields(target)) mapPut(target, key, value)
  else if (Array.isArray(target)) replaceAt(target, place(target, key, ''), value)
  else if (target instanceof JavaArray) edit(target.items)[place(target.items, key, 'Array')] = asElement(target, value)
  else throw notIndexable(target)
  return value
}

/** `target.name = value`, where the target is no map. */
export function setListMember(target: Value, name: string, value: Value): Value {
  if (!Array.isArray(target) || !/^\d+$/.test(name)) throw noSuchField(target, name)
  return setIndex(target, Number(name), value)
}

export function newArray(type: string, length: number, ...inner: number[]): JavaArray {
  if (length < 0) throw new JavaException('NegativeArraySizeException', `[${length}]`)
  allocateItems(length)
  const element = type.slice(0, -2)
  const items = new Array<Value>(length).fill(defaultValue(element))
  const [next, ...rest] = inner
  return new JavaArray(type, next === undefined ? items : items.map(() => newArray(element, next, ...rest)))
}
