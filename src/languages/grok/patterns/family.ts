/**
 * Pattern definitions by name, in both editions: the legacy one, and the one whose fields follow ECS.
 *
 * `%{INT:port|source.port:int}` captures under the first name in the legacy edition and under the second in ECS, and
 * an empty side captures nothing. Where the editions differ in more than names, a definition gives each.
 */
export type Family = Readonly<Record<string, string | { readonly legacy?: string; readonly ecs?: string }>>

export const raw = String.raw

export function anyOf(...choices: readonly string[]): string {
  return `(?:${choices.join('|')})`
}

export function optional(part: string): string {
  return `(?:${part})?`
}

/** A value that a log writes as a dash, or as another mark, when there is none. */
export function orNone(part: string, mark = '-'): string {
  return anyOf(mark, part)
}

/** A definition that has one shape in both editions, with small differences inside it. */
export function editions(build: (ecs: boolean) => string): { legacy: string; ecs: string } {
  return { legacy: build(false), ecs: build(true) }
}

/** Columns of one kind, from their names with spaces between them. */
export function columns(pattern: string, names: string): string[] {
  return names.split(' ').map((name) => `%{${pattern}:${name}}`)
}

/** A family whose editions differ throughout, from a function that gives either. */
export function familyEditions(build: (ecs: boolean) => Readonly<Record<string, string>>): Family {
  const legacy = build(false)
  const ecs = build(true)
  return Object.fromEntries(
    Object.keys({ ...legacy, ...ecs }).map((name) => [name, { legacy: legacy[name], ecs: ecs[name] }]),
  )
}

export function onlyIn(edition: 'legacy' | 'ecs', definitions: Readonly<Record<string, string>>): Family {
  return familyEditions((ecs) => (ecs === (edition === 'ecs') ? definitions : {}))
}
