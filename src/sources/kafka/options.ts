import { z } from 'zod'
import { format } from '../../flow/options.js'
import { connectionOptions, topicNames } from '../../kafka/options.js'
import { duration, strings } from '../../support/options.js'

const START_PROBLEM = 'expected earliest, latest, or a time with a zone such as 2026-09-11T08:00:00Z'

export const kafkaSourceOptions = connectionOptions.extend({
  topics: topicNames.describe('One or more topics to read.'),
  group: z.string().min(1).describe('The consumer group. Processes with the same group share the partitions.'),
  format: format.default('json'),
  session_timeout: duration
    .pipe(z.number().min(500, 'expected a duration with a unit, such as 30s'))
    .prefault('30s')
    .describe('How long the group waits for a process that has died. A slow record or sink does not count.'),
  start_from: z
    .union([z.enum(['earliest', 'latest']), z.iso.datetime({ offset: true, error: START_PROBLEM })], {
      error: START_PROBLEM,
    })
    .default('earliest')
    .describe('Where a new group starts: `earliest`, `latest`, or a time such as `2026-09-11T08:00:00Z`.'),
  tombstones: z
    .enum(['quarantine', 'delete', 'drop'])
    .optional()
    .describe(
      'What a null value does. `delete` removes the document whose id is the key, or passes the tombstone to a Kafka sink. The default is `delete` with a Kafka sink, and otherwise `quarantine`.',
    ),
  quarantine_batches: strings
    .refine(
      (places) => places.every((place) => /^[\w.-]+:\d+:\d+$/.test(place)),
      'expected topic:partition:offset, as the log gives it',
    )
    .optional()
    .describe('Batches that cannot be decoded, as `topic:partition:offset`. Each is quarantined whole and passed.'),
})
