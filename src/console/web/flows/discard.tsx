import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import type { Tally } from '../../contract.js'
import { post, useAction, useApi } from '../api.js'
import { plural } from '../format.js'
import { Field } from '../parts/controls.js'
import { Confirm, Dialog } from '../parts/dialog.js'
import { Notice, Problem } from '../parts/states.js'

export function DiscardDialog({ filter, onClose }: { filter: string; onClose(acted: boolean): void }): VNode {
  const { data: tally, error } = useApi<Tally>(`tally?${filter}`)
  const [reason, setReason] = useState('')
  const [discarded, setDiscarded] = useState<number>()
  const action = useAction()
  if (discarded !== undefined) {
    const done = (): void => onClose(true)
    const footer = (
      <button type="submit" class="button primary" autofocus>
        Done
      </button>
    )
    return (
      <Dialog key="done" title="Discarded" footer={footer} onSubmit={done} onClose={done}>
        <Notice tone="good">Discarded {plural(discarded, 'record')}.</Notice>
      </Dialog>
    )
  }
  const records = tally ? plural(tally.pending, 'record') : 'records'
  const discard = (): void =>
    action.run(async () => {
      const answer = await post<{ discarded: number }>('discard', { filter, reason, last_seq: tally!.last_seq })
      setDiscarded(answer.discarded)
    })
  const footer = (
    <Confirm danger disabled={!tally?.pending || !reason.trim() || action.busy} onClose={() => onClose(false)}>
      {action.busy ? 'Discarding…' : `Discard ${records}`}
    </Confirm>
  )
  return (
    <Dialog
      title={`Discard ${records}`}
      subtitle={tally?.scope}
      footer={footer}
      onSubmit={discard}
      onClose={() => onClose(false)}
    >
      <Notice tone="warning">
        A discarded record is never replayed. Its bytes can be exported until retention purges it.
      </Notice>
      <Field label="Reason" hint="for the audit trail" required autofocus value={reason} onValue={setReason} />
      <Problem error={action.error ?? error} />
    </Dialog>
  )
}
