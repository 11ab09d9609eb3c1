import { z } from 'zod'
import en from 'zod/v4/locales/en.js'
import { ConfigError, type KeyPath } from './errors.js'

/** Asked for by name, because the bundle leaves out zod's own set-up of its messages. */
const english = en().localeError

const MILLISECONDS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 }
const BYTES: Record<string, number> = {
  b: 1,
  kb: 2 ** 10,
  mb: 2 ** 20,
  gb: 2 ** 30,
  kib: 2 ** 10,
  mib: 2 ** 20,
  gib: 2 ** 30,
}

function quantity(title: string, units: Record<string, number>, example: string): z.ZodType<number, string | number> {
  const problem = `expected a number with a unit, such as ${example}`
  return z
    .union([z.number().nonnegative(), z.string()], { error: problem })
    .meta({ title })
    .transform((input, context) => {
      if (typeof input === 'number') return input
      const [, amount, unit = ''] = /^(\d+(?:\.\d+)?) ?([a-z]+)$/.exec(input.trim().toLowerCase()) ?? []
      if (Object.hasOwn(units, unit)) return Math.round(Number(amount) * units[unit]!)
      context.addIssue(problem)
      return z.NEVER
    })
}

/** `100ms`, `30s`, `5m`, `2h` or `30d`, as milliseconds. A bare number is milliseconds. Default with `.prefault()`. */
export const duration = quantity('duration', MILLISECONDS, '100ms, 30s, 5m or 7d')

/** `512kb`, `5mb` or `1gb`, as bytes. A bare number is bytes. Default with `.prefault()`. */
export const byteSize = quantity('size', BYTES, '512kb or 5mb')

/** A whole number. Digits in quotes count too, because that is how the environment gives them. */
export const count = z.preprocess(
  (input: number | string) => (typeof input === 'string' && /^\d+$/.test(input) ? Number(input) : input),
  z.number().int().nonnegative(),
)

/** A `count` of at least one. */
export const positive = count.pipe(z.number().min(1))

/** One string or a list of them, as a list. */
export const strings = z
  .union([z.string().min(1), z.array(z.string().min(1)).min(1)], { error: 'expected a string or a list of strings' })
  .transform((input) => (typeof input === 'string' ? [input] : input))

let pathBase: ((path: string) => string) | undefined

/** A path. In a config file it is relative to that file, and elsewhere to the working directory. */
export const filePath = z
  .string()
  .min(1)
  .transform((path) => pathBase?.(path) ?? path)

/** Resolves every `filePath` that `parse` meets through `resolve`. */
export function withPathBase<T>(resolve: (path: string) => string, parse: () => T): T {
  const outer = pathBase
  pathBase = resolve
  try {
    return parse()
  } finally {
    pathBase = outer
  }
}

function editDistance(a: string, b: string): number {
  let row = Array.from({ length: b.length + 1 }, (_, j) => j)
  for (let i = 0; i < a.length; i++) {
    const next = [i + 1]
    for (let j = 0; j < b.length; j++)
      next.push(Math.min(next[j]! + 1, row[j + 1]! + 1, row[j]! + (a[i] === b[j] ? 0 : 1)))
    row = next
  }
  return row[b.length]!
}

/** The fix for a name that is not known: the nearest known name, or else all of them. */
export function suggest(name: string, known: readonly string[]): string {
  const distance = (candidate: string): number => editDistance(name.toLowerCase().slice(0, 64), candidate)
  const nearest = known.toSorted((a, b) => distance(a) - distance(b))[0]
  if (nearest !== undefined && distance(nearest) <= Math.max(2, name.length / 4)) return `did you mean "${nearest}"?`
  return `use one of ${known.join(', ')}`
}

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
