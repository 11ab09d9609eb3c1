import { generateKeyPairSync, sign } from 'node:crypto'
import { once } from 'node:events'
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest'
import { Cluster } from '../../../src/kafka/cluster.js'
import { kafkaSourceOptions } from '../../../src/sources/kafka/options.js'
import { AuthError } from '../../../src/support/errors.js'
import { lazaret, startLazaret, until, workspace } from '../../support/cli.js'
import { kafkaAt, uniqueName } from '../../support/kafka.js'
import { kafkaListener, startKafka } from '../../support/servers.js'

const SECRET = 's3cret:+/é'
const { publicKey, privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 })
const dir = mkdtempSync(join(tmpdir(), 'lazaret-jwks-'))

let broker: Awaited<ReturnType<typeof startKafka>>
beforeAll(async () => {
  const file = join(dir, 'jwks.json')
  writeFileSync(file, JSON.stringify({ keys: [{ ...publicKey.export({ format: 'jwk' }), kid: 'k', alg: 'RS256' }] }))
  vi.stubEnv('JAVA_TOOL_OPTIONS', `-Dorg.apache.kafka.sasl.oauthbearer.allowed.urls=${pathToFileURL(file)}`)
  const classes = 'org.apache.kafka.common.security.oauthbearer'
  broker = await startKafka({
    'listener.name.sasl.sasl.enabled.mechanisms': 'OAUTHBEARER',
    'listener.name.sasl.oauthbearer.sasl.jaas.config': `${classes}.OAuthBearerLoginModule required;`,
    'listener.name.sasl.oauthbearer.sasl.server.callback.handler.class': `${classes}.OAuthBearerValidatorCallbackHandler`,
    // The default validator of Kafka 4.1.0 takes a token with any audience.
    'sasl.oauthbearer.jwt.validator.class': `${classes}.BrokerJwtValidator`,
    'sasl.oauthbearer.jwks.endpoint.url': pathToFileURL(file).href,
    'sasl.oauthbearer.expected.audience': 'kafka',
    'sasl.oauthbearer.clock.skew.seconds': 0,
    'connections.max.reauth.ms': 3_600_000,
  }).finally(() => vi.unstubAllEnvs())
})
afterAll(async () => {
  await broker?.remove()
  rmSync(dir, { recursive: true })
})

function jwt(claims) {
  const parts = [{ alg: 'RS256', kid: 'k' }, claims].map((part) =>
    Buffer.from(JSON.stringify(part)).toString('base64url'),
  )
  return `${parts.join('.')}.${sign('sha256', Buffer.from(parts.join('.')), privateKey).toString('base64url')}`
}

