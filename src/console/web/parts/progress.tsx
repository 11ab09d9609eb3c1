import type { VNode } from 'preact'
import type { Task } from '../../contract.js'
import { post, refresh, useAction } from '../api.js'
import { age, number, sentence, span } from '../format.js'
import { isActive } from '../tasks.js'
import { ClassBadge } from './labels.js'
import { Notice, Problem } from './states.js'
import { Text } from './text.js'

export const HELD = 'Another document holds its id. Only a replay that overwrites replaces that document.'

const STALL_MILLIS = 15_000

function pace(task: Task): string {
  const done = task.replayed + task.failed
  const millis = (task.ended_at === null ? Date.now() : Date.parse(task.ended_at)) - Date.parse(task.started_at)
  if (!isActive(task)) return millis < 1000 ? 'in under a second' : `in ${span(millis)}`
  if (done === 0 || millis < 1000) return 'starting'
  return `${number(Math.round((done * 1000) / millis))} a second, ${span(((task.total - done) * millis) / done)} left`
}

export function TaskProgress({ task }: { task: Task }): VNode {
  const { replayed: passed, failed, dropped = 0, unproven = 0, causes = [], kind } = task
  const total = Math.max(task.total, passed + failed)
  const share = (count: number): string => `${(100 * count) / Math.max(1, total)}%`
  const left = total - passed - failed
  return (
    <div class="progress">
      <div role="progressbar" aria-label="Records tried" aria-valuenow={passed + failed} aria-valuemax={total}>
        <svg aria-hidden="true">
          <rect class="passed" width={share(passed)} height="100%" />
          <rect class="failed" x={share(passed)} width={share(failed)} height="100%" />
        </svg>
      </div>
      <p class="tallies">
        <span class="passed">
          <strong>{number(passed)}</strong> {kind === 'replay' ? 'replayed' : 'would pass'}
          {dropped > 0 && ` (the pipeline drops ${number(dropped)})`}
        </span>
        <span class="failed">
          <strong>{number(failed)}</strong> {kind === 'replay' ? 'failed again' : 'would fail'}
        </span>
        {left > 0 && (
          <span>
            <strong>{number(left)}</strong> {isActive(task) ? 'to go' : 'not tried'}
          </span>
        )}
        <small>{pace(task)}</small>
      </p>
      {causes.length > 0 && (
        <ul class="causes">
          {causes.map((cause) => (
            <li>
              <strong>{number(cause.count)}</strong>
              <ClassBadge name={cause.failure_class} />
              <span>
                <b>{cause.code}</b> <Text>{cause.code === 'IdHeld' ? HELD : cause.sample.message}</Text>
              </span>
            </li>
          ))}
        </ul>
      )}
      {unproven > 0 && (
        <Notice tone="info">
          The sink refused {number(unproven)} of these before. Only a replay can show whether it still does.
        </Notice>
      )}
      {isActive(task) && Date.now() - Date.parse(task.advanced_at) > STALL_MILLIS && (
        <Notice tone="warning">
          No record has settled for {age(task.advanced_at)}. If the sink is down, this waits for it; the log of{' '}
          <code>lazaret recover</code> says why.
        </Notice>
      )}
      {task.error !== null && <Notice tone="bad">{sentence(task.error)}</Notice>}
    </div>
  )
}

export function CancelButton({ task }: { task: Task }): VNode {
  const action = useAction()
  const cancel = (): void => action.run(() => post('cancel', { id: task.id }).then(refresh))
  return (
    <>
      <Problem error={action.error} />
      <button type="button" class="button danger" disabled={task.state === 'cancelling'} onClick={cancel}>
        {task.state === 'cancelling' ? 'Cancelling…' : 'Cancel replay'}
      </button>
    </>
  )
}
