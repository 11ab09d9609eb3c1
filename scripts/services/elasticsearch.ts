import { join } from 'node:path'
import { cached, installMavenArtifacts } from './downloads.js'
import { run } from './programs.js'
import {
  configureNode,
  dataPathArgument,
  nodeUrl,
  probeNode,
  SEARCH_HEAP,
  SEARCH_PORTS,
  type SearchPort,
} from './search-node.js'
import type { Command, Server, Settings, Site } from './server.js'

const VERSION = '8.19.4'
const HOME = `elasticsearch-${VERSION}`

/** Elastic's minimal distribution: the real engine and its security, but no ingest processors and no Painless. */
const ARTIFACT = `org.elasticsearch.distribution.integ-test-zip:elasticsearch:${VERSION}:zip`

/** With `xpack.security.enabled`, a superuser. */
export const ELASTIC_USER = { username: 'lazaret', password: 'lazaret-secret' } as const

async function install(dir: string): Promise<void> {
  await installMavenArtifacts(dir, 'unpack-dependencies', [ARTIFACT])
  await run('chmod', ['-R', 'a+rX', join(dir, HOME)])
}

/** The distribution bundles no Java and does not look on the PATH for one. */
async function javaHome(): Promise<string> {
  await run('java', ['-version'])
  const properties = await run('sh', ['-c', 'java -XshowSettings:properties -version 2>&1'])
  return /java\.home = (.*)/.exec(properties)![1]!
}

async function prepare(site: Site<SearchPort>, settings: Settings): Promise<Command> {
  const java = await javaHome()
  const home = join(await cached(HOME, install), HOME)
  const config = await configureNode(site, home, 'elasticsearch.yml', { 'xpack.security.enabled': false, ...settings })
  const env = { ES_JAVA_HOME: java, ES_PATH_CONF: config, ES_TMPDIR: join(site.dir, 'logs'), ES_JAVA_OPTS: SEARCH_HEAP }
  if (settings['xpack.security.enabled']) {
    const { username, password } = ELASTIC_USER
    const args = ['useradd', username, '-p', password, '-r', 'superuser']
    await run(join(home, 'bin/elasticsearch-users'), args, { env: { ...process.env, ...env } })
  }
  return { file: join(home, 'bin/elasticsearch'), args: [dataPathArgument(site)], env }
}

export const elasticsearch: Server<SearchPort> = {
  name: 'elasticsearch',
  variable: 'ELASTICSEARCH_URL',
  ports: SEARCH_PORTS,
  refusesRoot: true,
  prepare,
  probe: (site) =>
    probeNode(site, { authorization: `Basic ${btoa(`${ELASTIC_USER.username}:${ELASTIC_USER.password}`)}` }),
  address: nodeUrl,
}
