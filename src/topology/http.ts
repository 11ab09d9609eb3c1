import { PipelineLibrary, readPipeline } from '../config/pipeline-files.js'
import type { Config } from '../config/schema.js'
import type { SourceSettings } from '../flow/options.js'
import type { Source } from '../flow/source.js'
import type { Resources } from '../pipeline/processor.js'
import { httpSource } from '../sources/http/source.js'
import { defaultLogger } from '../support/log.js'
import { resourcesOf } from './processing.js'

export function configuredHttpSource(
  initial: Config,
  { type, max_record_size, ...options }: Extract<Config['source'], { type: 'http' }>,
  settings: SourceSettings,
): Source {
  let config = initial
  // Read for each request, so that `_simulate` tries an edited pipeline before a reload puts it in force.
  const resources = (): Resources => {
    const main = config.pipeline === undefined ? [] : [readPipeline(config.pipeline)]
    const { definitions } = new PipelineLibrary(config.pipelines)
    const pipelines = new Map([...main.map(({ name, definition }) => [name, definition] as const), ...definitions])
    return { ...resourcesOf(config, settings.log ?? defaultLogger), pipelines }
  }
  return httpSource({ ...options, ...settings, resources, budget: config.budget }).on(
    'reconfigured',
    (next: Config) => {
      config = next
    },
  )
}
