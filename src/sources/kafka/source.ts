import { setImmediate as nextTurn } from 'node:timers/promises'
import type { z } from 'zod'
import { BATCH_BYTES, Batch } from '../../flow/batch.js'
import { Lane } from '../../flow/lane.js'
import { sourceSettings } from '../../flow/options.js'
import { Source, type SourceReadings } from '../../flow/source.js'
import { Undecodable } from '../../kafka/batch-reader.js'
import { Cluster } from '../../kafka/cluster.js'
import { type Claim, Consumer } from '../../kafka/consumer.js'
import { MAX_HEADERS, type Messages } from '../../kafka/messages.js'
import { partitionName } from '../../kafka/partitions.js'
import { EvidenceOrigin } from '../../record/evidence.js'
import { invalid } from '../../record/failure.js'
import { IngestRecord } from '../../record/record.js'
import type { Health } from '../../support/health.js'
import { parseOptions } from '../../support/parse-options.js'
import { kafkaSourceOptions } from './options.js'
import { KafkaOrigin, PartitionIdentity } from './origin.js'

export const kafkaSourceSettings = kafkaSourceOptions.extend(sourceSettings.shape)

/** Another replica may have a sound copy of a batch, so a stopped partition is tried again. */
const UNDECODABLE_RETRY_MILLIS = 10_000
/** Stages can work through all that has been fetched without a pause, and heartbeats need the event loop. */
const TURN_MILLIS = 20

function refuse(record: IngestRecord, code: string, message: string): void {
  record.receipt.quarantine(record, Object.assign(invalid(code, message), { stage: 'source' }))
}

class PartitionLane extends Lane<number> {
  private isStopped = false

  constructor(
    readonly identity: PartitionIdentity,
    offset: number,
    private readonly health: Health,
  ) {
    super(offset, (record) => Number((record as { offset: string }).offset))
  }

  /** Says whether that is news. */
  stop(reason: string): boolean {
    const isNews = !this.isStopped
    this.isStopped = true
    this.health.down(this.component, reason, 'the other partitions go on')
    return isNews
  }

  resume(): void {
    if (this.isStopped) this.health.up(this.component)
    this.isStopped = false
  }

  override abandon(): void {
    this.resume()
    super.abandon()
  }

  private get component(): string {
    return `partition ${partitionName(this.identity.place)}`
  }
}

class KafkaSource extends Source {
  private readonly cluster: Cluster
  private consumer: Consumer<PartitionLane> | undefined

  constructor(private readonly options: z.output<typeof kafkaSourceSettings>) {
    super(options)
    this.cluster = new Cluster(options)
  }

  override readings(): SourceReadings {
    const lag = (this.consumer?.claims ?? []).map(({ topic, partition, end, position }) => ({
      topic,
      partition,
      lag: Math.max(0, end - position),
    }))
    return { lag, rebalances: this.consumer?.rebalances ?? 0 }
  }

  protected async produce(): Promise<void> {
    const consumer = this.connect()
    let isFlushed = true
    let turnStart = performance.now()
    while (await this.room()) {
      const taken = consumer.take(BATCH_BYTES)
      if (taken === undefined) {
        if (!isFlushed && consumer.isCaughtUp) {
          isFlushed = true
          this.push(new Batch(this.ledger, [], true))
        } else await consumer.arrival()
        continue
      }
      const { cursor: claim, content, next } = taken
      if (content instanceof Undecodable) this.meetUndecodable(claim, content, next)
      else {
        const flush = consumer.isCaughtUp
        if (this.forward(claim.work, content, next, flush)) isFlushed = flush
      }
      if (performance.now() - turnStart > TURN_MILLIS) {
        await nextTurn()
        turnStart = performance.now()
      }
    }
  }

