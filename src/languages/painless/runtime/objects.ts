import { Boxed, type Value } from '../../../record/value.js'
import { allocateItems } from './budget.js'

/** An instance of a class that JSON has no type for. */
export abstract class JavaObject extends Boxed {
  abstract readonly className: string

  /** What stays in the document when a script leaves this there. `undefined` where nothing can. */
  stored(): Value | undefined {
    return undefined
  }

  equals(other: Value): boolean {
    return this === other
  }

  /** `undefined` where the two have no order. */
  compare(_other: Value): number | undefined {
    return undefined
  }

  hash(): number | undefined {
    return undefined
  }

  toString(): string {
    return this.className
  }

  toJSON(): Value {
    return this.toString()
  }
}

/** An object that never changes and that its text identifies, so a later script can find it in the document. */
export abstract class ValueObject extends JavaObject {
  override stored(): Value {
    return this
  }

  override equals(other: Value): boolean {
    return other instanceof ValueObject && other.className === this.className && String(other) === String(this)
  }
}

/** A whole number that is narrower than an int. Arithmetic promotes it to one. */
export abstract class Narrow extends JavaObject {
  constructor(readonly value: number) {
    super()
  }

  override equals(other: Value): boolean {
    return this.compare(other) === 0
  }

  override compare(other: Value): number | undefined {
    return other instanceof Narrow && other.className === this.className ? this.value - other.value : undefined
  }

  override hash(): number {
    return this.value
  }
}

export class SmallInteger extends Narrow {
  constructor(
    readonly className: 'Byte' | 'Short',
    value: number,
  ) {
    super(value)
  }

  override stored(): Value {
    return this.value
  }

  override toString(): string {
    return String(this.value)
  }
}

/** Made once each, so that an array of bytes holds only references. */
const bytes: SmallInteger[] = []

export function byte(value: number): SmallInteger {
  bytes[value & 0xff] ??= new SmallInteger('Byte', (value << 24) >> 24)
  return bytes[value & 0xff]!
}

export function short(value: number): SmallInteger {
  return new SmallInteger('Short', (value << 16) >> 16)
}

export class Char extends Narrow {
  readonly className = 'Character'

  override stored(): Value {
    return this.toString()
  }

  override toString(): string {
    return String.fromCharCode(this.value)
  }
}

export function char(code: number): Char {
  return new Char(code & 0xffff)
}

export class JavaArray extends JavaObject {
  /** `className` is the array's type, such as `String[]`. */
  constructor(
    readonly className: string,
    readonly items: Value[],
  ) {
    super()
    allocateItems(items.length)
  }

  /** For a `byte[]`. */
  buffer(): Buffer {
    return Buffer.from(this.items.map((item) => (item as SmallInteger).value))
  }

  /** The engines write bytes as Base64. */
  override stored(): Value {
    return this.className === 'byte[]' ? this.buffer().toString('base64') : this.items
  }
}

export class StringBuilder extends JavaObject {
  readonly className = 'StringBuilder'

  constructor(public text: string) {
    super()
  }

  override stored(): Value {
    return this.text
  }

  override toString(): string {
    return this.text
  }
}

export type Call = (...args: Value[]) => Value

/** No bare function is ever a script's value, so no map can hold one that JavaScript would call by itself. */
export class Lambda extends JavaObject {
  readonly className = 'Function'

  constructor(readonly call: Call) {
    super()
    allocateItems(4)
  }
}
