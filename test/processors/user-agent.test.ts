import { readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import fc from 'fast-check'
import { expect, it } from 'vitest'
import { parse } from 'yaml'
import { RegexSet } from '../../src/processors/lookup/user-agent/regex-set.js'
import { runProcessors } from '../support/pipeline.js'

const FIREFOX = 'Mozilla/5.0 (X11; Ubuntu; Linux x86_64; rv:109.0) Gecko/20100101 Firefox/115.0'
const GALAXY =
  'Mozilla/5.0 (Linux; Android 12; SM-G991B) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/110.0.5481.65 Mobile Safari/537.36'
const IPAD =
  'Mozilla/5.0 (iPad; CPU OS 15_1 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) Version/15.1 Mobile/15E148 Safari/604.1'
const BOT = 'Mozilla/5.0 (compatible; bingbot/2.0; +http://www.bing.com/bingbot.htm)'

const run = (f, options = {}) => runProcessors([{ user_agent: { field: 'f', ...options } }], { f })

it('finds the browser, the system and the device', () => {
  expect(run(GALAXY).doc.user_agent).toEqual({
    name: 'Chrome Mobile',
    version: '110.0.5481.65',
    original: GALAXY,
    os: { name: 'Android', version: '12', full: 'Android 12' },
    device: { name: 'Samsung SM-G991B' },
  })
  expect(run(FIREFOX, { properties: ['version', 'os'] }).doc.user_agent).toEqual({
    version: '115.0',
    os: { name: 'Ubuntu' },
  })
})

it('tells kinds of device apart', () => {
  const types = [FIREFOX, GALAXY, IPAD, BOT, '-'].map(
    (text) => run(text, { extract_device_type: true }).doc.user_agent.device.type,
  )
  expect(types).toEqual(['Desktop', 'Phone', 'Tablet', 'Robot', 'Other'])
})

it('gives each use its own copy of a cached answer', () => {
  const agent = (target_field) => ({ user_agent: { field: '_ingest._value', target_field } })
  const processors = [
    { foreach: { field: 'f', processor: agent('_ingest._value') } },
    { set: { field: 'f.0.os.name', value: 'changed' } },
  ]
  expect(runProcessors(processors, { f: [IPAD, IPAD] }).doc.f.map(({ os }) => os.name)).toEqual(['changed', 'iOS'])
})

it('keeps a very long agent whole', () => {
  const text = `${FIREFOX} ${'; a Build'.repeat(100_000)}`
  expect(run(text).doc.user_agent).toMatchObject({ name: 'Firefox', original: text })
})

it('refuses a regex file that is not there', () => {
  expect(() => run('', { regex_file: 'none.yml' })).toThrow(/cannot use none.yml/)
})

it('never filters out a standard regex that matches', () => {
  const file = parse(readFileSync(createRequire(import.meta.url).resolve('uap-core/regexes.yaml'), 'utf8'))
  let tried = 0
  for (const { regex, regex_flag } of Object.values(file).flat()) {
    const expression = new RegExp(regex, regex_flag)
    // The generator knows no word boundaries or empty branches, so some of its texts do not match.
    const texts = fc.sample(
      fc.stringMatching(new RegExp(regex.replace(/\\[bB]|(?<=[(|:])(?=[|)])/g, 'x{0}')), { size: 'xsmall' }),
      {
        seed: 5,
        numRuns: 4,
      },
    )
    const set = new RegexSet([expression])
    for (const text of texts.flatMap((text) => [text, text.toUpperCase()]).filter((text) => expression.test(text))) {
      expect(set.first(text)?.index, `${regex} on ${text}`).toBe(0)
      tried++
    }
  }
  expect(tried).toBeGreaterThan(4000)
})

it('finds the same first match as trying each random regex', () => {
  const atoms = fc.constantFrom(
    ...'aabbc.|()?*+^',
    'abc',
    '(?:',
    '(?!',
    '(?=',
    '{2}',
    '{0,1}',
    '[b)|]',
    '\\.',
    '\\x61',
    '\\1',
    '(abc|bca)',
  )
  const regex = fc.string({ unit: atoms, maxLength: 7 }).map((source) => {
    try {
      return new RegExp(source, 'i')
    } catch {
      return /cab/
    }
  })
  const texts = fc.array(fc.string({ unit: fc.constantFrom(...'abcA.', 'abc') }), { minLength: 20, maxLength: 20 })
  const property = fc.property(fc.array(regex, { maxLength: 2 }), texts, (regexes, samples) => {
    const set = new RegexSet(regexes)
    expect(samples.map((text) => set.first(text)?.index ?? -1)).toEqual(
      samples.map((text) => regexes.findIndex((each) => each.test(text))),
    )
  })
  fc.assert(property, { seed: 5, numRuns: 1500 })
})
