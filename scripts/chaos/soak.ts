import { readFileSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { Command } from 'commander'
import { freePort } from '../services/ports.js'
import { LOOPBACK } from '../services/server.js'
import { FileFeed } from './feeds.js'
import { type Trend, trendsOf } from './growth.js'
import { generateInputs } from './inputs.js'
import { writePipeline } from './project.js'
import { Rig, type RigOptions } from './rig.js'
import { atLeast, conclude, say } from './script.js'
import type { Servers } from './servers.js'
import type { Worker } from './worker.js'

/** Seconds between the events of a long run, which are far more frequent here than in service. */
const EVERY = { scrape: 2, rotation: 7, reload: 11, reset: 17 }
const ROTATED_FILES_KEPT = 8
const ADMIN_PATHS = ['/metrics', '/healthz', '/readyz', '/slo', '/_nodes/stats/ingest']

const { minutes, rate, seed } = new Command('soak')
  .description('Runs run and recover from Kafka and from files, and fails if their memory or handles grow.')
  .option('--minutes <count>', 'how long', atLeast(1), 20)
  .option('--rate <count>', 'records a second from each source', atLeast(50), 300)
  .option('--seed <number>', 'decides the inputs', atLeast(0), 1)
  .parse()
  .opts<{ minutes: number; rate: number; seed: number }>()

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

async function soak(servers: Servers, source: RigOptions['source']): Promise<boolean> {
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
    for (let second = 1; second <= minutes * 60; second++) {
      rig.requireAlive()
      await rig.feed.put(inputs.slice((second - 1) * rate, second * rate))
      if (second % EVERY.scrape === 0) await scrape(admin)
      if (second % EVERY.rotation === 0 && rig.feed instanceof FileFeed) rig.feed.rotate(ROTATED_FILES_KEPT)
      if (second % EVERY.reset === 0) for (const proxy of Object.values(rig.proxies).flat()) proxy.reset()
      if (second % EVERY.reload === 0) {
        writePipeline(rig.dir, rig.places, false, second)
        runner.reload()
      }
      if (second % 60 === 0) say(`${source}: minute ${second / 60}`)
      await sleep(Math.max(0, startedAt + second * 1000 - performance.now()))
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

await conclude(async (servers) => (await Promise.all([soak(servers, 'kafka'), soak(servers, 'file')])).every(Boolean))
