/** What one character may be, as JavaScript source for the `u` flag. */
export interface CharacterSet {
  /** What would stand between the brackets of a class. */
  readonly members: string
  /** Expressions for one character each, which no class can hold. */
  readonly others: readonly string[]
}

export function members(source: string): CharacterSet {
  return { members: source, others: [] }
}

export function union(sets: readonly CharacterSet[]): CharacterSet {
  return { members: sets.map((set) => set.members).join(''), others: sets.flatMap((set) => set.others) }
}

export function setSource(set: CharacterSet): string {
  if (set.others.length === 0) return `[${set.members}]`
  const choices = set.members === '' ? set.others : [`[${set.members}]`, ...set.others]
  // The choices may overlap, and a look-ahead keeps a repeat from trying each of them again.
  return choices.length === 1 ? choices[0]! : `(?:(?=${choices.join('|')})[^])`
}

export function complement(set: CharacterSet): CharacterSet {
  return { members: '', others: [set.others.length === 0 ? `[^${set.members}]` : `(?:(?!${setSource(set)})[^])`] }
}

export function intersection(left: CharacterSet, right: CharacterSet): CharacterSet {
  return { members: '', others: [`(?:(?=${setSource(left)})${setSource(right)})`] }
}

/** A code point as source that means the same inside a class and outside one. */
export function escapeCodePoint(code: number): string {
  const character = String.fromCodePoint(code)
  return /\w/.test(character) ? character : `\\u{${code.toString(16)}}`
}

const LAST_CASED_LETTER = 0x1e943

/** The letters outside a range that differ only in case from one inside it. */
export function otherCases(first: number, last: number, beyondAscii: boolean): string {
  let found = ''
  for (let code = first; code <= Math.min(last, beyondAscii ? LAST_CASED_LETTER : 0x7f); code++) {
    const letter = String.fromCodePoint(code)
    for (const variant of [letter.toLowerCase(), letter.toUpperCase()]) {
      const other = variant.codePointAt(0)!
      if ((other < first || other > last) && [...variant].length === 1) found += escapeCodePoint(other)
    }
  }
  return found
}

const UNICODE_WORD = '\\p{Alphabetic}\\p{M}\\p{Nd}\\p{Pc}\\u200c\\u200d'
const UNICODE_GRAPH = '\\p{L}\\p{M}\\p{N}\\p{P}\\p{S}\\p{Cf}\\p{Co}'

/** Each class as it is by default, and under `(?U)`. */
const POSIX_CLASSES = new Map<string, readonly [ascii: string, unicode: string]>([
  ['Lower', ['a-z', '\\p{Lowercase}']],
  ['Upper', ['A-Z', '\\p{Uppercase}']],
  ['ASCII', ['\\x00-\\x7f', '\\x00-\\x7f']],
  ['Alpha', ['a-zA-Z', '\\p{Alphabetic}']],
  ['Digit', ['0-9', '\\p{Nd}']],
  ['Alnum', ['a-zA-Z0-9', '\\p{Alphabetic}\\p{Nd}']],
  ['Punct', ['\\x21-\\x2f\\x3a-\\x40\\x5b-\\x60\\x7b-\\x7e', '\\p{P}']],
  ['Graph', ['\\x21-\\x7e', UNICODE_GRAPH]],
  ['Print', ['\\x20-\\x7e', `${UNICODE_GRAPH}\\p{Zs}`]],
  ['Blank', [' \\t', '\\p{Zs}\\t']],
  ['Cntrl', ['\\x00-\\x1f\\x7f', '\\p{Cc}']],
  ['XDigit', ['0-9a-fA-F', '\\p{Nd}\\p{Hex_Digit}']],
  ['Space', [' \\t-\\r', '\\p{White_Space}']],
  ['Word', ['\\w', UNICODE_WORD]],
])

const NAMED_CLASSES = new Map([
  ['javaLowerCase', '\\p{Lowercase}'],
  ['javaUpperCase', '\\p{Uppercase}'],
  ['javaLetter', '\\p{L}'],
  ['javaDigit', '\\p{Nd}'],
  ['javaLetterOrDigit', '\\p{L}\\p{Nd}'],
  ['javaAlphabetic', '\\p{Alphabetic}'],
  ['javaSpaceChar', '\\p{Z}'],
  ['javaISOControl', '\\p{Cc}'],
  ['javaWhitespace', '\\t-\\r\\x1c-\\x20\\u1680\\u2000-\\u2006\\u2008-\\u200a\\u2028\\u2029\\u205f\\u3000'],
  ['IsWhiteSpace', '\\p{White_Space}'],
  ['IsHexDigit', '\\p{Hex_Digit}'],
  ['InBasicLatin', '\\x00-\\x7f'],
  ['InLatin-1Supplement', '\\x80-\\xff'],
  ['InCombiningDiacriticalMarks', '\\u0300-\\u036f'],
  ['InGreek', '\\u0370-\\u03ff'],
  ['InCyrillic', '\\u0400-\\u04ff'],
  ['InCJKUnifiedIdeographs', '\\u4e00-\\u9fff'],
  ['L1', '\\x00-\\xff'],
  ['LD', '\\p{L}\\p{Nd}'],
  ['all', '\\s\\S'],
])

function isProperty(source: string): boolean {
  try {
    return new RegExp(source, 'u').unicode
  } catch {
    return false
  }
}

/** The members of Java's `\p{name}`, or `undefined` where there is no such class. */
export function namedClass(name: string, unicode: boolean): string | undefined {
  const bare = name.replace(/^(?:Is|(?:gc|general_category|sc|script)=)/, '')
  const known = NAMED_CLASSES.get(name) ?? POSIX_CLASSES.get(bare)?.[unicode || bare !== name ? 1 : 0]
  if (known !== undefined || !/^\w+$/.test(bare)) return known
  const titled = bare.toLowerCase().replace(/(?<=^|_)[a-z]/g, (letter) => letter.toUpperCase())
  return [bare, titled, `Script=${titled}`].map((property) => `\\p{${property}}`).find(isProperty)
}
