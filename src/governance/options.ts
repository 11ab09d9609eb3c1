import { z } from 'zod'
import { strings } from '../support/options.js'

/** JavaScript has no inline `(?i)`, and people write it out of habit. */
export function userPattern(source: string): RegExp {
  return source.startsWith('(?i)') ? new RegExp(source.slice(4), 'gi') : new RegExp(source, 'g')
}

function isPattern(source: string): boolean {
  try {
    return !userPattern(source).test('')
  } catch {
    return false
  }
}

const redactOptions = z.strictObject({
  patterns: z
    .array(z.string().refine(isPattern, 'expected a regular expression that does not match empty text'))
    .default([])
    .describe('Regular expressions for more text to hide. A leading `(?i)` ignores case.'),
  fields: z
    .array(z.string().min(1))
    .default([])
    .describe('More field names whose values are hidden, as those of `password` and `token` are.'),
})

const KEY_PROBLEM = 'expected 32 bytes in base64 or hex; make a key with: openssl rand -base64 32'

const key = z
  .string({ error: KEY_PROBLEM })
  .trim()
  .regex(/^([\w+/-]{43}=?|[0-9a-fA-F]{64})$/, KEY_PROBLEM)

const encryptionOptions = z.strictObject({
  key: key.describe('The AES-256 key that new dead letters are encrypted with, in base64 or hex.'),
  previous_keys: z.array(key).default([]).describe('Earlier keys, which are used only to decrypt.'),
})

const ownerName = strings.transform((names) => names.join(', '))

const owners = z.strictObject({
  default: ownerName.optional().describe('Answers for failures that no other entry covers.'),
  pipelines: z.record(z.string(), ownerName).default({}).describe('Owners by pipeline name.'),
  tenants: z.record(z.string(), ownerName).default({}).describe("Owners by tenant. They come before a pipeline's."),
})

export const governanceSection = z.strictObject({
  redact: redactOptions
    .prefault({})
    .describe('What to hide in diagnostics and previews, beside credentials, tokens and card numbers.'),
  encryption: encryptionOptions
    .optional()
    .describe('Encrypts what dead letters hold of a record before it reaches a file, a topic or a database.'),
  owner: z
    .preprocess(
      (input: string | z.input<typeof owners>) => (typeof input === 'string' ? { default: input } : input),
      owners,
    )
    .optional()
    .describe('Who answers for failures: one name, or names by pipeline and tenant. It shows in groups and alerts.'),
})

export type Governance = z.output<typeof governanceSection>
