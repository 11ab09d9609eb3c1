import type { CompiledPipeline } from './compile.js'
import type { Probe } from './node.js'
import type { Step } from './processor.js'

/** Synchronous work on one record at a time: a pipeline, a set of rules, or several of them in a row. */
export interface Work {
  readonly run: Step
  /** Its time is not bounded by the record's size, so it runs under a budget. */
  readonly needsBudget: boolean
  readonly probe?: Probe
  /** Records wait for this. */
  readonly ready?: Promise<unknown>
  /** The pipelines inside it, the main one first. */
  readonly pipelines?: readonly CompiledPipeline[]
  close?(): void
}

export function pipelineWork(pipeline: CompiledPipeline): Work {
  const { run, needsBudget, probe, ready, close } = pipeline
  const step: Step = (record) => {
    record.pipeline = pipeline
    // As in the engines, a delete has no document for a pipeline to run on.
    return record.action === 'delete' ? undefined : run(record)
  }
  return { run: step, needsBudget, probe, ready, close, pipelines: [pipeline] }
}
