import { readFileSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { freePort } from '../services/ports.js'
import { LOOPBACK } from '../services/server.js'
import { FileFeed } from './feeds.js'
import { type Trend, trendsOf } from './growth.js'
import { generateInputs } from './inputs.js'
import { writePipeline } from './project.js'
import { Rig, type RigOptions } from './rig.js'
import { say } from './script.js'
import type { Servers } from './servers.js'
import type { Worker } from './worker.js'

/** Seconds between the events of a long run, which are far more frequent here than in service. */
const EVERY = { scrape: 2, rotation: 7, reload: 11, reset: 17 }
const ROTATED_FILES_KEPT = 8
const ADMIN_PATHS = ['/metrics', '/healthz', '/readyz', '/slo', '/_nodes/stats/ingest']

export interface Pace {
  readonly minutes: number
  /** Records a second. */
  readonly rate: number
  readonly seed: number
}

function trendsIn({ launch }: Worker): Record<string, Trend> {
  const lines = readFileSync(launch.env.SOAK_SAMPLES!, 'utf8').trim().split('\n')
  return trendsOf(lines.map((line) => JSON.parse(line)))
}

async function scrape(admin: string): Promise<void> {
  for (const path of ADMIN_PATHS) {
    const response = await fetch(`http://${admin}${path}`, { headers: { connection: 'close' } })
    await response.arrayBuffer()
    // Readiness and the SLOs lapse while connections are being reset.
    if (!response.ok && response.status !== 503) throw new Error(`${path} answered ${response.status}`)
  }
}

/** Prints the figures, and says whether the processes passed. */
export async function soak(
  servers: Servers,
  source: RigOptions['source'],
  { minutes, rate, seed }: Pace,
): Promise<boolean> {
  const admin = `${LOOPBACK}:${await freePort()}`
  const inputs = generateInputs(seed, minutes * 60 * rate)
  return Rig.use(servers, { source, isProbed: true, config: { admin: { listen: admin } } }, async (rig) => {
    const runner = rig.runners[0]!
    say(`${source}: working in ${rig.dir}`)
    await rig.until('the admin listener', () =>
      scrape(admin).then(
        () => true,
        () => false,
      ),
    )
    const startedAt = performance.now()
    // It follows the clock, so a slow machine gets larger portions rather than a longer run.
    for (let reached = 0; reached < minutes * 60; ) {
      await sleep(1000)
      const from = reached
      reached = Math.min(minutes * 60, Math.round((performance.now() - startedAt) / 1000))
      const isDue = (period: number): boolean => Math.floor(reached / period) > Math.floor(from / period)
      rig.requireAlive()
      await rig.feed.put(inputs.slice(from * rate, reached * rate))
      if (isDue(EVERY.scrape)) await scrape(admin)
      if (isDue(EVERY.rotation) && rig.feed instanceof FileFeed) rig.feed.rotate(ROTATED_FILES_KEPT)
      if (isDue(EVERY.reset)) for (const proxy of Object.values(rig.proxies).flat()) proxy.reset()
      if (isDue(EVERY.reload)) {
        writePipeline(rig.dir, rig.places, false, reached)
        runner.reload()
      }
      if (isDue(60)) say(`${source}: minute ${Math.floor(reached / 60)}`)
    }
    const [run, recover] = [trendsIn(runner), trendsIn(rig.recover)]
    await rig.drain()
    const verdict = await rig.check(inputs, 'quarantined')
    const reloads = runner.countInLog(/"reload":"applied"/)
    rig.isKept ||= reloads === 0 || [run, recover].flatMap(Object.values).some(({ hasGrown }) => hasGrown)
    const logs = rig.isKept ? rig.dir : undefined
    console.log(
      JSON.stringify({ source, minutes, records: inputs.length, reloads, run, recover, verdict, logs }, null, 2),
    )
    return !rig.isKept
  })
}
