import { REDACTED } from './format.js'

const BYTES_PER_ROW = 16

export type Notation = 'text' | 'hex'

export function fromBase64(base64: string): Uint8Array {
  return Uint8Array.from(atob(base64), (character) => character.charCodeAt(0))
}

export function toBase64(bytes: Uint8Array): string {
  return btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(''))
}

function fromHex(hex: string): Uint8Array | undefined {
  const digits = hex.replace(/\s/g, '')
  if (digits.length % 2 === 1 || /[^\da-f]/i.test(digits)) return undefined
  return Uint8Array.from(digits.match(/../g) ?? [], (pair) => Number.parseInt(pair, 16))
}

export function toHex(bytes: Uint8Array): string {
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, '0')).join(' ')
}

/** Hex in rows, each with its ASCII beside it, since most such records are text in another encoding. */
export function hexDump(hex: string): string {
  const rows = hex.match(new RegExp(`${REDACTED}|(?:[\\da-f]{2} ?){1,${BYTES_PER_ROW}}`, 'g')) ?? []
  const ascii = (row: string): string => String.fromCharCode(...fromHex(row)!).replace(/[^ -~]/g, '·')
  return rows.map((row) => (row === REDACTED ? row : `${row.padEnd(3 * BYTES_PER_ROW)}  ${ascii(row)}`)).join('\n')
}

/** `undefined` for bytes that are not UTF-8, which are never replaced. A start that `isCut` may end inside a character. */
export function toText(bytes: Uint8Array, isCut = false): string | undefined {
  try {
    return new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(bytes, { stream: isCut })
  } catch {
    return undefined
  }
}

/** Bytes as they stand in a text box. */
export interface Draft {
  notation: Notation
  text: string
  /** A text box turns every line ending into a line feed, so the original one is put back. */
  lineEnding: string
}

/** Text where the same bytes would come back out of a text box, and otherwise hex. */
export function draftOf(bytes: Uint8Array, wanted: Notation = 'text'): Draft {
  const original = wanted === 'text' ? toText(bytes) : undefined
  const lineEnding = original?.match(/\r\n?|\n/)?.[0] ?? '\n'
  const text = original?.replace(/\r\n?/g, '\n')
  if (text !== undefined && text.replaceAll('\n', lineEnding) === original)
    return { notation: 'text', text, lineEnding }
  return { notation: 'hex', text: toHex(bytes), lineEnding }
}

/** `undefined` while the draft spells no bytes. */
export function bytesOf({ notation, text, lineEnding }: Draft): Uint8Array | undefined {
  if (notation === 'hex') return fromHex(text)
  return text.isWellFormed() ? new TextEncoder().encode(text.replaceAll('\n', lineEnding)) : undefined
}