/** A token endpoint whose tokens have the scope for their audience. `seconds` is their life, and `claimed` what it says of that. */
async function issuer({ seconds = 600, claimed = seconds } = {}) {
  const state = { issued: 0, fault: undefined }
  const server = createServer(async (request, response) => {
    const form = new URLSearchParams(Buffer.concat(await request.toArray()).toString())
    const [sub, secret] = atob(request.headers.authorization.slice('Basic '.length)).split(':').map(decodeURIComponent)
    if (state.fault === 'hang') return
    if (state.fault) return response.writeHead(state.fault).end('<html>')
    if (secret !== SECRET || form.get('grant_type') !== 'client_credentials')
      return response.writeHead(400).end('{"error":"invalid_client"}')
    state.issued++
    const iat = Math.floor(Date.now() / 1000)
    const access_token = jwt({ sub, aud: form.get('scope'), iat, exp: iat + seconds })
    response.end(JSON.stringify({ access_token, token_type: 'Bearer', expires_in: claimed }))
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => server.close().closeAllConnections())
  const token_url = `http://127.0.0.1:${server.address().port}/token`
  const login = (changes = {}) => ({
    brokers: kafkaListener(broker, 'sasl'),
    sasl: { mechanism: 'OAUTHBEARER', token_url, username: 'app', password: SECRET, scope: 'kafka', ...changes },
  })
  return Object.assign(state, { login })
}

test('reads, writes and keeps dead letters, with one token for each', async () => {
  const [kafka, endpoint] = [kafkaAt(broker.address), await issuer()]
  const [topics, topic] = [await kafka.topic(), await kafka.topic()]
  await kafka.write(topics, [{ n: 1 }, '{'])
  const login = endpoint.login({ extensions: { logicalCluster: 'lkc-1' } })
  const source = { type: 'kafka', ...login, topics, group: uniqueName('group') }
  const run = startLazaret(workspace({ 'lazaret.yaml': { source, sink: { type: 'kafka', topic } } }), ['run', '--json'])
  const passed = async () => (await kafka.committed(source.group, topics).catch(() => []))[0] === 2
  await until(async () => run.child.exitCode !== null || (await passed()))
  run.child.kill('SIGTERM')
  const { status, stderr, jsonLines } = await run.done
  expect(status, stderr).toBe(0)
  expect(jsonLines().at(-1)).toMatchObject({ delivered: 1, quarantined: 1 })
  expect(endpoint.issued).toBe(3)
})

test('renews its token without a pause, and waits out an endpoint that is down', async () => {
  const [kafka, endpoint] = [kafkaAt(broker.address), await issuer({ seconds: 5 })]
  const topic = await kafka.topic()
  const run = kafka.consume(topic, endpoint.login())
  await until(() => endpoint.issued >= 4)
  await kafka.write(topic, [{ n: 1 }])
  await until(() => run.docs.length === 1)
  expect(run.log.lines.filter(({ level }) => level !== 'info')).toEqual([])
  endpoint.fault = 503
  const { reason } = await until(() => run.source.ledger.health.outages.get('Kafka'))
  expect(reason).toMatch(/: the token endpoint answered 503$/)
  await kafka.write(topic, [{ n: 2 }])
  endpoint.fault = undefined
  expect((await run.finish(2)).docs).toEqual([{ n: 1 }, { n: 2 }])
})

test.each([
  ['hang', 'the token endpoint cannot be reached (timed out)'],
  [404, 'the token endpoint answered 404 with no token; check sasl.token_url'],
])('an endpoint that answers %s is an outage', async (fault, reason) => {
  const endpoint = Object.assign(await issuer(), { fault })
  const { source } = kafkaAt(broker.address).consume('any', { ...endpoint.login(), timeout: '2s' })
  expect((await until(() => source.ledger.health.outages.get('Kafka'))).reason).toContain(reason)
})

test.each([
  [{ password: 'wrong' }, 'the token endpoint refused the login to Kafka (invalid_client)'],
  [{ scope: 'other' }, 'Kafka refused a new OAuth token'],
])('a login with %j stops the run', async (changes, problem) => {
  const source = { type: 'kafka', ...(await issuer()).login(changes), topics: 'any', group: 'any' }
  const { status, stderr } = await lazaret(workspace({ 'lazaret.yaml': { source, sink: { type: 'stdout' } } }), ['run'])
  expect([status, stderr]).toEqual([3, expect.stringContaining(problem)])
  expect(stderr).not.toMatch(/s3cret|eyJ/)
})

test('a kept token that the broker no longer takes is replaced', async () => {
  const endpoint = await issuer({ seconds: 3, claimed: 600 })
  const cluster = new Cluster(kafkaSourceOptions.parse({ ...endpoint.login(), topics: 'any', group: 'any' }))
  onTestFinished(() => cluster.close())
  const reconnect = () => {
    cluster.interrupt()
    return cluster.refresh(['any']).catch((error) => error)
  }
  const refusal = await until(reconnect)
  expect(refusal.message).toContain('it no longer takes our OAuth token')
  expect(refusal).not.toBeInstanceOf(AuthError)
  expect([await reconnect(), endpoint.issued]).toEqual([undefined, 2])
})
