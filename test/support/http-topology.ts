import { once } from 'node:events'
import { onTestFinished } from 'vitest'
import { loadConfig } from '../../src/config/load.js'
import { customDeadLetters } from '../../src/flow/sink.js'
import { buildTopology } from '../../src/topology/topology.js'
import { workspace } from './cli.js'
import { recordingLog } from './topology.js'

/** Runs a config with an HTTP source on a free port, keeping its dead letters in memory. */
export async function startHttpTopology({ source = {}, ...config }, files = {}, sink = undefined) {
  const dir = workspace({ ...files, 'lazaret.yaml': { source: { type: 'http', listen: 0, ...source }, ...config } })
  const letters = []
  const log = recordingLog()
  const deadLetters = customDeadLetters({ name: 'memory', write: async (batch) => void letters.push(...batch) })
  const topology = await buildTopology(loadConfig(`${dir}/lazaret.yaml`).config, { log, sink, deadLetters })
  const done = topology.run()
  const ended = done.catch(() => {})
  onTestFinished(async () => {
    topology.source.destroy()
    await ended
  })
  const [url] = await once(topology.source, 'listening')
  return { url, source: topology.source, letters, log, done }
}
