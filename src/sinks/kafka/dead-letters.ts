import type { Writable } from 'node:stream'
import { z } from 'zod'
import { logOption } from '../../flow/options.js'
import { customDeadLetters, type Destination } from '../../flow/sink.js'
import { type Protection, protectionOf, type StoredLetter } from '../../governance/protection.js'
import { Cluster } from '../../kafka/cluster.js'
import { codeName } from '../../kafka/errors.js'
import { connectionOptions, topicNames } from '../../kafka/options.js'
import { type Outgoing, Producer } from '../../kafka/producer.js'
import type { DeadLetter } from '../../record/dead-letter.js'
import { ConfigError, FatalError } from '../../support/errors.js'
import { Health } from '../../support/health.js'
import { defaultLogger, type Logger } from '../../support/log.js'
import { parseOptions } from '../../support/parse-options.js'
import { deadLetterTopics, defaultTopicOf, secureTopic } from './dead-letter-topic.js'
import { headOf, messageOfLetter, sliced } from './letter-format.js'
import { kafkaDeadLetterOptions } from './options.js'

export const kafkaDeadLetterSettings = kafkaDeadLetterOptions.extend({
  brokers: connectionOptions.shape.brokers,
  source_topics: topicNames
    .optional()
    .describe('Lets their `.dlq` topics be checked at the start rather than at the first dead letter.'),
  protection: z.custom<Protection>().optional(),
  log: logOption,
})

type Parcel = Outgoing & { letter: StoredLetter }

/** Each is tried in turn, because a topic's limit may be hidden from this account. */
const SLICE_BYTES = [512 * 1024, 64 * 1024, 8 * 1024, 512]

class LetterWriter implements Destination<DeadLetter> {
  readonly name = 'the dead-letter topic'
  private readonly cluster: Cluster
  private readonly producer: Producer
  private readonly protection: Protection
  private readonly log: Logger
  private readonly secured = new Map<string, Promise<void>>()
  private readonly closer = new AbortController()
  private prepared: { letters: DeadLetter[]; parcels: Parcel[]; isSent: boolean } | undefined

  constructor(private readonly options: z.output<typeof kafkaDeadLetterSettings>) {
    this.cluster = new Cluster(options)
    // A topic that the broker made on demand would have the default retention.
    this.producer = new Producer(this.cluster, { compression: options.compression, createsTopics: false })
    this.protection = options.protection ?? protectionOf()
    this.log = options.log ?? defaultLogger
  }

  async open(): Promise<void> {
    const topics = deadLetterTopics(this.options, this.options.source_topics)
    const health = new Health(this.log)
    await health.persist(this.name, this.closer.signal, () => this.secure(topics))
  }

  async write(letters: DeadLetter[], signal: AbortSignal): Promise<void> {
    if (this.prepared?.letters !== letters)
      this.prepared = {
        letters,
        parcels: this.protection.protect(letters).map((letter) => this.wrap(letter)),
        isSent: false,
      }
    const job = this.prepared
    try {
      await this.secure(new Set(job.parcels.map(({ topic }) => topic)))
      if (!job.isSent) await this.producer.send(job.parcels, signal)
      job.isSent = true
      for (const parcel of job.parcels) if (parcel.refused !== undefined) await this.sendInSlices(parcel, signal)
    } catch (error) {
      // The topic may have been deleted.
      this.secured.clear()
      throw error
    }
    this.prepared = undefined
  }

  async close(): Promise<void> {
    this.closer.abort()
    this.cluster.close()
  }

  private async secure(topics: Iterable<string>): Promise<void> {
    for (const topic of topics) {
      const secured = this.secured.get(topic) ?? secureTopic(this.cluster, topic, this.options, this.log)
      this.secured.set(topic, secured)
      await secured.catch((error) => {
        this.secured.delete(topic)
        throw error
      })
    }
  }

  private wrap(letter: StoredLetter): Parcel {
    const { source, boundary } = letter
    const isFromKafka = source.type === 'kafka'
    const topic =
      (boundary === 'edge' ? this.options.edge_topic : undefined) ??
      this.options.topic ??
      (isFromKafka ? defaultTopicOf(source.topic) : undefined)
    if (topic === undefined) throw new ConfigError('these records are not from Kafka; name the dead-letter topic')
    return { ...messageOfLetter(letter), topic, lane: isFromKafka ? source.partition : undefined, letter }
  }

  private async sendInSlices(parcel: Parcel, signal: AbortSignal): Promise<void> {
    const { topic } = parcel
    for (const size of SLICE_BYTES) {
      const { token, slices } = sliced(parcel, size)
      const sent: Outgoing[] = slices.map((slice) => ({ ...slice, topic, lane: parcel.lane }))
      await this.producer.send(sent, signal)
      if (sent.some(({ refused }) => refused !== undefined)) continue
      const parts = { token, count: sent.length, firstOffset: sent[0]!.offset! }
      for (const message of [headOf(parts, parcel.letter), headOf(parts)]) {
        const head: Outgoing = { ...message, topic, lane: sent[0]!.partition }
        await this.producer.send([head], signal)
        parcel.refused = head.refused
        if (head.refused === undefined) return
      }
    }
    throw new Error(`topic ${topic} refuses even a small message (${codeName(parcel.refused!)}); check its settings`)
  }
}

/** Writes dead letters to topics that keep them for ever. The topics are created or checked as soon as it is piped to. */
export function kafkaDeadLetters(options: z.input<typeof kafkaDeadLetterSettings>): Writable {
  const writer = new LetterWriter(parseOptions(kafkaDeadLetterSettings, options))
  const sink = customDeadLetters(writer)
  return sink.once('pipe', () =>
    writer.open().catch((error) => {
      if (error instanceof FatalError) sink.destroy(error)
    }),
  )
}
