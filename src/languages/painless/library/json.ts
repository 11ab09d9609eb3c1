import { Failure } from '../../../record/failure.js'
import { parseJson } from '../../../record/json-reader.js'
import { jsonText } from '../../../record/json-writer.js'
import { isFields, type Value } from '../../../record/value.js'
import { illegalArgument } from '../runtime/exceptions.js'
import { orderedKeys } from '../runtime/key-order.js'
import { keyValue } from '../runtime/keys.js'
import { JavaObject } from '../runtime/objects.js'
import { kept } from '../runtime/run.js'
import { show } from '../runtime/text.js'
import { type JavaClass, statics } from './declare.js'

function unlessFailed<T>(result: T | Failure): T {
  if (result instanceof Failure) throw illegalArgument(result.message)
  return result
}

/** A copy that JSON can hold, within the budget, with its keys in Java's order. */
function writable(value: Value): Value {
  kept(value)
  if (value instanceof JavaObject) {
    const stored = value.stored()
    return stored === undefined || stored === value ? value.toJSON() : writable(stored)
  }
  if (Array.isArray(value)) return value.map(writable)
  if (!isFields(value)) return value
  return Object.fromEntries(orderedKeys(value).map((name) => [show(keyValue(name)), writable(value[name]!)]))
}

export function jsonClass(): JavaClass {
  return {
    name: 'Json',
    statics: statics({
      'load(String):def': (text) => unlessFailed(parseJson(text)),
      'dump(def):String': (value) => unlessFailed(jsonText(writable(value))),
    }),
  }
}
