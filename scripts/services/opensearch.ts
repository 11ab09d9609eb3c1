import { mkdir } from 'node:fs/promises'
import { join } from 'node:path'
import { cached, installCondaPackage } from './downloads.js'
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

const VERSION = '3.5.0'
const HOME = 'libexec/opensearch'

/** Tests that compare pipelines with the engine compile far more scripts than the stock limits allow. */
const COMPILATION_LIMITS: Settings = Object.fromEntries(
  ['ingest', 'template', 'processor_conditional'].map((context) => [
    `script.context.${context}.max_compilations_rate`,
    '100000/1m',
  ]),
)

async function install(dir: string): Promise<void> {
  await installCondaPackage(dir, `opensearch=${VERSION}`)
  await mkdir(join(dir, HOME, 'plugins'), { recursive: true })
  await run('chmod', ['-R', 'a+rX', join(dir, HOME)])
}

async function prepare(site: Site<SearchPort>, settings: Settings): Promise<Command> {
  const environment = await cached(`opensearch-${VERSION}`, install)
  const home = join(environment, HOME)
  const config = await configureNode(site, home, 'opensearch.yml', { ...COMPILATION_LIMITS, ...settings })
  return {
    file: join(home, 'bin/opensearch'),
    args: [dataPathArgument(site)],
    env: {
      OPENSEARCH_JAVA_HOME: join(environment, 'lib/jvm'),
      OPENSEARCH_PATH_CONF: config,
      OPENSEARCH_TMPDIR: join(site.dir, 'logs'),
      OPENSEARCH_JAVA_OPTS: SEARCH_HEAP,
    },
  }
}

export const opensearch: Server<SearchPort> = {
  name: 'opensearch',
  variable: 'OPENSEARCH_URL',
  ports: SEARCH_PORTS,
  refusesRoot: true,
  prepare,
  probe: probeNode,
  address: nodeUrl,
}
