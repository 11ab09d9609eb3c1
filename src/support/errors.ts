export type KeyPath = readonly (string | number)[]

/** An error whose message is one sentence for the user, shown without a stack trace. Exit status 1. */
export class LazaretError extends Error {
  override name = 'LazaretError'
}

/** Waiting will not mend it, so it ends the run where another error would pause the source. */
export class FatalError extends LazaretError {}

/** A mistake in a config, a pipeline or a command line. `path` leads to the key at fault. Exit status 2. */
export class ConfigError extends FatalError {
  override name = 'ConfigError'

  constructor(
    message: string,
    readonly path: KeyPath = [],
  ) {
    super(message)
  }
}

/** A `ConfigError` whose message already says where it is. Exit status 2. */
export class UsageError extends FatalError {}

/** A server refused our credentials. Nothing more is acknowledged. Exit status 3. */
export class AuthError extends FatalError {
  override name = 'AuthError'
}

/** Runs `build`, placing any `ConfigError` from it under `prefix`. */
export function under<T>(prefix: KeyPath, build: () => T): T {
  try {
    return build()
  } catch (error) {
    throw error instanceof ConfigError ? new ConfigError(error.message, [...prefix, ...error.path]) : error
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error)
}

/** The `code` of a system error, such as `ENOENT`. */
export function codeOf(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code
}
