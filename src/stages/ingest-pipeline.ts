import { z } from 'zod'
import { enrichOptions } from '../enrich/options.js'
import { highWaterMark, logOption } from '../flow/options.js'
import { compilePipeline } from '../pipeline/compile.js'
import type { Processor } from '../pipeline/processor.js'
import { pipelineWork } from '../pipeline/work.js'
import { catalog } from '../processors/catalog.js'
import { geoipOptions } from '../processors/lookup/geoip-options.js'
import { defaultLogger } from '../support/log.js'
import { parseOptions } from '../support/parse-options.js'
import { WorkStage, workBudget } from './work-stage.js'

export const pipelineStageSettings = z.strictObject({
  name: z.string().min(1).default('pipeline').describe('Names the pipeline in dead letters and metrics.'),
  pipelines: z
    .record(z.string(), z.unknown())
    .default({})
    .describe('Definitions that the `pipeline` processor can call, by name.'),
  processors: z
    .array(z.custom<Processor>())
    .default([])
    .describe('Your own processors, which the definition can then use by name.'),
  enrich: enrichOptions.optional().describe('The policies that `enrich` processors name.'),
  geoip: geoipOptions.optional().describe('Where `geoip` and `ip_location` find their databases.'),
  budget: workBudget,
  high_water_mark: highWaterMark,
  log: logOption,
})

/** Runs a whole ingest pipeline definition in one stage. */
export function pipelineStage(definition: unknown, settings: z.input<typeof pipelineStageSettings> = {}): WorkStage {
  const { name, pipelines, processors, enrich, geoip, log, ...options } = parseOptions(pipelineStageSettings, settings)
  const known = new Map([...catalog, ...processors.map((processor) => [processor.name, processor] as const)])
  const resources = { pipelines: new Map(Object.entries(pipelines)), enrich, geoip, log: log ?? defaultLogger }
  return new WorkStage(name, pipelineWork(compilePipeline(name, definition, known, resources)), options)
}
