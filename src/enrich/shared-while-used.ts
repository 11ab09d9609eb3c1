import type { ProcessorContext } from '../pipeline/processor.js'

type Share<Key, Resource> = (key: Key, open: () => Resource, context: Pick<ProcessorContext, 'onClose'>) => Resource

/** Gives all the processors that ask for one key the same resource, and closes it after the last of them. */
export function sharedWhileUsed<Key, Resource extends { close(): void }>(): Share<Key, Resource> {
  const entries = new Map<Key, { resource: Resource; users: number }>()
  return (key, open, context) => {
    const entry = entries.get(key) ?? { resource: open(), users: 0 }
    entries.set(key, entry)
    entry.users++
    context.onClose(() => {
      if (--entry.users > 0) return
      entries.delete(key)
      entry.resource.close()
    })
    return entry.resource
  }
}
