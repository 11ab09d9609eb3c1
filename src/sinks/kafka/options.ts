import { z } from 'zod'
import { connectionOptions, topicName } from '../../kafka/options.js'
import { positive } from '../../support/options.js'

const compression = z.enum(['none', 'gzip', 'snappy', 'lz4']).default('none').describe('How batches are compressed.')

/** In a config, they are the Kafka source's unless `brokers` is set. */
const inheritedConnection = connectionOptions.extend({
  brokers: connectionOptions.shape.brokers
    .optional()
    .describe("One or more brokers, as `host:port`. By default the Kafka source's, with its `tls` and `sasl`."),
})

export const kafkaSinkOptions = inheritedConnection.extend({
  topic: topicName.describe('The topic to write to.'),
  value: z
    .enum(['auto', 'document', 'original'])
    .default('auto')
    .describe(
      '`document` writes JSON, and `original` the bytes that were read. `auto` writes the original bytes of each record that no stage changed.',
    ),
  compression,
})

export const kafkaDeadLetterOptions = inheritedConnection.extend({
  topic: topicName.optional().describe("The dead-letter topic. By default each record's own topic with `.dlq` added."),
  edge_topic: topicName.optional().describe('A separate topic for the records that fail at the edge.'),
  partitions: positive.default(1).describe('The partitions of a topic that has to be created.'),
  allow_expiry: z
    .boolean()
    .default(false)
    .describe('Accept an existing topic as it is, even if its retention is limited or cannot be checked.'),
  group: z
    .string()
    .min(1)
    .optional()
    .describe("The consumer group that imports dead letters. By default the source's group with `.recovery` added."),
  compression,
})
