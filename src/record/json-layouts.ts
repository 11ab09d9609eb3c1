import { type Code, generate, joinCode, js, variable } from '../support/codegen.js'
import { memoize } from '../support/memoize.js'
import { jsonNumber } from './number-text.js'
import type { Value } from './value.js'

/** Gives `undefined` for a text of another layout. */
type Layout = (text: string) => Value | undefined

const MAX_LAYOUTS = 8
const MAX_TOKENS = 1000
const MAX_TEXT_LENGTH = 2 ** 15
const MAX_PATTERN_LENGTH = 2 ** 15
/** Learning costs as much as hundreds of readings, so once the list is full it waits twice as long each time. */
const FIRST_MISSES = 32
const MOST_MISSES = 2 ** 13
/** Where most texts fit no layout, trying them all is a waste, so they are left alone for a while. */
const MAX_DEBT = 256
const REST = 2 ** 14

const TOKEN = /"(?:[^"\\]|\\.)*"(\s*:)?|[\w.+-]+|\s+|./gs
const PLAIN = String.raw`[^"\\\x00-\x1f]*`
const STRING = String.raw`"(${PLAIN}(?:\\(?:["\\/bfnrt]|u[\da-fA-F]{4})${PLAIN})*)"`
const NUMBER = String.raw`(-?(?:0|[1-9]\d{0,99})(?:\.\d{1,99})?(?:[eE][+-]?\d{1,9})?)`
const WORD = '(true|false|null)'

const unescaped = (text: string): string => (text.includes('\\') ? JSON.parse(`"${text}"`) : text)
const wordOf = (text: string): Value => (text === 'null' ? null : text === 'true')
const listOf = (...items: Value[]): Value[] => items

/**
 * Makes plain objects with the keys in a JSON list. A literal would do, but once a batch of its objects outlives a
 * collection V8 may allocate them all as old, which doubles the cost of a record.
 */
const constructorFor = memoize((list: string): object => {
  const keys: string[] = JSON.parse(list)
  const values = keys.map((_, i) => variable(i))
  const stores = keys.map((key, i) => js`this[${key}] = ${values[i]};`)
  const make = generate<object>(js`function (${joinCode(values, ',')}) { ${joinCode(stores)} }`)
  return Object.assign(make, { prototype: Object.prototype })
})

/** `sample` must be valid JSON with no repeated key. Its keys and spacing become a regex, and its nesting code. */
function layoutOf(sample: string): Layout | undefined {
  const tokens = [...sample.matchAll(TOKEN)]
  if (tokens.length > MAX_TOKENS) return undefined
  const open: { keys: string[]; values: Code[] }[] = [{ keys: [], values: [] }]
  let pattern = ''
  let slot = 0
  for (const [token, colon] of tokens) {
    const { keys, values } = open.at(-1)!
    let part = token.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')
    if (colon !== undefined) keys.push(JSON.parse(token.slice(0, -colon.length)))
    else if (token === '{' || token === '[') open.push({ keys: [], values: [] })
    else if (token === '}' || token === ']') {
      if (keys.includes('__proto__')) return undefined
      const make = token === '}' ? js`new ${constructorFor(JSON.stringify(keys))}` : js`${listOf}`
      open.pop()
      open.at(-1)!.values.push(js`${make}(${joinCode(values, ',')})`)
    } else if (token[0] === '"') {
      part = STRING
      values.push(js`escapes ? ${unescaped}(m[${++slot}]) : m[${slot}]`)
    } else if (/^[\w-]/.test(token)) {
      part = /^[tfn]/.test(token) ? WORD : NUMBER
      values.push(js`${part === WORD ? wordOf : jsonNumber}(m[${++slot}])`)
    }
    pattern += part
  }
  if (pattern.length > MAX_PATTERN_LENGTH) return undefined
  return generate<Layout>(js`(text) => {
    const m = ${new RegExp(`^${pattern}$`)}.exec(text)
    if (m === null) return undefined
    const escapes = text.includes(${'\\'})
    return ${open[0]!.values[0]}
  }`)
}

/**
 * The records of a stream mostly differ in their values alone. One match against a known layout checks and takes apart
 * such a text several times faster than `JSON.parse` and the checks that it needs, and keeps every number exact.
 */
export class Layouts {
  private readonly known: Layout[] = []
  private missesToLearn = FIRST_MISSES
  private misses = 0
  private debt = 0
  private resting = 0

  read(text: string): Value | undefined {
    if (this.resting > 0 || text.length > MAX_TEXT_LENGTH) return undefined
    const { known } = this
    for (let at = 0; at < known.length; at++) {
      const layout = known[at]!
      const value = layout(text)
      if (value === undefined) continue
      if (at > 0) {
        known[at] = known[at - 1]!
        known[at - 1] = layout
      }
      if (this.debt > 0) this.debt--
      return value
    }
    return undefined
  }

  /** Takes a text that `read` did not know, and that has proved to be valid JSON with no repeated key. */
  missed(text: string): void {
    if (text.length > MAX_TEXT_LENGTH) return
    if (this.resting > 0) this.resting--
    else if (this.known.length === MAX_LAYOUTS && ++this.debt > MAX_DEBT) [this.debt, this.resting] = [0, REST]
    if (this.resting > 0 || ++this.misses < this.missesToLearn) return
    this.misses = 0
    const layout = layoutOf(text)
    if (layout === undefined || this.known.length === MAX_LAYOUTS)
      this.missesToLearn = Math.min(MOST_MISSES, 2 * this.missesToLearn)
    if (layout !== undefined) this.known[Math.min(this.known.length, MAX_LAYOUTS - 1)] = layout
  }
}
