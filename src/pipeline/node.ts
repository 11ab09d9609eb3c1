import { Failure } from '../record/failure.js'
import type { IngestRecord } from '../record/record.js'
import { type Code, generate, joinCode, js } from '../support/codegen.js'
import type { Signal, Step } from './processor.js'

export type Condition = (record: IngestRecord) => boolean | Failure

/** Counts for one pipeline or processor. `millis` is estimated from sampled records. */
export class StepStats {
  count = 0
  failed = 0
  millis = 0
}

/** Watches steps run, for timing and for `simulate --verbose`. */
export interface Observer {
  /** Must call `node.run(record)` once and return its result. */
  run(node: ProcessorNode, record: IngestRecord): Signal | undefined
  /** The node's condition was false, or failed. */
  skipped?(node: ProcessorNode, record: IngestRecord, result: false | Failure): void
}

/** Shared by all the steps of a compiled pipeline. */
export class Probe {
  observer: Observer | undefined = undefined
  /** The node that last began an unbounded step, which is the one to blame when the record is interrupted. */
  running: ProcessorNode | undefined = undefined
}

/** Failures that left a processor with an `if`, whose type the engines then give to handlers as `conditional`. */
const fromConditionals = new WeakSet<Failure>()

/** A budget holds whatever the pipeline says, so no handler can swallow its failure. */
export function isRecoverable(signal: Signal): signal is Failure {
  return signal instanceof Failure && signal.failureClass !== 'TIMEOUT'
}

/** Runs an `on_failure` list. A handler that holds this one gets its own failure's details back afterwards. */
export function runHandler(handler: Step, failure: Failure, record: IngestRecord): Signal | undefined {
  const ingest = record.ingestFields()
  const { on_failure_message, on_failure_processor_type, on_failure_processor_tag, on_failure_pipeline } = ingest
  ingest.on_failure_message = failure.message
  ingest.on_failure_processor_type = fromConditionals.has(failure) ? 'conditional' : (failure.stage ?? null)
  ingest.on_failure_processor_tag = failure.tag ?? null
  ingest.on_failure_pipeline = failure.pipeline ?? null
  const signal = handler(record)
  Object.assign(ingest, {
    on_failure_message,
    on_failure_processor_type,
    on_failure_processor_tag,
    on_failure_pipeline,
  })
  return signal
}

export interface NodeParts {
  readonly type: string
  readonly tag: string | undefined
  readonly description: string | undefined
  readonly pipeline: string
  /** The place in its pipeline, such as `processors.2`. */
  readonly step: string
  readonly run: Step
  readonly conditionSource: string | undefined
  readonly condition: Condition | undefined
  readonly ignoreFailure: boolean
  readonly onFailure: Step | undefined
  readonly needsBudget: boolean
}

export interface ProcessorNode extends NodeParts {
  readonly stats: StepStats
}

/** Notes which processor a failure came from, unless one nested inside it already has. */
export function blame(node: NodeParts, failure: Failure): Failure {
  if (failure.stage === undefined) {
    failure.stage = node.type
    failure.tag = node.tag
    failure.pipeline = node.pipeline
    failure.step = node.step
  }
  return failure
}

/** Makes a nested processor's failure that of the processor which holds it, as the engines do for `foreach`. */
export function disowned({ failureClass, code, message }: Failure): Failure {
  return new Failure(failureClass, code, message)
}

/** As in the engines, a failing condition comes straight here, past the processor's `ignore_failure` and `on_failure`. */
function unhandled(node: ProcessorNode, failure: Failure): Failure {
  node.stats.failed++
  if (failure.stage === undefined && node.condition !== undefined) fromConditionals.add(failure)
  return blame(node, failure)
}

function recover(node: ProcessorNode, signal: Signal, record: IngestRecord): Signal | undefined {
  if (!(signal instanceof Failure)) return signal
  if (!isRecoverable(signal) || !(node.ignoreFailure || node.onFailure)) return unhandled(node, signal)
  node.stats.failed++
  return node.ignoreFailure ? undefined : runHandler(node.onFailure!, blame(node, signal), record)
}

/** Code deep inside a step, such as a template, may throw its failure. Anything else thrown is a bug, for no handler. */
export function thrownFailure(thrown: unknown): Failure {
  if (thrown instanceof Failure) return thrown
  throw thrown
}

function nodeCode(node: ProcessorNode, probe: Probe): Code {
  const mark = node.needsBudget ? js`${probe}.running = ${node};` : js``
  const run = js`
    ${node.stats}.count++
    try { s = o === undefined ? ${node.run}(r) : o.run(${node}, r) } catch (e) { s = ${thrownFailure}(e) }
    if (s !== undefined && (s = ${recover}(${node}, s, r)) !== undefined) return s;`
  if (node.condition === undefined) return js`${mark}${run}`
  return js`${mark}
    if ((s = ${node.condition}(r)) === true) { ${run} } else {
      if (o !== undefined) o.skipped?.(${node}, r, s)
      if (s !== false) return ${unhandled}(${node}, s)
    }`
}

/** V8 does not optimise very large functions, and it inlines only so much into each. */
const NODES_PER_FUNCTION = 8

/** Fuses nodes into straight-line code. Each call site then sees one target, so V8 can inline it. */
export function sequence(nodes: readonly ProcessorNode[], probe: Probe): Step {
  if (nodes.length <= NODES_PER_FUNCTION) {
    const body = joinCode(nodes.map((node) => nodeCode(node, probe)))
    return generate<Step>(js`function (r) { let s; const o = ${probe}.observer; ${body} }`)
  }
  const calls: Code[] = []
  for (let start = 0; start < nodes.length; start += NODES_PER_FUNCTION) {
    calls.push(js`${sequence(nodes.slice(start, start + NODES_PER_FUNCTION), probe)}(r) ?? `)
  }
  return generate<Step>(js`(r) => ${joinCode(calls)} undefined`)
}
