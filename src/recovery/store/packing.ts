import type { Column } from './engine.js'

/** A column's values in one buffer, which a driver passes on without escaping or copying each. */
interface PackedColumn {
  bytes: Buffer
  /** Where each value starts. The four bytes before it hold its length, or -1 for none. */
  starts: number[]
}

/** Up to this length, copying text here costs less than the two native calls that measure and write it. */
const SHORT_TEXT = 64

function mostBytes(value: Column[1][number]): number {
  if (typeof value === 'number') return 8
  if (typeof value === 'string') return value.length <= SHORT_TEXT ? 3 * value.length : Buffer.byteLength(value)
  return value?.length ?? 0
}

function writeText(bytes: Buffer, text: string, start: number): number {
  if (text.length > SHORT_TEXT) return bytes.write(text, start)
  for (let i = 0; i < text.length; i++) {
    const code = text.charCodeAt(i)
    if (code > 0x7f) return bytes.write(text, start)
    bytes[start + i] = code
  }
  return text.length
}

/** The layout is that of the elements of a PostgreSQL array. `header` bytes are left free before them. */
export function pack([, values]: Column, header: number): PackedColumn {
  let size = header
  for (const value of values) size += 4 + mostBytes(value)
  const bytes = Buffer.allocUnsafe(size)
  const view = new DataView(bytes.buffer, bytes.byteOffset, size)
  const starts: number[] = []
  let at = header
  for (const value of values) {
    const start = at + 4
    let length = -1
    if (typeof value === 'string') length = writeText(bytes, value, start)
    else if (typeof value === 'number') {
      view.setInt32(start, Math.floor(value / 2 ** 32))
      view.setUint32(start + 4, value >>> 0)
      length = 8
    } else if (value) {
      bytes.set(value, start)
      length = value.length
    }
    view.setInt32(at, length)
    starts.push(start)
    at = start + Math.max(0, length)
  }
  return { bytes: bytes.subarray(0, at), starts }
}
