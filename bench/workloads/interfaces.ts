import { createReadStream, createWriteStream } from 'node:fs'
import { join } from 'node:path'
import { pipeline } from 'node:stream/promises'
import { createGzip } from 'node:zlib'
import { lazaret, measureLazaret } from '../contenders/lazaret.js'
import { library } from '../contenders/library.js'
import type { Bench } from '../harness/bench.js'
import { type Input, type LineMaker, writeInput } from '../harness/input.js'
import { telemetryLines, telemetryPipeline } from '../harness/telemetry.js'
import { type Contender, expectCount, renamed, type Sample, type Workload } from '../harness/workload.js'

const RECORDS = 400_000
const { line } = telemetryLines

const jsonLines: LineMaker = {
  format: 'json',
  line: (random, index) => JSON.stringify({ event_id: `event-${index}`, message: line(random, index) }),
}

/** The break falls inside a text field, so the same pipeline takes the record. */
const twoLines: LineMaker = { line: (random, index) => line(random, index).replace('|tenant-', '\n  more|tenant-') }

async function gzipped(input: Input): Promise<Input> {
  const path = `${input.path}.gz`
  await pipeline(createReadStream(input.path), createGzip(), createWriteStream(path))
  return { ...input, path }
}

function toSink(bench: Bench, name: string, { path, records }: Input, sink: () => object): Contender {
  return {
    name,
    async run(): Promise<Sample> {
      const config = { source: { type: 'file', path }, pipeline: telemetryPipeline, sink: sink() }
      const { totals, ...cost } = await measureLazaret(bench, config)
      expectCount(`documents from ${name}`, totals.delivered, records)
      return { records, ...cost }
    },
  }
}

export default {
  description: 'the reference pipeline through each format, source, sink and the library. Unless named, file to _bulk',
  async prepare(bench: Bench): Promise<Contender[]> {
    const lines = await writeInput(bench, { line }, RECORDS)
    const json = await writeInput(bench, jsonLines, RECORDS)
    const multiline = await writeInput(bench, twoLines, RECORDS)
    const joining = { type: 'file', path: multiline.path, multiline: { continues: '^\\s' } }
    const piped = lazaret(
      bench,
      lines,
      telemetryPipeline,
      { source: { type: 'stdin' } },
      { feed: (stdin) => pipeline(createReadStream(lines.path), stdin) },
    )
    return [
      renamed('lines', lazaret(bench, lines, telemetryPipeline)),
      renamed('json', lazaret(bench, json, telemetryPipeline)),
      renamed('json-with-ids', lazaret(bench, json, telemetryPipeline, { id_field: 'event_id' })),
      renamed('gzip', lazaret(bench, await gzipped(lines), telemetryPipeline)),
      renamed('multiline', lazaret(bench, multiline, telemetryPipeline, { source: joining })),
      renamed('from-stdin', piped),
      toSink(bench, 'to-file', lines, () => ({ type: 'file', path: join(bench.folder(), 'out.jsonl') })),
      toSink(bench, 'to-stdout', lines, () => ({ type: 'stdout' })),
      library(bench, lines, telemetryPipeline, 'fused'),
      library(bench, lines, telemetryPipeline, 'chained'),
    ]
  },
} satisfies Workload
