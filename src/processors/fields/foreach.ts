import { z } from 'zod'
import { isRecoverable } from '../../pipeline/handlers.js'
import { disowned } from '../../pipeline/node.js'
import { defineProcessor, type Signal, type Step } from '../../pipeline/processor.js'
import type { Field } from '../../record/field.js'
import { hashOrderedKeys } from '../../record/hash-order.js'
import type { IngestRecord } from '../../record/record.js'
import { type Fields, getKey, isFields, putKey, type Value } from '../../record/value.js'
import { textOf } from '../../record/value-text.js'
import { fieldOption } from '../field-options.js'
import { ignoreMissing, withValue, wrongType } from '../reading.js'

/** Runs `step` with `_ingest._value` set, and leaves what the step made of it in `results`. */
function visit(step: Step, record: IngestRecord, item: Value, results: Value[]): Signal | undefined {
  const ingest = record.ingestFields()
  const outer = ingest._value
  ingest._value = item
  const signal = step(record)
  results.push(ingest._value ?? null)
  ingest._value = outer
  const isOwn = signal !== undefined && isRecoverable(signal) && signal.step?.endsWith('.foreach.processor')
  return isOwn ? disowned(signal) : signal
}

function overList(step: Step, record: IngestRecord, list: Value[], target: Field): Signal | undefined {
  const results: Value[] = []
  // A copy, since the step may append to the list.
  for (const item of list.slice()) {
    const signal = visit(step, record, item, results)
    if (signal !== undefined) return signal
  }
  return target.set(record, results)
}

function overMap(step: Step, record: IngestRecord, map: Fields, target: Field): Signal | undefined {
  const ingest = record.ingestFields()
  const outer = ingest._key
  const values: Value[] = []
  const results: Fields = {}
  for (const key of hashOrderedKeys(map)) {
    ingest._key = key
    const signal = visit(step, record, getKey(map, key) ?? null, values)
    const newKey = textOf(ingest._key ?? '')
    ingest._key = outer
    if (signal !== undefined) return signal
    // Emptying the key is how a pipeline removes an entry. A key that was blank all along stays.
    if (newKey === key || newKey.trim() !== '') putKey(results, newKey, values.at(-1))
  }
  return target.set(record, results)
}

export const foreachProcessor = defineProcessor({
  name: 'foreach',
  summary:
    "Runs a processor on each item of a list or entry of a map, as `_ingest._value`. An entry's key is `_ingest._key`.",
  options: z.object({
    field: z.string().describe('The list or map.'),
    processor: z
      .record(z.string(), z.unknown())
      .refine((entry) => Object.keys(entry).length === 1, 'expected exactly one processor')
      .describe('The processor to run.'),
    ignore_missing: ignoreMissing,
  }),
  create(options, context) {
    const target = fieldOption(options, 'field')
    const step = context.nested('processor', options.processor)
    // Each item's step can take time that grows with the record.
    context.needsBudget()
    return withValue(options, (value, record) => {
      if (Array.isArray(value)) return overList(step, record, value, target)
      return isFields(value) ? overMap(step, record, value, target) : wrongType(options.field, value, 'list or a map')
    })
  },
})
