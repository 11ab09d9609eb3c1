import { PipelineLibrary } from '../../config/pipeline-files.js'
import { readFixtures } from '../../fixtures/file.js'
import { resourcesOf } from '../../topology/processing.js'
import { buildTopology } from '../../topology/topology.js'
import type { CommonFlags } from '../command.js'
import { configOf, withConfig } from '../context.js'
import { printable, printLine } from '../terminal.js'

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
    if (config.fixtures !== undefined) readFixtures(config.fixtures)
    const pipelines = [...versions].map(([name, version]) => ({ name, version }))
    const lines = flags.json
      ? [JSON.stringify({ valid: true, pipelines })]
      : ['The config is valid.', ...pipelines.map(({ name, version }) => `  pipeline ${name}, version ${version}`)]
    await printLine(lines.map(printable).join('\n'))
  })
}
