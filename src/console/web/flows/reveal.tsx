import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import type { RawPayload, RecordDetail } from '../../contract.js'
import { post, refresh, useAction } from '../api.js'
import { Field } from '../parts/controls.js'
import { Confirm, Dialog } from '../parts/dialog.js'
import { Notice, Problem } from '../parts/states.js'

export interface Revealed extends RawPayload {
  /** The record's revision at the time. */
  revision: number
  /** These are the original bytes, whatever the revision. */
  original: boolean
}

interface RevealProps {
  record: RecordDetail
  toCorrect: boolean
  onReveal(raw: Revealed): void
  onClose(): void
}

export function RevealDialog({ record, toCorrect, onReveal, onClose }: RevealProps): VNode {
  const [reason, setReason] = useState('')
  const [original, setOriginal] = useState(false)
  const action = useAction()
  const reveal = (): void =>
    action.run(async () => {
      const raw = await post<RawPayload>('reveal', { id: record.id, original, reason })
      onReveal({ ...raw, revision: record.revision, original })
      refresh()
    })
  const footer = (
    <Confirm disabled={action.busy} onClose={onClose}>
      {toCorrect ? 'Reveal and edit' : 'Reveal'}
    </Confirm>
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
