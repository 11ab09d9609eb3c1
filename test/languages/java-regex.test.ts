import { expect, test } from 'vitest'
import { javaRegex } from '../../src/languages/regex/java.js'
import { ConfigError } from '../../src/support/errors.js'
import { sample, textFrom } from '../support/texts.js'

test.each([
  ['a++a', 'aaa', undefined],
  ['(?>a|ab)c', 'abc', undefined],
  ['(?:.*?)?b', 'bab', 'b'],
  ['(|a)?', 'a', ''],
  ['(a)??', 'a', ''],
  ['a$', 'a\r\n', 'a'],
  ['a\\z', 'a\n', undefined],
  ['(?m)^b$', 'a\r\nb\r\nc', 'b'],
  ['.+', 'a\u0085b', 'a'],
  ['\\s', '\u00a0', undefined],
  ['(?U)\\w+', 'né', 'né'],
  ['(?i)é', 'É', undefined],
  ['(?iu)é', 'É', 'É'],
  ['a(?i:b)c', 'aBC aBc', 'aBc'],
  ['(?i)(a)\\1', 'aA', 'aA'],
  ['[a-z&&[^aeiou]]+', 'aesthe', 'sth'],
  ['\\p{Alpha}+\\p{IsGreek}', 'éabλ', 'abλ'],
  ['\\Qa.*\\E+', 'a.**', 'a.**'],
  ['(?x) a b # note', 'ab', 'ab'],
  ['[]a]+', 'x]a', ']a'],
  ['\\uD83D\\uDE00', '😀', '😀'],
])('%j finds in %j', (pattern, text, found) => {
  expect(javaRegex(pattern).find(text)?.[0]).toBe(found)
})

test('an optional group that matches nothing has still taken part', () => {
  const regex = javaRegex('(a*)?(c)?b')
  expect([1, 2].map((group) => regex.group(regex.find('b'), group))).toEqual(['', null])
})

test('groups keep their Java numbers beside atomic ones', () => {
  const regex = javaRegex('a*+(b)(?<last>c)?')
  const match = regex.matchWhole('aab')
  expect([1, 2, 'last', 3].map((group) => regex.group(match, group))).toEqual(['b', null, null, undefined])
})

test.each([
  [',', 'a,,b,,', 0, ['a', '', 'b']],
  [',', 'a,,b,,', -1, ['a', '', 'b', '', '']],
  ['(,)', 'a,b,c', 2, ['a', 'b,c']],
  ['', 'a😀', 0, ['a', '😀']],
  ['\\s+', ' a', 0, ['', 'a']],
  [',', '', 0, ['']],
])('%j splits %j with limit %i', (pattern, text, limit, pieces) => {
  expect(javaRegex(pattern).split(text, limit)).toEqual(pieces)
})

test('replacements are read as Java reads them', () => {
  const regex = javaRegex('x?+(?<digit>\\d)')
  expect(regex.replaceAll('1 2', `$10\\$&\${digit}`)).toBe('10$&1 20$&2')
  expect(regex.replaceFirst('1 2', '[$0]')).toBe('[1] 2')
  expect(regex.replaceAll('1', '$2').code).toBe('InvalidReplacement')
  expect(regex.replaceAll('none', '$')).toBe('none')
})

test.each(['(', ')', '[a', '*', 'a{', 'a{2,1}', '[z-a]', '\\y', '\\p{Nope}', '(?<a_b>c)', '\\', '('.repeat(5000)])(
  '%.20s is refused',
  (pattern) => {
    expect(() => javaRegex(pattern)).toThrow(ConfigError)
  },
)

test('random text is either a pattern that runs or a ConfigError', () => {
  const pieces = [
    ...'()[]{}|*+?^$\\.-,a1é😀 #',
    '(?<n>',
    '(?<=',
    '(?i)',
    '(?x)',
    '\\k<n>',
    '\\Q',
    '\\E',
    '\\p{L}',
    '&&',
    '{2}',
  ]
  let ran = 0
  for (const pattern of sample(textFrom(pieces, 7), 10_000)) {
    try {
      expect(javaRegex(pattern).replaceAll('a1\né😀', '$0')).toBe('a1\né😀')
      ran++
    } catch (error) {
      expect(error, pattern).toBeInstanceOf(ConfigError)
    }
  }
  expect(ran).toBeGreaterThan(1000)
})
