import { isUtf8 } from 'node:buffer'

/** Starts a name that stands for bytes. Their base64 follows, and then their end as text, for people and for redaction. */
const ESCAPED = 'x-lazaret-base64:'
const LEGIBLE_BYTES = 100

/** Text from which these very bytes can be had again, even if they are not UTF-8. */
export function headerName(bytes: Buffer): string {
  const text = bytes.toString()
  if (!text.startsWith(ESCAPED) && (!text.includes('\ufffd') || isUtf8(bytes))) return text
  return `${ESCAPED}${bytes.toString('base64')}:${bytes.subarray(-LEGIBLE_BYTES)}`
}

/** `undefined` for a name that is simply its UTF-8. */
export function escapedBytes(name: string): Buffer | undefined {
  return name.startsWith(ESCAPED) ? Buffer.from(name.split(':', 2)[1]!, 'base64') : undefined
}
