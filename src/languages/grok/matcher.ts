import { type Group, groupOf, type Item, textItem } from './outline.js'
import { type Loop, type Translation, translate } from './translate.js'

const WORD = '[\\p{Alphabetic}\\p{M}\\p{Nd}\\p{Pc}]'
const BOUNDARY = `(?<=${WORD})(?!${WORD})|(?<!${WORD})(?=${WORD})`
/** A boundary next to an ASCII word character needs to look one way only, which is far quicker to compile. */
const BOUNDARY_BEFORE_WORD = /^\\b(?:\\[wd]|\[(?:[01]-9|A-Z|a-z)+\])(?![*?{])/

function withUnicodeBoundaries(source: string): string {
  return source.replace(/\\./g, (token, at: number) => {
    if (token === '\\B') return `(?!${BOUNDARY})`
    if (token !== '\\b') return token
    return BOUNDARY_BEFORE_WORD.test(source.slice(at, at + 32)) ? `(?<!${WORD})` : `(?:${BOUNDARY})`
  })
}

/** V8 tries a pattern that starts with a plain `^` at one place only. */
function forOneLine(source: string): string {
  return source.replaceAll('(?<=^|\\n(?!$))', '^').replaceAll('(?<![^\\n])', '^').replaceAll('(?=$|\\n)', '$')
}

function withoutCaptures(item: Item): Item {
  if (typeof item.atom === 'string') return item
  const { open, items } = item.atom
  return { atom: { open: open === '(' ? '(?:' : open, items: items.map(withoutCaptures) }, repeat: item.repeat }
}

/** JavaScript clears a repeated group's captures on each pass, and Oniguruma keeps them. This walks the passes again. */
class LoopMemory {
  private readonly pass: Matcher
  private readonly passThatLeadsToEnd: Matcher

  constructor(private readonly loop: Loop) {
    const body = loop.flags.reduceRight(
      (item, open) => groupOf(open, [item]),
      groupOf('(?:', [{ atom: loop.body, repeat: '' }]),
    )
    const rest = groupOf('(?=', [{ ...withoutCaptures(body), repeat: '*' }, textItem('\\z')])
    this.pass = new Matcher([body], 'y')
    this.passThatLeadsToEnd = new Matcher([body, rest], 'y')
  }

  restore(text: string, match: RegExpExecArray, slots: ReadonlyMap<Group, number>): void {
    const last = match.indices![this.loop.last]
    if (last === undefined) return
    const [start, end] = match.indices![this.loop.all]!
    const earlier =
      this.walk(this.pass, text, start, last[0]) ??
      this.walk(this.passThatLeadsToEnd, text.slice(0, end), start, last[0])
    for (const [group, value] of earlier ?? []) match[slots.get(group)!] ??= value
  }

  private walk(matcher: Matcher, text: string, start: number, end: number): Map<Group, string> | undefined {
    const captured = new Map<Group, string>()
    let at = start
    while (at < end) {
      const pass = matcher.exec(text, at)
      if (pass === null || pass[0] === '') return undefined
      for (const [group, slot] of matcher.slots) if (pass[slot] !== undefined) captured.set(group, pass[slot])
      at += pass[0].length
    }
    return at === end ? captured : undefined
  }
}

/** V8 compiles straight to machine code for a long text. Its usual first step, to bytecode, takes several times longer. */
function compileToMachineCode(regex: RegExp, sample: string): void {
  const long = sample.padEnd(1024)
  regex.lastIndex = long.length
  regex.test(long)
}

const NOT_ASCII = 1
const SEVERAL_LINES = 2

/** Runs an Oniguruma expression as the engines do, on the simplest native RegExp that is right for each text. */
export class Matcher {
  readonly slots: ReadonlyMap<Group, number>
  private readonly translation: Translation
  private readonly memories: readonly LoopMemory[]
  private readonly variants: (RegExp | undefined)[] = [undefined, undefined, undefined, undefined]
  private readonly needsRepair: boolean
  private lastText = ''
  private lastKind = 0

  /** With `g` it steps through a text, and with `y` it matches only at the given place. */
  constructor(
    items: readonly Item[],
    private readonly mode: '' | 'g' | 'y' = '',
  ) {
    this.translation = translate(items)
    this.slots = this.translation.slots
    this.memories = this.translation.loops.map((loop) => new LoopMemory(loop))
    this.needsRepair = this.memories.length + this.translation.copies.length > 0
  }

  exec(text: string, from = 0): RegExpExecArray | null {
    // A caller that steps through one text must not pay for all of it at each step.
    if (from === 0 || text !== this.lastText) {
      this.lastKind =
        (Buffer.byteLength(text) === text.length ? 0 : NOT_ASCII) | (text.includes('\n') ? SEVERAL_LINES : 0)
      if (this.mode !== '') this.lastText = text
    }
    const regex = this.variants[this.lastKind] ?? this.compile(this.lastKind, text)
    regex.lastIndex = from
    const match = regex.exec(text)
    if (this.needsRepair && match !== null) this.repair(text, match)
    return match
  }

  private compile(kind: number, text: string): RegExp {
    let { source, flags } = this.translation
    if (!(kind & SEVERAL_LINES)) source = forOneLine(source)
    if (kind & NOT_ASCII) source = withUnicodeBoundaries(source)
    else if (!/\\[pPu]\{|[\u{10000}-\u{10ffff}]/u.test(source)) flags = flags.replace('u', '')
    if (!flags.includes('y')) flags += this.mode === 'y' ? 'y' : 'g'
    const regex = new RegExp(source, this.memories.length > 0 ? `${flags}d` : flags)
    this.variants[kind] = regex
    compileToMachineCode(regex, text)
    return regex
  }

  private repair(text: string, match: RegExpExecArray): void {
    for (const [original, copy] of this.translation.copies) match[original] = match[copy] ?? match[original]!
    for (const memory of this.memories.toReversed()) memory.restore(text, match, this.slots)
  }
}
