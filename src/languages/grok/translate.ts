import type * as Oniguruma from 'oniguruma-to-es'
import { ConfigError, messageOf } from '../../support/errors.js'
import { lazyPackage } from '../../support/lazy.js'
import { type Group, groupOf, type Item, isCapture, someItem } from './outline.js'

const oniguruma = lazyPackage<typeof Oniguruma>('oniguruma-to-es')

/** A repeated group with a capture that some passes skip. */
export interface Loop {
  readonly body: Group
  /** The flag groups around it, outermost first. */
  readonly flags: readonly string[]
  /** The native captures that hold all of its passes, and the last one. */
  readonly all: number
  readonly last: number
}

export interface Translation {
  readonly source: string
  readonly flags: string
  /** Each capturing group's number in a native match, in the pattern's order. */
  readonly slots: ReadonlyMap<Group, number>
  readonly loops: readonly Loop[]
  /** A subroutine call is a copy of a group. What the copy captures belongs to the original. */
  readonly copies: readonly (readonly [original: number, copy: number])[]
}

function toJavaScript(source: string): ReturnType<typeof Oniguruma.toRegExpDetails> {
  try {
    // In the engines `\d`, `\s` and `\w` are ASCII.
    return oniguruma().toRegExpDetails(source, { flags: 'DSW', target: 'ES2018' })
  } catch (error) {
    throw new ConfigError(`it is not a regular expression that can be run (${messageOf(error)}); correct it`)
  }
}

/** Translation takes tens of milliseconds for an address alone. So a long part that stands alone is done once. */
const translatedParts = new Map<string, string>()
const LONG_PART = 40
/** A noncharacter, which no pattern holds. It stands on both sides of a translated part's number. */
const MARK = '\ufdd0'
const MARKED_PART = /(?:\ufdd0|\\uFDD0)(\d+)(?:\ufdd0|\\uFDD0)/g
const parts: string[] = []

function withParts(source: string): string {
  return source.replace(MARKED_PART, (_, number: string) => `(?:${parts[Number(number)]})`)
}

function markPart(source: string): string {
  let marked = translatedParts.get(source)
  if (marked === undefined) {
    const { pattern, flags, options } = toJavaScript(source)
    const standsAlone = options === undefined && flags === 'u'
    marked = standsAlone ? `${MARK}${parts.push(withParts(pattern)) - 1}${MARK}` : source
    translatedParts.set(source, marked)
  }
  return marked
}

const NAMED_REFERENCE = /^\\([kg])[<'](\D.*).$/s
const ASSERTION = /^(?:[$^]|\\[bBAzZ]|\(\?<?[=!].*)$/s
const isOptional = (repeat: string): boolean => /^(?:\?|\{0?,1\})$/.test(repeat)
const isLoop = (repeat: string): boolean => /^(?:[*+]|\{(?!0?,?1\}))/.test(repeat)
const dependsOnOthers = (item: Item): boolean =>
  isCapture(item) || (typeof item.atom === 'string' && /^\\[kgGK1-9]/.test(item.atom))

function maySkipCapture(items: readonly Item[]): boolean {
  const hasChoice = items.some(({ atom }) => atom === '|')
  return items.some((item) => {
    if (typeof item.atom === 'string' || !someItem([item], isCapture)) return false
    return hasChoice || item.repeat !== '' || maySkipCapture(item.atom.items)
  })
}

/** The item as one greedy loop, if it is only plain groups and `*` or `+` around a single atom. */
function asOneLoop(item: Item): Item | undefined {
  const { atom, repeat } = item
  if (!/^[*+]?$/.test(repeat)) return undefined
  if (typeof atom === 'string') return repeat === '' || ASSERTION.test(atom) || dependsOnOthers(item) ? undefined : item
  const inner = atom.open === '(?:' && atom.items.length === 1 ? asOneLoop(atom.items[0]!) : undefined
  return inner && { atom: inner.atom, repeat: repeat === '*' ? '*' : inner.repeat }
}

/** `%{SPACE}*` is `(?:\s*)*`. Oniguruma reads that as `\s*`, where JavaScript would take exponential time to fail. */
function withoutNestedLoop(item: Item): Item {
  const loop = typeof item.atom !== 'string' && item.repeat !== '' ? asOneLoop(item) : undefined
  return loop === undefined ? item : groupOf('(?:', [loop])
}

/** Writes an outline back as Oniguruma source in which every capture is a numbered one. */
class Printer {
  readonly numbers = new Map<Group, number>()
  readonly loops: Loop[] = []
  private count = 0

  items(items: readonly Item[], flags: readonly string[]): string {
    return items.map((item) => this.item(withoutNestedLoop(item), flags)).join('')
  }

  private item({ atom, repeat }: Item, flags: readonly string[]): string {
    if (typeof atom !== 'string' && isLoop(repeat) && maySkipCapture(atom.items)) {
      this.loops.push({ body: atom, flags, all: ++this.count, last: ++this.count })
      return `((${this.group(atom, flags)})${repeat})`
    }
    const source = typeof atom === 'string' ? this.reference(atom) : this.group(atom, flags)
    if (repeat === '') return source
    // JavaScript refuses an optional group that matches nothing, where Oniguruma takes it and keeps its captures.
    if (typeof atom !== 'string' && isOptional(repeat)) return `(?:${source}|)`
    return ASSERTION.test(source) ? `(?:${source})${repeat}` : source + repeat
  }

  private group(group: Group, flags: readonly string[]): string {
    if (group.open === '(') this.numbers.set(group, ++this.count)
    const inner = /[a-z]/.test(group.open) ? [...flags, group.open] : flags
    const body = this.items(group.items, inner)
    const isPart = body.length > LONG_PART && inner.length === 0 && !someItem(group.items, dependsOnOthers)
    return `${group.open}${isPart ? markPart(body) : body})`
  }

  private reference(atom: string): string {
    const [, kind, name] = NAMED_REFERENCE.exec(atom) ?? []
    if (name === undefined) return atom
    const numbers = [...this.numbers].flatMap(([group, number]) => (group.name === name ? number : []))
    if (numbers.length === 0) throw new ConfigError(`${atom} names no group before it; add the group`)
    return `(?:${numbers.map((number) => `\\${kind}<${number}>`).join('|')})`
  }
}

/** An outline as JavaScript source, with `\b` still in its ASCII sense. */
export function translate(items: readonly Item[]): Translation {
  const printer = new Printer()
  const { pattern, flags, options } = toJavaScript(printer.items(items, []))
  if (options?.strategy) throw new ConfigError('\\G is supported only at the start of a pattern; use \\A')
  const hidden = options?.hiddenCaptures?.toSorted((a, b) => a - b) ?? []
  const native = (number: number): number => hidden.reduce((slot, taken) => (taken <= slot ? slot + 1 : slot), number)
  return {
    source: withParts(pattern),
    flags,
    slots: new Map([...printer.numbers].map(([group, number]) => [group, native(number)])),
    loops: printer.loops.map((loop) => ({ ...loop, all: native(loop.all), last: native(loop.last) })),
    copies: options?.transfers?.flatMap(([to, from]) => from.map((copy) => [native(to), copy] as const)) ?? [],
  }
}
