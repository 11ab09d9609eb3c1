import { Failure } from '../../../record/failure.js'
import { IngestRecord } from '../../../record/record.js'
import { type Fields, isFields, type Value } from '../../../record/value.js'
import { joinCode, js } from '../../../support/codegen.js'
import { cannotCast } from '../runtime/casts.js'
import { illegalArgument } from '../runtime/exceptions.js'
import { mapGet, mapPut } from '../runtime/maps.js'
import { run } from '../runtime/run.js'
import type { ExpressionOf } from '../syntax/tree.js'
import type { Scope, Typed } from './scope.js'

const FLOW = [
  'source_ip',
  'destination_ip',
  'iana_number',
  'transport',
  'source_port',
  'destination_port',
  'icmp_type',
  'icmp_code',
]

/** For each method, the processor that does its work and the options that name its arguments. */
const PROCESSORS = new Map<string, [type: string, options: string[]]>([
  ['bytes', ['bytes', ['field']]],
  ['lowercase', ['lowercase', ['field']]],
  ['uppercase', ['uppercase', ['field']]],
  ['json', ['json', ['field']]],
  ['urlDecode', ['urldecode', ['field']]],
  ['uriParts', ['uri_parts', ['field']]],
  ['communityId', ['community_id', FLOW]],
])

type Apply = (...args: Value[]) => Value

/** Runs a processor on a document of its own, which holds each argument under its option's name. */
function applying(step: (record: IngestRecord) => unknown, options: readonly string[]): Apply {
  return (...args) => {
    const doc: Fields = Object.fromEntries(options.map((option, i) => [option, args[i]]))
    const outcome = step(Object.assign(new IngestRecord(run.record!.receipt, run.record!.slot), { doc }))
    if (outcome instanceof Failure) throw illegalArgument(outcome.message)
    return doc.result ?? null
  }
}

/** `Processors.json(map, key)` parses in place. */
function inPlace(apply: Apply): Apply {
  return (map, key) => {
    if (!isFields(map)) throw cannotCast(map, 'Map')
    const parsed = apply(mapGet(map, key))
    if (!isFields(parsed)) throw illegalArgument('cannot add what is not a map to a map')
    for (const [name, value] of Object.entries(parsed)) mapPut(map, name, value!)
    return null
  }
}

export function processorCall(node: ExpressionOf['staticCall'], scope: Scope): Typed | undefined {
  const { context } = scope.unit
  const [type, options] = PROCESSORS.get(node.name) ?? []
  const isInPlace = node.name === 'json' && node.args.length === 2
  if (type === undefined || context.nested === undefined) return undefined
  const settings: Fields = { ...Object.fromEntries(options!.map((option) => [option, option])), target_field: 'result' }
  const seed = node.args[FLOW.length]
  const hasSeed = type === 'community_id' && node.args.length === FLOW.length + 1 && seed?.kind === 'number'
  if (hasSeed) settings.seed = Number(seed.text)
  if (type === 'uri_parts') settings.keep_original = false
  if (node.args.length !== options!.length && !isInPlace && !hasSeed) return undefined
  scope.unit.usesRun = true
  const apply = applying(context.nested('Processors', { [type]: settings }), options!)
  const args = node.args.map((arg) => scope.expression(arg).code)
  return { code: js`${isInPlace ? inPlace(apply) : apply}(${joinCode(args, ',')})`, type: 'def' }
}
