import { Hints } from './hints.js'

/** Where a secret starts and ends in a text. */
export type Span = [start: number, end: number]

/** Parts of the names of fields that hold secrets. */
const SECRET_NAMES = [
  'pass(?:word|wd|phrase|code)',
  '(?<![a-z])(?:pass|pwd|pin|cvv2?|cvc|auth|otp)(?![a-z])',
  'secret',
  'token',
  '(?:api|access|private|signing|license|account)[_. -]?key',
  'authorization',
  'credential',
  'cookie',
  'session[_-]?(?:id|key)',
  'card[_ -]?(?:number|num|no)',
]

/** What follows a name up to its value, in JSON (escaped too), XML, headers, query strings and `key=value` lines. */
const ASSIGNMENT = String.raw`[\w-]{0,24}(?:\\{0,3}["'])?\s{0,8}(?:=>|[:=>]|%3D)\s{0,8}`

/**
 * A value may lack its closing mark, because text is often cut short. So none of these can fail after a long scan.
 * One that opens with a double quote or a bracket is followed to its end by `endOfValue`.
 */
const VALUE = [
  String.raw`\\"((?:[^\\]|\\[^"]){0,4096})`,
  "'([^']*)",
  '["[{]',
  String.raw`(?<="\s{0,8}:\s{0,8})(-?\d[\d.e+-]{0,64}|true|false|null|«redacted»)(?=\s{0,64}[,}\]])`,
  String.raw`((?:(?:bearer|basic|digest|apikey|token) )?[^\s&|"<]*[^\s&|"<\]])`,
].join('|')

/** Secrets that their own shape gives away. Where there is a group, only that part is secret. */
const SHAPES = [
  /\b(?:bearer|apikey) +([\w.~+/=-]{8,})/dgi,
  /\bBasic +((?=[a-z]{0,64}[A-Z0-9][a-z]{0,64}[A-Z0-9])[A-Za-z0-9+/]{8,}=*)/dg,
  /:\/\/[^\s:/@]{0,128}:([^\s/]{1,256})@/dg,
  /(?<![\w-])eyJ[\w-]{8,}(?:\.[\w-]*){0,4}/dg,
  /\b(?:AKIA|ASIA)[A-Z0-9]{16}/dg,
  /\b(?:gh[pousr]_|github_pat_|glpat-|xox[abeprs]-|[sr]k_(?:live|test)_|whsec_|npm_|sk-|AIza)[\w-]{10,}/dg,
  /PRIVATE KEY-----((?:[\w\s+/=:,\\]|-(?!-)){1,16384})/dg,
  /\bcookie: *([^\r\n"]+)/dgi,
]

/** Every built-in secret but a card number holds one of these. Most text holds none, and costs only one scan. */
const HINTS = `pass pwd pin cvv cvc auth otp secr token key cred cookie sessi card bear basic :// eyj akia asia
  ghp_ gho_ ghu_ ghs_ ghr_ github_ glpa xox k_liv k_te whs npm_ sk- aiza`.split(/\s+/)

const DIGIT_GROUP = /\d+/g

function passesLuhn(digits: string): boolean {
  let sum = 0
  for (let i = 0; i < digits.length; i++) {
    const digit = digits.charCodeAt(digits.length - 1 - i) - 0x30
    sum += i % 2 === 0 ? digit : digit * 2 - (digit > 4 ? 9 : 0)
  }
  return sum % 10 === 0
}

/** Tries each run of whole digit groups, because a card number often stands next to its expiry date or an amount. */
function findCards(text: string, found: Span[]): void {
  let recent: RegExpExecArray[] = []
  for (const group of text.matchAll(DIGIT_GROUP)) {
    const last = recent.at(-1)
    const joined = last && last.index + last[0].length + 1 === group.index && ' -'.includes(text[group.index - 1]!)
    recent = joined ? [...recent.slice(-4), group] : [group]
    let digits = ''
    for (const first of recent.toReversed()) {
      digits = first[0] + digits
      if (digits.length > 19) break
      if (first[0].length >= 4 && /^[2-6]\d{12}/.test(digits) && passesLuhn(digits))
        found.push([first.index, group.index + group[0].length])
    }
  }
}

function findMatches(pattern: RegExp, text: string, found: Span[]): void {
  for (const { indices } of text.matchAll(pattern)) found.push(indices!.findLast((span) => span !== undefined)!)
}

/** Where the string, list or object that opens at `opening` closes, or else the end of the text. */
function endOfValue(text: string, opening: number): number {
  let depth = 0
  let isInString = false
  for (let at = opening; at < text.length; at++) {
    const character = text[at]
    if (character === '\\') at++
    else if (character === '"') isInString = !isInString
    else if (isInString) continue
    else if (character === '{' || character === '[') depth++
    else if (character === '}' || character === ']') depth--
    if (depth === 0 && !isInString) return at
  }
  return text.length
}

function findAssigned(pattern: RegExp, text: string, found: Span[]): void {
  pattern.lastIndex = 0
  for (let match = pattern.exec(text); match !== null; match = pattern.exec(text)) {
    const start = pattern.lastIndex
    const span = match.indices!.slice(1).find((group) => group !== undefined) ?? [start, endOfValue(text, start - 1)]
    found.push(span)
    pattern.lastIndex = Math.max(start, span[1])
  }
}

/** Finds credentials, tokens and card numbers, in time that is linear in the text. */
export class SecretFinder {
  readonly hints: Hints
  private readonly hint: RegExp
  private readonly assignment: RegExp
  private readonly mention: RegExp
  private readonly ownNames: string[]

  constructor(fields: readonly string[]) {
    const leaves = fields.map((name) => name.replace(/^.*\.(?=.)/, ''))
    const own = leaves.map((name) => name.replace(/[^\w]/g, '\\$&'))
    const names = [...SECRET_NAMES, ...own].join('|')
    this.ownNames = leaves.map((name) => name.toLowerCase())
    this.hints = new Hints([...HINTS, ...leaves])
    this.hint = new RegExp([...HINTS, ...own, String.raw`\d{4}[\d -]{9}`].join('|'), 'i')
    this.assignment = new RegExp(`(?:${names})${ASSIGNMENT}(?:${VALUE})`, 'dgi')
    this.mention = new RegExp(String.raw`(?:${names})[\w-]{0,24}\]`, 'i')
  }

  /** Whether one of the user's names is part of the field's name, or of the name of a field that holds it. */
  isOwnField(path: string): boolean {
    return this.ownNames.some((name) => path.toLowerCase().includes(name))
  }

  mayHoldSecrets(text: string): boolean {
    return this.hint.test(text)
  }

  find(text: string, found: Span[]): void {
    findAssigned(this.assignment, text, found)
    for (const shape of SHAPES) findMatches(shape, text, found)
    findCards(text, found)
  }

  /** An error about a field such as `[password]` goes on to quote its value. */
  findQuotedValues(message: string, found: Span[]): void {
    const mention = this.mention.exec(message)
    if (mention === null) return
    const from = mention.index + mention[0].length
    for (const value of message.slice(from).matchAll(/(?<!type )\[([^\]]*)|(?<!\w)'(.*?)(?:'(?!\w)|$)|"([^"]*)"?/dgs)) {
      const [start, end] = value.indices!.findLast((span) => span !== undefined)!
      found.push([from + start, from + end])
    }
  }
}
