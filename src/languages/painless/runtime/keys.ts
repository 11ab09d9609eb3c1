import type { Value } from '../../../record/value.js'
import { run } from './run.js'

/** Starts the property name of a key that is no string. It is half of a surrogate pair, so valid text never does. */
export const KEY_MARK = '\udfff'

/** The key that a property name stands for. */
export function keyValue(name: string): Value {
  const key = run.keys?.get(name)
  return key === undefined ? name : key
}
