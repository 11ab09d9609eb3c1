import { z } from 'zod'
import { type Capture, compileGrok, type Grok, grokDefinitions } from '../../languages/grok/grok.js'
import { defineProcessor, type Step } from '../../pipeline/processor.js'
import { Failure, failed, quoted } from '../../record/failure.js'
import { field } from '../../record/field.js'
import { parseInteger } from '../../record/number-text.js'
import type { IngestRecord } from '../../record/record.js'
import type { Value } from '../../record/value.js'
import { type Code, generate, joinCode, js, variable } from '../../support/codegen.js'
import { under } from '../../support/errors.js'
import { toDouble, toFloat, toLong } from '../numbers.js'
import { ignoreMissing, sourceField, withString } from '../reading.js'
import { patternDefinitions } from './options.js'

type Conversion = (text: string) => Value | Failure

type NumberReader = (text: string) => Value | undefined

function numeric(type: string, read: NumberReader): Conversion {
  return (text) => read(text) ?? failed('InvalidNumber', `unable to convert ${quoted(text)} to ${type}`)
}

/** Unlike `convert`, grok takes no hexadecimal. */
function decimal(read: NumberReader): NumberReader {
  return (text) => (text[1] === 'x' || text[2] === 'x' ? undefined : read(text))
}

/** The engines leave a capture of any other type as text. */
const CONVERSIONS = new Map<string | undefined, Conversion>([
  ['int', numeric('int', decimal(parseInteger))],
  ['long', numeric('long', decimal(toLong))],
  ['float', numeric('float', toFloat)],
  ['double', numeric('double', toDouble)],
  ['boolean', (text) => text.toLowerCase() === 'true'],
])

function gather(earlier: Value | undefined, value: Value): Value {
  if (earlier === undefined) return value
  return Array.isArray(earlier) ? [...earlier, value] : [earlier, value]
}

/** Reads a field's captures into `target`. Of the groups that share a name, the first that matched counts. */
function readCode(target: Code, captures: readonly Capture[], everyGroup: boolean): Code {
  const reads = captures.flatMap(({ type, slots }) => {
    const convert = CONVERSIONS.get(type)
    const check = convert ? js`if ((t = ${convert}(t)) instanceof ${Failure}) return t;` : js``
    return (everyGroup ? slots.map((slot) => [slot]) : [slots]).map((choices) => ({ choices, check }))
  })
  return joinCode(
    reads.map(({ choices, check }, i) => {
      const first = joinCode(choices.map((slot) => js`m[${slot}] ?? `))
      const value = i === 0 ? js`t` : js`${gather}(${target}, t)`
      return js`if ((t = ${first} undefined) !== undefined) { ${check} ${target} = ${value} }`
    }),
  )
}

type Extract = (match: RegExpExecArray, record: IngestRecord) => Failure | undefined

/** Converts every capture before it sets any, so that a failure leaves the record as it was. */
function extractor({ captures }: Grok, everyGroup: boolean): Extract {
  const paths = [...new Set(captures.map((capture) => capture.field))]
  const reads = paths.map((path, i) => {
    const own = captures.filter((capture) => capture.field === path)
    return js`let ${variable(i)}; ${readCode(variable(i), own, everyGroup)}`
  })
  const writes = paths.map(
    (path, i) =>
      js`if (${variable(i)} !== undefined && (t = ${field(path)}.set(r, ${variable(i)})) !== undefined) return t;`,
  )
  return generate<Extract>(js`function (m, r) { let t; ${joinCode(reads)} ${joinCode(writes)} }`)
}

export const grokProcessor = defineProcessor({
  name: 'grok',
  summary: 'Extracts fields from text with regular expressions that are built from named patterns.',
  options: z.object({
    field: sourceField,
    patterns: z
      .array(z.string())
      .min(1, 'the list of patterns cannot be empty; add a pattern')
      .describe('Expressions such as `%{IP:client} %{INT:status:int}`. The one that matches furthest left is used.'),
    pattern_definitions: patternDefinitions,
    ecs_compatibility: z
      .enum(['disabled', 'v1'])
      .default('disabled')
      .describe('With `v1`, the standard patterns capture into Elastic Common Schema fields.'),
    trace_match: z
      .boolean()
      .default(false)
      .describe('Put the index of the matching pattern in `_ingest._grok_match_index`.'),
    capture_all_matches: z
      .boolean()
      .default(false)
      .describe('Collect a capture that is written several times into a list.'),
    ignore_missing: ignoreMissing,
  }),
  create(options, context): Step {
    const definitions = under(['pattern_definitions'], () =>
      grokDefinitions(options.pattern_definitions, options.ecs_compatibility === 'v1'),
    )
    const traces = options.trace_match
    const grok = under(['patterns'], () => compileGrok(options.patterns, definitions, traces))
    const extract = under(['patterns'], () => extractor(grok, options.capture_all_matches))
    const { matcher, patternSlots } = grok
    context.needsBudget()
    return withString(options, (text, record) => {
      const match = matcher.exec(text)
      if (match === null)
        return failed('NoMatch', `Provided Grok expressions do not match field value: ${quoted(text)}`)
      const failure = extract(match, record)
      if (traces && failure === undefined)
        record.ingestFields()._grok_match_index = String(patternSlots.findIndex((slot) => match[slot] !== undefined))
      return failure
    })
  },
})
