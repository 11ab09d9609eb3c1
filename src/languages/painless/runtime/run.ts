import type { IngestRecord } from '../../../record/record.js'
import { type Fields, getKey, TypedNumber, type Value } from '../../../record/value.js'
import { allocate, resetBudget } from './budget.js'
import { unsupported } from './exceptions.js'
import { containersIn, type Params } from './params.js'

interface Run {
  record: IngestRecord | undefined
  params: Params | undefined
  isReadOnly: boolean
  /** The document's maps and lists, gathered when a condition first asks `isView`. */
  views: Set<object> | undefined
  /** Whether the document may now hold something other than plain data of its own. */
  needsSettling: boolean
  /** The values behind the map keys that are not strings. */
  keys: Map<string, Value> | undefined
  /** The lists that are views of others. */
  subLists: Set<object> | undefined
  /** For each `LinkedHashMap`, its keys as they were put. An object would move `'7'` to the front. */
  insertions: Map<object, Set<string>> | undefined
  /** For each map that has a comparator, the property name of a key. */
  namers: Map<object, (key: Value) => string> | undefined
}

/** The script that is running. A timeout can stop one anywhere, so all of this is set on entry and never on exit. */
export const run: Run = {
  record: undefined,
  params: undefined,
  isReadOnly: false,
  views: undefined,
  needsSettling: false,
  keys: undefined,
  subLists: undefined,
  insertions: undefined,
  namers: undefined,
}

export function begin(record: IngestRecord | undefined, params: Params | undefined, isReadOnly: boolean): void {
  if (params?.isChanged) params.restore()
  run.record = record
  run.params = params
  run.isReadOnly = isReadOnly
  run.views = undefined
  run.needsSettling = false
  run.keys = undefined
  run.subLists = undefined
  run.insertions = undefined
  run.namers = undefined
  resetBudget()
}

/**
 * The engines show a condition each of the document's maps and lists through a read-only view. A view has no
 * `equals`, and is a `Map` or a `List` but no `HashMap` or `ArrayList`.
 */
export function isView(container: object): boolean {
  if (!run.isReadOnly) return false
  run.views ??= containersIn(run.record!.doc)
  return run.views.has(container)
}

/** Every change to a map or a list passes through here first. */
export function edit<T extends object>(container: T): T {
  const { params } = run
  if (params?.containers.has(container)) {
    if (container === params.value) throw unsupported('params cannot be changed')
    params.isChanged = true
  }
  if (isView(container)) throw unsupported('a condition cannot change the document')
  return container
}

/** Every value that goes into a map or a list passes through here first. */
export function kept<T extends Value>(value: T): T {
  allocate(typeof value === 'string' ? 32 + value.length : 64)
  if (typeof value === 'object' && value !== null && !(value instanceof TypedNumber)) run.needsSettling = true
  return value
}

function noteInsertion(map: Fields, name: string): void {
  const names = run.insertions!.get(map)
  if (names === undefined || getKey(map, name) !== undefined) return
  names.delete(name)
  names.add(name)
}

/** Below this, looking up what a string replaces costs more time than it saves budget. */
const LONG_TEXT = 256

/**
 * `kept`, just before the value is stored at `key`. A long string pays only for what it adds to the one that it
 * replaces, as in `ctx.text += more`.
 */
export function keptAt<T extends Value>(container: Fields | Value[], key: string | number, value: T): T {
  if (run.insertions !== undefined) noteInsertion(container as Fields, key as string)
  if (typeof value !== 'string' || value.length < LONG_TEXT) return kept(value)
  const old = (container as Fields)[key]
  allocate(Math.max(0, value.length - (typeof old === 'string' ? old.length : 0)))
  return value
}
