import { Failure, invalid } from './failure.js'
import { parseJson } from './json-reader.js'
import { type Fields, isFields, typeName } from './value.js'

/** JSON text that must be one object. */
export function parseDocument(text: string): Fields | Failure {
  const value = parseJson(text)
  if (value instanceof Failure || isFields(value)) return value
  return invalid('NotAnObject', `the record is a JSON ${typeName(value)}, not an object`)
}
