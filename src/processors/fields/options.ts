import { z } from 'zod'
import { type Failure, failed, quoted } from '../../record/failure.js'
import { ConfigError } from '../../support/errors.js'

/** Which of several options that exclude each other is given. */
export function exactlyOne<Key extends string>(options: Partial<Record<Key, unknown>>, keys: readonly Key[]): Key {
  const given = keys.filter((key) => options[key] !== undefined)
  if (given.length === 1) return given[0]!
  throw new ConfigError(`give exactly one of ${keys.join(', ')}`, given.slice(1, 2))
}

/** One string or a list of them, which the engines allow to be empty. */
export const stringList = z
  .union([z.string(), z.array(z.string())], { error: 'expected a string or a list of strings' })
  .transform((input) => (typeof input === 'string' ? [input] : input))

export function absentField(path: string): Failure {
  return failed('MissingField', `field ${quoted(path)} doesn't exist`)
}

export function occupiedField(path: string): Failure {
  return failed('FieldExists', `field ${quoted(path)} already exists`)
}

/** OpenSearch reads each top-level key that it removes as a path, and so fails on one that holds a dot. */
export function dottedKeyFailure(keys: readonly string[]): Failure | undefined {
  const dotted = keys.find((key) => key.includes('.'))
  if (dotted === undefined) return undefined
  return failed('InvalidPath', `cannot remove the key ${quoted(dotted)}, which holds a dot; run dot_expander first`)
}
