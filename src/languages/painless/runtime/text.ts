import { isFields, type Value } from '../../../record/value.js'
import { textOf } from '../../../record/value-text.js'
import { allocate, checkTextLength, step } from './budget.js'
import { orderedKeys } from './key-order.js'
import { keyValue } from './keys.js'

/** Joins what `text` makes of each item, stopping as soon as the result is too long. */
export function joinTexts<T>(items: Iterable<T>, separator: string, text: (item: T) => string): string {
  let joined: string | undefined
  for (const item of items) {
    step()
    joined = joined === undefined ? text(item) : joined + separator + text(item)
    checkTextLength(joined.length)
  }
  allocate(joined?.length ?? 0)
  return joined ?? ''
}

/** Java's `String.valueOf`. Unlike `textOf` it is within the budget, since a script's list may hold itself. */
export function show(value: Value): string {
  if (typeof value === 'string') return value
  if (Array.isArray(value)) return `[${joinTexts(value, ', ', show)}]`
  if (!isFields(value)) return textOf(value)
  return `{${joinTexts(orderedKeys(value), ', ', (key) => `${show(keyValue(key))}=${show(value[key]!)}`)}}`
}
