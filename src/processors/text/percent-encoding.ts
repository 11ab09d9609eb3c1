export const BROKEN_ESCAPE = /%(?![\da-fA-F]{2})/
/** Only escapes that are broken or beyond ASCII can make `decodeURIComponent` throw. */
const HARD_ESCAPE = /%(?![0-7][\da-fA-F])/
/** Java gives one replacement character for an encoded surrogate, where the web standard gives one for each byte. */
const ENCODED_SURROGATE = /%ed%[ab].(?:%[89ab].)?/gi

/** Decodes `%XX` escapes as UTF-8. As in the engines, bytes that are not UTF-8 become U+FFFD. */
export function percentDecode(text: string): string {
  if (!text.includes('%')) return text
  if (!HARD_ESCAPE.test(text)) return decodeURIComponent(text)
  return text
    .replace(ENCODED_SURROGATE, '\ufffd')
    .replace(/(?:%[\da-fA-F]{2})+/g, (escapes) => Buffer.from(escapes.replaceAll('%', ''), 'hex').toString())
}
