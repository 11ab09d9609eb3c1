import { Failure, failed, quoted } from '../../record/failure.js'
import { ConfigError } from '../../support/errors.js'
import { type Translation, translateJava } from './java-translator.js'
import { matchAt } from './match-at.js'

/** Literal text, and Java group numbers. */
type ReplacementPart = string | number

/** A `java.util.regex.Pattern`, run by a native RegExp. */
export class JavaRegex {
  /** It has the `g` flag. Read its matches through `group`, because its own group numbers can differ from Java's. */
  readonly regex: RegExp
  readonly groupCount: number
  /** The only text that it matches, where it is that simple. Such a pattern needs no time budget. */
  readonly literal: string | undefined
  private anchored: RegExp | undefined = undefined

  constructor(
    readonly source: string,
    private readonly translation: Translation,
  ) {
    this.regex = new RegExp(translation.source, `g${translation.flags}`)
    this.groupCount = translation.groups.length - 1
    this.literal = translation.literal
  }

  /** Whether it matches anywhere. */
  test(text: string): boolean {
    this.regex.lastIndex = 0
    return this.regex.test(text)
  }

  /** `Matcher.find(from)`. */
  find(text: string, from = 0): RegExpExecArray | null {
    return matchAt(this.regex, text, from)
  }

  /** `Matcher.find()` after an earlier match. It steps past an empty one. */
  findNext(text: string, previous: RegExpExecArray): RegExpExecArray | null {
    const step = previous[0].length || ((text.codePointAt(previous.index) ?? 0) > 0xffff ? 2 : 1)
    return this.find(text, previous.index + step)
  }

  /** `Matcher.matches()`: a match of the whole text. */
  matchWhole(text: string): RegExpExecArray | null {
    this.anchored ??= new RegExp(`^(?:${this.translation.source})$`, this.translation.flags)
    return this.anchored.exec(text)
  }

  /** Where a Java group is in a native match. `undefined` where the pattern has no such group. */
  groupIndex(group: number | string): number | undefined {
    return this.translation.groups[typeof group === 'string' ? (this.translation.names.get(group) ?? -1) : group]
  }

  /** `Matcher.group`: `null` where the group took no part, and `undefined` where the pattern has no such group. */
  group(match: RegExpExecArray, group: number | string): string | null | undefined {
    const index = this.groupIndex(group)
    return index === undefined ? undefined : (match[index] ?? null)
  }

  /** `Pattern.split`. A positive limit caps the pieces, zero drops trailing empty ones, and a negative one keeps all. */
  split(text: string, limit = 0): string[] {
    const pieces = this.literal !== undefined && limit <= 0 ? text.split(this.literal) : this.pieces(text, limit)
    if (limit === 0 && pieces.length > 1) while (pieces.at(-1) === '') pieces.pop()
    return pieces
  }

  private pieces(text: string, limit: number): string[] {
    const pieces: string[] = []
    let start = 0
    for (let match = this.find(text); match !== null && pieces.length !== limit - 1; ) {
      const end = match.index + match[0].length
      if (end > 0) pieces.push(text.slice(start, match.index))
      start = end
      match = this.findNext(text, match)
    }
    pieces.push(text.slice(start))
    return pieces
  }

  /** `Matcher.replaceAll`, with the replacement read once. As in Java, a bad one fails only where there is a match. */
  replacer(replacement: string, all = true): (text: string) => string | Failure {
    const parts = this.replacementParts(replacement)
    if (parts instanceof Failure) return (text) => (this.test(text) ? failed(parts.code, parts.message) : text)
    const regex = all ? this.regex : new RegExp(this.translation.source, this.translation.flags)
    const native = parts
      .map((part) => {
        if (typeof part === 'string') return part.replaceAll('$', '$$$$')
        return part === 0 ? '$&' : `$${String(part).padStart(2, '0')}`
      })
      .join('')
    if (parts.every((part) => typeof part === 'string' || part < 100)) return (text) => text.replace(regex, native)
    return (text) =>
      text.replace(regex, (...match: string[]) =>
        parts.map((part) => (typeof part === 'string' ? part : match[part])).join(''),
      )
  }

  replaceAll(text: string, replacement: string): string | Failure {
    return this.replacer(replacement)(text)
  }

  replaceFirst(text: string, replacement: string): string | Failure {
    return this.replacer(replacement, false)(text)
  }

  private replacementParts(replacement: string): ReplacementPart[] | Failure {
    const parts: ReplacementPart[] = []
    for (const [token, escaped, name, digits] of replacement.matchAll(/\\(.)|\$\{(\w+)\}|\$(\d+)|[^\\$]+|./gs)) {
      if (name === undefined && digits === undefined && token !== '$' && token !== '\\') {
        parts.push(escaped ?? token)
        continue
      }
      // Java takes as many digits as still name a group.
      let length = 1
      while (digits !== undefined && length < digits.length && Number(digits.slice(0, length + 1)) <= this.groupCount)
        length++
      const index = this.groupIndex(name ?? Number(digits?.slice(0, length)))
      if (index === undefined)
        return failed('InvalidReplacement', `${quoted(token)} in the replacement names no group of the pattern`)
      parts.push(index, digits?.slice(length) ?? '')
    }
    return parts
  }
}

/**
 * Compiles a Java pattern, or refuses it with a `ConfigError`. `flags` holds the letters that Java writes in `(?…)`,
 * which Painless also puts after a regex literal, and `l` for a literal pattern.
 */
export function javaRegex(source: string, flags = ''): JavaRegex {
  const unknown = /[^idlmsuxU]/.exec(flags)?.[0]
  if (unknown !== undefined) throw new ConfigError(`the regular expression flag ${unknown} is not supported; remove it`)
  return new JavaRegex(source, translateJava(source, flags))
}
