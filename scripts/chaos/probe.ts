/** Preloaded into a process under soak. It appends a `Sample` to the file that `SOAK_SAMPLES` names. */
import { appendFileSync, readdirSync } from 'node:fs'

export interface Sample {
  readonly rss: number
  readonly heap: number
  readonly buffers: number
  readonly descriptors: number
  readonly handles: number
}

setInterval(() => {
  gc!()
  const { rss, heapUsed, external } = process.memoryUsage()
  const sample: Sample = {
    rss,
    heap: heapUsed,
    buffers: external,
    descriptors: readdirSync('/dev/fd').length,
    handles: process.getActiveResourcesInfo().length,
  }
  appendFileSync(process.env.SOAK_SAMPLES!, `${JSON.stringify(sample)}\n`)
}, 5000).unref()
