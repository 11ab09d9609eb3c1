import { cp, mkdir, readFile, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { LOOPBACK, type Settings, type Site, settingLines } from './server.js'

export type SearchPort = 'http' | 'transport'

export const SEARCH_PORTS: readonly SearchPort[] = ['http', 'transport']

export const SEARCH_HEAP = '-Xms1g -Xmx1g'

/** Writes the config folder of a single Elasticsearch or OpenSearch node, starting from the one in `home`. */
export async function configureNode(
  { dir, ports }: Site<SearchPort>,
  home: string,
  fileName: string,
  settings: Settings,
): Promise<string> {
  const config = join(dir, 'config')
  await cp(join(home, 'config'), config, { recursive: true })
  await mkdir(join(dir, 'logs'))
  // The stock options write a GC log into the installation, which instances share and cannot write to.
  const jvmOptions = join(config, 'jvm.options')
  await writeFile(jvmOptions, (await readFile(jvmOptions, 'utf8')).replace(/^.*-Xlog:gc.*$/gm, ''))
  const all = {
    'discovery.type': 'single-node',
    'network.host': LOOPBACK,
    'http.port': ports.http,
    'transport.port': ports.transport,
    'path.logs': join(dir, 'logs'),
    'cluster.routing.allocation.disk.threshold_enabled': false,
    ...settings,
  }
  await writeFile(join(config, fileName), settingLines(all, ': '))
  return config
}

export function dataPathArgument({ dir }: Site<SearchPort>): string {
  return `-Epath.data=${join(dir, 'data')}`
}

export function nodeUrl({ ports }: Site<SearchPort>): string {
  return `http://${LOOPBACK}:${ports.http}`
}

export async function probeNode(site: Site<SearchPort>, headers: Record<string, string> = {}): Promise<void> {
  const health = `${nodeUrl(site)}/_cluster/health?wait_for_status=yellow&timeout=1s`
  const response = await fetch(health, { headers, signal: AbortSignal.timeout(10_000) })
  const body = await response.text()
  if (!response.ok) throw new Error(`its health check answered ${response.status} ${body}`)
}
