import type { ComponentChild, VNode } from 'preact'
import { hexDump } from '../bytes.js'
import { REDACTED } from '../format.js'
import { indented } from '../json.js'

/**
 * The placeholder, and characters that would be invisible or would reorder their neighbours. A joiner after a character
 * outside ASCII is ordinary spelling, as in Persian and in emoji.
 */
const SPECIAL = new RegExp(String.raw`(${REDACTED}|(?![\t\n]|(?<=\P{ASCII})[\u200c\u200d])[\p{Cc}\p{Cf}])`, 'u')
const RIGHT_TO_LEFT = String.raw`\u0590-\u05ff\u0620-\u08ff\ufb1d-\ufdff\ufe70-\ufefc`
const RIGHT_TO_LEFT_WORDS = new RegExp(
  String.raw`([${RIGHT_TO_LEFT}](?:[${RIGHT_TO_LEFT} \u200c\u200d]*[${RIGHT_TO_LEFT}])?)`,
)
/** Past this, marking up each piece would cost more than it helps. */
const MOST_PIECES = 2000

/** `text` cut at `pattern`, whose one group is the whole match. */
function pieces(
  text: string,
  pattern: RegExp,
  show: (piece: string, isMatch: boolean) => ComponentChild,
): ComponentChild[] {
  const parts = text.split(pattern)
  const rest = parts.splice(MOST_PIECES).join('')
  return [...parts.map((part, i) => show(part, i % 2 === 1)), rest && show(rest, false)]
}

function mark(special: string): VNode {
  if (special === REDACTED) return <mark class="redacted">{special}</mark>
  return <mark class="control">U+{special.codePointAt(0)!.toString(16).toUpperCase().padStart(4, '0')}</mark>
}

/** Text from a record. It only ever becomes text nodes. */
export function Text({ children }: { children: string }): VNode {
  return <bdi>{pieces(children, SPECIAL, (piece, isSpecial) => (isSpecial ? mark(piece) : piece))}</bdi>
}

/** A raw record. Laid out as prose, one word of Hebrew or Arabic would show its fields in another order than its bytes. */
export function Fields({ children }: { children: string }): VNode {
  return (
    <>
      {pieces(children, RIGHT_TO_LEFT_WORDS, (piece) => (
        <Text>{piece}</Text>
      ))}
    </>
  )
}

export function Payload({ text, hex, label }: { text: string; hex?: boolean; label: string }): VNode {
  const json = indented(text)?.map((piece) => (
    <span class={`json-${piece.kind}`}>
      <Text>{piece.text}</Text>
    </span>
  ))
  return (
    <figure class="payload" aria-label={label}>
      {hex ? (
        <pre class="hex">
          <Text>{hexDump(text)}</Text>
        </pre>
      ) : (
        <pre>{json ?? <Fields>{text}</Fields>}</pre>
      )}
    </figure>
  )
}
