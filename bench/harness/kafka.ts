import { randomUUID } from 'node:crypto'
import { kafka } from '../../scripts/services/kafka.js'
import { Cluster } from '../../src/kafka/cluster.js'
import { check } from '../../src/kafka/errors.js'
import { Producer } from '../../src/kafka/producer.js'
import { createTopic } from '../../src/kafka/topics.js'
import type { Bench } from './bench.js'

export const PARTITIONS = 12

export interface TopicWriter {
  readonly brokers: string
  readonly topic: string
  /** Deals the values round the partitions. */
  write(values: readonly string[]): Promise<void>
  close(): void
}

/** A new topic on the bench's private broker. */
export async function newTopic(bench: Bench): Promise<TopicWriter> {
  const brokers = (await bench.server(kafka)).address
  const topic = `bench-${randomUUID()}`
  const cluster = new Cluster({ brokers: [brokers] })
  await cluster.refresh([topic])
  check(await createTopic(cluster, topic, PARTITIONS, {}), 'create the topic')
  const producer = new Producer(cluster, { compression: 'none', createsTopics: false })
  const { signal } = new AbortController()
  let lane = 0
  return {
    brokers,
    topic,
    write: (values) =>
      producer.send(
        values.map((value) => ({ topic, key: null, value: Buffer.from(value), headers: [], lane: lane++ })),
        signal,
      ),
    close: () => cluster.close(),
  }
}

export function percentile(values: readonly number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.ceil(share * values.length) - 1]!
}

/** A payment of about 200 bytes. */
export function payment(index: number, fields: object = {}): string {
  return JSON.stringify({
    transaction_id: `tx-${index}`,
    partner_id: `partner-${index % 20}`,
    occurred_at: '2026-09-11T08:00:00.123Z',
    amount_minor: 100 + (index % 9000),
    currency: 'EUR',
    client_ip: `192.0.2.${index % 250}`,
    ...fields,
  })
}

export const paymentRules = {
  required: ['transaction_id', 'amount_minor', 'currency'],
  timestamps: 'occurred_at',
  ip_addresses: 'client_ip',
}
