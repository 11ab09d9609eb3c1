import { useEffect, useState } from 'preact/hooks'
import type { Counted, Task } from '../contract.js'
import { type ApiError, type Loaded, post, useApi } from './api.js'

const POLL_MILLIS = 300

export function isActive(task: Task | undefined): boolean {
  return task?.state === 'running' || task?.state === 'cancelling'
}

/** Follows a task until it ends. */
export function useTask(started: Task | undefined): Loaded<Task> {
  const [ended, setEnded] = useState<string>()
  const everyMillis = ended === started?.id ? undefined : POLL_MILLIS
  const { data, error } = useApi<Task>(started && `task?id=${started.id}`, { everyMillis })
  useEffect(() => setEnded(isActive(data) ? undefined : data?.id), [data])
  return { data: data ?? started, error }
}

/** A dry run that stops when nobody is looking at it. */
export function useDryRun(counted: Counted | undefined, overwrite: boolean): Loaded<Task> {
  const [started, setStarted] = useState<Loaded<Task>>({})
  useEffect(() => {
    setStarted({})
    if (counted === undefined) return
    let isWanted = true
    const starting = post<Task>('dry-run', { ...counted, overwrite })
    starting.then(
      (data) => isWanted && setStarted({ data }),
      (error: ApiError) => isWanted && setStarted({ error }),
    )
    return () => {
      isWanted = false
      starting.then(({ id }) => post('cancel', { id })).catch(() => {})
    }
  }, [counted?.filter, counted?.last_seq, overwrite])
  const { data, error } = useTask(started.data)
  return { data, error: started.error ?? error }
}
