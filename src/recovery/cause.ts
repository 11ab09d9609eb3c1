import { REDACTED } from '../governance/redactor.js'
import { memoize } from '../support/memoize.js'

/** What the engines put before a message: the line and column in the document. */
const POSITION = /^\[\d+:\d+\] /
/** Here the brackets hold the cause: a write block is mended differently from a full disk. */
const BLOCK = /^index \[[^\]]*\] blocked by: \[[A-Z_]+\/\d+\/([a-z -]+).*/s
/** A field's name or type says what is wrong, where other bracketed text says only which record it was. */
const NAME_OR_OPENER = /\b(?:field|type|mapper|mapping for) \[[\w.@-]{1,128}\]|(\[|"|(?<!\w)')/g
const WORD = /[^\s,;:()[\]]+/g
const VARIES = new RegExp(`[\\d@/]|${REDACTED}`)
const TERM = /^(?:utf-?(?:8|16)|iso-?8601|ipv[46]|base64|sha-?\d+|rfc-?\d+)$/i
const LONGEST_CAUSE = 300

/** Stands for the causes of one step that are too many to keep apart. */
export const OTHER_CAUSES = 'various other messages'

/** A value can hold brackets and quotes of its own, so only the first opening and the last closing mark are certain. */
function withoutQuotations(message: string): string {
  NAME_OR_OPENER.lastIndex = 0
  for (let match = NAME_OR_OPENER.exec(message); match !== null; match = NAME_OR_OPENER.exec(message)) {
    if (match[1] === undefined) continue
    const last = Math.max(message.lastIndexOf(']'), message.lastIndexOf('"'), message.lastIndexOf("'"))
    const isCutShort = last <= match.index || message.endsWith('…')
    return `${message.slice(0, match.index)}[…]${isCutShort ? '' : message.slice(last + 1)}`
  }
  return message
}

const withoutVaryingWords = memoize((text: string) =>
  text
    .replace(WORD, (word) => (VARIES.test(word) && !TERM.test(word) ? '#' : word))
    .replace(/#(?:[\s,:]+#)+/g, '#')
    .slice(0, LONGEST_CAUSE),
)

/** A message less the parts that differ from record to record. */
export function causeOf(message: string): string {
  const plain = message.replace(POSITION, '').replace(BLOCK, (_, block) => `index blocked: ${block.trim()}`)
  return withoutVaryingWords(withoutQuotations(plain))
}
