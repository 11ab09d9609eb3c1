import { z } from 'zod'
import en from 'zod/v4/locales/en.js'
import { ConfigError, type KeyPath } from './errors.js'
import { suggest } from './suggest.js'

/** Asked for by name, because the bundle leaves out zod's own set-up of its messages. */
const english = en().localeError

const TYPE_WORDS: Record<string, string> = {
  string: 'text; put it in quotes',
  number: 'a number, with no quotes and no needless decimal point',
  int: 'a whole number',
  boolean: 'true or false, with no quotes',
  array: 'a list',
  object: 'a map of keys',
  record: 'a map of keys',
}

function explain(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code === 'unrecognized_keys' && issue.inst instanceof z.ZodObject) {
    return `unknown key; ${suggest(issue.keys[0]!, Object.keys(issue.inst.shape))}`
  }
  if (issue.input === undefined) return 'this key is required; add it'
  if (issue.code === 'invalid_type') return `expected ${TYPE_WORDS[issue.expected] ?? issue.expected}`
  if (issue.code === 'invalid_value') return `use one of ${issue.values.map(String).join(', ')}`
  return undefined
}

/** Checks options against their schema, throwing a `ConfigError` that leads to the first mistake. */
export function parseOptions<Schema extends z.ZodType>(schema: Schema, input: unknown): z.output<Schema> {
  const result = schema.safeParse(input, { error: (issue) => explain(issue) ?? english(issue), jitless: true })
  if (result.success) return result.data
  // A misspelt key also makes a required one go missing, and the misspelling is the cause.
  const issue = result.error.issues.find(({ code }) => code === 'unrecognized_keys') ?? result.error.issues[0]!
  const path = issue.code === 'unrecognized_keys' ? [...issue.path, issue.keys[0]!] : issue.path
  throw new ConfigError(issue.message, path as KeyPath)
}
