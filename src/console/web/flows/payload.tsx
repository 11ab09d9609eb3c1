import type { VNode } from 'preact'
import { useMemo, useState } from 'preact/hooks'
import type { Preview, RawPayload, RecordDetail } from '../../contract.js'
import { fromBase64, toHex, toText } from '../bytes.js'
import { dotted, plural } from '../format.js'
import { Card, OperatorButton } from '../parts/controls.js'
import { Icon } from '../parts/icon.js'
import { Payload } from '../parts/text.js'
import { CorrectionDialog } from './correct.js'
import { RevealDialog, type Revealed } from './reveal.js'

/** A browser takes seconds to lay out a megabyte as hex. */
const LONGEST_HEX = 64 * 1024

function previewOf({ base64, size, truncated }: RawPayload): Preview {
  const bytes = fromBase64(base64)
  const text = toText(bytes, truncated)
  if (text !== undefined) return { encoding: 'text', text, size, truncated }
  return { encoding: 'hex', text: toHex(bytes.subarray(0, LONGEST_HEX)), size, truncated: size > LONGEST_HEX }
}

function whyNoPreview({ locked }: RecordDetail): string {
  if (locked) return 'It is encrypted with a key that the config lacks.'
  return 'It has no payload to show: it is a tombstone, or its file is on another machine.'
}

/** The redacted payload, from which an operator reveals or corrects the raw one. */
export function PayloadCard({ record }: { record: RecordDetail }): VNode {
  const [revealed, setRevealed] = useState<Revealed>()
  const [flow, setFlow] = useState<'reveal' | 'correct'>()
  // A new revision outdates what was revealed, but must not close an editor with someone's work in it.
  const raw = flow === 'correct' || revealed?.revision === record.revision ? revealed : undefined
  const preview = useMemo(() => raw && previewOf(raw), [raw]) ?? record.preview
  const close = (): void => setFlow(undefined)
  const show = (payload: Revealed): void => {
    setRevealed(payload)
    if (flow === 'reveal') close()
  }
  const correct = (): void => {
    setRevealed(raw)
    setFlow('correct')
  }
  const locked = record.locked && whyNoPreview(record)
  const buttons = (
    <div class="actions">
      <OperatorButton
        icon="eye"
        shortcut="v"
        obstacle={locked}
        onClick={() => (raw ? setRevealed(undefined) : setFlow('reveal'))}
      >
        {raw ? 'Hide raw' : 'Reveal raw'}
      </OperatorButton>
      <OperatorButton
        icon="pencil"
        shortcut="e"
        obstacle={locked || (record.state !== 'PENDING_REVIEW' && 'Only a pending record can be corrected')}
        onClick={correct}
      >
        Correct
      </OperatorButton>
    </div>
  )
  const { revision } = raw ?? record
  return (
    <Card title="Payload" aside={buttons}>
      {preview && <Payload label="Payload text" text={preview.text} hex={preview.encoding === 'hex'} />}
      <footer class={raw && 'raw'}>
        <Icon name={raw ? 'eye' : 'lock'} />
        <span class="remark">
          {raw ? 'Raw. This view was audited.' : preview ? 'Secrets are redacted.' : whyNoPreview(record)}
        </span>
        {preview &&
          dotted(
            revision === 0 || raw?.original ? 'Original' : `Revision ${revision}`,
            plural(preview.size, 'byte'),
            preview.encoding === 'hex' && 'not UTF-8, so shown as hex',
            preview.truncated && 'only the start is shown',
          )}
      </footer>
      {flow && !raw && <RevealDialog record={record} toCorrect={flow === 'correct'} onReveal={show} onClose={close} />}
      {flow === 'correct' && raw && <CorrectionDialog record={record} raw={raw} onClose={close} />}
    </Card>
  )
}
