import type { VNode } from 'preact'
import { indented } from '../json.js'

const REDACTED = '«redacted»'
/** The placeholder, and characters that would be invisible or would reorder their neighbours. */
const SPECIAL = /(«redacted»|(?![\t\n\u200d])[\p{Cc}\p{Cf}])/u
/** Past this, marking up each piece would cost more than it helps. */
const MOST_MARKS = 2000

function mark(special: string): VNode {
  if (special === REDACTED) return <mark class="redacted">{special}</mark>
  return <mark class="control">U+{special.codePointAt(0)!.toString(16).toUpperCase().padStart(4, '0')}</mark>
}

/** Text from a record. It only ever becomes text nodes. */
export function Text({ children }: { children: string }): VNode {
  const parts = children.split(SPECIAL)
  const marked = parts.slice(0, MOST_MARKS).map((part, i) => (i % 2 === 0 ? part : mark(part)))
  return (
    <bdi>
      {marked}
      {parts.slice(MOST_MARKS).join('')}
    </bdi>
  )
}

export function Payload({ text, hex, label }: { text: string; hex?: boolean; label: string }): VNode {
  const pieces = indented(text)?.map((piece) => (
    <span class={`json-${piece.kind}`}>
      <Text>{piece.text}</Text>
    </span>
  ))
  return (
    <figure class="payload" aria-label={label}>
      <pre class={hex ? 'hex' : undefined}>{pieces ?? <Text>{text}</Text>}</pre>
    </figure>
  )
}
