import fc from 'fast-check'
import { expect, it } from 'vitest'
import { engineDifferences } from '../support/engine.js'
import { numberText, pathOf, smallDocument, textFrom } from '../support/values.js'

const KEYS = ['a', 'b', '0', '1', '__proto__']

async function agree(processors, documents, { seed, numRuns, numDocs = 25 }) {
  for (const [i, processor] of fc.sample(processors, { seed, numRuns }).entries()) {
    const docs = fc.sample(documents, { seed: seed + i, numRuns: numDocs })
    expect(await engineDifferences([processor], docs), JSON.stringify(processor)).toEqual([])
  }
}

it('dissects as the server does', async () => {
  const delimiters = [' ', ',', '::', ':', ' é']
  const key = fc.constantFrom('a', 'b', 'c.d', '', '?a', '+a', '+b/2', '+b/1', 'a->', '->', '+a->')
  const step = fc.tuple(key, fc.constantFrom(...delimiters)).map(([name, delimiter]) => `%{${name}}${delimiter}`)
  // The server loses text before a last key that has no delimiter, so that key follows a padded one.
  const ending = fc.constantFrom('', '%{y->};%{z}')
  const patterns = fc.tuple(fc.constantFrom('', 'x'), fc.array(step, { minLength: 1, maxLength: 3 }), ending)
  const processors = patterns.map((parts) => ({
    dissect: { field: 'f', pattern: parts.flat().join(''), append_separator: '+' },
  }))
  const texts = textFrom([...delimiters, 'x', 'x', '😀'], 14).map((text) => ({ f: `${text}x;end` }))
  await agree(processors, texts, { seed: 30, numRuns: 150, numDocs: 60 })
})

it.each(['integer', 'long', 'float', 'double', 'boolean', 'ip', 'string'])(
  'converts to %s as the server does',
  async (type) => {
    const texts = fc.oneof(
      numberText,
      textFrom([...'019.-+ edfp', '0x', 'NaN', 'Infinity', 'tRue', '٣'], 4),
      fc.oneof(fc.ipV4(), fc.ipV4Extended(), fc.ipV6()),
    )
    const numbers = numberText.filter(
      (text) => Number.isFinite(Number(text)) && text.length < 16 && !/e.?\d{3}/i.test(text),
    )
    const docs = fc.oneof(
      texts.map((f) => ({ f })),
      numbers.map((text) => `{"f":${text}}`),
    )
    await agree(fc.constant({ convert: { field: 'f', type } }), docs, { seed: 31, numRuns: 1, numDocs: 1500 })
  },
)

it('renders templates as the server does', async () => {
  const name = pathOf(['a', 'b', '0'])
  const { template } = fc.letrec((tie) => ({
    template: fc.array(tie('part'), { minLength: 1, maxLength: 3 }).map((parts) => parts.join('|')),
    part: fc.oneof(
      { maxDepth: 2 },
      fc
        .tuple(fc.constantFrom('{{@}}', '{{{@}}}', '{{#toJson}}@{{/toJson}}', '{{#url}}{{@}}{{/url}}'), name)
        .map(([form, path]) => form.replace('@', path)),
      fc
        .tuple(fc.constantFrom('#', '^'), name, tie('template'))
        .map(([sigil, path, body]) => `{{${sigil}${path}}}${body}{{/${path}}}`),
    ),
  }))
  await agree(
    template.map((value) => ({ set: { field: 'out', value } })),
    smallDocument(['a', 'b']),
    { seed: 32, numRuns: 400 },
  )
})

it('follows field paths as the server does', async () => {
  const processors = fc
    .tuple(pathOf(KEYS), pathOf(['c', 'c', 'b']), fc.boolean())
    .chain(([field, target_field, flag]) =>
      fc.constantFrom(
        { set: { field, value: 7, override: flag } },
        { append: { field, value: 1, allow_duplicates: flag } },
        { remove: { field, ignore_missing: flag } },
        { rename: { field, target_field, override_target: flag } },
        { copy: { source_field: field, target_field, override_target: flag } },
        { sort: { field, target_field } },
      ),
    )
  await agree(processors, smallDocument(KEYS), { seed: 33, numRuns: 300 })
})

it('tells handlers about a failure as the server does', async () => {
  const on_failure = [
    { set: { field: 'why', value: '{{_ingest.on_failure_processor_type}} {{_ingest.on_failure_processor_tag}}' } },
  ]
  const fail = (options) => ({ fail: { message: 'no', tag: 'inner', ...options } })
  const each = (processor) => ({ foreach: { field: 'list', tag: 'outer', processor } })
  const failing = [
    fail(),
    fail({ if: 'true' }),
    fail({ if: 'true', on_failure }),
    fail({ if: 'ctx.no.such' }),
    fail({ on_failure: [fail({ tag: 'handler' })] }),
  ]
  for (const processor of [...failing, ...failing.map(each)]) {
    expect(
      await engineDifferences({ processors: [processor], on_failure }, [{ list: [1] }]),
      JSON.stringify(processor),
    ).toEqual([])
  }
})
