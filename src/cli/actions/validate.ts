import { PipelineLibrary } from '../../config/pipeline-files.js'
import { resourcesOf } from '../../topology/processing.js'
import { buildTopology } from '../../topology/topology.js'
import type { CommonFlags } from '../command.js'
import { configOf, printLine, withConfig } from '../context.js'
import { printable } from '../terminal.js'

export function validate(flags: CommonFlags): Promise<void> {
  return withConfig(configOf(flags), async (config, log) => {
    const { work } = (await buildTopology(config, { log })).processing
    work.close?.()
    const versions = new Map(work.pipelines?.map(({ name, version }) => [name, version]))
    const library = new PipelineLibrary(config.pipelines)
    for (const file of library.files.values()) {
      const pipeline = library.compile(file, resourcesOf(config, log))
      await pipeline.ready.finally(pipeline.close)
      versions.set(pipeline.name, pipeline.version)
    }
    const pipelines = [...versions].map(([name, version]) => ({ name, version }))
    if (flags.json) await printLine(JSON.stringify({ valid: true, pipelines }))
    else
      await printLine(
        [
          'The config is valid.',
          ...pipelines.map(({ name, version }) => `  pipeline ${printable(name)}, version ${version}`),
        ].join('\n'),
      )
  })
}
