import { failed } from '../record/failure.js'
import type { Fields } from '../record/value.js'
import type { ProcessorContext, Step } from './processor.js'

/** What the compiler offers the `pipeline` processor, beyond what every processor gets. */
export interface CallingContext extends ProcessorContext {
  /** Compiles, at load, each named pipeline that a record could choose. The result finds one by name. */
  pipelinesMatching(matches: (name: string) => boolean): (name: string) => Step | undefined
  readonly ignoresFailure: boolean
}

/** Fails a record that enters a pipeline which it is already inside. Only templated names can bring that about. */
export class CallGuard {
  enabled = false

  around(name: string, run: Step): Step {
    // The document, not a flag: an interrupted record never clears it, and the next one must not be taken for a cycle.
    let inside: Fields | undefined
    const guarded: Step = (record) => {
      if (inside === record.doc) return failed('PipelineCycle', `Cycle detected for pipeline: ${name}`)
      inside = record.doc
      const signal = run(record)
      inside = undefined
      return signal
    }
    return (record) => (this.enabled ? guarded(record) : run(record))
  }
}

/** Keeps `_ingest.pipeline` while `run` runs. It costs each record an object, so only pipelines that read it get it. */
export function namingPipeline(name: string, run: Step): Step {
  return (record) => {
    const ingest = record.ingestFields()
    const outer = ingest.pipeline
    ingest.pipeline = name
    const signal = run(record)
    ingest.pipeline = outer
    return signal
  }
}
