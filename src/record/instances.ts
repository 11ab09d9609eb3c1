/** Users' code can leave any object in a document, such as a `Date`, a `Buffer` or an instance of its own class. */
import type { Value } from './value.js'

function hasToJson(value: object): value is { toJSON(): Value } {
  return 'toJSON' in value && typeof value.toJSON === 'function'
}

/** `Date`, `Map` and the like. `undefined` for an object that is only keys. */
export function builtInType(value: object): string | undefined {
  const type = Object.prototype.toString.call(value).slice('[object '.length, -1)
  return type === 'Object' ? undefined : type
}

/** Whether a copy of its keys would be a different thing. */
export function isOpaque(value: object): boolean {
  return value.constructor !== Object && (hasToJson(value) || builtInType(value) !== undefined)
}

/** What is written in its place, if it says. Bytes become base64, as a `binary` field takes them. */
export function jsonFormOf(value: object): Value | undefined {
  if (value instanceof Uint8Array) return Buffer.from(value).toString('base64')
  return hasToJson(value) ? (value.toJSON() ?? null) : undefined
}
