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

/** Templates, lifecycle policies, aliases and data streams, which a shipper installs unless it finds them. */
export const CLUSTER_SETUP =
  /^(?:_template|_index_template|_component_template|_ilm\/policy|_alias|_data_stream)\/[^/]+$/
