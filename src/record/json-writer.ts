import { ByteWriter, Packed } from './byte-writer.js'
import { MAX_DEPTH, tooDeep } from './depth.js'
import { type Failure, invalid } from './failure.js'
import { builtInType, jsonFormOf } from './instances.js'
import { type Fields, TypedNumber, type Value } from './value.js'

/** Documents repeat their keys in the same order, so each key remembers its bytes and the key that followed it. */
class Key {
  readonly afterBrace: Packed
  readonly afterComma: Packed
  next: Key = this
  firstChild: Key = this
  /** A name such as `id` has other neighbours in each map that holds it. */
  children: Map<string, Key> | undefined = undefined

  constructor(readonly name: string) {
    this.afterBrace = new Packed(`{${JSON.stringify(name)}:`)
    this.afterComma = new Packed(`,${JSON.stringify(name)}:`)
  }
}

/** Scripts can make a document that holds one value many times over, and so is small in memory and vast as text. */
const MAX_OUTPUT_BYTES = 2 ** 29
const MAX_KNOWN_KEYS = 20_000
const MAX_KNOWN_KEY_LENGTH = 256
let knownKeys = 0
const root = new Key('')

/** `undefined` for a key that is not worth remembering. */
function learn(parent: Key, name: string): Key | undefined {
  let key = parent.children?.get(name)
  if (key === undefined && knownKeys < MAX_KNOWN_KEYS && name.length <= MAX_KNOWN_KEY_LENGTH && name.isWellFormed()) {
    key = new Key(name)
    knownKeys++
    parent.children ??= new Map()
    parent.children.set(name, key)
  }
  return key
}

function writeFields(out: ByteWriter, fields: Fields, parent: Key, depth: number): Failure | undefined {
  let previous: Key | undefined
  for (const name in fields) {
    const value = fields[name]
    if (value === undefined) continue
    let key: Key | undefined = previous === undefined ? parent.firstChild : previous.next
    if (key.name !== name) {
      key = learn(parent, name)
      if (previous === undefined) parent.firstChild = key ?? parent
      else previous.next = key ?? previous
    }
    if (key !== undefined) out.packed(previous === undefined ? key.afterBrace : key.afterComma)
    else {
      // In field names, lone surrogates can collide inside the engine and turn a shard red.
      if (!name.isWellFormed()) return invalid('LoneSurrogate', 'a field name holds half of a surrogate pair')
      out.byte(previous === undefined ? 0x7b : 0x2c)
      out.string(name)
      out.byte(0x3a)
    }
    previous = key ?? root
    if (typeof value === 'string' && out.length <= MAX_OUTPUT_BYTES) out.string(value)
    else {
      const failure = writeValue(out, value, previous, depth)
      if (failure !== undefined) return failure
    }
  }
  if (previous === undefined) out.byte(0x7b)
  out.byte(0x7d)
  return undefined
}

function writeList(out: ByteWriter, list: Value[], parent: Key, depth: number): Failure | undefined {
  out.byte(0x5b)
  for (let i = 0; i < list.length; i++) {
    if (i > 0) out.byte(0x2c)
    const failure = writeValue(out, list[i] ?? null, parent, depth)
    if (failure !== undefined) return failure
  }
  out.byte(0x5d)
  return undefined
}

/** Turning a double into text is slow, and most in real data have few decimals. */
function writeDecimal(out: ByteWriter, value: number): void {
  const thousandths = Math.round(value * 1000)
  if (thousandths > 0 && thousandths < 2 ** 31 && thousandths / 1000 === value) {
    const whole = (thousandths / 1000) | 0
    let rest = (thousandths | 0) - whole * 1000
    out.ascii(`${whole}`)
    out.byte(0x2e)
    do {
      out.byte(0x30 + ((rest / 100) | 0))
      rest = (rest % 100) * 10
    } while (rest > 0)
  } else if (Number.isInteger(value) && Math.abs(value) < 1e21) out.ascii(Object.is(value, -0) ? '-0.0' : `${value}.0`)
  else if (Number.isFinite(value)) out.ascii(`${value}`)
  // JSON has no such numbers, and the engines write them as text too.
  else out.string(String(value))
}

function unwritable(type: string): Failure {
  return invalid('UnwritableValue', `the document holds a value of type ${type}, which JSON has no form for`)
}

/** A `Boxed` value, or whatever users' code has left in a document. */
function writeInstance(out: ByteWriter, value: object, parent: Key, depth: number): Failure | undefined {
  if (value instanceof Date && Number.isNaN(value.getTime())) return unwritable('Invalid Date')
  const form = jsonFormOf(value)
  if (form !== undefined) return writeValue(out, form, parent, depth)
  const type = builtInType(value)
  return type === undefined ? writeFields(out, value as Fields, parent, depth) : unwritable(type)
}

function writeValue(out: ByteWriter, value: Value, parent: Key, depth: number): Failure | undefined {
  if (out.length > MAX_OUTPUT_BYTES) return invalid('TooLarge', 'the document is too large to write')
  if (typeof value === 'string') out.string(value)
  else if (typeof value === 'number') {
    if (Number.isSafeInteger(value)) out.ascii(`${value}`)
    else writeDecimal(out, value)
  } else if (value === null || typeof value === 'boolean' || typeof value === 'bigint') out.ascii(String(value))
  else if (typeof value !== 'object') return unwritable(typeof value)
  else if (value instanceof TypedNumber) {
    if (value.digits !== undefined) out.ascii(value.digits)
    else if (value.kind === 'long') out.ascii(`${value.value}`)
    else writeDecimal(out, value.value)
  } else if (depth >= MAX_DEPTH) return tooDeep()
  else if (Array.isArray(value)) return writeList(out, value, parent, depth + 1)
  // Far quicker than asking for the prototype. A map with a key of this name takes the careful way.
  else if (value.constructor === Object) return writeFields(out, value as Fields, parent, depth + 1)
  else return writeInstance(out, value, parent, depth + 1)
  return undefined
}

/** Appends a value as JSON. On failure nothing is appended. */
export function writeJson(out: ByteWriter, value: Value): Failure | undefined {
  const start = out.length
  const failure = writeValue(out, value, root, 0)
  if (failure !== undefined) out.length = start
  return failure
}

/** A value as JSON text, with each number's type and digits kept. */
export function jsonText(value: Value): string | Failure {
  const out = new ByteWriter(256)
  return writeJson(out, value) ?? out.written().toString()
}
