import { isUtf8 } from 'node:buffer'
import { HttpError } from '../../listener/http.js'
import { Failure, quoted } from '../../record/failure.js'
import { parseJson } from '../../record/json-reader.js'
import type { BulkAction, Requested } from '../../record/origin.js'
import { type Fields, isFields, isNumber } from '../../record/value.js'
import { textOf } from '../../record/value-text.js'

/** What one action line asks for. An item with a `refusal` is answered with that, and is never read as a record. */
export interface Action {
  readonly name: BulkAction | 'update'
  readonly requested: Requested
  readonly refusal: string | undefined
}

export type Defaults = Pick<Requested, 'index' | 'routing' | 'pipeline'>

const ACTIONS = new Set(['index', 'create', 'delete', 'update'])
const NAMES = new Map<string, 'index' | 'id' | 'routing' | 'pipeline'>([
  ['_index', 'index'],
  ['_id', 'id'],
  ['routing', 'routing'],
  ['_routing', 'routing'],
  ['pipeline', 'pipeline'],
])
const METADATA = /^_?(version|version_type|if_seq_no|if_primary_term|dynamic_templates)$/
/** Shippers send these, and they say nothing about the document or its place. */
const IGNORED = new Set([
  '_type',
  'retry_on_conflict',
  'require_alias',
  'require_data_stream',
  'list_executed_pipelines',
])

export const NOT_ASCII = /[\x80-\xff]/

/** Fills in `requested`, or says what is wrong with the parameters. */
function readParameters(parameters: Fields, requested: Requested): string | undefined {
  for (const key in parameters) {
    const value = parameters[key] ?? null
    const name = NAMES.get(key)
    if (value === null || IGNORED.has(key)) continue
    if (key === 'op_type') {
      if (value === 'create' && requested.action === 'index') requested.action = 'create'
    } else if (name === undefined) {
      const metadata = METADATA.exec(key)?.[1]
      if (metadata === undefined) return `the action has an unknown parameter ${quoted(key)}`
      requested.metadata = { ...requested.metadata, [`_${metadata}`]: value }
    } else if (typeof value !== 'string' && !isNumber(value)) return `${key} must be text`
    // Shippers fill these from templates, which leave them empty for "none".
    else if (value !== '') requested[name] = textOf(value)
  }
  return requested.action === 'delete' && requested.id === undefined ? 'a delete needs an _id' : undefined
}

export function malformedLine(line: number, problem: string): HttpError {
  return new HttpError(400, `Malformed action/metadata line [${line}], ${problem}`)
}

/** `line` holds one character for each byte. With a line that is no action, the rest cannot be paired up, so this throws. */
export function parseAction(line: string, lineNumber: number, defaults: Defaults): Action {
  const bytes = NOT_ASCII.test(line) ? Buffer.from(line, 'latin1') : undefined
  if (bytes !== undefined && !isUtf8(bytes)) throw malformedLine(lineNumber, 'it is not valid UTF-8')
  const value = parseJson(bytes?.toString() ?? line)
  if (value instanceof Failure) throw malformedLine(lineNumber, value.message)
  const keys = isFields(value) ? Object.keys(value) : []
  const name = keys[0] as Action['name']
  const parameters = keys.length === 1 && ACTIONS.has(name) ? (value as Fields)[name] : undefined
  if (!isFields(parameters)) throw malformedLine(lineNumber, 'expected an action such as {"index":{}}')
  const { index, routing, pipeline } = defaults
  const action = name === 'update' ? undefined : name
  const requested: Requested = { action, index, id: undefined, routing, pipeline, metadata: undefined }
  const mistake = readParameters(parameters, requested)
  const refusal = name === 'update' ? 'update is not supported; use index, or send it to the cluster' : mistake
  return { name, requested, refusal }
}
