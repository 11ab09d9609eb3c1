import type { Column } from './engine.js'

/** A column's values in one buffer, which a driver passes on without escaping or copying each. */
export interface PackedColumn {
  bytes: Buffer
  /** Where each value starts. The four bytes before it hold its length, or -1 for none. */
  starts: number[]
}

/** The layout is that of the elements of a PostgreSQL array. `header` bytes are left free before them. */
export function pack([, values]: Column, header: number): PackedColumn {
  let size = header
  for (const value of values) size += 4 + (typeof value === 'number' ? 8 : value ? Buffer.byteLength(value) : 0)
  const bytes = Buffer.allocUnsafe(size)
  const starts: number[] = []
  let at = header
  for (const value of values) {
    const start = at + 4
    let length = -1
    if (typeof value === 'string') length = bytes.write(value, start)
    else if (typeof value === 'number') length = bytes.writeBigInt64BE(BigInt(value), start) - start
    else if (value) length = value.copy(bytes, start)
    bytes.writeInt32BE(length, at)
    starts.push(start)
    at = start + Math.max(0, length)
  }
  return { bytes, starts }
}
