import { z } from 'zod'
import { failed } from '../../record/failure.js'
import { hashOrderedKeys } from '../../record/hash-order.js'
import type { IngestRecord } from '../../record/record.js'
import { Boxed, isFields, isNumber, type Value } from '../../record/value.js'
import { textOf } from '../../record/value-text.js'
import { type Code, generate, joinCode, js } from '../../support/codegen.js'
import { ConfigError } from '../../support/errors.js'
import { lookupCode, type Scope } from './lookup.js'
import { type Part, parseTemplate } from './parse.js'

export const mediaType = z
  .enum(['application/json', 'text/plain', 'application/x-www-form-urlencoded'])
  .default('application/json')
  .describe('How `{{field}}` escapes its value. `{{{field}}}` never does.')

export type MediaType = z.output<typeof mediaType>

interface Template {
  (record: IngestRecord): string
  /** The text, where it is the same for every record. */
  readonly constant: string | undefined
}

type Render = (record: IngestRecord, scope: Scope | undefined) => string
type Escape = (text: string) => string

// biome-ignore lint/suspicious/noControlCharactersInRegex: these are what JSON escapes
const JSON_SPECIAL = /["\\\x00-\x1f]/g
const HAS_JSON_SPECIAL = new RegExp(JSON_SPECIAL.source)

function escapeCharacter(character: string): string {
  return JSON.stringify(character)
    .slice(1, -1)
    .replace(/[a-f]$/, (digit, at) => (at > 1 ? digit.toUpperCase() : digit))
}

function jsonEscaped(text: string): string {
  // Replacing through a function is slow even where nothing matches.
  return HAS_JSON_SPECIAL.test(text) ? text.replace(JSON_SPECIAL, escapeCharacter) : text
}

function formEncoded(text: string): string {
  return new URLSearchParams({ '': text }).toString().slice(1)
}

const ESCAPES: Record<MediaType, Escape> = {
  'application/json': jsonEscaped,
  'text/plain': (text) => text,
  'application/x-www-form-urlencoded': formEncoded,
}

/** The engines show a list to templates as a map from index to item. */
function shown(value: Value | undefined): string {
  if (typeof value === 'string') return value
  if (value === undefined || value === null) return ''
  return Array.isArray(value) ? `{${value.map((item, i) => `${i}=${textOf(item)}`).join(', ')}}` : textOf(value)
}

/** JSON with the engines' order of keys and form of numbers, since it ends up as text in a document. */
function engineJson(value: Value): string {
  if (Array.isArray(value)) return `[${value.map(engineJson).join(',')}]`
  if (isFields(value))
    return `{${hashOrderedKeys(value)
      .map((key) => `${engineJson(key)}:${engineJson(value[key]!)}`)
      .join(',')}}`
  if (typeof value === 'string') return `"${jsonEscaped(value)}"`
  if (!isNumber(value)) return value instanceof Boxed ? engineJson(value.toJSON()) : String(value)
  return Number.isFinite(Number(value)) ? textOf(value) : `"${textOf(value)}"`
}

function asJson(value: Value | undefined): string {
  return Array.isArray(value) || isFields(value) ? engineJson(value) : shown(value)
}

function isFalsy(value: Value | undefined): boolean {
  return Array.isArray(value)
    ? value.length === 0
    : value === undefined || value === null || value === false || value === ''
}

/** A section multiplies a list's length by whatever is inside it, and templates run under no time budget. */
const MAX_SECTION_ITEMS = 1_000_000
const MAX_SECTION_LENGTH = 16_000_000

function section(value: Value | undefined, body: Render, record: IngestRecord, outer: Scope | undefined): string {
  if (isFalsy(value)) return ''
  const tally = outer?.tally ?? { items: 0 }
  if (!Array.isArray(value)) return body(record, { value: value!, outer, tally })
  tally.items += value.length
  if (tally.items > MAX_SECTION_ITEMS)
    throw failed('TooLarge', `a template's section repeats over ${MAX_SECTION_ITEMS} times`)
  let text = ''
  for (const item of value) {
    text += body(record, { value: item, outer, tally })
    if (text.length > MAX_SECTION_LENGTH)
      throw failed('TooLarge', `a template's section makes over ${MAX_SECTION_LENGTH} characters`)
  }
  return text
}

/** The engines print the name itself where it does not lead to a list. */
function joined(value: Value | undefined, delimiter: string, name: string): string {
  return Array.isArray(value) ? value.map(textOf).join(delimiter) : name
}

function argumentOf(helper: string, body: readonly Part[]): string {
  const [only] = body
  if (body.length === 1 && only !== undefined && only.type !== 'section')
    return only.type === 'text' ? only.text : only.name
  throw new ConfigError(`{{#${helper}}} takes one field name, as in {{#${helper}}}tags{{/${helper}}}`)
}

function partCode(part: Part, escaper: Escape, inSection: boolean): Code {
  if (part.type === 'text') return js`${part.text}`
  if (part.type === 'variable') {
    const text = js`(typeof (v = ${lookupCode(part.name, inSection)}) === 'string' ? v : ${shown}(v))`
    return part.escaped ? js`${escaper}(${text})` : text
  }
  const { name, body } = part
  if (part.inverted)
    return js`(${isFalsy}(${lookupCode(name, inSection)}) ? ${partsCode(body, escaper, inSection)} : '')`
  if (name.toLowerCase() === 'url') return js`${formEncoded}(${partsCode(body, escaper, inSection)})`
  if (name.toLowerCase() === 'tojson') return js`${asJson}(${lookupCode(argumentOf(name, body), inSection)})`
  const join = /^(?:[jJ][oO][iI][nN]|join delimiter='(.*)')$/.exec(name)
  if (join !== null) {
    const argument = argumentOf(name, body)
    return js`${joined}(${lookupCode(argument, inSection)}, ${join[1] ?? ','}, ${argument})`
  }
  return js`${section}(${lookupCode(name, inSection)}, ${renderer(body, escaper, true)}, r, s)`
}

function partsCode(parts: readonly Part[], escaper: Escape, inSection: boolean): Code {
  const pieces = parts.map((part) => partCode(part, escaper, inSection))
  return pieces.length === 0 ? js`''` : joinCode(pieces, '+')
}

function renderer(parts: readonly Part[], escaper: Escape, inSection: boolean): Render {
  return generate<Render>(js`function (r, s) { let v; return ${partsCode(parts, escaper, inSection)} }`)
}

export function isTemplate(text: string): boolean {
  return text.includes('{{')
}

/**
 * Compiles Mustache as the engines run it, whose look-ups, escapes and helpers no library shares. A mistake is a
 * `ConfigError`. A missing field renders as nothing, but an index past the end of a list, or a section past its limits,
 * throws a `Failure`, which the pipeline handles as the processor's.
 */
export function compileTemplate(text: string, media: MediaType = 'application/json'): Template {
  if (!isTemplate(text)) return Object.assign(() => text, { constant: text })
  const body = partsCode(parseTemplate(text), ESCAPES[media], false)
  return Object.assign(generate<(record: IngestRecord) => string>(js`function (r) { let v, s; return ${body} }`), {
    constant: undefined,
  })
}
