/** The process behind `library`. */
import type { Transform } from 'node:stream'
import { pipeline } from 'node:stream/promises'
import type * as Lazaret from '../../src/index.js'
import type { PipelineDefinition } from './ingest-node.js'

export interface Job {
  readonly library: string
  readonly path: string
  readonly url: string
  readonly dataDir: string
  readonly definition: PipelineDefinition
  readonly style: 'fused' | 'chained'
}

const { library, path, url, dataDir, definition, style }: Job = JSON.parse(process.argv[2]!)
const lazaret: typeof Lazaret = await import(library)
const byName = lazaret as unknown as Record<string, (options: unknown) => Transform>

const stages =
  style === 'fused'
    ? [lazaret.ingestPipeline(definition)]
    : definition.processors.flatMap(Object.entries).map(([name, options]) => byName[name]!(options))
const source = lazaret.fileSource({ path, data_dir: dataDir })
await Promise.all([
  pipeline(source.sideOutput, lazaret.fileDeadLetters({ data_dir: dataDir })),
  pipeline([source, lazaret.parse(), ...stages, lazaret.bulkSink({ url, index: 'bench' })]),
])
