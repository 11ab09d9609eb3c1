import { MAX_DEPTH } from '../../../record/depth.js'
import { type Failure, failed } from '../../../record/failure.js'
import { type Fields, isFields, putKey, type Value } from '../../../record/value.js'
import { allocate, isOverBudget, overBudget, resetBudget, step } from './budget.js'
import { failureOf } from './exceptions.js'
import { KEY_MARK, keyValue } from './keys.js'
import { JavaObject } from './objects.js'
import { run } from './run.js'
import { show } from './text.js'

function settleEntry(map: Fields, name: string, depth: number): void {
  const value = map[name]
  if (value === undefined) return
  const settled = settleValue(value, depth)
  if (run.keys !== undefined && name.startsWith(KEY_MARK)) {
    map[name] = undefined
    putKey(map, show(keyValue(name)), settled)
  } else if (settled !== value) putKey(map, name, settled)
}

function settleValue(value: Value, depth: number): Value {
  step()
  if (typeof value === 'string') allocate(value.length)
  if (typeof value !== 'object' || value === null) return value
  if (depth > MAX_DEPTH) throw overBudget(`left a value that holds itself or is nested over ${MAX_DEPTH} levels deep`)
  if (Array.isArray(value)) {
    const list = run.params?.containers.has(value) || run.subLists?.has(value) ? value.slice() : value
    for (let i = 0; i < list.length; i++) list[i] = settleValue(list[i]!, depth + 1)
    return list
  }
  if (isFields(value)) {
    const map = run.params?.containers.has(value) ? { ...value } : value
    for (const name in map) settleEntry(map, name, depth + 1)
    return map
  }
  if (!(value instanceof JavaObject)) return value
  const stored = value.stored()
  if (stored === undefined) throw failed('ScriptError', `a ${value.className} cannot be stored in a document`)
  return stored === value ? value : settleValue(stored, depth + 1)
}

/**
 * Leaves the document as plain data that shares nothing with params: sets, arrays and sub-lists become lists, and keys
 * become text. A field that cannot be made so is removed. Past the budget it stops, and the caller must drop
 * the rest.
 */
export function settle(doc: Fields): Failure | undefined {
  let failure: Failure | undefined
  resetBudget()
  for (const name in doc) {
    try {
      if (typeof doc[name] === 'object' || run.keys !== undefined) settleEntry(doc, name, 1)
    } catch (thrown) {
      putKey(doc, name, undefined)
      failure = failureOf(thrown)
      if (isOverBudget(failure)) break
    }
  }
  return failure
}
