import { randomBytes } from 'node:crypto'
import { readFile, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { createCertificate } from './certificate.js'
import { cached, installMavenArtifacts } from './downloads.js'
import { run } from './programs.js'
import { type Command, LOOPBACK, type Server, type Settings, type Site, settingLines } from './server.js'

const VERSION = '4.1.0'
const ARTIFACTS = [`org.apache.kafka:kafka_2.13:${VERSION}`, 'org.apache.logging.log4j:log4j-slf4j-impl:2.24.3']

const PROTOCOLS = {
  plain: 'PLAINTEXT',
  sasl: 'SASL_PLAINTEXT',
  tls: 'SSL',
  sasltls: 'SASL_SSL',
  controller: 'PLAINTEXT',
} as const
export type KafkaListener = keyof typeof PROTOCOLS
const LISTENERS = Object.keys(PROTOCOLS) as KafkaListener[]

/** The account that the SASL listeners take, by PLAIN, SCRAM-SHA-256 or SCRAM-SHA-512. */
export const KAFKA_USER = { username: 'lazaret', password: 'lazaret-secret' } as const
const SCRAM_MECHANISMS = ['SCRAM-SHA-256', 'SCRAM-SHA-512']

const QUICK_SINGLE_BROKER: Settings = {
  'process.roles': 'broker,controller',
  'node.id': 1,
  'offsets.topic.replication.factor': 1,
  'offsets.topic.num.partitions': 1,
  'transaction.state.log.replication.factor': 1,
  'transaction.state.log.min.isr': 1,
  'transaction.state.log.num.partitions': 1,
  'group.initial.rebalance.delay.ms': 0,
  'group.min.session.timeout.ms': 500,
  'log.retention.check.interval.ms': 1000,
  'log.initial.task.delay.ms': 1000,
  'log.cleaner.dedupe.buffer.size': 2 ** 23,
  // After a crash the broker cannot register again until its old session has run out.
  'broker.heartbeat.interval.ms': 500,
  'broker.session.timeout.ms': 6000,
  'num.network.threads': 2,
  'num.io.threads': 4,
}

function listenerSettings({ ports }: Site<KafkaListener>): Settings {
  const addresses = LISTENERS.map((name) => `${name.toUpperCase()}://${LOOPBACK}:${ports[name]}`).join()
  return {
    listeners: addresses,
    'advertised.listeners': addresses,
    'listener.security.protocol.map': LISTENERS.map((name) => `${name.toUpperCase()}:${PROTOCOLS[name]}`).join(),
    'inter.broker.listener.name': 'PLAIN',
    'controller.listener.names': 'CONTROLLER',
    'controller.quorum.voters': `1@${LOOPBACK}:${ports.controller}`,
  }
}

/** Everyone may do everything until a test adds an ACL. Clients of the plain listener always may. */
function accessSettings(): Settings {
  const security = 'org.apache.kafka.common.security'
  const plainLogin = `${security}.plain.PlainLoginModule required user_${KAFKA_USER.username}="${KAFKA_USER.password}";`
  const scramLogin = `${security}.scram.ScramLoginModule required;`
  const mechanisms = ['PLAIN', ...SCRAM_MECHANISMS]
  const logins = ['sasl', 'sasltls'].flatMap((listener) =>
    mechanisms.map((mechanism) => [
      `listener.name.${listener}.${mechanism.toLowerCase()}.sasl.jaas.config`,
      mechanism === 'PLAIN' ? plainLogin : scramLogin,
    ]),
  )
  return {
    ...Object.fromEntries(logins),
    'sasl.enabled.mechanisms': mechanisms.join(),
    'authorizer.class.name': 'org.apache.kafka.metadata.authorizer.StandardAuthorizer',
    'allow.everyone.if.no.acl.found': true,
    'super.users': 'User:ANONYMOUS',
  }
}

async function tlsSettings(dir: string): Promise<Settings> {
  const { certificate, key } = await createCertificate(dir)
  const keystore = join(dir, 'keystore.pem')
  await writeFile(keystore, [await readFile(key), await readFile(certificate)], { mode: 0o600 })
  return {
    'ssl.keystore.type': 'PEM',
    'ssl.keystore.location': keystore,
    'ssl.truststore.type': 'PEM',
    'ssl.truststore.location': certificate,
    'ssl.client.auth': 'requested',
  }
}

async function prepare(site: Site<KafkaListener>, settings: Settings): Promise<Command> {
  // Maven needs Java too, and says so less plainly.
  await run('java', ['-version'])
  const jars = await cached(`kafka-${VERSION}`, (dir) => installMavenArtifacts(dir, 'copy-dependencies', ARTIFACTS))
  const config = join(site.dir, 'server.properties')
  const all = {
    ...QUICK_SINGLE_BROKER,
    ...listenerSettings(site),
    ...accessSettings(),
    ...(await tlsSettings(site.dir)),
    'log.dirs': join(site.dir, 'data'),
    ...settings,
  }
  await writeFile(config, settingLines(all, '='))
  // The quick compiler alone starts sooner and leaves the cores to the client under test.
  const java = ['-Xmx768m', '-XX:+UseSerialGC', '-XX:TieredStopAtLevel=1', '-cp', join(jars, '*')]
  const users = SCRAM_MECHANISMS.map(
    (mechanism) => `--add-scram=${mechanism}=[name=${KAFKA_USER.username},password=${KAFKA_USER.password}]`,
  )
  const cluster = `--cluster-id=${randomBytes(16).toString('base64url')}`
  await run('java', [...java, 'kafka.tools.StorageTool', 'format', '--config', config, cluster, ...users])
  return { file: 'java', args: [...java, '-Dlog4j2.level=INFO', 'kafka.Kafka', config] }
}

function address({ ports }: Site<KafkaListener>): string {
  return `${LOOPBACK}:${ports.plain}`
}

async function probe(site: Site<KafkaListener>): Promise<void> {
  const { Kafka, logLevel } = (await import('kafkajs')).default
  const admin = new Kafka({ brokers: [address(site)], logLevel: logLevel.NOTHING, retry: { retries: 0 } }).admin()
  try {
    await admin.connect()
    const { brokers } = await admin.describeCluster()
    if (brokers.length === 0) throw new Error('the broker has not joined its cluster')
  } finally {
    await admin.disconnect()
  }
}

export const kafka: Server<KafkaListener> = {
  name: 'kafka',
  variable: 'KAFKA_BROKERS',
  ports: LISTENERS,
  refusesRoot: false,
  prepare,
  probe,
  address,
}
