import type { Writable } from 'node:stream'
import type { z } from 'zod'
import { highWaterMark } from '../../flow/options.js'
import { customSink, type Destination } from '../../flow/sink.js'
import { Cluster } from '../../kafka/cluster.js'
import { CODE, codeName } from '../../kafka/errors.js'
import { connectionOptions } from '../../kafka/options.js'
import { type Outgoing, Producer } from '../../kafka/producer.js'
import { Failure } from '../../record/failure.js'
import type { IngestRecord } from '../../record/record.js'
import { avroOptions } from '../../stages/avro/options.js'
import { parseOptions } from '../../support/parse-options.js'
import { kafkaSinkOptions } from './options.js'
import { ValueChooser } from './value.js'

export const kafkaSinkSettings = kafkaSinkOptions.extend({
  brokers: connectionOptions.shape.brokers,
  avro: avroOptions.optional().describe("The source's, to tell whether an Avro record has changed."),
  high_water_mark: highWaterMark,
})

type Delivery = Outgoing & { record: IngestRecord }

/** Enough batches to keep the source busy while the replicas answer. */
const BATCHES_PER_REQUEST = 8

function reject(record: IngestRecord, failure: Failure): void {
  failure.stage = 'sink'
  record.receipt.quarantine(record, failure)
}

/** A record from Kafka keeps its key, even a null one. Any other is keyed by its id, so that writes to one id keep their order. */
function keyOf({ receipt: { origin }, slot, id }: IngestRecord): Buffer | null {
  const key = origin.key?.(slot) ?? null
  if (key !== null || typeof id !== 'string' || origin.coordinates(slot).type === 'kafka') return key
  return Buffer.from(id)
}

class TopicWriter implements Destination<IngestRecord> {
  readonly name = 'the Kafka sink'
  private readonly cluster: Cluster
  private readonly producer: Producer
  private readonly values: ValueChooser
  private prepared: { records: IngestRecord[]; deliveries: Delivery[] } | undefined

  constructor(private readonly options: z.output<typeof kafkaSinkSettings>) {
    this.cluster = new Cluster(options)
    this.producer = new Producer(this.cluster, { compression: options.compression, createsTopics: true })
    this.values = new ValueChooser(options.value, options.avro)
  }

  async write(records: IngestRecord[], signal: AbortSignal): Promise<void> {
    if (this.prepared?.records !== records) {
      await this.values.prepare(records, signal)
      this.prepared = { records, deliveries: this.deliveriesOf(records) }
    }
    const { deliveries } = this.prepared
    await this.producer.send(deliveries, signal)
    this.prepared = undefined
    for (const { record, refused } of deliveries) {
      if (refused === undefined) continue
      const code = refused === CODE.INVALID_RECORD ? 'InvalidRecord' : 'TooLarge'
      reject(record, new Failure('REJECTED', code, `topic ${this.options.topic} refused it (${codeName(refused)})`))
    }
  }

  async close(): Promise<void> {
    this.cluster.close()
  }

  private deliveriesOf(records: IngestRecord[]): Delivery[] {
    const { topic } = this.options
    const deliveries: Delivery[] = []
    for (const record of records) {
      const { receipt, slot } = record
      const value = this.values.valueOf(record)
      if (value instanceof Failure) reject(record, value)
      else {
        const key = keyOf(record)
        const source = key === null ? receipt.origin.coordinates(slot) : undefined
        const lane = source?.type === 'kafka' ? source.partition : undefined
        deliveries.push({ topic, key, value, headers: receipt.origin.headers?.(slot) ?? [], lane, receipt, record })
      }
    }
    return deliveries
  }
}

/** Writes records to a topic with their keys and headers, in order for each key. */
export function kafkaSink(options: z.input<typeof kafkaSinkSettings>): Writable {
  const settings = parseOptions(kafkaSinkSettings, options)
  const buffered = options.high_water_mark === undefined ? BATCHES_PER_REQUEST : settings.high_water_mark
  return customSink(new TopicWriter(settings), buffered)
}
