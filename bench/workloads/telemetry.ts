import { once } from 'node:events'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { freePort } from '../../scripts/services/ports.js'
import { LazaretError } from '../../src/support/errors.js'
import { lazaret } from '../contenders/lazaret.js'
import type { Bench } from '../harness/bench.js'
import { type Input, writeInput } from '../harness/input.js'
import { measureProgram } from '../harness/measure.js'
import { telemetryLines, telemetryPipeline } from '../harness/telemetry.js'
import { type Contender, expectCount, type Sample, type Workload } from '../harness/workload.js'

/** Far more often than Prometheus would, so that a run of a few seconds is scraped at all. */
const SCRAPE_MILLIS = 500

const LIBRARY = new URL('../../dist/lib/index.js', import.meta.url)
const COMMON = { tenant_field: 'tenant_id' }

type RunWith = (config: object) => Promise<Sample>

/** The command always watches its SLOs, so the run with no telemetry at all builds the same topology from the library. */
async function unwatched(bench: Bench, input: Input): Promise<Sample> {
  const endpoint = await bench.bulkEndpoint()
  const data_dir = bench.folder()
  const source = { path: input.path, format: input.format, data_dir, index: 'bench', ...COMMON }
  const program = `
    import { pipeline } from 'node:stream/promises'
    import { bulkSink, fileDeadLetters, fileSource, ingestPipeline, parse } from ${JSON.stringify(LIBRARY.href)}
    const source = fileSource(${JSON.stringify(source)})
    source.sideOutput.pipe(fileDeadLetters(${JSON.stringify({ data_dir })}))
    const sink = bulkSink(${JSON.stringify({ url: endpoint.url, index: 'bench' })})
    await pipeline(source, parse(), ingestPipeline(${JSON.stringify(telemetryPipeline)}), sink)`
  const { stdout, ...cost } = await measureProgram(process.execPath, ['--input-type=module', '--eval', program])
  expectCount('documents', await endpoint.count(), input.records - input.malformed)
  return { records: input.records, ...cost }
}

async function scraped(runWith: RunWith): Promise<Sample> {
  const port = await freePort()
  let scrapes = 0
  const scrape = async (): Promise<void> => {
    const text = await (await fetch(`http://127.0.0.1:${port}/metrics`)).text()
    if (text.includes('lazaret_records_total')) scrapes++
  }
  const timer = setInterval(() => scrape().catch(() => {}), SCRAPE_MILLIS)
  const sample = await runWith({ admin: { listen: port } }).finally(() => clearInterval(timer))
  return { ...sample, figures: { scrapes } }
}

async function exported(runWith: RunWith): Promise<Sample> {
  const paths = new Set<string | undefined>()
  const receiver = createServer((request, response) => {
    paths.add(request.url)
    request.resume().once('end', () => response.end())
  })
  await once(receiver.listen(0, '127.0.0.1'), 'listening')
  const endpoint = `http://127.0.0.1:${(receiver.address() as AddressInfo).port}`
  const sample = await runWith({ otlp: { endpoint } }).finally(() => receiver.close())
  if (!paths.has('/v1/metrics') || !paths.has('/v1/traces'))
    throw new LazaretError('The OTLP receiver did not get both metrics and traces.')
  return sample
}

export default {
  description:
    'the reference workload with no telemetry, with the default SLOs, scraped twice a second, and exporting OTLP',
  async prepare(bench: Bench): Promise<Contender[]> {
    const input = await writeInput(bench, telemetryLines, 1_000_000)
    const runWith: RunWith = (config) => lazaret(bench, input, telemetryPipeline, { ...COMMON, ...config }).run()
    return [
      { name: 'none', run: () => unwatched(bench, input) },
      { name: 'default', run: () => runWith({}) },
      { name: 'prometheus', run: () => scraped(runWith) },
      { name: 'otlp', run: () => exported(runWith) },
    ]
  },
} satisfies Workload
