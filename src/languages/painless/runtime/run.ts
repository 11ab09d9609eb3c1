import type { IngestRecord } from '../../../record/record.js'
import { TypedNumber, type Value } from '../../../record/value.js'
import { allocate, resetBudget } from './budget.js'
import { unsupported } from './exceptions.js'
import { containersIn, type Params } from './params.js'

interface Run {
  record: IngestRecord | undefined
  params: Params | undefined
  isReadOnly: boolean
  /** The document's maps and lists, gathered when a condition first changes anything. */
  guarded: Set<object> | undefined
  /** Whether the document may now hold something other than plain data of its own. */
  needsSettling: boolean
  /** The values behind the map keys that are not strings. */
  keys: Map<string, Value> | undefined
}

/** The script that is running. A timeout can stop one anywhere, so all of this is set on entry and never on exit. */
export const run: Run = {
  record: undefined,
  params: undefined,
  isReadOnly: false,
  guarded: undefined,
  needsSettling: false,
  keys: undefined,
}

export function begin(record: IngestRecord | undefined, params: Params | undefined, isReadOnly: boolean): void {
  if (params?.isChanged) params.restore()
  run.record = record
  run.params = params
  run.isReadOnly = isReadOnly
  run.guarded = undefined
  run.needsSettling = false
  run.keys = undefined
  resetBudget()
}

/** Every change to a map or a list passes through here first. */
export function edit<T extends object>(container: T): T {
  const { params } = run
  if (params?.containers.has(container)) {
    if (container === params.value) throw unsupported('params cannot be changed')
    params.isChanged = true
  }
  if (run.isReadOnly) {
    run.guarded ??= containersIn(run.record!.doc)
    if (run.guarded.has(container)) throw unsupported('a condition cannot change the document')
  }
  return container
}

/** Every value that goes into a map or a list passes through here first. */
export function kept<T extends Value>(value: T): T {
  allocate(typeof value === 'string' ? 32 + value.length : 64)
  if (typeof value === 'object' && value !== null && !(value instanceof TypedNumber)) run.needsSettling = true
  return value
}
