import type { VNode } from 'preact'
import type { Task } from '../../contract.js'
import { useApi } from '../api.js'
import { href } from '../location.js'
import { PageHeader } from '../parts/controls.js'
import { Ago } from '../parts/labels.js'
import { CancelButton, TaskProgress } from '../parts/progress.js'
import { Await, Empty } from '../parts/states.js'
import { Text } from '../parts/text.js'
import { useIsOperator } from '../session.js'
import { isActive } from '../tasks.js'

const REFRESH_MILLIS = 1000

const STATES: Record<Task['state'], [title: string, tone: string]> = {
  running: ['Running', 'info'],
  cancelling: ['Cancelling', 'warning'],
  done: ['Finished', 'good'],
  cancelled: ['Cancelled', 'warning'],
  failed: ['Stopped', 'bad'],
}

function Replay({ task }: { task: Task }): VNode {
  const [title, tone] = STATES[task.state]
  const mayCancel = useIsOperator() && isActive(task)
  return (
    <section class="card task">
      <div class="line">
        <span class={`badge ${tone}`}>{title}</span>
        <strong class="clipped">
          <Text>{task.scope}</Text>
        </strong>
        <small>
          by {task.actor}, <Ago time={task.started_at} />
        </small>
        {mayCancel && <CancelButton task={task} />}
      </div>
      <TaskProgress task={task} />
    </section>
  )
}

export function Replays(): VNode {
  const loaded = useApi<Task[]>('replays', { everyMillis: REFRESH_MILLIS })
  return (
    <>
      <PageHeader
        title="Replays"
        summary="Started in this console since the service came up. Audit trails keep them all."
      />
      <Await loaded={loaded}>
        {(tasks) =>
          tasks.length > 0 ? (
            tasks.map((task) => <Replay key={task.id} task={task} />)
          ) : (
            <div class="card">
              <Empty icon="replay" title="No replays yet">
                <p>Fix the pipeline or correct a record, then replay a group, a filter or a selection.</p>
                <a class="button" href={href('groups')}>
                  See the groups
                </a>
              </Empty>
            </div>
          )
        }
      </Await>
    </>
  )
}
