import { createHash } from 'node:crypto'
import { z } from 'zod'
import { defineProcessor, type Step } from '../../pipeline/processor.js'
import { ByteWriter } from '../../record/byte-writer.js'
import { Failure } from '../../record/failure.js'
import { type Field, field, isMetadataField } from '../../record/field.js'
import type { IngestRecord } from '../../record/record.js'
import { getKey, keysOf, type Value } from '../../record/value.js'
import { ConfigError, under } from '../../support/errors.js'
import { lazyPackage } from '../../support/lazy.js'
import { fieldOption } from '../field-options.js'
import { missingField } from '../reading.js'
import { type Entry, openSearchInput, writeElasticsearchInput } from './fingerprint-input.js'

const murmur = lazyPackage<{ x64: { hash128(bytes: Uint8Array): string } }>('murmurhash3js-revisited')

const options = z.object({
  fields: z.array(z.string().min(1)).optional().describe('The fields to hash. Without it, OpenSearch hashes them all.'),
  target_field: z.string().default('fingerprint').describe('Where the hash goes.'),
  method: z
    .enum(['MD5', 'SHA-1', 'SHA-256', 'SHA-512', 'MurmurHash3'])
    .optional()
    .describe("Elasticsearch's hash. By default `SHA-1`."),
  salt: z.string().optional().describe("Elasticsearch's salt."),
  hash_method: z
    .string()
    .regex(/^(?:MD5|SHA-1|SHA-256|SHA3-256)@2\.16\.0$/i, 'use MD5, SHA-1, SHA-256 or SHA3-256, followed by @2.16.0')
    .optional()
    .describe("OpenSearch's hash, such as `SHA-1@2.16.0`. Set it to get OpenSearch's fingerprint of `fields`."),
  exclude_fields: z.array(z.string().min(1)).optional().describe("OpenSearch's: hash all top-level fields but these."),
  ignore_missing: z.boolean().default(false).describe('Leave out a missing field instead of failing.'),
})

type Options = z.output<typeof options>

function digester(method: string): (bytes: Buffer) => string {
  if (method !== 'MurmurHash3')
    return (bytes) => createHash(method.replace('SHA-', 'SHA')).update(bytes).digest('base64')
  const { x64 } = murmur()
  return (bytes) => Buffer.from(x64.hash128(bytes), 'hex').toString('base64')
}

/** A buffer that one large record has grown is let go. */
const KEPT_BUFFER_BYTES = 2 ** 16

const sortedFields = (paths: readonly string[]): Field[] => under(['fields'], () => paths.toSorted().map(field))

function elasticsearchStep({ fields = [], method = 'SHA-1', salt = '', ignore_missing }: Options, target: Field): Step {
  const sources = sortedFields(fields)
  const digest = digester(method)
  let input = new ByteWriter()
  return (record) => {
    const values: Value[] = []
    for (const source of sources) {
      const value = source.get(record)
      if (value !== undefined && value !== null) values.push(value)
      else if (!ignore_missing) return missingField(source.path, value)
    }
    if (values.length === 0) return undefined
    input.length = 0
    input.utf8(salt)
    writeElasticsearchInput(input, values)
    const hash = digest(input.written())
    if (input.bytes.length > KEPT_BUFFER_BYTES) input = new ByteWriter()
    return target.set(record, hash)
  }
}

function openSearchStep(
  { fields = [], exclude_fields, hash_method = 'SHA-1@2.16.0', ignore_missing }: Options,
  target: Field,
): Step {
  const sources = sortedFields([...new Set(fields)].filter((path) => !isMetadataField(path)))
  const excluded = new Set(exclude_fields)
  const digest = digester(hash_method.split('@')[0]!.toUpperCase())
  const entriesOf = (record: IngestRecord): [string, Value | undefined][] => {
    if (fields.length > 0) return sources.map((source) => [source.path, source.get(record)])
    const keys = keysOf(record.doc).filter((key) => !excluded.has(key))
    return keys.sort().map((key) => [key, getKey(record.doc, key)])
  }
  return (record) => {
    const entries: Entry[] = []
    for (const [path, value] of entriesOf(record)) {
      if (value !== undefined) entries.push([path, value])
      else if (!ignore_missing) return missingField(path, value)
    }
    const text = openSearchInput(entries)
    if (text instanceof Failure) return text
    return text === '' ? undefined : target.set(record, `${hash_method}:${digest(Buffer.from(`${text}|`))}`)
  }
}

export const fingerprintProcessor = defineProcessor({
  name: 'fingerprint',
  summary:
    "Hashes fields. The result is Elasticsearch's, or OpenSearch's where `hash_method` is set or `fields` is not.",
  options,
  create(options): Step {
    const target = fieldOption(options, 'target_field')
    const hasFields = Boolean(options.fields?.length)
    if (hasFields && options.exclude_fields?.length) throw new ConfigError('give either "fields" or "exclude_fields"')
    if (hasFields && options.hash_method === undefined) return elasticsearchStep(options, target)
    if (options.method !== undefined || options.salt !== undefined) {
      throw new ConfigError(
        '"method" and "salt" are options of Elasticsearch; give them with "fields" and without "hash_method"',
      )
    }
    return openSearchStep(options, target)
  },
})
