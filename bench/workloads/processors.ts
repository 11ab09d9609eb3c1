import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { enrichOptions } from '../../src/enrich/options.js'
import { compilePipeline } from '../../src/pipeline/compile.js'
import { detachedRecord } from '../../src/pipeline/detached.js'
import type { Resources } from '../../src/pipeline/processor.js'
import { catalog } from '../../src/processors/catalog.js'
import { Failure } from '../../src/record/failure.js'
import { LazaretError } from '../../src/support/errors.js'
import type { Bench } from '../harness/bench.js'
import { Random } from '../harness/input.js'
import { ENRICH_ROWS, type ProcessorCase, processorCases } from '../harness/processor-cases.js'
import type { Contender, Sample, Workload } from '../harness/workload.js'

const SIZES = { small: 1, large: 100 }
const RECORDS_PER_BATCH = 2000
const MILLIS_PER_CASE = 250

/** Making the records is left out of the time, and so is the first half of the run. */
async function measure(
  name: string,
  [options, value]: ProcessorCase,
  size: number,
  resources: Resources,
  millis: number,
): Promise<Sample> {
  const pipeline = compilePipeline(name, { processors: [{ [name]: options }] }, catalog, resources)
  await pipeline.ready
  const random = new Random()
  const others = Object.fromEntries(Array.from({ length: size }, (_, i) => [`other${i}`, i]))
  const texts = Array.from({ length: RECORDS_PER_BATCH / Math.sqrt(size) }, () =>
    JSON.stringify({ ...others, protocol: 'tcp', f: value(random, size) }),
  )
  const timed = (): Sample => {
    let [records, micros, wallMillis] = [0, 0, 0]
    for (
      const until = performance.now() + millis;
      records === 0 || performance.now() < until;
      records += texts.length
    ) {
      const batch = texts.map((text) => detachedRecord(JSON.parse(text)))
      const [before, startedAt] = [process.cpuUsage(), performance.now()]
      for (const record of batch) {
        const signal = pipeline.run(record)
        if (signal instanceof Failure) throw new LazaretError(`${name} failed: ${signal.message}`)
      }
      const { user, system } = process.cpuUsage(before)
      micros += user + system
      wallMillis += performance.now() - startedAt
    }
    return {
      records,
      cpuSeconds: micros / 1e6,
      wallSeconds: wallMillis / 1000,
      peakRssBytes: process.memoryUsage.rss(),
    }
  }
  try {
    timed()
    return timed()
  } finally {
    pipeline.close()
  }
}

export default {
  description:
    'each processor alone and warm, on small records and on ones a hundred times larger, without reading or writing',
  async prepare(bench: Bench): Promise<Contender[]> {
    const file = join(bench.folder(), 'table.csv')
    writeFileSync(file, ['key,owner', ...Array.from({ length: ENRICH_ROWS }, (_, i) => `key${i},team${i}`)].join('\n'))
    const resources: Resources = {
      enrich: enrichOptions.parse({ table: { file, match_field: 'key' } }),
      pipelines: new Map([['inner', { processors: [{ set: { field: 'g', value: 1 } }] }]]),
    }
    const millis = bench.scaled(MILLIS_PER_CASE)
    return Object.entries(processorCases).flatMap(([name, use]) =>
      Object.entries(SIZES).map(([label, size]) => ({
        name: `${name}:${label}`,
        run: async () => ({
          ...(await measure(name, use, size, resources, millis)),
          against: label === 'large' ? `${name}:small` : undefined,
        }),
      })),
    )
  },
} satisfies Workload
