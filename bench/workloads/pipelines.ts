/**
 * Any pipelines with their own sample documents. `BENCH_SUITES` names a folder of `.jsonl` files, in which a line is
 * `{ name, pipeline, pipelines?, cases: [{ doc, expect }] }`. `BENCH_SAMPLE` takes that many, evenly spaced.
 */
import { readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { opensearch } from '../../scripts/services/opensearch.js'
import { parseJson } from '../../src/record/json-reader.js'
import { jsonText } from '../../src/record/json-writer.js'
import type { Fields } from '../../src/record/value.js'
import { lazy } from '../../src/support/lazy.js'
import { droppingUrl, type PipelineDefinition, send, sendAll } from '../contenders/ingest-node.js'
import { measureLazaret } from '../contenders/lazaret.js'
import type { Bench } from '../harness/bench.js'
import { measureSteadyState } from '../harness/measure.js'
import { type Contender, expectCount, type Sample, type Workload } from '../harness/workload.js'

interface Suite {
  readonly name: string
  readonly pipeline: PipelineDefinition
  readonly pipelines?: Readonly<Record<string, object>> | null
  readonly cases?: readonly { readonly doc: Fields; readonly expect?: Fields }[]
}

const WINDOWS = 5
const WARM_UP_WINDOWS = 2
const RECORDS_PER_REQUEST = 2000
const RECORDS_PER_WRITE = 20_000

/** The documents that the pipeline delivers, as JSON. */
function documentsOf({ cases = [] }: Suite): string[] {
  return cases.filter(({ expect }) => expect !== undefined).map(({ doc }) => String(jsonText(doc)))
}

function readSuites(folder: string, sample: number): Suite[] {
  const suites = readdirSync(folder)
    .filter((name) => name.endsWith('.jsonl'))
    .sort()
    .flatMap((name) => readFileSync(join(folder, name), 'utf8').split('\n').filter(Boolean))
    .map((line) => parseJson(line) as unknown as Suite)
    .filter((suite) => documentsOf(suite).length > 0)
  const count = Math.min(suites.length, sample)
  return Array.from({ length: count }, (_, i) => suites[Math.floor(((i + 0.5) * suites.length) / count)]!)
}

function repeated(suite: Suite, records: number, before = ''): Buffer {
  const documents = documentsOf(suite)
  return Buffer.from(
    Array.from({ length: records }, (_, i) => `${before}${documents[i % documents.length]}\n`).join(''),
  )
}

async function measureIngestNode(bench: Bench, suite: Suite, windows: number): Promise<Sample> {
  const { address, pid } = await bench.server(opensearch)
  for (const [name, definition] of Object.entries(suite.pipelines ?? {})) {
    await send('PUT', `${address}/_ingest/pipeline/${encodeURIComponent(name)}`, JSON.stringify(definition))
  }
  // A record that the handler rescues skips the rest of the pipeline, and must not be indexed either.
  const { on_failure } = suite.pipeline as { on_failure?: object[] }
  const pipeline = { ...suite.pipeline, on_failure: on_failure && [...on_failure, { drop: {} }] }
  const url = await droppingUrl(address, pipeline)
  const body = repeated(suite, RECORDS_PER_REQUEST, '{"index":{}}\n')
  return measureSteadyState(pid!, windows, async () => {
    await sendAll(url, [body], { records: RECORDS_PER_REQUEST, malformed: 0 })
    return RECORDS_PER_REQUEST
  })
}

async function measureOwn(bench: Bench, suite: Suite): Promise<Sample> {
  const endpoint = await bench.bulkEndpoint()
  const pipelines = bench.folder()
  for (const [name, definition] of Object.entries(suite.pipelines ?? {})) {
    writeFileSync(join(pipelines, `${name}.json`), JSON.stringify(definition))
  }
  const source = { type: 'stdin', format: 'json' }
  const sink = { type: 'elasticsearch', url: endpoint.url, index: 'bench' }
  const lines = repeated(suite, RECORDS_PER_WRITE)
  let written = 0
  let sample: Sample | undefined
  await measureLazaret(
    bench,
    { source, pipeline: suite.pipeline, pipelines, sink },
    {
      async feed(stdin, pid): Promise<void> {
        sample = await measureSteadyState(pid, WINDOWS, async () => {
          stdin.write(lines)
          written += RECORDS_PER_WRITE
          await endpoint.received(written)
          return RECORDS_PER_WRITE
        })
      },
    },
  )
  expectCount(`documents from ${suite.name}`, await endpoint.count(), written)
  return sample!
}

export default {
  description: 'each pipeline in $BENCH_SUITES on its own samples, repeated: the best 0.6 CPU-seconds of five',
  async prepare(bench: Bench): Promise<Contender[]> {
    const { BENCH_SUITES, BENCH_SAMPLE } = process.env
    if (!BENCH_SUITES) return []
    const suites = readSuites(BENCH_SUITES, Number(BENCH_SAMPLE) || Number.POSITIVE_INFINITY)
    // The JVM compiles for far longer than one pipeline's turn lasts, so it sees them all first.
    const warmUp = lazy(async () => {
      for (const suite of suites) await measureIngestNode(bench, suite, WARM_UP_WINDOWS)
    })
    return suites.flatMap((suite): Contender[] => {
      const against = `${suite.name}:ingest-node`
      return [
        { name: against, run: () => warmUp().then(() => measureIngestNode(bench, suite, WINDOWS)) },
        { name: `${suite.name}:lazaret`, run: async () => ({ ...(await measureOwn(bench, suite)), against }) },
      ]
    })
  },
} satisfies Workload
