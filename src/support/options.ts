/** The kinds of value that options take. */
import { z } from 'zod'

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

/** A `duration` that a timer can enforce. */
export const timeLimit = duration.refine((millis) => millis >= 1 && millis <= 86_400_000, 'expected from 1ms to 1d')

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
