import { Failure, invalid, quoted } from '../../record/failure.js'
import { field } from '../../record/field.js'
import { reader } from '../../record/identity.js'
import type { IngestRecord } from '../../record/record.js'
import { getKey, isFields, putKey, type Value } from '../../record/value.js'
import { textOf } from '../../record/value-text.js'
import { parseAddress } from '../../support/ip-address.js'
import type { TimestampReader } from './timestamps.js'

export type Check = (record: IngestRecord) => Failure | undefined

type Judge = (value: Value, record: IngestRecord) => Value | Failure

const MOST_BYTES_PER_CHARACTER = 4

export function sizeCheck(limit: number): Check {
  return ({ receipt: { origin }, slot }) => {
    if ((origin.text?.(slot)?.length ?? Number.POSITIVE_INFINITY) * MOST_BYTES_PER_CHARACTER <= limit) return undefined
    const size = origin.bytes(slot)?.length ?? 0
    return size <= limit ? undefined : invalid('TooLarge', `the record is [${size}] bytes, over max_size of ${limit}`)
  }
}

export function requiredCheck(path: string): Check {
  const read = reader(path)
  return (record) =>
    (read(record) ?? getKey(record.doc, path) ?? '') === ''
      ? invalid('MissingField', `the required field ${path} is missing or empty`)
      : undefined
}

/** As in a mapping, any field may hold a list, and null is no value. */
function judgeEach(judge: Judge, value: Value, record: IngestRecord): Value | Failure {
  if (!Array.isArray(value)) return value === null ? null : judge(value, record)
  const items = value.map((item) => judgeEach(judge, item, record))
  return items.find((item) => item instanceof Failure) ?? (items as Value[])
}

type Visit = (parent: Value | undefined, record: IngestRecord) => Failure | undefined

/** Finds a field as a mapping does: under keys with dots in them, and in each object of a list. */
function visitor(keys: readonly string[], judge: Judge): Visit {
  const visits: Visit[] = []
  for (let from = keys.length - 1; from >= 0; from--) {
    const steps = keys
      .slice(from)
      .map((_, i) => ({ key: keys.slice(from, from + i + 1).join('.'), next: visits[from + i + 1] }))
    const visit: Visit = (parent, record) => {
      if (Array.isArray(parent)) {
        for (const item of parent) {
          const failure = visit(item, record)
          if (failure !== undefined) return failure
        }
      } else if (isFields(parent)) {
        for (const { key, next } of steps) {
          const value = getKey(parent, key)
          if (value === undefined) continue
          const result = next === undefined ? judgeEach(judge, value, record) : next(value, record)
          if (result instanceof Failure) return result
          if (result !== undefined && result !== value) putKey(parent, key, result)
        }
      }
      return undefined
    }
    visits[from] = visit
  }
  return visits[0]!
}

/** Metadata and list indexes, which only a processor's path can name. */
const PROCESSOR_PATH = /^_(?:ingest|source)\.|\.\d+(?:\.|$)/

/** Judges a field wherever it is present, and keeps what `judge` gives. */
function valueCheck(path: string, judge: Judge): Check {
  const target = field(path)
  if (path.includes('.') && !PROCESSOR_PATH.test(path)) {
    const visit = visitor(path.split('.'), judge)
    return (record) => visit(record.doc, record)
  }
  return (record) => {
    const value = target.get(record) ?? null
    const result = judgeEach(judge, value, record)
    if (result instanceof Failure) return result
    return result === value ? undefined : target.set(record, result)
  }
}

export function addressCheck(path: string): Check {
  return valueCheck(path, (value) =>
    typeof value === 'string' && parseAddress(value) !== undefined
      ? value
      : invalid('InvalidIpAddress', `field ${path}: ${quoted(textOf(value))} is not an IP address`),
  )
}

export function timestampCheck(path: string, timestamps: TimestampReader): Check {
  return valueCheck(path, (value, record) => timestamps.resolve(path, value, record.receivedAt))
}
