import type { VNode } from 'preact'
import { useMemo, useState } from 'preact/hooks'
import type { RawPayload, RecordDetail } from '../../contract.js'
import { post, refresh, useAction } from '../api.js'
import { fromBase64, toHex, toText } from '../bytes.js'
import { plural } from '../format.js'
import { Card, Field, OperatorButton } from '../parts/controls.js'
import { Dialog } from '../parts/dialog.js'
import { Icon } from '../parts/icon.js'
import { Notice, Problem } from '../parts/states.js'
import { Payload } from '../parts/text.js'
import { CorrectionDialog } from './correct.js'

interface Revealed extends RawPayload {
  original: boolean
}

interface RevealProps {
  record: RecordDetail
  toCorrect: boolean
  onReveal(raw: Revealed): void
  onClose(): void
}

function RevealDialog({ record, toCorrect, onReveal, onClose }: RevealProps): VNode {
  const [reason, setReason] = useState('')
  const [original, setOriginal] = useState(false)
  const action = useAction()
  const reveal = (): void =>
    action.run(async () => {
      onReveal({ ...(await post<RawPayload>('reveal', { id: record.id, original, reason })), original })
      refresh()
    })
  const footer = (
    <>
      <button type="button" class="button" onClick={onClose}>
        Not now
      </button>
      <button type="submit" class="button primary" disabled={action.busy}>
        {toCorrect ? 'Reveal and edit' : 'Reveal'}
      </button>
    </>
  )
  return (
    <Dialog title="Reveal the raw payload" footer={footer} onSubmit={reveal} onClose={onClose}>
      <Notice tone="warning">
        {toCorrect && 'A correction starts from the raw payload. '}It may hold secrets, so the audit trail will show
        that you saw it.
      </Notice>
      <Field label="Reason" hint="optional" autofocus value={reason} onValue={setReason} />
      {record.revision > 0 && (
        <label class="choice">
          <input type="checkbox" checked={original} onChange={() => setOriginal(!original)} />
          The original bytes, and not revision {record.revision}
        </label>
      )}
      <Problem error={action.error} />
    </Dialog>
  )
}

function previewOf({ base64, size, truncated }: RawPayload): NonNullable<RecordDetail['preview']> {
  const bytes = fromBase64(base64)
  const text = toText(bytes)
  return { encoding: text === undefined ? 'hex' : 'text', text: text ?? toHex(bytes), size, truncated }
}

function whyNoPreview({ locked }: RecordDetail): string {
  if (locked) return 'It is encrypted with a key that the config lacks.'
  return 'It has no payload to show: it is a tombstone, or its file is on another machine.'
}

export function PayloadCard({ record }: { record: RecordDetail }): VNode {
  const [raw, setRaw] = useState<Revealed>()
  const [flow, setFlow] = useState<'reveal' | 'correct'>()
  const preview = useMemo(() => raw && previewOf(raw), [raw]) ?? record.preview
  const close = (): void => setFlow(undefined)
  const revealed = (payload: Revealed): void => {
    setRaw(payload)
    if (flow === 'reveal') close()
  }
  const locked = record.locked && whyNoPreview(record)
  const buttons = (
    <div class="actions">
      <OperatorButton
        icon="eye"
        shortcut="v"
        obstacle={locked}
        onClick={() => (raw ? setRaw(undefined) : setFlow('reveal'))}
      >
        {raw ? 'Hide raw' : 'Reveal raw'}
      </OperatorButton>
      <OperatorButton
        icon="pencil"
        shortcut="e"
        obstacle={locked || (record.state !== 'PENDING_REVIEW' && 'Only a pending record can be corrected')}
        onClick={() => setFlow('correct')}
      >
        Correct
      </OperatorButton>
    </div>
  )
  const about = preview && [
    record.revision === 0 || raw?.original ? 'Original' : `Revision ${record.revision}`,
    plural(preview.size, 'byte'),
    preview.encoding === 'hex' && 'not text, so shown as hex',
    preview.truncated && 'only the start is shown',
  ]
  return (
    <Card title="Payload" aside={buttons}>
      {preview && <Payload label="Payload text" text={preview.text} hex={preview.encoding === 'hex'} />}
      <footer class={raw && 'raw'}>
        <Icon name={raw ? 'eye' : 'lock'} />
        <span class="fill">
          {raw ? 'Raw. This view was audited.' : about ? 'Secrets are redacted.' : whyNoPreview(record)}
        </span>
        {about?.filter(Boolean).join(' · ')}
      </footer>
      {flow && !raw && (
        <RevealDialog record={record} toCorrect={flow === 'correct'} onReveal={revealed} onClose={close} />
      )}
      {flow === 'correct' && raw && <CorrectionDialog record={record} raw={raw} onClose={close} />}
    </Card>
  )
}
