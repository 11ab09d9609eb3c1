import { Failure, invalid } from './failure.js'
import { parseJson } from './json-reader.js'
import { type Fields, isFields, typeName } from './value.js'

/** The first line of a JSON array, or of an object that is spread over lines. */
const SPANS_LINES = /^\s*(?:\[|\[?\s*\{)\s*$/
const ONE_TO_A_LINE = 'each record must be one object on one line, as jq -c writes them'

/** JSON text that must be one object. */
export function parseDocument(text: string): Fields | Failure {
  const value = parseJson(text)
  if (value instanceof Failure)
    return SPANS_LINES.test(text) ? invalid(value.code, `${value.message}; ${ONE_TO_A_LINE}`) : value
  if (isFields(value)) return value
  if (Array.isArray(value)) return invalid('NotAnObject', `the record is a JSON list, not an object; ${ONE_TO_A_LINE}`)
  return invalid('NotAnObject', `the record is a JSON ${typeName(value)}, not an object`)
}
