/** One use of each processor, for timing. The `geoip` processors are left out, since they need the user's own database. */
import type { Fields, Value } from '../../src/record/value.js'
import { accessLines, accessPipeline } from './access-log.js'
import type { Random } from './input.js'

/** Options, and a value for the field `f`. Where the processor's work grows with the value, so does it with `size`. */
export type ProcessorCase = readonly [options: object, value: (random: Random, size: number) => Value]

const f = { field: 'f' }
const many = <T>(count: number, make: (i: number) => T): T[] => Array.from({ length: count }, (_, i) => make(i))
const word = (random: Random): string => `W${random.below(2 ** 30).toString(36)}`
const words = (random: Random, size: number): string[] => many(5 * size, () => word(random))
const text = (random: Random, size: number): string => words(random, size).join(' ')
const map = (random: Random, size: number, prefix = ''): Fields =>
  Object.fromEntries(many(5 * size, (i) => [`${prefix}key${i}`, word(random)]))
const address = (random: Random): string => many(4, () => random.below(224)).join('.')
const time = (random: Random): string => new Date(1.8e12 + random.below(1e9)).toISOString()
const flow = (random: Random): Fields => ({ from: address(random), to: address(random), port: 1 + random.below(65535) })
const ends = { source_ip: 'f.from', destination_ip: 'f.to' }

export const ENRICH_ROWS = 1000

export const processorCases: Readonly<Record<string, ProcessorCase>> = {
  append: [{ ...f, value: 'more', allow_duplicates: false }, words],
  bytes: [f, (random) => `${random.below(900)}kb`],
  community_id: [{ ...ends, source_port: 'f.port', destination_port: 'f.port', transport: 'protocol' }, flow],
  convert: [{ ...f, type: 'double' }, (random) => `${random.below(1000)}.${random.below(100)}`],
  copy: [{ source_field: 'f', target_field: 'g' }, map],
  csv: [{ ...f, target_fields: ['a', 'b', 'c'] }, (random, size) => `1,"${text(random, size)}",${word(random)}`],
  date: [{ ...f, formats: ['ISO8601'] }, time],
  date_index_name: [{ ...f, date_rounding: 'd', index_name_prefix: 'logs-' }, time],
  dissect: [{ ...f, pattern: '%{a} %{b} %{c} %{d} %{e}' }, text],
  dot_expander: [{ field: '*', path: 'f' }, (random, size) => map(random, size, 'outer.')],
  drop: [{ if: "ctx.f.startsWith('Wa')" }, text],
  enrich: [{ ...f, policy_name: 'table', target_field: 'g' }, (random) => `key${random.below(ENRICH_ROWS)}`],
  fail: [{ message: 'refused {{{f}}}', ignore_failure: true }, text],
  fingerprint: [{ fields: ['f'] }, text],
  foreach: [{ ...f, processor: { uppercase: { field: '_ingest._value' } } }, words],
  grok: [{ ...accessPipeline.processors[0]!.grok, ...f }, (random) => accessLines.line(random, random.below(1e6))],
  gsub: [{ ...f, pattern: '\\s+', replacement: '_' }, text],
  html_strip: [f, (random, size) => `<p>${words(random, size).join(' &amp; <b>x</b>')}</p>`],
  join: [{ ...f, separator: ',' }, words],
  json: [f, (random, size) => JSON.stringify(map(random, size))],
  kv: [
    { ...f, field_split: ' ', value_split: '=', target_field: 'g' },
    (random, size) => many(5 * size, (i) => `key${i}=${word(random)}`).join(' '),
  ],
  lowercase: [f, text],
  network_direction: [{ ...ends, internal_networks: ['private'] }, flow],
  pipeline: [{ name: 'inner' }, text],
  redact: [{ ...f, patterns: ['%{IP:address}'] }, (random, size) => `${text(random, size)} ${address(random)}`],
  registered_domain: [{ ...f, target_field: 'g' }, (random) => `www.${word(random).toLowerCase()}.co.uk`],
  remove: [f, text],
  remove_by_pattern: [{ field_pattern: 'f*' }, text],
  rename: [{ ...f, target_field: 'g.h' }, text],
  reroute: [{ destination: 'elsewhere' }, text],
  script: [{ source: 'int n = 0; for (def item : ctx.f) { n += item.length(); } ctx.g = n;' }, words],
  set: [{ field: 'g', value: 'saw {{{f}}}' }, text],
  sort: [f, words],
  split: [{ ...f, separator: ' ' }, text],
  terminate: [{}, text],
  trim: [f, (random, size) => ` ${text(random, size)} `],
  uppercase: [f, text],
  uri_parts: [f, (random, size) => `https://shop.example/a/${word(random)}.html?${words(random, size).join('&')}`],
  urldecode: [f, (random, size) => words(random, size).join('%20')],
  user_agent: [f, (random) => accessLines.line(random, 0).split('"').at(-2)!],
}
