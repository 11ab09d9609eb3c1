import type { VNode } from 'preact'
import { useEffect, useMemo, useState } from 'preact/hooks'
import type { Outcome, RecordDetail } from '../../contract.js'
import { post, refresh, useAction, useApi } from '../api.js'
import { bytesOf, type Draft, draftOf, fromBase64, toBase64 } from '../bytes.js'
import { indented } from '../json.js'
import { Field } from '../parts/controls.js'
import { Confirm, Dialog, Part } from '../parts/dialog.js'
import { Busy, Notice, Problem } from '../parts/states.js'
import { OutcomeView } from './outcome.js'
import type { Revealed } from './reveal.js'

const TYPING_PAUSE_MILLIS = 300

const UNREADABLE: Record<Draft['notation'], string> = {
  text: 'The text holds half of a character.',
  hex: 'Write each byte as two hex digits.',
}

interface CorrectionProps {
  record: RecordDetail
  raw: Revealed
  onClose(): void
}

/** `value` as it was at the last pause in its changes. */
function useSettled<T>(value: T): T {
  const [settled, setSettled] = useState(value)
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), TYPING_PAUSE_MILLIS)
    return () => clearTimeout(timer)
  }, [value])
  return settled
}

/** What a draft comes to. It reads every byte, which is too slow to do at each key. */
function readingOf(draft: Draft): { payload?: string; canSwitch: boolean; laidOut?: string } {
  const bytes = bytesOf(draft)
  if (bytes === undefined) return { canSwitch: false }
  const payload = toBase64(bytes)
  if (draft.notation === 'hex') return { payload, canSwitch: draftOf(bytes).notation === 'text' }
  const laidOut = indented(draft.text)
    ?.map(({ text }) => text)
    .join('')
  return { payload, canSwitch: true, laidOut: laidOut === draft.text ? undefined : laidOut }
}

function Editor({ record, raw, onClose }: CorrectionProps): VNode {
  const [draft, setDraft] = useState(() => draftOf(fromBase64(raw.base64)))
  const [reason, setReason] = useState('')
  const settled = useSettled(draft)
  const isTyping = settled !== draft
  const { payload, canSwitch, laidOut } = useMemo(() => readingOf(settled), [settled])
  const body = { id: record.id, payload_base64: payload }
  const outcome = useApi<Outcome>(isTyping || payload === undefined ? undefined : 'preview', { body })
  const action = useAction()
  const save = (): void =>
    action.run(async () => {
      await post('correct', { ...body, reason, revision: raw.revision })
      onClose()
      refresh()
    })
  // Saving the original bytes unchanged is how a correction is undone.
  const isUnchanged = payload === raw.base64 && !raw.original
  const footer = (
    <>
      <small class="remark">The original bytes are kept. A replay uses the latest revision.</small>
      <Confirm disabled={!outcome.data || isUnchanged || action.busy} onClose={onClose}>
        Save revision {raw.revision + 1}
      </Confirm>
    </>
  )
  const notation = (name: Draft['notation'], title: string): VNode => (
    <button
      type="button"
      aria-pressed={name === draft.notation}
      disabled={name !== draft.notation && (isTyping || !canSwitch)}
      onClick={() => name !== draft.notation && setDraft(draftOf(bytesOf(draft)!, name))}
    >
      {title}
    </button>
  )
  const tools = (
    <>
      {record.format === 'json' && laidOut !== undefined && (
        <button type="button" class="link" disabled={isTyping} onClick={() => setDraft({ ...draft, text: laidOut })}>
          Indent
        </button>
      )}
      <div class="segments">
        {notation('text', 'Text')}
        {notation('hex', 'Hex')}
      </div>
    </>
  )
  const isUnreadable = !isTyping && payload === undefined
  return (
    <Dialog
      wide
      title="Correct the payload"
      subtitle={record.event_id}
      footer={footer}
      onSubmit={save}
      onClose={onClose}
    >
      <div class="editor">
        <Part title="Draft" aside={tools}>
          <textarea
            aria-label="Corrected payload"
            spellcheck={false}
            autocomplete="off"
            autofocus
            value={draft.text}
            onInput={(event) => setDraft({ ...draft, text: event.currentTarget.value })}
          />
        </Part>
        <Part title="Outcome" aside={<small>With the pipeline as it is on disk</small>}>
          {outcome.data && <OutcomeView outcome={outcome.data} />}
          {!isUnreadable && !outcome.data && !outcome.error && <Busy>Running the pipeline…</Busy>}
          {isUnreadable && <Notice tone="warning">{UNREADABLE[draft.notation]}</Notice>}
          <Problem error={outcome.error} />
        </Part>
      </div>
      <Field label="Reason" hint="for the audit trail" value={reason} onValue={setReason} />
      <Problem error={action.error} />
    </Dialog>
  )
}

export function CorrectionDialog(props: CorrectionProps): VNode {
  if (!props.raw.truncated) return <Editor {...props} />
  return (
    <Dialog title="Too large to edit here" onClose={props.onClose}>
      <Notice tone="info">
        Correct it from a file with <code>lazaret dlq correct {props.record.id} --file FILE</code>.
      </Notice>
    </Dialog>
  )
}
