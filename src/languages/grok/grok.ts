import { ConfigError, under } from '../../support/errors.js'
import { type Definitions, expand } from './expand.js'
import { Matcher } from './matcher.js'
import { type Group, groupOf, type Item, outline, textItem } from './outline.js'
import { standardPatterns } from './patterns/index.js'

/** The groups that share one name, such as `INT:status:int`. */
export interface Capture {
  readonly field: string
  readonly type: string | undefined
  /** Their numbers in a match. */
  readonly slots: readonly number[]
}

export interface Grok {
  readonly matcher: Matcher
  readonly captures: readonly Capture[]
  /** With `trace`, for each pattern, a slot that is filled where that pattern is the one that matched. */
  readonly patternSlots: readonly number[]
}

/** The standard patterns with a processor's own. Its own are checked even where unused, as the engines check them. */
export function grokDefinitions(own: Readonly<Record<string, string>>, ecs: boolean): Definitions {
  const names = Object.keys(own)
  if (names.length === 0) return standardPatterns(ecs)
  const definitions = new Map([...standardPatterns(ecs), ...Object.entries(own)])
  // Only cycles are looked for: Elasticsearch lets an unused definition refer to a name that does not exist.
  const referred = Object.values(own).flatMap((pattern) => pattern.match(/(?<=%\{)\w+/g) ?? [])
  const othersEmptied = new Map([...referred.map((name) => [name, ''] as const), ...Object.entries(own)])
  for (const name of names) under([name], () => expand(own[name]!, othersEmptied, [name]))
  return definitions
}

function capturesOf(matcher: Matcher): Capture[] {
  const byName = new Map<string, number[]>()
  for (const [{ name }, slot] of matcher.slots) {
    if (name !== undefined) byName.set(name, [...(byName.get(name) ?? []), slot])
  }
  return [...byName].map(([name, slots]) => {
    const parts = name.replace(/:+$/, '').split(':')
    return { field: parts[1] ?? parts[0]!, type: parts.length === 3 ? parts[2] : undefined, slots }
  })
}

function startsWithAnything(items: readonly Item[]): boolean {
  const first = items[0]
  if (first === undefined || items.some(({ atom }) => atom === '|')) return false
  if (typeof first.atom === 'string') return first.atom === '.' && /^[*+]\??$/.test(first.repeat)
  return first.repeat === '' && /^\((?:\?[im]*:)?$/.test(first.atom.open) && startsWithAnything(first.atom.items)
}

/** A pattern that starts with `.*` and fails at the start of a line fails all along it. Trying would be quadratic. */
function searchOutline(source: string): Item[] {
  const items = outline(source)
  return startsWithAnything(items) && !/\\[k1-9]/.test(source) ? [textItem('(?<![^\\n])'), ...items] : items
}

function alternatives(choices: readonly Item[]): Item[] {
  return choices.flatMap((choice, i) => (i === 0 ? [choice] : [textItem('|'), choice]))
}

/** Several patterns are one expression, as in the engines: the leftmost match wins, and then the earliest pattern. */
export function compileGrok(patterns: readonly string[], definitions: Definitions, trace = false): Grok {
  const outlines = patterns.map((pattern, i) => under([i], () => searchOutline(expand(pattern, definitions))))
  const choices = outlines.map((items) => groupOf(trace ? '(' : '(?:', items))
  try {
    const matcher = new Matcher(alternatives(choices))
    const patternSlots = trace ? choices.map(({ atom }) => matcher.slots.get(atom as Group)!) : []
    return { matcher, captures: capturesOf(matcher), patternSlots }
  } catch (error) {
    // Compiling them one by one finds the pattern to blame.
    if (error instanceof ConfigError) for (const [i, items] of outlines.entries()) under([i], () => new Matcher(items))
    throw error
  }
}

/** One pattern, for finding each of its matches in a text. */
export function compileGrokSearch(pattern: string, definitions: Definitions): Omit<Grok, 'patternSlots'> {
  const matcher = new Matcher(outline(expand(pattern, definitions)), 'g')
  return { matcher, captures: capturesOf(matcher) }
}
