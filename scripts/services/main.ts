import { createHash } from 'node:crypto'
import { join } from 'node:path'
import { ConfigError, LazaretError } from '../../src/support/errors.js'
import { ALL_SERVERS, DEFAULT_SERVERS } from './catalog.js'
import { cacheDir } from './downloads.js'
import { Instance } from './instance.js'
import type { Server } from './server.js'

const NAMES = ALL_SERVERS.map((server) => server.name)
const USAGE = `Usage: npm run services -- up|down [${NAMES.join('|')}]...`

/** Each checkout has its own servers, so that `down` in one leaves another's alone. */
function rootOf(server: Server): string {
  const checkout = createHash('sha256')
    .update(import.meta.url)
    .digest('hex')
    .slice(0, 12)
  return join(cacheDir(), 'running', `${checkout}-${server.name}`)
}

async function up(server: Server): Promise<void> {
  const root = rootOf(server)
  let instance = await Instance.open(server, root)
  if (!instance || !(await instance.isRunning())) {
    console.error(`Starting ${server.name}`)
    instance = await Instance.create(server, root)
  }
  await instance.start()
  console.log(`${server.variable}=${instance.address}`)
}

async function down(server: Server): Promise<void> {
  const instance = await Instance.open(server, rootOf(server))
  if (!instance) return
  await instance.remove()
  console.error(`Stopped ${server.name} and deleted its data`)
}

function serverNamed(name: string): Server {
  const server = ALL_SERVERS.find((candidate) => candidate.name === name)
  if (!server) throw new ConfigError(`There is no server named "${name}". ${USAGE}`)
  return server
}

function report(error: unknown): void {
  console.error(error instanceof LazaretError ? error.message : error)
  process.exitCode = error instanceof ConfigError ? 2 : 1
}

async function main([verb, ...names]: string[]): Promise<void> {
  if (verb !== 'up' && verb !== 'down') throw new ConfigError(USAGE)
  const [action, unnamed] = verb === 'up' ? [up, DEFAULT_SERVERS] : [down, ALL_SERVERS]
  const servers = names.length > 0 ? [...new Set(names)].map(serverNamed) : unnamed
  await Promise.all(servers.map((server) => action(server).catch(report)))
}

await main(process.argv.slice(2)).catch(report)
