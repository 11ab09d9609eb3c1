import type { Value } from '../../../record/value.js'
import { counted } from './budget.js'
import { edit, run } from './run.js'

/**
 * `List.subList`: an array whose reads and writes go through to `parent`. Once the parent's length has changed by other
 * means, Java fails and this is a copy.
 */
export function subList(parent: Value[], start: number, stop: number): Value[] {
  let parentLength = parent.length
  const isAttached = (): boolean => parent.length === parentLength
  const resize = (from: number, to: number): void => {
    edit(parent)
    if (to < from) parent.splice(start + to, from - to)
    for (let i = from; i < to; i++) parent.splice(start + i, 0, null)
    parentLength = parent.length
  }
  const view = new Proxy(counted(parent.slice(start, stop)), {
    get(items, key): unknown {
      const index = typeof key === 'string' ? Number(key) : Number.NaN
      return index >= 0 && index < items.length && isAttached() ? parent[start + index] : Reflect.get(items, key)
    },
    set(items, key: string, value: Value): boolean {
      if (isAttached()) {
        resize(items.length, key === 'length' ? Number(value) : Math.max(items.length, Number(key) + 1))
        if (key !== 'length') parent[start + Number(key)] = value
      }
      return Reflect.set(items, key, value)
    },
  })
  run.subLists ??= new Set()
  run.subLists.add(view)
  return view
}
