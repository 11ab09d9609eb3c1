import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { build } from 'esbuild'
import type { Bench } from '../harness/bench.js'
import type { Input } from '../harness/input.js'
import { measureProgram } from '../harness/measure.js'
import { type Contender, expectCount, type Sample } from '../harness/workload.js'
import type { PipelineDefinition } from './ingest-node.js'
import type { Job } from './library-program.js'

const PROGRAM = fileURLToPath(new URL('./library-program.ts', import.meta.url))
const LIBRARY = new URL('../../dist/lib/index.js', import.meta.url).href

/** A user's own program on the exported stages, with the pipeline as one stage or as a stage for each processor. */
export function library(bench: Bench, input: Input, definition: PipelineDefinition, style: Job['style']): Contender {
  return {
    name: `library-${style}`,
    async run(): Promise<Sample> {
      const endpoint = await bench.bulkEndpoint()
      const dataDir = bench.folder()
      // Compiled first, so that no TypeScript loader is measured with it.
      const outfile = join(dataDir, 'program.mjs')
      await build({ entryPoints: [PROGRAM], outfile })
      const job: Job = { library: LIBRARY, path: input.path, url: endpoint.url, dataDir, definition, style }
      const { stdout: _, ...cost } = await measureProgram(process.execPath, [outfile, JSON.stringify(job)])
      expectCount('documents from the library', await endpoint.count(), input.records - input.malformed)
      return { records: input.records, ...cost }
    },
  }
}
