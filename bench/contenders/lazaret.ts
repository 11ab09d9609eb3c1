import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import type { Bench } from '../harness/bench.js'
import type { Input } from '../harness/input.js'
import { type Cost, type MeasureOptions, measureProgram } from '../harness/measure.js'
import { type Contender, expectCount, type Sample } from '../harness/workload.js'

export const CLI = fileURLToPath(new URL('../../dist/cli/main.js', import.meta.url))

export interface Totals {
  readonly read: number
  readonly delivered: number
  readonly dropped: number
  readonly quarantined: number
}

/** Measures `lazaret run` on any config, with a fresh `data_dir`. `pipeline` is the definition itself. */
export async function measureLazaret(
  bench: Bench,
  { pipeline, ...config }: Readonly<Record<string, unknown>>,
  options?: MeasureOptions,
): Promise<Cost & { totals: Totals }> {
  const dir = bench.folder()
  const file = join(dir, 'lazaret.yaml')
  if (pipeline) await writeFile(join(dir, 'pipeline.json'), JSON.stringify(pipeline))
  await writeFile(file, JSON.stringify({ ...config, pipeline: pipeline ? 'pipeline.json' : undefined }))
  const { stdout, ...cost } = await measureProgram(process.execPath, [CLI, 'run', '--config', file, '--json'], options)
  return { ...cost, totals: JSON.parse(stdout.trimEnd().split('\n').at(-1)!) }
}

/** lazaret from a file to the counting endpoint, on its defaults. Keys of `config` add to the config or replace its own. */
export function lazaret(
  bench: Bench,
  input: Input,
  pipeline: object | undefined,
  config: object = {},
  options?: MeasureOptions,
): Contender {
  return {
    name: 'lazaret',
    async run(): Promise<Sample> {
      const endpoint = await bench.bulkEndpoint()
      const { totals, ...cost } = await measureLazaret(
        bench,
        {
          source: { type: 'file', path: input.path, format: input.format },
          pipeline,
          sink: { type: 'elasticsearch', url: endpoint.url, index: 'bench' },
          dead_letter: { type: 'file' },
          ...config,
        },
        options,
      )
      expectCount('documents from lazaret', await endpoint.count(), input.records - input.malformed)
      expectCount('records quarantined by lazaret', totals.quarantined, input.malformed)
      return { records: input.records, ...cost }
    },
  }
}
