import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import type { Gate, Tally, Task } from '../../contract.js'
import { post, useAction, useApi } from '../api.js'
import { plural } from '../format.js'
import { Field } from '../parts/controls.js'
import { Confirm, Dialog, Part } from '../parts/dialog.js'
import { CancelButton, TaskProgress } from '../parts/progress.js'
import { Busy, Notice, Problem } from '../parts/states.js'
import { isActive, useDryRun, useTask } from '../tasks.js'
import { GateVerdict } from './gate.js'

const TITLES: Record<Task['state'], string> = {
  running: 'Replaying',
  cancelling: 'Cancelling the replay',
  done: 'Replay finished',
  cancelled: 'Replay cancelled',
  failed: 'Replay stopped',
}

function Running({ started, onClose }: { started: Task; onClose(): void }): VNode {
  const { data: task = started, error } = useTask(started)
  const footer = (
    <>
      {isActive(task) && <CancelButton task={task} />}
      <button type="submit" class={isActive(task) ? 'button' : 'button primary'} autofocus>
        {isActive(task) ? 'Continue in the background' : 'Done'}
      </button>
    </>
  )
  return (
    <Dialog title={TITLES[task.state]} subtitle={task.scope} footer={footer} onSubmit={onClose} onClose={onClose}>
      <TaskProgress task={task} />
      {!isActive(task) && task.replayed < task.total && (
        <Notice tone="info">The other records are still pending.</Notice>
      )}
      <Problem error={error} />
    </Dialog>
  )
}

function Plan({ filter, onStart, onClose }: { filter: string; onStart(task: Task): void; onClose(): void }): VNode {
  const [round, setRound] = useState(0)
  const { data: tally, error } = useApi<Tally>(`tally?${filter}`, { round })
  const counted = tally && { filter, last_seq: tally.last_seq }
  const gate = useApi<Gate>(counted && 'gate', { body: counted })
  const [rate, setRate] = useState('')
  const [reason, setReason] = useState('')
  const [overwrite, setOverwrite] = useState(false)
  const [wantsOverride, setWantsOverride] = useState(false)
  const dryRun = useDryRun(counted, overwrite)
  const action = useAction()
  const isShut = gate.data?.open === false
  const override = isShut && wantsOverride
  const records = tally ? plural(tally.pending, 'record') : 'records'
  const isAllowed = gate.data?.open || (override && reason.trim() !== '')
  const request = { ...counted, reason, overwrite, override, rate: rate ? Number(rate) : undefined }
  const start = (): void => action.run(() => post<Task>('replay', request).then(onStart))
  const footer = (
    <Confirm disabled={!isAllowed || !tally?.pending || action.busy} onClose={onClose}>
      Replay {records}
    </Confirm>
  )
  const again = (
    <button type="button" class="link" onClick={() => setRound(round + 1)}>
      Check again
    </button>
  )
  return (
    <Dialog title={`Replay ${records}`} subtitle={tally?.scope} footer={footer} onSubmit={start} onClose={onClose}>
      <Problem error={error} />
      <Part title="Fixture gate" aside={again}>
        {gate.data && <GateVerdict gate={gate.data} />}
        {!gate.data && !gate.error && !error && <Busy>Running the fixtures…</Busy>}
        <Problem error={gate.error} />
        {isShut && (
          <label class="choice">
            <input type="checkbox" checked={wantsOverride} onChange={() => setWantsOverride(!wantsOverride)} />
            Override the gate <small>audited</small>
          </label>
        )}
        {override && <Field label="Reason for the override" required value={reason} onValue={setReason} />}
      </Part>
      <Part title="Dry run" aside={<small>Every record is tried, and nothing is written</small>}>
        {dryRun.data && <TaskProgress task={dryRun.data} />}
        {!dryRun.data && !dryRun.error && !error && <Busy>Starting…</Busy>}
        <Problem error={dryRun.error} />
      </Part>
      <Part title="Options">
        <div class="fields">
          {!override && (
            <Field label="Reason" hint="for the audit trail" autofocus value={reason} onValue={setReason} />
          )}
          <Field label="Records a second" pattern="[1-9][0-9]*" placeholder="No limit" value={rate} onValue={setRate} />
        </div>
        <label class="choice">
          <input type="checkbox" checked={overwrite} onChange={() => setOverwrite(!overwrite)} />
          Overwrite other documents that hold the same id <small>audited</small>
        </label>
      </Part>
      <Problem error={action.error} />
    </Dialog>
  )
}

export function ReplayDialog({ filter, onClose }: { filter: string; onClose(acted: boolean): void }): VNode {
  const [started, setStarted] = useState<Task>()
  if (started) return <Running started={started} onClose={() => onClose(true)} />
  return <Plan filter={filter} onStart={setStarted} onClose={() => onClose(false)} />
}
