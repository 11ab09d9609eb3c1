/**
 * Private servers, for tests that restart, crash or reconfigure one, or that need its TLS and SASL listeners.
 *
 *   const broker = await startKafka({ 'auto.create.topics.enable': false })
 *   onTestFinished(() => broker.remove())
 *   await broker.kill()
 *   await broker.start() // the same broker.address, with its data
 */
import { certificateFiles } from '../../scripts/services/certificate.js'
import { elasticsearch } from '../../scripts/services/elasticsearch.js'
import { Instance } from '../../scripts/services/instance.js'
import { type KafkaListener, kafka } from '../../scripts/services/kafka.js'
import { opensearch } from '../../scripts/services/opensearch.js'
import { postgres } from '../../scripts/services/postgres.js'
import type { SearchPort } from '../../scripts/services/search-node.js'
import { LOOPBACK, type Settings } from '../../scripts/services/server.js'

export { ELASTIC_USER } from '../../scripts/services/elasticsearch.js'
export { KAFKA_USER } from '../../scripts/services/kafka.js'
export { freePort } from '../../scripts/services/ports.js'
export type { Instance }

export const startKafka = (settings?: Settings): Promise<Instance<KafkaListener>> =>
  Instance.startPrivate(kafka, settings)

export const startPostgres = (settings?: Settings): Promise<Instance<'sql'>> =>
  Instance.startPrivate(postgres, settings)

export const startOpenSearch = (settings?: Settings): Promise<Instance<SearchPort>> =>
  Instance.startPrivate(opensearch, settings)

/** The `host:port` of a listener. `sasl` and `sasltls` take `KAFKA_USER`; `tls` and `sasltls` show `tlsFiles`. */
export function kafkaListener(broker: Instance<KafkaListener>, listener: KafkaListener): string {
  return `${LOOPBACK}:${broker.site.ports[listener]}`
}

/** The paths of a server's certificate, which is its own CA, and key. Kafka also takes the pair from a client. */
export function tlsFiles(instance: Instance): { certificate: string; key: string } {
  return certificateFiles(instance.site.dir)
}

/** It has no ingest processors and no `GET /`. With `{ 'xpack.security.enabled': true }` it asks for `ELASTIC_USER` or an API key. */
export const startElasticsearch = (settings?: Settings): Promise<Instance<SearchPort>> =>
  Instance.startPrivate(elasticsearch, settings)
