import { writeFile } from 'node:fs/promises'
import { createServer, request } from 'node:http'
import type { AddressInfo } from 'node:net'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { LOOPBACK } from '../../scripts/services/server.js'
import { LazaretError } from '../../src/support/errors.js'
import { lazaret } from '../contenders/lazaret.js'
import type { Bench } from '../harness/bench.js'
import { type Input, writeInput } from '../harness/input.js'
import { telemetryLines, telemetryPipeline } from '../harness/telemetry.js'
import type { Contender, Sample, Workload } from '../harness/workload.js'

const MIB = 2 ** 20
const LIMIT_BYTES = 256_000_000
const STALL_MILLIS = 20_000
/** As many of the reference workload's lines as make 400 MB. */
const LINES = 6_600_000

function withinLimit(name: string, run: () => Promise<Sample>): Contender {
  return {
    name,
    async run(): Promise<Sample> {
      const sample = await run()
      if (sample.peakRssBytes < LIMIT_BYTES) return sample
      throw new LazaretError(`The ${name} took ${Math.round(sample.peakRssBytes / 1e6)} MB, which is over the limit.`)
    },
  }
}

/** The run goes through a proxy that answers nothing at first, and then lets all the input through. */
async function behindStall(bench: Bench, input: Input): Promise<Sample> {
  const { url } = await bench.bulkEndpoint()
  const stall = sleep(bench.scaled(STALL_MILLIS))
  const proxy = createServer(async (incoming, outgoing) => {
    await stall
    const onward = request(url + incoming.url, { method: incoming.method, headers: incoming.headers }, (answer) =>
      answer.pipe(outgoing.writeHead(answer.statusCode!, answer.headers)),
    )
    incoming.pipe(onward).on('error', () => outgoing.destroy())
  })
  await new Promise<void>((resolve) => proxy.listen(0, LOOPBACK, resolve))
  const sink = { type: 'elasticsearch', url: `http://${LOOPBACK}:${(proxy.address() as AddressInfo).port}` }
  return lazaret(bench, input, telemetryPipeline, { sink })
    .run()
    .finally(() => proxy.close())
}

async function writeLongLine(bench: Bench): Promise<Input> {
  const path = join(bench.folder(), 'input.log')
  const line = new Array<Buffer>(Math.max(11, bench.scaled(1024))).fill(Buffer.alloc(MIB, 'x'))
  await writeFile(path, ['before\n', ...line, '\nafter\n'])
  return { path, format: 'lines', records: 3, malformed: 1 }
}

export default {
  hasRatios: false,
  description: 'peak memory, which must stay under 256 MB: 400 MB of input behind a stalled sink, and a 1 GB line',
  async prepare(bench: Bench): Promise<Contender[]> {
    const input = await writeInput(bench, telemetryLines, LINES)
    return [
      withinLimit('stalled sink', () => behindStall(bench, input)),
      withinLimit('long line', lazaret(bench, await writeLongLine(bench), undefined).run),
    ]
  },
} satisfies Workload
