import type { VNode } from 'preact'
import { useEffect, useMemo, useState } from 'preact/hooks'
import type { Outcome, RawPayload, RecordDetail } from '../../contract.js'
import { post, refresh, useAction, useApi } from '../api.js'
import { bytesOf, draftOf, fromBase64, type Notation, toBase64 } from '../bytes.js'
import { indented } from '../json.js'
import { Field } from '../parts/controls.js'
import { Dialog } from '../parts/dialog.js'
import { ClassBadge } from '../parts/labels.js'
import { HELD } from '../parts/progress.js'
import { Busy, Notice, Problem } from '../parts/states.js'
import { Payload, Text } from '../parts/text.js'

const TYPING_PAUSE_MILLIS = 300
const NOTATIONS: Record<Notation, string> = { text: 'Text', hex: 'Hex' }

const UNWRITTEN = {
  dropped: 'The pipeline would drop it on purpose.',
  'already there': 'The index has it already, so nothing would be written.',
  superseded: 'A later record has taken its id, so nothing would be written.',
}

interface CorrectionProps {
  record: RecordDetail
  raw: RawPayload
  onClose(): void
}

/** `value` once it has stopped changing, and `undefined` until then. */
function useSettled(value: string | undefined): string | undefined {
  const [settled, setSettled] = useState(value)
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), TYPING_PAUSE_MILLIS)
    return () => clearTimeout(timer)
  }, [value])
  return settled === value ? value : undefined
}

function OutcomeView({ outcome }: { outcome: Outcome }): VNode {
  if (outcome.outcome === 'held') return <Notice tone="warning">{HELD}</Notice>
  if (outcome.outcome === 'quarantined')
    return (
      <Notice tone="bad">
        <div class="line">
          It would fail: <strong>{outcome.code}</strong> <ClassBadge name={outcome.failure_class} />
        </div>
        <code>
          <Text>{outcome.message}</Text>
        </code>
      </Notice>
    )
  if (outcome.outcome !== 'delivered') return <Notice tone="info">{UNWRITTEN[outcome.outcome]}</Notice>
  return (
    <>
      <Notice tone="good">
        It would pass
        <Text>{`${outcome.index ? ` to ${outcome.index}` : ''}${outcome.id ? ` as ${outcome.id}` : ''}.`}</Text>
      </Notice>
      <Payload label="Resulting document" text={outcome.document} />
    </>
  )
}

function Editor({ record, raw, onClose }: CorrectionProps): VNode {
  const [draft, setDraft] = useState(() => draftOf(fromBase64(raw.base64)))
  const [reason, setReason] = useState('')
  const bytes = useMemo(() => bytesOf(draft), [draft])
  const payload = useMemo(() => bytes && toBase64(bytes), [bytes])
  const settled = useSettled(payload)
  const request = { id: record.id, payload_base64: settled }
  const outcome = useApi<Outcome>(settled === undefined ? undefined : 'preview', undefined, request)
  const action = useAction()
  const save = (): void =>
    action.run(async () => {
      await post('correct', { ...request, reason, revision: record.revision })
      onClose()
      refresh()
    })
  const footer = (
    <>
      <small class="fill">The original bytes are kept. A replay uses the latest revision.</small>
      <button type="button" class="button" onClick={onClose}>
        Not now
      </button>
      <button type="submit" class="button primary" disabled={!outcome.data || action.busy}>
        Save revision {record.revision + 1}
      </button>
    </>
  )
  const isJson = record.format === 'json' && draft.notation === 'text'
  const laidOut = isJson
    ? indented(draft.text)
        ?.map(({ text }) => text)
        .join('')
    : undefined
  const notations = (Object.keys(NOTATIONS) as Notation[]).map((notation) => (
    <button
      type="button"
      aria-pressed={notation === draft.notation}
      disabled={notation !== draft.notation && (!bytes || draftOf(bytes, notation).notation !== notation)}
      onClick={() => notation !== draft.notation && setDraft(draftOf(bytes!, notation))}
    >
      {NOTATIONS[notation]}
    </button>
  ))
  return (
    <Dialog
      wide
      title="Correct the payload"
      subtitle={<Text>{record.event_id}</Text>}
      {...{ footer, onClose }}
      onSubmit={save}
    >
      <div class="editor">
        <section class="part">
          <div class="line">
            <h3 class="fill">Payload</h3>
            {laidOut !== undefined && laidOut !== draft.text && (
              <button type="button" class="link" onClick={() => setDraft({ ...draft, text: laidOut })}>
                Indent
              </button>
            )}
            <div class="segments">{notations}</div>
          </div>
          <textarea
            aria-label="Corrected payload"
            spellcheck={false}
            autocomplete="off"
            autofocus
            value={draft.text}
            onInput={(event) => setDraft({ ...draft, text: event.currentTarget.value })}
          />
        </section>
        <section class="part" aria-label="Outcome">
          <div class="line">
            <h3 class="fill">Outcome</h3>
            <small>With the pipeline as it is on disk</small>
          </div>
          {outcome.data && <OutcomeView outcome={outcome.data} />}
          {bytes && !outcome.data && !outcome.error && <Busy>Running the pipeline…</Busy>}
          {!bytes && (
            <Notice tone="warning">
              {draft.notation === 'hex' ? 'Write each byte as two hex digits.' : 'The text holds half of a character.'}
            </Notice>
          )}
          <Problem error={outcome.error} />
        </section>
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
