import { DEFAULT_SERVERS } from '../../scripts/services/catalog.js'
import { Instance } from '../../scripts/services/instance.js'

/** Uses the servers named in the environment, and starts the others for the length of the run. */
export default async function setup(): Promise<() => Promise<void>> {
  const missing = DEFAULT_SERVERS.filter((server) => !process.env[server.variable])
  const outcomes = await Promise.allSettled(missing.map((server) => Instance.startPrivate(server)))
  const started = outcomes.flatMap((outcome) => (outcome.status === 'fulfilled' ? [outcome.value] : []))
  const teardown = async (): Promise<void> => {
    await Promise.all(started.map((instance) => instance.remove()))
  }
  const failure = outcomes.find((outcome) => outcome.status === 'rejected')
  if (failure) {
    await teardown()
    throw failure.reason
  }
  for (const instance of started) process.env[instance.server.variable] = instance.address
  return teardown
}
