/** Above this length, a call into the runtime beats a loop over the characters. */
const LONG_TEXT = 40
const FOUR_SPACES = 0x20202020

/** 0 for each character that JSON takes as one byte, as it is. A look-up is twice as fast as the comparisons. */
const IS_SPECIAL = new Uint8Array(0x10000).fill(1).fill(0, 0x20, 0x80).fill(1, 0x22, 0x23).fill(1, 0x5c, 0x5d)

/** Looks for a control character, a quote or a backslash, four bytes at a time: only those borrow in a subtraction. */
function needsEscapes(view: DataView, start: number, end: number): boolean {
  let borrows = 0
  for (let at = start; at < end; at += 4) {
    const word = view.getInt32(at, true)
    borrows |= ((word - 0x20202020) | ((word ^ 0x22222222) - 0x01010101) | ((word ^ 0x5c5c5c5c) - 0x01010101)) & ~word
  }
  return (borrows & 0x80808080) !== 0
}

/** Constant bytes, packed so that they are copied eight at a time. */
export class Packed {
  readonly length: number
  /** UTF-8 never holds the byte patterns of a NaN, so each word survives as a double. */
  readonly words: number[] = []

  constructor(text: string) {
    this.length = Buffer.byteLength(text)
    const padded = Buffer.alloc(Math.ceil(this.length / 8) * 8)
    padded.write(text)
    for (let at = 0; at < padded.length; at += 8) this.words.push(padded.readDoubleLE(at))
  }
}

/** A growing buffer that JSON is written straight into, with no string in between. */
export class ByteWriter {
  bytes: Buffer
  length = 0
  view: DataView

  constructor(capacity = 1024) {
    this.bytes = Buffer.allocUnsafeSlow(capacity)
    this.view = new DataView(this.bytes.buffer)
  }

  /** What has been written. It shares the writer's memory. */
  written(): Buffer {
    return this.bytes.subarray(0, this.length)
  }

  reserve(count: number): void {
    if (this.length + count > this.bytes.length) this.grow(count)
  }

  private grow(count: number): void {
    const larger = Buffer.allocUnsafeSlow(Math.max(this.length + count, this.bytes.length * 2))
    this.bytes.copy(larger, 0, 0, this.length)
    this.bytes = larger
    this.view = new DataView(larger.buffer)
  }

  byte(code: number): void {
    this.reserve(1)
    this.bytes[this.length++] = code
  }

  packed({ words, length }: Packed): void {
    this.reserve(length + 8)
    const { view, length: start } = this
    for (let i = 0; i < words.length; i++) view.setFloat64(start + 8 * i, words[i]!, true)
    this.length = start + length
  }

  raw(source: Uint8Array): void {
    this.reserve(source.length)
    this.bytes.set(source, this.length)
    this.length += source.length
  }

  /** Short text that is known to be ASCII. */
  ascii(text: string): void {
    this.reserve(text.length)
    const { bytes } = this
    let at = this.length
    for (let i = 0; i < text.length; i++) bytes[at++] = String.prototype.charCodeAt.call(text, i)
    this.length = at
  }

  utf8(text: string): void {
    this.reserve(text.length * 3)
    this.length += this.bytes.write(text, this.length)
  }

  /** A quoted JSON string. A lone surrogate is written as its escape, never replaced. */
  string(given: string): void {
    // Strings come in many kinds inside V8. Written this way, it looks up neither `length` nor the method on each.
    const text = `${given}`
    const count = text.length
    if (count > LONG_TEXT) {
      this.longString(text, count)
      return
    }
    this.reserve(count + 2)
    const { bytes } = this
    let at = this.length
    const isSpecial = IS_SPECIAL
    let special = 0
    bytes[at++] = 0x22
    for (let i = 0; i < count; i++) {
      const code = String.prototype.charCodeAt.call(text, i)
      special |= isSpecial[code]!
      bytes[at++] = code
    }
    bytes[at++] = 0x22
    if (special === 0) this.length = at
    else this.utf8(JSON.stringify(text))
  }

  private longString(text: string, count: number): void {
    this.reserve(3 * count + 5)
    const { bytes, view } = this
    const start = this.length + 1
    const end = start + bytes.write(text, start)
    view.setInt32(end, FOUR_SPACES)
    if (needsEscapes(view, start, end) || (end - start !== count && !text.isWellFormed())) {
      this.utf8(JSON.stringify(text))
      return
    }
    bytes[start - 1] = 0x22
    bytes[end] = 0x22
    this.length = end + 1
  }
}
