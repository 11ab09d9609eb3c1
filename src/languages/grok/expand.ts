import { ConfigError } from '../../support/errors.js'
import { suggest } from '../../support/suggest.js'

export type Definitions = ReadonlyMap<string, string>

/** `%{NAME}`, `%{NAME:field}` or `%{NAME:field:type}`. The engines read an inline `=definition` and ignore it. */
const REFERENCE = /%\{(([\w[\\\]^`]+)(:[\p{L}\p{M}\p{Nd}@[\]_:.-]+)?)(?:=[^{}]+)?\}/gu

/** The longest real patterns are a twentieth of this. Definitions that double at each level pass it at once. */
const MAX_LENGTH = 500_000
const MAX_DEPTH = 100

function unknownPattern(name: string, definitions: Definitions): ConfigError {
  const hint = suggest(
    name,
    [...definitions.keys()].map((known) => known.toLowerCase()),
  )
  const nearest = /^did you mean "(.*)"/.exec(hint)?.[1]?.toUpperCase()
  const fix = nearest === undefined ? 'add it to pattern_definitions' : `did you mean "${nearest}"?`
  return new ConfigError(`there is no grok pattern named ${name}; ${fix}`)
}

/** Replaces each reference with its definition, in a group that is named where the reference names a field. */
export function expand(pattern: string, definitions: Definitions, callers: readonly string[] = []): string {
  let length = pattern.length
  return pattern.replace(REFERENCE, (_, whole: string, name: string, target: string | undefined) => {
    const definition = definitions.get(name)
    if (definition === undefined) throw unknownPattern(name, definitions)
    const path = [...callers, name]
    if (callers.includes(name))
      throw new ConfigError(`grok patterns refer to each other in a cycle: ${path.join(' -> ')}; remove one reference`)
    const body = path.length > MAX_DEPTH ? undefined : expand(definition, definitions, path)
    length += body?.length ?? Number.POSITIVE_INFINITY
    if (length > MAX_LENGTH) throw new ConfigError(`the grok pattern ${path[0]} is too large or too deep; simplify it`)
    return target === undefined ? `(?:${body})` : `(?<${whole}>${body})`
  })
}
