import { ConfigError, type KeyPath } from '../support/errors.js'

/**
 * With no file and line to point to, a mistake in the options names the function and the key: `fileSource.path: …`.
 * `wrapping` leads to the caller's options inside what `build` checks.
 */
export function naming<T>(name: string, build: () => T, wrapping: KeyPath = []): T {
  try {
    return build()
  } catch (error) {
    if (!(error instanceof ConfigError)) throw error
    const isWrapped = wrapping.every((key, i) => key === error.path[i])
    throw new ConfigError(`${[name, ...error.path.slice(isWrapped ? wrapping.length : 0)].join('.')}: ${error.message}`)
  }
}
