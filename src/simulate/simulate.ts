import { Budget } from '../pipeline/budget.js'
import { type CompiledPipeline, compilePipeline } from '../pipeline/compile.js'
import { runSafely } from '../pipeline/node.js'
import { DROP, type Resources, type Signal, type Step } from '../pipeline/processor.js'
import { catalog } from '../processors/catalog.js'
import { Failure } from '../record/failure.js'
import { jsonText } from '../record/json-writer.js'
import type { IngestRecord } from '../record/record.js'
import type { Fields, Value } from '../record/value.js'
import { ConfigError, under } from '../support/errors.js'
import { refuseOutsideAccess } from './confinement.js'
import { failureError } from './errors.js'
import { documentOf, parseRequest, recordOf } from './request.js'
import { Trace } from './trace.js'

/** What the engines call a pipeline that comes with the request. */
export const REQUEST_PIPELINE = '_simulate_pipeline'

export interface SimulateOptions {
  /** Gives each processor's result, as the engines' `?verbose` does. */
  verbose?: boolean
  budgetMillis?: number
  /** Compiles the request's pipeline, for a caller that read it from the user's own file, and so trusts it. */
  compile?: () => CompiledPipeline
  /** Each document's `_ingest.timestamp`. By default it is now. */
  timestamps?: readonly (string | undefined)[]
}

function compile(definition: unknown, resources: Resources): CompiledPipeline {
  if (definition === undefined)
    throw new ConfigError('the request has no pipeline; add one, or give a config that has one', ['pipeline'])
  return under(['pipeline'], () => {
    refuseOutsideAccess(definition, resources)
    return compilePipeline(REQUEST_PIPELINE, definition, catalog, resources)
  })
}

/** Why no sink could take the document, as when it holds itself. */
function unwritable(record: IngestRecord): Failure | undefined {
  const text = jsonText({ docs: [{ doc: { _source: record.doc } }] })
  return text instanceof Failure ? text : undefined
}

function answerOf(record: IngestRecord, signal: Signal | undefined): Value {
  if (signal === DROP) return null
  const failure = signal instanceof Failure ? signal : unwritable(record)
  if (failure !== undefined) return { error: failureError(failure) }
  return { doc: documentOf(record), quarantined: record.rescued && failureError(record.rescued) }
}

function verboseAnswerOf(trace: Trace, signal: Signal | undefined): Value {
  const answer = { processor_results: trace.finish(signal) }
  const text = jsonText({ docs: [answer] })
  return text instanceof Failure ? { error: failureError(text) } : answer
}

/**
 * Answers an `_ingest/pipeline/_simulate` request body as the engines do. It rejects with a `ConfigError` or a
 * `NamedPipelineError` where they would refuse the request.
 */
export async function simulate(
  body: unknown,
  resources: Resources = {},
  options: SimulateOptions = {},
): Promise<Fields> {
  const request = parseRequest(body)
  const pipeline = options.compile?.() ?? compile(request.pipeline, resources)
  try {
    await pipeline.ready
    const records = request.docs.map((given, i) => recordOf(given, options.timestamps?.[i]))
    const traces = new Map<IngestRecord, Trace>()
    const step: Step = (record) => {
      // A new trace each time, since the budget may start a record again.
      if (options.verbose) pipeline.probe.observer = traces.set(record, new Trace()).get(record)
      return pipeline.run(record)
    }
    const signals = pipeline.needsBudget
      ? await new Budget(options.budgetMillis).run(records, step, pipeline.probe)
      : records.map((record) => runSafely(step, record))
    const docs = records.map((record, i) =>
      options.verbose ? verboseAnswerOf(traces.get(record)!, signals[i]) : answerOf(record, signals[i]),
    )
    return { docs }
  } finally {
    pipeline.close()
  }
}
