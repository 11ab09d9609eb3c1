import { PipelineLibrary, readPipeline } from '../config/pipeline-files.js'
import { LazaretError } from '../support/errors.js'
import { resourcesOf } from '../topology/processing.js'
import type { Recovery } from './recovery.js'

/** The version of the pipeline on disk, for the audit trail. A pipeline that is half edited must not hold up triage. */
export function pipelineVersion({ config, log }: Recovery): string | undefined {
  if (config.pipeline === undefined) return undefined
  try {
    const pipeline = new PipelineLibrary(config.pipelines).compile(
      readPipeline(config.pipeline),
      resourcesOf(config, log),
    )
    pipeline.ready.catch(() => {})
    pipeline.close()
    return pipeline.version
  } catch (error) {
    if (error instanceof LazaretError) return undefined
    throw error
  }
}