  protected override prepare(batch: Batch): void {
    const { records } = batch
    const crowded = (records[0]!.receipt.origin as KafkaOrigin).crowded()
    if (crowded === undefined) return
    for (const slot of crowded) refuse(records[slot]!, 'TooManyHeaders', `the record has over ${MAX_HEADERS} headers`)
    batch.records = records.filter(({ slot }) => !crowded.has(slot))
  }

  protected override async close(): Promise<void> {
    await this.consumer?.close()
  }

  private connect(): Consumer<PartitionLane> {
    const { cluster } = this
    const { group, topics, session_timeout, start_from } = this.options
    const { log, health } = this.ledger
    const consumer = new Consumer({
      cluster,
      group,
      topics,
      sessionTimeout: session_timeout,
      startFrom:
        start_from === 'earliest' || start_from === 'latest' ? start_from : Math.max(0, Date.parse(start_from)),
      log,
      health,
      needsTopics: true,
      track: (place, offset) => new PartitionLane(new PartitionIdentity(cluster.id, place), offset, health),
      onFatal: (error) => this.destroy(error),
    })
    this.consumer = consumer
    this.stopping.addEventListener('abort', () => consumer.stopFetching())
    return consumer
  }

  /** Says whether a batch went downstream. */
  private forward(lane: PartitionLane, all: Messages, next: number, flush: boolean): boolean {
    lane.resume()
    const messages = this.options.tombstones === 'drop' ? this.dropTombstones(lane, all) : all
    if (messages.size === 0) lane.add(undefined, next)
    else this.send(this.originOf(lane, messages), (receipt) => lane.add(receipt, next), flush)
    return messages.size > 0
  }

  private originOf(lane: PartitionLane, messages: Messages): KafkaOrigin {
    const { format, tombstones, id_field } = this.options
    // A tombstone has no fields, but it has a key and headers as its document did.
    const deletesBy = id_field?.every((name) => name.startsWith('_kafka.')) ? 'id_field' : 'key'
    return new KafkaOrigin(lane.identity, messages, format, tombstones === 'delete' && deletesBy)
  }

  private dropTombstones(lane: PartitionLane, messages: Messages): Messages {
    const tombstones = messages.filter((slot) => messages.isTombstone(slot))
    if (tombstones.size === 0) return messages
    const receipt = this.ledger.open(this.originOf(lane, tombstones))
    for (let slot = 0; slot < tombstones.size; slot++) receipt.drop(new IngestRecord(receipt, slot))
    return messages.filter((slot) => !messages.isTombstone(slot))
  }

  private meetUndecodable(claim: Claim<PartitionLane>, { bytes, offset, reason }: Undecodable, next: number): void {
    const { topic, partition, work: lane } = claim
    const place = `${claim.name}:${offset}`
    if (!this.options.quarantine_batches?.includes(place)) {
      const problem = `the batch at offset ${offset} cannot be decoded, because ${reason}; to keep it as a dead letter and go on, add "${place}" to source.quarantine_batches`
      if (lane.stop(problem))
        this.ledger.log.error(
          { topic, partition, offset },
          `${claim.name} has stopped, and the other partitions go on: ${problem}`,
        )
      this.consumer!.rest(claim, offset, UNDECODABLE_RETRY_MILLIS)
      return
    }
    const evidence = {
      id: lane.identity.idOf(offset, 0, 0),
      payload: Buffer.from(bytes),
      source: lane.identity.coordinates(offset, 0),
      format: this.options.format,
      receivedAt: Date.now(),
    }
    const receipt = this.ledger.open(EvidenceOrigin.of([evidence]))
    lane.add(receipt, next)
    const problem = `offsets [${offset}] to [${next - 1}] cannot be decoded: ${reason}`
    refuse(new IngestRecord(receipt, 0), 'UndecodableBatch', problem)
  }
}

/** Reads topics as a member of a consumer group, and commits the settled prefix of each partition. */
export function kafkaSource(options: z.input<typeof kafkaSourceSettings>): Source {
  return new KafkaSource(parseOptions(kafkaSourceSettings, options))
}
