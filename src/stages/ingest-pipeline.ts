import type { Transform } from 'node:stream'
import { z } from 'zod'
import { enrichOptions } from '../enrich/options.js'
import { highWaterMark, logOption } from '../flow/options.js'
import { compilePipeline } from '../pipeline/compile.js'
import type { commonOptions } from '../pipeline/definition.js'
import type { Processor } from '../pipeline/processor.js'
import { pipelineWork } from '../pipeline/work.js'
import { catalog } from '../processors/catalog.js'
import { geoipOptions } from '../processors/lookup/geoip-options.js'
import { ConfigError } from '../support/errors.js'
import { defaultLogger } from '../support/log.js'
import { duration, parseOptions } from '../support/options.js'
import { WorkStage } from './work-stage.js'

const stageSettings = z.strictObject({
  /** Names the pipeline in dead letters and metrics. */
  name: z.string().min(1).optional(),
  /** Definitions that the `pipeline` processor can call, by name. */
  pipelines: z.record(z.string(), z.unknown()).default({}),
  /** Your own processors, which the definition can then use by name. */
  processors: z.array(z.custom<Processor>()).default([]),
  enrich: enrichOptions.optional(),
  geoip: geoipOptions.optional(),
  budget: duration.optional(),
  high_water_mark: highWaterMark,
  log: logOption,
})

export type StageSettings = z.input<typeof stageSettings>

/** Runs a whole ingest pipeline definition in one stage. */
export function ingestPipeline(definition: unknown, settings: StageSettings = {}): Transform {
  const {
    name = 'pipeline',
    pipelines,
    processors,
    enrich,
    geoip,
    log = defaultLogger,
    ...options
  } = parseOptions(stageSettings, settings)
  const known = new Map([...catalog, ...processors.map((processor) => [processor.name, processor] as const)])
  const resources = { pipelines: new Map(Object.entries(pipelines)), enrich, geoip, log }
  try {
    return new WorkStage(name, pipelineWork(compilePipeline(name, definition, known, resources)), options)
  } catch (error) {
    throw error instanceof ConfigError ? new ConfigError(`${error.path.join('.')}: ${error.message}`) : error
  }
}

export type ProcessorStage<Options extends z.ZodObject> = (
  options: z.input<Options> & z.input<typeof commonOptions>,
  settings?: StageSettings,
) => Transform

/** Makes a function that gives the processor as a `Transform` of its own. */
export function processorStage<Options extends z.ZodObject>(processor: Processor<Options>): ProcessorStage<Options> {
  return (options, settings = {}) =>
    ingestPipeline(
      { processors: [{ [processor.name]: options }] },
      { name: processor.name, ...settings, processors: [processor, ...(settings.processors ?? [])] },
    )
}
