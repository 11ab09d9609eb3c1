import { z } from 'zod'
import { duration, filePath } from '../../support/options.js'

const registryOptions = z.strictObject({
  url: z
    .string()
    .refine((url) => /^https?:\/\//.test(url) && URL.canParse(url), 'expected a URL such as http://127.0.0.1:8081')
    .describe('A Confluent Schema Registry, or one with its API.'),
  username: z.string().optional().describe('For basic authentication, with `password`.'),
  password: z.string().optional().describe('For basic authentication.'),
  token: z.string().optional().describe('A Bearer token.'),
  ca: filePath.optional().describe('A PEM file with the certificate authority to trust.'),
  timeout: duration.prefault('10s').describe('The limit for one request.'),
})

export const avroOptions = z
  .strictObject({
    schema: filePath.optional().describe('An `.avsc` file, for records that are bare Avro with no framing.'),
    registry: z
      .preprocess(
        (given: string | z.input<typeof registryOptions>) => (typeof given === 'string' ? { url: given } : given),
        registryOptions,
      )
      .optional()
      .describe('The registry, or just its URL, for records in Confluent framing.'),
  })
  .refine(
    ({ schema, registry }) => (schema === undefined) !== (registry === undefined),
    'set either schema or registry',
  )

export type RegistryOptions = z.output<typeof registryOptions>
