import { z } from 'zod'
import { isTemplate } from '../../languages/template/template.js'
import { defineProcessor, REROUTE, type Step } from '../../pipeline/processor.js'
import { Failure, failed, quoted } from '../../record/failure.js'
import { field } from '../../record/field.js'
import type { IngestRecord } from '../../record/record.js'
import { getKey, putKey, type Value } from '../../record/value.js'
import { textOf } from '../../record/value-text.js'
import { ConfigError, under } from '../../support/errors.js'
import { wrongType } from '../reading.js'
import { stringList } from './options.js'

/** The parts of a data stream's name, in order. */
const PARTS = ['type', 'dataset', 'namespace'] as const
const MAX_PART_LENGTH = 100

type Part = (typeof PARTS)[number]
type Choice = (record: IngestRecord) => string | Failure | undefined

interface LooseField {
  get(record: IngestRecord): Value | undefined
  set(record: IngestRecord, value: string): Failure | undefined
}

/** Shippers send `data_stream.dataset` either nested or as one key with a dot. */
function looseField(path: string): LooseField {
  const nested = field(path)
  return {
    get: (record) => nested.get(record) ?? getKey(record.doc, path),
    set(record, value) {
      if (getKey(record.doc, path) === undefined) return nested.set(record, value)
      putKey(record.doc, path, value)
      return undefined
    },
  }
}

function sanitised(part: Part, text: string): string {
  const forbidden = part === 'namespace' ? /[\\/*?"<>| ,#:]/g : /[\\/*?"<>| ,#:-]/g
  return text.toLowerCase().slice(0, MAX_PART_LENGTH).replace(forbidden, '_')
}

function compileChoice(part: Part, text: string): Choice {
  if (!isTemplate(text)) {
    if (sanitised(part, text) === text) return () => text
    throw new ConfigError(`"${text}" cannot be part of a data stream's name; write "${sanitised(part, text)}"`)
  }
  const path = /^\{\{\{?([^{}]+)\}?\}\}$/.exec(text)?.[1]?.trim()
  if (path === undefined) throw new ConfigError('expected plain text or one field, such as {{service.name}}')
  const source = looseField(path)
  return (record) => {
    const value = source.get(record) ?? undefined
    if (typeof value === 'string') return sanitised(part, value)
    return value === undefined ? undefined : wrongType(path, value, 'string')
  }
}

function firstChoice(choices: readonly Choice[], record: IngestRecord): ReturnType<Choice> {
  for (const choice of choices) {
    const chosen = choice(record)
    if (chosen !== undefined) return chosen
  }
  return undefined
}

function toDataStream(options: Partial<Record<Part, string[]>>): Step {
  const parts = PARTS.map((part) => {
    const fallback = part === 'type' ? [] : [`{{data_stream.${part}}}`]
    const texts = options[part]?.length ? options[part] : fallback
    const choices = texts.map((text) => under([part], () => compileChoice(part, text)))
    return { choices, target: looseField(`data_stream.${part}`) }
  })
  const eventDataset = looseField('event.dataset')
  return (record) => {
    const index = textOf(record.index ?? '')
    const names = /^([^-]*)-([^-]*)-(.*)$/s.exec(index)?.slice(1)
    if (names === undefined)
      return failed('InvalidDataStream', `index ${quoted(index)} is not named as <type>-<dataset>-<namespace>`)
    for (const [i, { choices }] of parts.entries()) {
      const chosen = firstChoice(choices, record)
      if (chosen instanceof Failure) return chosen
      names[i] = chosen ?? names[i]!
    }
    for (const [i, { target }] of parts.entries()) {
      const failure = target.set(record, names[i]!)
      if (failure !== undefined) return failure
    }
    record.index = names.join('-')
    return (eventDataset.get(record) === undefined ? undefined : eventDataset.set(record, names[1]!)) ?? REROUTE
  }
}

const choices = stringList.optional()

export const rerouteProcessor = defineProcessor({
  name: 'reroute',
  summary: 'Sends the record to another index or data stream, and skips all remaining processors.',
  options: z.object({
    destination: z.string().min(1).optional().describe('The index or data stream, in place of the other options.'),
    type: choices.describe("Text or `{{field}}`, or a list of them to try. By default it is the current index's type."),
    dataset: choices.describe("As `type`. By default it is `{{data_stream.dataset}}`, or else the current index's."),
    namespace: choices.describe(
      "As `type`. By default it is `{{data_stream.namespace}}`, or else the current index's.",
    ),
  }),
  create(options) {
    const { destination } = options
    if (destination === undefined) return toDataStream(options)
    const extra = PARTS.find((part) => options[part]?.length)
    if (extra !== undefined) throw new ConfigError(`give either destination or ${extra}, not both`, [extra])
    return (record) => {
      record.index = destination
      return REROUTE
    }
  },
})
