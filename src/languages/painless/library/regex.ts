import { Failure } from '../../../record/failure.js'
import type { Value } from '../../../record/value.js'
import { type JavaRegex, javaRegex } from '../../regex/java.js'
import { allocate, checkTextLength, step } from '../runtime/budget.js'
import { asInt, asString, cannotCast } from '../runtime/casts.js'
import { checkIndex, illegalArgument, JavaException } from '../runtime/exceptions.js'
import { JavaArray, JavaObject, ValueObject } from '../runtime/objects.js'
import { instanceOf, type JavaClass, methods, statics } from './declare.js'
import { Stream } from './stream.js'

export class Pattern extends ValueObject {
  readonly className = 'Pattern'
  readonly regex: JavaRegex

  constructor(source: string, flags: string) {
    super()
    this.regex = javaRegex(source, flags)
  }

  override toString(): string {
    return this.regex.source
  }
}

export class Matcher extends JavaObject {
  readonly className = 'Matcher'
  /** `undefined` where `find` starts from the beginning, and `null` once it has found no more. */
  match: RegExpExecArray | null | undefined = undefined
  /** Whether the match had to cover the whole text. */
  isWhole = false

  constructor(
    readonly pattern: Pattern,
    readonly text: string,
  ) {
    super()
  }

  record(match: RegExpExecArray | null | undefined, isWhole = false): boolean {
    this.match = match
    this.isWhole = isWhole
    return match !== null && match !== undefined
  }

  find(): boolean {
    const { match, text } = this
    const { regex } = this.pattern
    if (match === null) return false
    return this.record(match ? regex.findNext(text, match) : regex.find(text))
  }

  private found(): RegExpExecArray {
    if (!this.match) throw new JavaException('IllegalStateException', 'No match found')
    return this.match
  }

  group(group: number | string): string | null {
    const text = this.pattern.regex.group(this.found(), group)
    if (text !== undefined) return text
    throw typeof group === 'string'
      ? illegalArgument(`no group is named [${group}]`)
      : new JavaException('IndexOutOfBoundsException', `no group [${group}]`)
  }

  /** A group's start and end. Tracking them slows every match, so this one is run again. */
  span(group: number): readonly [number, number] {
    const match = this.found()
    if (group === 0) return [match.index, match.index + match[0].length]
    if (this.group(group) === null) return [-1, -1]
    const { regex } = this.pattern
    const { source, flags } = regex.regex
    const tracking = new RegExp(this.isWhole ? `(?:${source})$` : source, `${flags}d`)
    tracking.lastIndex = match.index
    return tracking.exec(this.text)!.indices![regex.groupIndex(group)!]!
  }
}

function regexOf(pattern: Value): JavaRegex {
  if (pattern instanceof Pattern) return pattern.regex
  throw cannotCast(pattern, 'Pattern')
}

export function findsPattern(text: Value, pattern: Value): boolean {
  return regexOf(pattern).test(asString(text))
}

export function matchesPattern(text: Value, pattern: Value): boolean {
  return regexOf(pattern).matchWhole(asString(text)) !== null
}

/** Replaces matches with what `replacement` makes of each. */
export function replaceMatches(matcher: Matcher, all: boolean, replacement: (matcher: Matcher) => Value): string {
  let result = ''
  let copied = 0
  while (matcher.find()) {
    step()
    const [start, end] = matcher.span(0)
    result += matcher.text.slice(copied, start) + asString(replacement(matcher))
    checkTextLength(result.length)
    copied = end
    if (!all) break
  }
  return result + matcher.text.slice(copied)
}

const SMALL_REPLACEMENT = 2 ** 20

function replace({ pattern, text }: Matcher, replacement: string, all: boolean): string {
  if (!/[$\\]/.test(replacement)) return replaceMatches(new Matcher(pattern, text), all, () => replacement)
  // V8 gathers the pieces for every match before the result's length can be checked.
  if (all && text.length * replacement.length > SMALL_REPLACEMENT)
    for (const matcher = new Matcher(pattern, text); matcher.find(); ) allocate(64 + replacement.length)
  const result = pattern.regex.replacer(replacement, all)(text)
  if (result instanceof Failure) throw illegalArgument(result.message)
  checkTextLength(result.length)
  allocate(result.length)
  return result
}

export function regexClasses(): JavaClass[] {
  return [
    {
      name: 'Pattern',
      test: instanceOf(Pattern),
      methods: methods<Pattern>()({
        'matcher(String):Matcher': (pattern, text) => new Matcher(pattern, text),
        'pattern():String': ({ regex }) => regex.source,
        'split(String):String[]': ({ regex }, text) => new JavaArray('String[]', regex.split(text)),
        'split(String,int):String[]': ({ regex }, text, limit) => new JavaArray('String[]', regex.split(text, limit)),
        'splitAsStream(String):Stream': ({ regex }, text) => new Stream(regex.split(text)),
      }),
      statics: statics({ 'quote(String):String': (text) => `\\Q${text.replaceAll('\\E', '\\E\\\\E\\Q')}\\E` }),
    },
    {
      name: 'Matcher',
      test: instanceOf(Matcher),
      methods: methods<Matcher>()({
        'find():boolean': (matcher) => matcher.find(),
        'find(int):boolean': (matcher, from) =>
          matcher.record(matcher.pattern.regex.find(matcher.text, checkIndex(from, matcher.text.length + 1))),
        'matches():boolean': (matcher) =>
          matcher.record(matcher.pattern.regex.matchWhole(matcher.text) ?? undefined, true),
        'lookingAt():boolean': (matcher) => {
          const match = matcher.pattern.regex.find(matcher.text)
          return matcher.record(match?.index === 0 ? match : undefined)
        },
        'group():String': (matcher) => matcher.group(0),
        'group(def):String': (matcher, group) => matcher.group(typeof group === 'string' ? group : asInt(group)),
        'namedGroup(String):String': (matcher, name) => matcher.group(name),
        'groupCount():int': ({ pattern }) => pattern.regex.groupCount,
        'start():int': (matcher) => matcher.span(0)[0],
        'start(int):int': (matcher, group) => matcher.span(group)[0],
        'end():int': (matcher) => matcher.span(0)[1],
        'end(int):int': (matcher, group) => matcher.span(group)[1],
        'pattern():Pattern': ({ pattern }) => pattern,
        'replaceAll(String):String': (matcher, replacement) => replace(matcher, replacement, true),
        'replaceFirst(String):String': (matcher, replacement) => replace(matcher, replacement, false),
        'reset():Matcher': (matcher) => {
          matcher.match = undefined
          return matcher
        },
      }),
      statics: statics({ 'quoteReplacement(String):String': (text) => text.replace(/[\\$]/g, '\\$&') }),
    },
  ]
}
