import { type Fields, getKey, isFields, putKey, type Value } from '../record/value.js'

export interface Row {
  readonly fields: Fields
  /** Where the row is, for messages: `line 7`. */
  readonly place: string
}

/** A dotted name may be one key or a path, and a path may lead through a list of objects. */
export function valueAt(holder: Value | undefined, name: string): Value | undefined {
  if (Array.isArray(holder)) return holder.flatMap<Value>((item) => valueAt(item, name) ?? [])
  if (!isFields(holder)) return undefined
  const whole = getKey(holder, name)
  const dot = name.indexOf('.')
  return whole !== undefined || dot < 0 ? whole : valueAt(getKey(holder, name.slice(0, dot)), name.slice(dot + 1))
}

/** Makes `geo.city` an object within an object, so that later processors can reach it. */
export function putAt(fields: Fields, name: string, value: Value): void {
  const dot = name.indexOf('.')
  const parent = dot > 0 && dot < name.length - 1 ? (getKey(fields, name.slice(0, dot)) ?? {}) : undefined
  if (isFields(parent)) {
    putKey(fields, name.slice(0, dot), parent)
    putAt(parent, name.slice(dot + 1), value)
  } else putKey(fields, name, value)
}

export function withOnly(fields: Fields, names: readonly string[]): Fields {
  const kept: Fields = {}
  for (const name of names) {
    const value = valueAt(fields, name)
    if (value !== undefined) putAt(kept, name, value)
  }
  return kept
}
