import dns from 'node:dns'
import { expect, onTestFinished, test, vi } from 'vitest'
import { connect } from '../../src/cluster/client.js'
import { clusterOptions } from '../../src/cluster/options.js'
import { Cluster } from '../../src/kafka/cluster.js'
import { OAuthLogin } from '../../src/kafka/oauth.js'
import { avroOptions } from '../../src/stages/avro/options.js'
import { Registry } from '../../src/stages/avro/registry.js'
import { freePort } from '../support/servers.js'

/** A closed port on a name with two addresses, as `localhost` often has. Node's error for it has no message. */
async function closedPort() {
  const addresses = [
    { address: '127.0.0.1', family: 4 },
    { address: '::ffff:127.0.0.1', family: 6 },
  ]
  const port = await freePort()
  const lookup = vi
    .spyOn(dns, 'lookup')
    .mockImplementation((_name, _options, done) => setImmediate(done, null, addresses))
  onTestFinished(() => lookup.mockRestore())
  return `twice.test:${port}`
}

test('a cluster names the cause, and knows that nothing was sent', async () => {
  const url = `http://${await closedPort()}`
  const cluster = connect(clusterOptions.parse({ url }))
  onTestFinished(() => cluster.close())
  await expect(cluster.request({ method: 'GET', path: '/' })).rejects.toMatchObject({
    message: `cannot reach ${url} (ECONNREFUSED)`,
    neverSent: true,
  })
})

test('a Kafka broker names the cause', async () => {
  const broker = await closedPort()
  const cluster = new Cluster({ brokers: [broker] })
  onTestFinished(() => cluster.close())
  await expect(cluster.refresh(['any'])).rejects.toThrow(`${broker}: Connection error: ECONNREFUSED`)
})

test('a token endpoint names the cause', async () => {
  const token_url = `http://${await closedPort()}`
  const login = new OAuthLogin({ mechanism: 'oauthbearer', username: 'id', password: 'secret', token_url }, 10_000)
  await expect(login.authenticator({}).authenticate()).rejects.toThrow('cannot be reached (ECONNREFUSED)')
})

test('a schema registry names the cause', async () => {
  const { registry } = avroOptions.parse({ registry: `http://${await closedPort()}` })
  await expect(new Registry(registry).fetch(1, new AbortController().signal)).rejects.toThrow(/^ECONNREFUSED$/)
})
