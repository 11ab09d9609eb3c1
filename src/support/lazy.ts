import { createRequire } from 'node:module'

const require = createRequire(import.meta.url)

/** Computes a value on first use. */
export function lazy<T>(compute: () => T): () => T {
  let held: { value: T } | undefined
  return () => {
    held ??= { value: compute() }
    return held.value
  }
}

/** Loads a CommonJS package on first use, so that a run pays only for the packages that it needs. */
export function lazyPackage<T>(name: string): () => T {
  return lazy(() => require(name) as T)
}
