import { Failure, failed, quoted } from '../../record/failure.js'
import { field } from '../../record/field.js'
import type { IngestRecord } from '../../record/record.js'
import { type Code, generate, joinCode, js, variable } from '../../support/codegen.js'
import { fieldAt } from '../template/field-template.js'
import { type Key, parsePattern } from './parse.js'

/** Splits `text` and sets the record's fields. Where the text does not match, it sets none. */
type Dissector = (text: string, record: IngestRecord) => Failure | undefined

function skipRepeats(text: string, delimiter: string, start: number): number {
  let at = start
  while (text.startsWith(delimiter, at)) at += delimiter.length
  return at
}

/**
 * Reads one key from the text `t` at `i`. As in the engines, a repeat of `d`, the delimiter last found, makes the key
 * empty whatever its own delimiter is. They do that to a last key too and lose the rest of the text, which is kept here.
 */
function readKey(keys: readonly Key[], index: number): Code {
  const { delimiter, padded } = keys[index]!
  const value = variable(index)
  if (delimiter === '' && index === keys.length - 1) {
    if (index === 0) return js`const ${value} = t.slice(i);`
    return js`const ${value} = t.charCodeAt(i) === d.charCodeAt(0) && ${skipRepeats}(t, d, i) === t.length ? '' : t.slice(i);`
  }
  const search =
    delimiter === ''
      ? js`return mismatch(t);`
      : js`if ((e = t.indexOf(${delimiter}, i)) < 0) return mismatch(t);
           ${value} = t.slice(i, e); i = e + ${delimiter.length}; d = ${delimiter};`
  const followsAnother = keys.slice(0, index).some((key) => key.delimiter !== delimiter)
  return js`let ${value} = '';
    ${followsAnother ? js`if (t.startsWith(d, i)) i += d.length; else { ${search} }` : search}
    ${padded ? js`i = ${skipRepeats}(t, d, i);` : js``}`
}

function setByName(record: IngestRecord, path: string, value: string): Failure | undefined {
  const target = fieldAt(path)
  return target instanceof Failure ? target : target.set(record, value)
}

/** One expression for each field, which sets it and gives the failure if there is one. */
function assignments(keys: readonly Key[], separator: string): Code[] {
  const numbered = keys.map((key, index) => ({ ...key, value: variable(index) }))
  const named = numbered.filter(({ modifier }) => modifier === '' || modifier === '+')
  const direct = [...new Set(named.map(({ name }) => name))].map((name) => {
    const sharing = named.filter((key) => key.name === name)
    const parts = sharing.some(({ modifier }) => modifier === '+') ? sharing : sharing.slice(-1)
    const pieces = parts
      .sort((a, b) => a.order - b.order)
      .map(({ value }, i) => (i === 0 ? value : js`${separator} + ${value}`))
    return js`${field(name)}.set(r, ${joinCode(pieces, '+')})`
  })
  const referenced = numbered
    .filter(({ modifier }) => modifier === '*')
    .map(({ name, value }) => {
      const partner = numbered.find((key) => key.name === name && key.modifier === '&')!
      return js`${setByName}(r, ${value}, ${partner.value})`
    })
  return [...direct, ...referenced]
}

export function compileDissect(pattern: string, appendSeparator = ''): Dissector {
  const { prefix, keys } = parsePattern(pattern)
  const problem = `Unable to find match for dissect pattern: ${pattern} against source: `
  const mismatch = (text: string): Failure => failed('DissectMismatch', problem + quoted(text))
  return generate<Dissector>(js`function (t, r) {
    const mismatch = ${mismatch}
    if (t.length <= ${prefix.length} ${prefix === '' ? js`` : js`|| !t.startsWith(${prefix})`}) return mismatch(t)
    let i = ${prefix.length}, e, d = '';
    ${joinCode(keys.map((_, index) => readKey(keys, index)))}
    return ${joinCode(assignments(keys, appendSeparator).map((set) => js`${set} ?? `))} undefined
  }`)
}
