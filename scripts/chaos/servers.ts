import { Instance } from '../services/instance.js'
import { type KafkaListener, kafka } from '../services/kafka.js'
import { opensearch } from '../services/opensearch.js'
import { postgres } from '../services/postgres.js'
import type { SearchPort } from '../services/search-node.js'

export interface Servers {
  readonly opensearch: Instance<SearchPort>
  readonly kafka: Instance<KafkaListener>
  readonly postgres: Instance<'sql'>
}

export type ServerName = keyof Servers

/** They are this process's own, because it crashes them, and they end with it at the latest. */
export async function startServers(): Promise<Servers> {
  const started = await Promise.all([
    Instance.startPrivate(opensearch),
    Instance.startPrivate(kafka),
    Instance.startPrivate(postgres),
  ])
  return { opensearch: started[0], kafka: started[1], postgres: started[2] }
}

export async function removeServers({ opensearch, kafka, postgres }: Servers): Promise<void> {
  await Promise.all([opensearch.remove(), kafka.remove(), postgres.remove()])
}
