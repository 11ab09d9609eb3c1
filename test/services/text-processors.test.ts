import fc from 'fast-check'
import { expect, test } from 'vitest'
import { askEngine, askLazaret, engineDifferences } from '../support/engine.js'
import {
  CSV_TEXT,
  HTML_TEXT,
  JSON_TEXT,
  KV_TEXT,
  regexFrom,
  SIZE_TEXT,
  sample,
  textFrom,
  URL_TEXT,
} from '../support/texts.js'

const SCALE = Number(process.env.TEXT_SCALE ?? 1)
const docsOf = (arbitrary, count) => sample(arbitrary, count).map((f) => ({ f }))

/** Agreement counts only where the engine also accepts some of the documents. */
async function expectAgreement(type, options, docs) {
  const processors = [{ [type]: { field: 'f', ...options } }]
  expect((await askEngine(processors, docs)).docs.some(({ doc }) => doc !== undefined)).toBe(true)
  expect(await engineDifferences(processors, docs)).toEqual([])
}

async function differencesOver(patterns, processorFor, docs) {
  const found = []
  for (const pattern of patterns) {
    const [first] = await engineDifferences([processorFor(pattern)], docs)
    if (first !== undefined) found.push({ pattern, ...first })
  }
  return found
}

const kvOptions = fc.record(
  {
    field_split: fc.constantFrom(' ', '&', '\\s+', ' (?=[a-z.]+=)', '[ &]'),
    value_split: fc.constantFrom('=', '\\s*=\\s*', '(?<!\\\\)='),
    target_field: fc.constantFrom('t', 't.u'),
    prefix: fc.constant('p_'),
    trim_key: fc.constantFrom(' ', '\\s.'),
    trim_value: fc.constantFrom(' "', '\\[\\]', '0-9'),
    strip_brackets: fc.boolean(),
    include_keys: fc.constant(['a', 'b', 'd']),
    exclude_keys: fc.constant(['b']),
  },
  { requiredKeys: ['field_split', 'value_split'] },
)

test.each(sample(kvOptions, 25 * SCALE))('kv with %j', (options) =>
  expectAgreement('kv', options, docsOf(KV_TEXT, 150)),
)

test.each([{}, { empty_value: 'none' }, { separator: ';' }, { separator: '\t' }, { separator: ' ' }, { trim: true }])(
  'csv with %j',
  (options) => {
    // After a cell of only blanks, the engine puts the separator into the next cell.
    const separator = options.separator ?? ','
    const blank = `(?!${separator})[ \\t]`
    const misread = new RegExp(options.trim ? '(?!)' : `(?:^|${separator})(?:${blank})+${separator}`)
    const docs = docsOf(
      CSV_TEXT.filter((line) => !misread.test(line)),
      400 * SCALE,
    )
    return expectAgreement('csv', { target_fields: [...'abcdeghij', 'k.l'], ...options }, docs)
  },
)

const CASED_TEXT = textFrom([...'aZ ßİıΣǅ\t\n\0\u00a0\u2003😀'])

test.each([
  ['urldecode', {}, URL_TEXT],
  ['bytes', {}, SIZE_TEXT],
  ['html_strip', {}, HTML_TEXT],
  ['trim', {}, CASED_TEXT],
  ['uppercase', {}, CASED_TEXT],
  ['lowercase', {}, CASED_TEXT],
  [
    'join',
    { separator: '-' },
    fc.array(fc.constantFrom('a', 1, 2.5, true, null, ['b', 'c'], { k: 'v' }), { maxLength: 3 }),
  ],
])('%s', (type, options, arbitrary) => expectAgreement(type, options, docsOf(arbitrary, 500 * SCALE)))

test('json, where OpenSearch acts as if strict_json_parsing were false', async () => {
  const docs = docsOf(JSON_TEXT, 1500 * SCALE)
  const theirs = await askEngine([{ json: { field: 'f' } }], docs)
  const ours = await askLazaret([{ json: { field: 'f', strict_json_parsing: false } }], docs)
  const outcomes = (answer) => answer.docs.map(({ doc }, i) => [docs[i].f, doc?._source])
  expect(outcomes(ours)).toEqual(outcomes(theirs))
})

const SUBJECTS = docsOf(textFrom([...'aabbAB1 .-_\n\ré']), 40)

const javaPatterns = regexFrom({
  atoms:
    String.raw`a b A . \. \d \w \W \s \S \h é [ab] [^a] [a-z&&[^b]] [\w-.] [a[1B]] \p{Alpha} \p{L} \P{Lu} \p{Punct} \Q.\E \x41 \n`.split(
      ' ',
    ),
  assertions: String.raw`^ $ \b \B \A \z \Z (?=a) (?!b) (?<=a) (?<!\d) (?i) (?m) (?s) (?iu) (?d)`.split(' '),
  opens: ['(', '(?:', '(?>', '(?i:'],
  repeats: ['*', '+', '?', '*?', '+?', '*+', '++', '?+', '{2}', '{1,2}', '{1,2}+'],
})

test('gsub reads Java patterns as the engine does', async () => {
  const gsub = (pattern) => ({
    gsub: { field: 'f', pattern, replacement: pattern.startsWith('(') ? '<$1>' : '<$0\\$>' },
  })
  expect(await differencesOver(sample(javaPatterns, 200 * SCALE), gsub, SUBJECTS)).toEqual([])
})

test('split reads Java patterns as the engine does', async () => {
  const split = (separator) => ({ split: { field: 'f', separator, preserve_trailing: separator.length % 2 === 0 } })
  expect(await differencesOver(sample(javaPatterns, 100 * SCALE, 12), split, SUBJECTS)).toEqual([])
})

const grokPatterns = regexFrom({
  atoms:
    String.raw`a b A . \. \d \w \W \s \S \h é [ab] [^a] [[:alpha:]] [a[1B]] \n %{WORD:w} %{INT:n:int} %{NOTSPACE} (?<x>a) (?'y'b)`.split(
      ' ',
    ),
  assertions:
    String.raw`^ $ \b \B \A \z \Z (?=a) (?!b) (?<=a) (?<!\d) (?i) (?m) %{DATA:d} %{GREEDYDATA:g}? (%{DATA:e})?`.split(
      ' ',
    ),
  opens: ['(', '(?:', '(?>', '(?i:', '(?<p>', '(?<q.r>'],
  repeats: ['*', '+', '?', '*?', '+?', '*+', '++', '{2}', '{1,2}', '{,2}'],
})

test('grok reads Oniguruma patterns as the engine does', async () => {
  const grok = (pattern) => ({ grok: { field: 'f', patterns: [`(?<all>${pattern})`] } })
  expect(await differencesOver(sample(grokPatterns, 300 * SCALE), grok, SUBJECTS)).toEqual([])
})

test.each([
  [{ patterns: ['b%{INT:n}', '%{WORD:w} ', '%{GREEDYDATA:g}1'], trace_match: true }],
  [{ patterns: ['%{WORD:w}'], trace_match: true }],
  [{ patterns: ['(?<x>a)(?<x>b)?.*%{WORD:x}'], capture_all_matches: true }],
  [{ patterns: ['%{WORD:w} %{PAIR:p}'], pattern_definitions: { WORD: '[ab]+', PAIR: '%{WORD}.' } }],
])('grok with %j', async (options) => {
  const trace = { rename: { field: '_ingest._grok_match_index', target_field: 'index', ignore_missing: true } }
  const docs = docsOf(textFrom([...'aab1 \n']), 200)
  expect(await engineDifferences([{ grok: { field: 'f', ...options } }, trace], docs)).toEqual([])
})
