import { z } from 'zod'
import { fileDeadLetterOptions } from '../dead-letters/options.js'
import { enrichOptions } from '../enrich/options.js'
import { flowOptions } from '../flow/options.js'
import { governanceSection } from '../governance/options.js'
import { geoipOptions } from '../processors/lookup/geoip-options.js'
import { bulkSinkOptions, retryOptions } from '../sinks/bulk/options.js'
import { fileSinkOptions, stdoutSinkOptions } from '../sinks/file.js'
import { kafkaDeadLetterOptions, kafkaSinkOptions } from '../sinks/kafka/options.js'
import { fileSourceOptions, stdinSourceOptions } from '../sources/file/options.js'
import { httpSourceOptions } from '../sources/http/options.js'
import { kafkaSourceOptions } from '../sources/kafka/options.js'
import { customStageOptions } from '../stages/custom/options.js'
import { decodingOptions } from '../stages/parse.js'
import { validateOptions } from '../stages/validate/options.js'
import { duration, filePath, timeLimit } from '../support/options.js'
import { recoveryOptions } from './recovery.js'
import { telemetrySection } from './telemetry.js'

const decoding = decodingOptions.shape

function oneOf(types: string): { error: (issue: { input?: unknown }) => string | undefined } {
  return { error: ({ input }) => (input === undefined ? undefined : `set type to one of ${types}`) }
}

const source = z.discriminatedUnion(
  'type',
  [
    z.strictObject({ type: z.literal('file'), ...fileSourceOptions.shape, encoding: decoding.encoding }),
    z.strictObject({ type: z.literal('stdin'), ...stdinSourceOptions.shape, encoding: decoding.encoding }),
    z.strictObject({ type: z.literal('kafka'), ...decoding, ...kafkaSourceOptions.shape }),
    z.strictObject({ type: z.literal('http'), max_record_size: decoding.max_record_size, ...httpSourceOptions.shape }),
  ],
  oneOf('file, stdin, kafka, http'),
)

const sink = z.discriminatedUnion(
  'type',
  [
    z.strictObject({ type: z.enum(['elasticsearch', 'opensearch']), ...bulkSinkOptions.shape }),
    z.strictObject({ type: z.literal('kafka'), ...kafkaSinkOptions.shape }),
    z.strictObject({ type: z.literal('file'), ...fileSinkOptions.shape }),
    z.strictObject({ type: z.literal('stdout'), ...stdoutSinkOptions.shape }),
  ],
  oneOf('elasticsearch, kafka, file, stdout'),
)

const deadLetter = z.discriminatedUnion(
  'type',
  [
    z.strictObject({ type: z.literal('file'), ...fileDeadLetterOptions.shape }),
    z.strictObject({ type: z.literal('kafka'), ...kafkaDeadLetterOptions.shape }),
  ],
  oneOf('file, kafka'),
)

export const configSchema = z.strictObject({
  source: source.describe('Where records come from.'),
  ...flowOptions.shape,
  validate: validateOptions.optional().describe('Rules that each record must meet at the edge.'),
  pipeline: filePath.optional().describe('An ingest pipeline definition, in JSON or YAML, unchanged.'),
  pipelines: filePath
    .optional()
    .describe('Named pipelines: a folder of definitions, or the saved output of `GET _ingest/pipeline`.'),
  budget: timeLimit.prefault('1s').describe('The CPU time that regexes and scripts may spend on one record.'),
  enrich: enrichOptions.optional().describe('Policies for the `enrich` processor, by name.'),
  geoip: geoipOptions.optional().describe('Where the `geoip` processor finds its databases.'),
  stages: z.array(customStageOptions).default([]).describe('Your own code, run after the pipeline.'),
  fixtures: filePath
    .optional()
    .describe('Sample records with their expected outcomes. Replay and reload need them to pass.'),
  sink: sink.describe('Where documents go.'),
  retry: retryOptions.prefault({}).describe('How the bulk sink retries.'),
  dead_letter: deadLetter
    .optional()
    .describe('Where bad records go. By default a topic for a Kafka source, and files otherwise.'),
  recovery: recoveryOptions.prefault({}).describe('The recovery store, service and console.'),
  ...governanceSection.shape,
  ...telemetrySection.shape,
  drain_timeout: duration.prefault('25s').describe('How long a signal waits for records in flight to settle.'),
})

export type Config = z.output<typeof configSchema>
