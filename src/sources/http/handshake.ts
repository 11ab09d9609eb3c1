const LICENSE = { uid: 'lazaret', type: 'basic', mode: 'basic', status: 'active' }
const HEALTH = { cluster_name: 'lazaret', status: 'green', timed_out: false, number_of_nodes: 1 }

/** What shippers ask of a cluster before they send to it, by path. */
export function handshakes(version: string): ReadonlyMap<string, object> {
  const root = {
    name: 'lazaret',
    cluster_name: 'lazaret',
    cluster_uuid: 'lazaret',
    version: { number: version, build_flavor: 'default' },
    // Older official clients take this for proof that they have reached the right kind of server.
    tagline: 'You Know, for Search',
  }
  return new Map<string, object>([
    ['', root],
    ['_license', { license: LICENSE }],
    ['_xpack', { license: LICENSE, features: { ilm: { available: true, enabled: true } } }],
    ['_cluster/health', HEALTH],
    ['_cat/health', [{ cluster: HEALTH.cluster_name, status: HEALTH.status }]],
    ['_nodes', { nodes: { lazaret: { version } } }],
  ])
}

const SETUP =
  /^(?:_template|_index_template|_component_template|_cat\/templates|_ilm\/policy|_alias|_data_stream)\/([^/]+)$/
/** Logstash asks for its rollover alias as it would for an index. */
const INDEX = /^([^/_][^/]*)$/

/** The name of the template, lifecycle policy, alias or data stream that a shipper is looking for, to install it if need be. */
export function setupAskedFor(method: string | undefined, path: string): string | undefined {
  if (method !== 'GET' && method !== 'HEAD') return undefined
  return (SETUP.exec(path) ?? (method === 'HEAD' ? INDEX.exec(path) : null))?.[1]
}
