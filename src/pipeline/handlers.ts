import { Failure } from '../record/failure.js'
import type { IngestRecord } from '../record/record.js'
import { blame, type ProcessorNode } from './node.js'
import type { Signal, Step } from './processor.js'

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

/** As in the engines, a failing condition comes straight here, past the processor's `ignore_failure` and `on_failure`. */
export function unhandled(node: ProcessorNode, failure: Failure): Failure {
  node.stats.failed++
  if (failure.stage === undefined && node.condition !== undefined) fromConditionals.add(failure)
  return blame(node, failure)
}

/** Applies a processor's `ignore_failure` or `on_failure` to its signal. */
export function recover(node: ProcessorNode, signal: Signal, record: IngestRecord): Signal | undefined {
  if (!(signal instanceof Failure)) return signal
  if (!isRecoverable(signal) || !(node.ignoreFailure || node.onFailure)) return unhandled(node, signal)
  node.stats.failed++
  return node.ignoreFailure ? undefined : runHandler(node.onFailure!, blame(node, signal), record)
}
