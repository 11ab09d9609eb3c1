import { Failure, unexpected } from '../record/failure.js'
import type { IngestRecord } from '../record/record.js'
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

/** One processor of a pipeline, compiled. */
export interface ProcessorNode {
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
  readonly stats: StepStats
}

/** Notes which processor a failure came from, unless one nested inside it already has. */
export function blame(node: ProcessorNode, failure: Failure): Failure {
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

/** Code deep inside a step, such as a template, may throw its failure. Anything else thrown is a bug, for no handler. */
export function thrownFailure(thrown: unknown): Failure {
  if (thrown instanceof Failure) return thrown
  throw thrown
}

/** Whatever the step throws becomes that record's failure. */
export function runSafely(step: Step, record: IngestRecord): Signal | undefined {
  try {
    return step(record)
  } catch (thrown) {
    return unexpected(thrown)
  }
}
