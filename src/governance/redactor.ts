import { finishesWithin } from '../support/interrupt.js'
import { type Governance, userPattern } from './options.js'
import { SecretFinder, type Span } from './secrets.js'

/** What stands in for a secret. A correction that holds it is refused. */
export const REDACTED = '«redacted»'

/** Users' patterns can backtrack without end. A text that they cannot finish in this time is hidden whole. */
const PATTERN_MILLIS = 250
const SHORTEST_ECHO = 3
const ECHO_PREFIX = 12
/** A shorter secret recurs by chance. Each one looked for costs a scan, so their number is bounded. */
const SHORTEST_REPEAT = 8
const MOST_REPEATS = 64
const JSON_ESCAPE = /\\(?:u[\da-fA-F]{4}|["\\/bfnrt])/g
const SEPARATOR = /[,;)}]/

/** An error message, with the bytes that it may quote. */
interface Diagnostic {
  message: string
  payload: Buffer | null
}

/** The fields whose values are also shown on their own, with no name beside them to give them away. */
export interface LabelFields {
  id_field?: readonly string[]
  tenant_field?: string
}

function hide(text: string, spans: Span[]): string {
  let shown = ''
  let at = 0
  for (const [start, end] of spans.sort((a, b) => a[0] - b[0])) {
    if (end <= at || end === start) continue
    if (start > at || shown === '') shown += text.slice(at, start) + REDACTED
    at = end
  }
  return shown + text.slice(at)
}

/** Finds `secret` in a message, which may have cut it short. */
function findEchoes(message: string, secret: string, found: Span[]): void {
  if (secret.length < SHORTEST_ECHO) return
  const prefix = secret.slice(0, ECHO_PREFIX)
  for (let start = message.indexOf(prefix); start !== -1; ) {
    let length = prefix.length
    while (length < secret.length && message[start + length] === secret[length]) length++
    found.push([start, start + length])
    start = message.indexOf(prefix, start + length)
  }
}

/** What a parser may have made of a secret: JSON's escapes undone, or the part before a separator. */
function readingsOf(secret: string): Set<string> {
  const unescaped = secret.replace(JSON_ESCAPE, (sequence) => JSON.parse(`"${sequence}"`))
  return new Set([secret, unescaped, secret.split(SEPARATOR, 1)[0]!])
}

/** Hides credentials, tokens, card numbers and users' own patterns. */
export class Redactor {
  /** It hides more than the built-in kinds of secret. */
  readonly hasOwnRules: boolean
  /** `redact.fields` covers the field that event ids, or tenants, come from. */
  readonly hidesIds: boolean
  readonly hidesTenants: boolean
  private readonly finder: SecretFinder
  private readonly patterns: RegExp[]

  constructor({ fields, patterns }: Governance['redact'], { id_field = [], tenant_field = '' }: LabelFields = {}) {
    this.hasOwnRules = fields.length + patterns.length > 0
    this.finder = new SecretFinder(fields)
    this.patterns = patterns.map(userPattern)
    this.hidesIds = id_field.some((field) => this.finder.isOwnField(field))
    this.hidesTenants = this.finder.isOwnField(tenant_field)
  }

  tenant(name: string): string {
    return this.hidesTenants ? REDACTED : this.text(name)
  }

  text(text: string): string {
    return this.texts([text])[0]!
  }

  /** The first `length` characters. What follows them is searched too, so that a secret that is cut is still found. */
  start(text: string, length: number): string {
    const shown = (whole: string): string =>
      hide(
        whole.slice(0, length),
        this.secretsAndRepeatsIn(whole).filter(([start]) => start < length),
      )
    return this.each([text], shown)[0]!
  }

  texts(texts: readonly string[]): string[] {
    return this.each(texts, (text) => hide(text, this.secretsAndRepeatsIn(text)))
  }

  /** A message can quote a secret with nothing around it to give it away, so the record's secrets are looked for too. */
  messages(diagnostics: readonly Diagnostic[]): string[] {
    return this.each(diagnostics, ({ message, payload }) => {
      const found = this.secretsIn(message, true)
      if (payload !== null && (this.patterns.length > 0 || this.finder.hints.inBytes(payload))) {
        const record = payload.toString()
        for (const [start, end] of this.secretsIn(record))
          for (const reading of readingsOf(record.slice(start, end))) findEchoes(message, reading, found)
      }
      return found.length === 0 ? message : hide(message, found)
    })
  }

  /** A secret can stand a second time under a name that gives nothing away. */
  private secretsAndRepeatsIn(text: string): Span[] {
    const found = this.secretsIn(text)
    const long = found.filter(([start, end]) => end - start >= SHORTEST_REPEAT).slice(0, MOST_REPEATS)
    for (const secret of new Set(long.map(([start, end]) => text.slice(start, end))))
      for (let at = text.indexOf(secret); at !== -1; at = text.indexOf(secret, at + secret.length))
        found.push([at, at + secret.length])
    return found
  }

  private secretsIn(text: string, isMessage = false): Span[] {
    const found: Span[] = []
    if (this.finder.mayHoldSecrets(text)) {
      this.finder.find(text, found)
      if (isMessage) this.finder.findQuotedValues(text, found)
    }
    for (const pattern of this.patterns)
      for (const match of text.matchAll(pattern)) found.push([match.index, match.index + match[0].length])
    return found
  }

  private each<Item>(items: readonly Item[], redact: (item: Item) => string): string[] {
    if (this.patterns.length === 0) return items.map(redact)
    const results: string[] = []
    const resume = (): void => {
      while (results.length < items.length) results.push(redact(items[results.length]!))
    }
    while (results.length < items.length) {
      const before = results.length
      if (!finishesWithin(PATTERN_MILLIS, resume) && results.length === before) results.push(REDACTED)
    }
    return results
  }
}
