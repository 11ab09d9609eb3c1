import fc from 'fast-check'
import { expand } from '../../src/languages/grok/expand.js'
import { outline } from '../../src/languages/grok/outline.js'

const ALPHABET = [...Array.from({ length: 95 }, (_, i) => String.fromCharCode(32 + i)), '\t', '\n', 'ä']
const NOISE = [...'0159afxZ.:-_/ "\\\n%é']

/** A seeded source of whole numbers below a bound. */
export function randomSource(seed) {
  const numbers = fc.sample(fc.noBias(fc.nat()), { seed, numRuns: 10_007 })
  let next = 0
  return (bound) => numbers[next++ % numbers.length] % bound
}

const choicesByAtom = new Map()

function charactersFor(atom) {
  if (/^(?:[$^]|\\[bBAzZ])$/.test(atom)) return ['']
  if (atom.length === 1 && atom !== '.') return [atom]
  if (!choicesByAtom.has(atom)) {
    const source = atom
      .replace('\\h', '[0-9a-f]')
      .replace(/\[?\[:alnum:\](?:\](?=_))?/, '[a-z0-9')
      .replace('[[', '[')
    const regex = new RegExp(`^${source}$`)
    choicesByAtom.set(
      atom,
      ALPHABET.filter((character) => regex.test(character)),
    )
  }
  return choicesByAtom.get(atom)
}

function repeatCount(repeat, random) {
  if (repeat === '') return 1
  const [, least, most] = /^\{(\d*),?(\d*)\}/.exec(repeat) ?? []
  if (least === undefined) return repeat[0] === '?' ? random(2) : random(4) + (repeat[0] === '+' ? 1 : 0)
  return Number(least) + (most === '' ? 0 : random(Math.min(Number(most) - Number(least), 7) + 1))
}

function textFor(items, random) {
  const branches = [[]]
  for (const item of items) {
    if (item.atom === '|') branches.push([])
    else branches.at(-1).push(item)
  }
  let text = ''
  for (const { atom, repeat } of branches[random(branches.length)]) {
    for (let left = repeatCount(repeat, random); left > 0; left--) {
      if (typeof atom === 'string') text += charactersFor(atom)[random(charactersFor(atom).length)] ?? ''
      else if (!/[=!]$/.test(atom.open)) text += textFor(atom.items, random)
    }
  }
  return text
}

function damaged(text, random) {
  const at = [0, text.length, random(text.length + 1)][random(3)]
  return text.slice(0, at) + (random(4) === 0 ? '' : NOISE[random(NOISE.length)]) + text.slice(at + random(2))
}

/** Texts made by walking a grok pattern's own definition. Every second one then has a character changed. */
export function samplesOf(name, definitions, count, random) {
  const items = outline(expand(`%{${name}}`, definitions))
  return Array.from({ length: count }, (_, i) => {
    const text = textFor(items, random)
    return i % 2 === 0 ? text : damaged(text, random)
  })
}
