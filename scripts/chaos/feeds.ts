import { appendFileSync, existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import kafkajs, { type Admin, type Kafka } from 'kafkajs'
import { bytesOf, type Input, PARTITIONS, partitionOf } from './inputs.js'

/** Where inputs are put for lazaret to read. */
export interface Feed {
  /** The `source` and `dead_letter` of the config. */
  readonly ends: { source: object; dead_letter: object }
  put(inputs: readonly Input[]): Promise<void>
  /** Whether lazaret has moved its position past all that was put, and so claims that all of it has settled. */
  isAcknowledged(): Promise<boolean>
}

const MESSAGES_PER_REQUEST = 2000
const NEWLINE = Buffer.from('\n')

export class KafkaFeed implements Feed {
  readonly ends: Feed['ends']
  private readonly client: Kafka

  constructor(
    broker: string,
    proxy: string,
    private readonly topic: string,
  ) {
    this.client = new kafkajs.Kafka({
      brokers: [broker],
      logLevel: kafkajs.logLevel.NOTHING,
      retry: { retries: 12 },
      connectionTimeout: 30_000,
    })
    this.ends = {
      source: { type: 'kafka', brokers: proxy, topics: topic, group: topic, session_timeout: '8s', timeout: '5s' },
      dead_letter: { type: 'kafka', partitions: 2 },
    }
  }

  async create(): Promise<this> {
    await this.administer((admin) => admin.createTopics({ topics: [{ topic: this.topic, numPartitions: PARTITIONS }] }))
    return this
  }

  /** It is idempotent, since a repeated write here would look like a fault of lazaret's. */
  async put(inputs: readonly Input[]): Promise<void> {
    const producer = this.client.producer({
      idempotent: true,
      createPartitioner: kafkajs.Partitioners.DefaultPartitioner,
    })
    await producer.connect()
    try {
      for (let at = 0; at < inputs.length; at += MESSAGES_PER_REQUEST) {
        const messages = inputs
          .slice(at, at + MESSAGES_PER_REQUEST)
          .map((input) => ({ key: input.id, value: bytesOf(input), partition: partitionOf(input) }))
        await producer.send({ topic: this.topic, messages })
      }
    } finally {
      await producer.disconnect()
    }
  }

  isAcknowledged(): Promise<boolean> {
    return this.administer(async (admin) => {
      const ends = await admin.fetchTopicOffsets(this.topic)
      const [committed] = await admin.fetchOffsets({ groupId: this.topic, topics: [this.topic] })
      const reached = new Map(committed!.partitions.map(({ partition, offset }) => [partition, offset]))
      return ends.every(({ partition, high }) => high === '0' || reached.get(partition) === high)
    })
  }

  private async administer<Result>(action: (admin: Admin) => Promise<Result>): Promise<Result> {
    const admin = this.client.admin()
    await admin.connect()
    return action(admin).finally(() => admin.disconnect())
  }
}

/** A log file that is followed, and rotated by renaming. */
export class FileFeed implements Feed {
  readonly ends: Feed['ends']
  private readonly path: string
  private rotations = 0
  private written = 0

  constructor(
    dir: string,
    private readonly dataDir: string,
  ) {
    mkdirSync(join(dir, 'input'))
    this.path = join(dir, 'input/events.log')
    writeFileSync(this.path, '')
    this.ends = {
      source: { type: 'file', path: `${this.path}*`, follow: true },
      dead_letter: { type: 'file', segment_size: '256kb' },
    }
  }

  async put(inputs: readonly Input[]): Promise<void> {
    const lines = Buffer.concat(inputs.flatMap((input) => [bytesOf(input), NEWLINE]))
    appendFileSync(this.path, lines)
    this.written += lines.length
  }

  rotate(filesKept = Number.POSITIVE_INFINITY): void {
    if (this.rotations >= filesKept) rmSync(`${this.path}.${this.rotations + 1 - filesKept}`)
    renameSync(this.path, `${this.path}.${++this.rotations}`)
    writeFileSync(this.path, '')
  }

  async isAcknowledged(): Promise<boolean> {
    const path = join(this.dataDir, 'checkpoints.json')
    const files: { position: { offset: number } }[] = existsSync(path)
      ? JSON.parse(readFileSync(path, 'utf8')).files
      : []
    return files.reduce((sum, { position }) => sum + position.offset, 0) >= this.written
  }
}
