import type { ComponentChildren, VNode } from 'preact'
import { useEffect, useState } from 'preact/hooks'
import type { Gate, Tally, Task } from '../../contract.js'
import { type ApiError, type Loaded, post, useAction, useApi } from '../api.js'
import { plural } from '../format.js'
import { Field } from '../parts/controls.js'
import { Dialog } from '../parts/dialog.js'
import { CancelButton, isActive, TaskProgress } from '../parts/progress.js'
import { Busy, Notice, Problem } from '../parts/states.js'
import { GateVerdict } from './gate.js'

const POLL_MILLIS = 300

const TITLES: Record<Task['state'], string> = {
  running: 'Replaying',
  cancelling: 'Cancelling the replay',
  done: 'Replay finished',
  cancelled: 'Replay cancelled',
  failed: 'Replay stopped',
}

/** Follows a task until it ends. */
function useTask(started: Task | undefined): Loaded<Task> {
  const [ended, setEnded] = useState<string>()
  const { data, error } = useApi<Task>(
    started && `task?id=${started.id}`,
    ended === started?.id ? undefined : POLL_MILLIS,
  )
  useEffect(() => setEnded(isActive(data) ? undefined : data?.id), [data])
  return { data: data ?? started, error }
}

/** A dry run that stops when nobody is looking at it. */
function useDryRun(filter: string, overwrite: boolean, round: number): Loaded<Task> {
  const [started, setStarted] = useState<Loaded<Task>>({})
  useEffect(() => {
    let isWanted = true
    setStarted({})
    const starting = post<Task>('dry-run', { filter, overwrite })
    starting.then(
      (data) => isWanted && setStarted({ data }),
      (error: ApiError) => isWanted && setStarted({ error }),
    )
    return () => {
      isWanted = false
      starting.then(({ id }) => post('cancel', { id })).catch(() => {})
    }
  }, [filter, overwrite, round])
  const { data, error } = useTask(started.data)
  return { data, error: started.error ?? error }
}

function Part({ title, aside, children }: { title: string; aside?: VNode; children: ComponentChildren }): VNode {
  return (
    <section class="part" aria-label={title}>
      <div class="line">
        <h3 class="fill">{title}</h3>
        {aside}
      </div>
      {children}
    </section>
  )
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
  const { data: tally } = useApi<Tally>(`tally?${filter}`)
  const gate = useApi<Gate>(`gate?round=${round}`, undefined, { filter })

  const [rate, setRate] = useState('')
  const [reason, setReason] = useState('')
  const [overwrite, setOverwrite] = useState(false)
  const [wantsOverride, setWantsOverride] = useState(false)
  const dryRun = useDryRun(filter, overwrite, round)
  const action = useAction()
  const isShut = gate.data?.open === false
  const override = isShut && wantsOverride
  const records = tally ? plural(tally.pending, 'record') : 'records'
  const isAllowed = gate.data?.open || (override && reason.trim() !== '')
  const start = (): void =>
    action.run(async () =>
      onStart(
        await post('replay', {
          filter,
          reason,
          overwrite,
          override,
          rate: rate ? Number(rate) : undefined,
          counted_at: tally?.at,
        }),
      ),
    )
  const footer = (
    <>
      <button type="button" class="button" onClick={onClose}>
        Not now
      </button>
      <button type="submit" class="button primary" disabled={!isAllowed || !tally?.pending || action.busy}>
        Replay {records}
      </button>
    </>
  )
  const again = (
    <button type="button" class="link" onClick={() => setRound(round + 1)}>
      Check again
    </button>
  )
  return (
    <Dialog title={`Replay ${records}`} subtitle={tally?.scope} footer={footer} onSubmit={start} onClose={onClose}>
      <Part title="Fixture gate" aside={again}>
        {gate.data && <GateVerdict gate={gate.data} />}
        {!gate.data && !gate.error && <Busy>Running the fixtures…</Busy>}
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
        {!dryRun.data && !dryRun.error && <Busy>Starting…</Busy>}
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
