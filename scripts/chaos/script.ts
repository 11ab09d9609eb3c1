import { InvalidArgumentError } from 'commander'
import { removeServers, type Servers, startServers } from './servers.js'

export function atLeast(least: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= least) return Number(text)
    throw new InvalidArgumentError(`It must be a whole number, ${least} or more.`)
  }
}

export function say(text: string): void {
  console.error(`${process.uptime().toFixed(0).padStart(5)} s  ${text}`)
}

/** Runs a check on servers of its own, and turns its answer into the exit status. */
export async function conclude(check: (servers: Servers) => Promise<boolean>): Promise<void> {
  // A signal would skip the exit handlers that end the servers and the processes under test.
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => process.exit(1))
  say('starting OpenSearch, Kafka and PostgreSQL')
  const servers = await startServers()
  const hasPassed = await check(servers).finally(() => removeServers(servers))
  say(hasPassed ? 'passed' : 'FAILED')
  process.exitCode = hasPassed ? 0 : 1
}
