import fc from 'fast-check'
import { expect, it } from 'vitest'
import { compileTemplate } from '../../src/languages/template/template.js'
import { detachedRecord } from '../../src/pipeline/detached.js'
import { parseJson } from '../../src/record/json-reader.js'
import { ConfigError } from '../../src/support/errors.js'
import { textFrom } from '../support/values.js'

const record = detachedRecord(
  parseJson(`{"say":"a \\"b\\"\\n&é","took":18.0,"id":9007199254740993,"none":null,"tags":["x","y"],"empty":[],
    "user":{"name":"ann"},"host.name":"web","rows":[{"took":1},{}]}`),
  0,
)
record.index = 'logs'

it.each([
  ['{{say}}', 'a \\"b\\"\\n&é'],
  ['{{{say}}}|{{& user.name}}', 'a "b"\n&é|ann'],
  ['{{took}} {{id}}', '18.0 9007199254740993'],
  ['[{{none}}{{absent.deep}}{{constructor}}{{absent.9}}]', '[]'],
  ['{{tags.1}} {{tags.size}} {{user.name.length}}', 'y 2 3'],
  ['{{tags}} {{user}}', '{0=x, 1=y} {name=ann}'],
  ['{{host.name}} {{_source.user.name}} {{_index}}', 'web ann logs'],
  ['{{_ingest.timestamp}}', '1970-01-01T00:00:00.000Z'],
  ['{{#tags}}<{{.}}>{{/tags}}{{#empty}}no{{/empty}}{{^empty}}!{{/empty}}', '<x><y>!'],
  ['{{#rows}}{{took}};{{/rows}}', '1;18.0;'],
  ['a\n  {{#user}}\n{{name}}\n  {{/user}}\nb', 'a\nann\nb'],
  ['{{#toJson}}rows{{/toJson}}', '[{"took":1},{}]'],
  ["{{#join}}tags{{/join}} {{#join delimiter='; '}}tags{{/join delimiter='; '}}", 'x,y x; y'],
  ['{{#url}}{{{say}}}{{/url}}', 'a+%22b%22%0A%26%C3%A9'],
  ['{{! note }}{{=<% %>=}}<% took %>{{took}}', '18.0{{took}}'],
  ['"+process.exit()+"{{"+x+"}}', '"+process.exit()+"'],
])('renders %j', (text, expected) => expect(compileTemplate(text)(record)).toBe(expected))

it('escapes by media type', () => {
  expect(compileTemplate('{{say}}', 'text/plain')(record)).toBe('a "b"\n&é')
  expect(compileTemplate('{{say}}', 'application/x-www-form-urlencoded')(record)).toBe('a+%22b%22%0A%26%C3%A9')
})

it.each([
  ['{{#list}}{{#list}}{{/list}}{{/list}}', 'repeats over'],
  ['{{#list}}{{{text}}}{{/list}}', 'makes over'],
])('fails %j where it would make the square of a record', (text, problem) => {
  const sized = (size) => detachedRecord({ list: Array(size).fill(1), text: 'x'.repeat(size) })
  expect(() => compileTemplate(text)(sized(999))).not.toThrow()
  expect(() => compileTemplate(text)(sized(100_000))).toThrow(
    expect.objectContaining({ code: 'TooLarge', message: expect.stringContaining(problem) }),
  )
})

it('knows when it is constant', () => {
  expect(['plain}}', '{{took}}'].map((text) => compileTemplate(text).constant)).toEqual(['plain}}', undefined])
})

it.each([
  ['ab{{took', 'closing }} for the tag at character 3'],
  ['{{#a}}x', 'needs {{/a}}'],
  ['{{#a}}{{/b}}', 'not the open section'],
  ['{{>file}}', 'cannot use {{>'],
  ['{{#a}}'.repeat(100), 'nests more than 32'],
])('refuses %j', (text, problem) => expect(() => compileTemplate(text)).toThrow(problem))

it('renders any text or refuses it as a mistake', () => {
  const pieces = [
    '{{',
    '}}',
    '{{#tags}}',
    '{{/tags}}',
    '{{#toJson}}',
    '{{/toJson}}',
    'tags',
    '_ingest',
    ...'{}#^/&!=. \n"\\',
  ]
  fc.assert(
    fc.property(textFrom(pieces), (text) => {
      let template: ReturnType<typeof compileTemplate>
      try {
        template = compileTemplate(text)
      } catch (error) {
        return error instanceof ConfigError
      }
      return typeof template(record) === 'string'
    }),
    { seed: 24, numRuns: 5000 },
  )
})
