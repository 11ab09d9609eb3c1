import { useEffect, useState } from 'preact/hooks'

const TOKEN_KEY = 'lazaret.token'
const RETRY_MILLIS = 3000

export class ApiError extends Error {
  constructor(
    /** 0 when there was no answer. */
    readonly status: number,
    message: string,
  ) {
    super(message)
  }
}

const changes = new EventTarget()

/** Has everything on the page load again. */
export function refresh(): void {
  changes.dispatchEvent(new Event('change'))
}

async function request<T>(path: string, init: RequestInit, token = sessionStorage.getItem(TOKEN_KEY)): Promise<T> {
  const headers = new Headers(init.body === undefined ? {} : { 'content-type': 'application/json' })
  if (token !== null) headers.set('authorization', `Bearer ${token}`)
  const response = await fetch(`api/${path}`, { ...init, headers }).catch(() => {
    throw new ApiError(0, 'the console cannot reach its server; check that `lazaret recover` is running')
  })
  const body = await response.json().catch(() => undefined)
  if (response.ok && body !== undefined) return body
  throw new ApiError(response.status, body?.error ?? `the server answered with status ${response.status}`)
}

/** The token lasts as long as the tab. It is no cookie, so no other page can have the browser send it. */
export async function signIn(token: string): Promise<void> {
  await request('session', {}, token).catch((error: ApiError) => {
    throw error.status === 401 ? new ApiError(401, 'that token is not one of those in the config') : error
  })
  sessionStorage.setItem(TOKEN_KEY, token)
  refresh()
}

export function signOut(): void {
  sessionStorage.removeItem(TOKEN_KEY)
  location.reload()
}

export function post<T>(path: string, body: unknown, signal?: AbortSignal): Promise<T> {
  return request(path, { method: 'POST', body: JSON.stringify(body), signal })
}

export interface Loaded<T> {
  /** The last good answer, which stays while a later request fails. */
  data?: T
  error?: ApiError
}

interface Loading {
  everyMillis?: number
  /** It is posted. */
  body?: unknown
  /** A change to it drops the answer, and asks again. */
  round?: number
}

/** Loads `path` when there is one, at each `refresh`, and again soon after an outage. */
export function useApi<T>(path: string | undefined, { everyMillis, body, round }: Loading = {}): Loaded<T> {
  const key = JSON.stringify([path, body, round])
  const [state, setState] = useState<Loaded<T> & { key?: string }>({})
  useEffect(() => {
    if (path === undefined) return setState({})
    let controller = new AbortController()
    let timer: number | undefined
    const stop = (): void => {
      controller.abort()
      clearTimeout(timer)
    }
    const load = async (): Promise<void> => {
      stop()
      controller = new AbortController()
      const { signal } = controller
      const answer = body === undefined ? request<T>(path, { signal }) : post<T>(path, body, signal)
      const next: Loaded<T> = await answer.then(
        (data) => ({ data }),
        (error: ApiError) => ({ error }),
      )
      if (signal.aborted) return
      setState((old) => ({ key, data: old.key === key ? old.data : undefined, ...next }))
      const isOutage = next.error !== undefined && (next.error.status === 0 || next.error.status > 500)
      const wait = isOutage ? RETRY_MILLIS : everyMillis
      if (wait !== undefined) timer = window.setTimeout(load, wait)
    }
    void load()
    changes.addEventListener('change', load)
    return () => {
      stop()
      changes.removeEventListener('change', load)
    }
  }, [key, everyMillis])
  return state.key === key ? state : {}
}

interface Action {
  busy: boolean
  error?: ApiError
  run(work: () => Promise<void>): void
}

/** The state of a button that asks the server to do something. */
export function useAction(): Action {
  const [state, setState] = useState<Omit<Action, 'run'>>({ busy: false })
  const run = (work: () => Promise<void>): void => {
    if (state.busy) return
    setState({ busy: true })
    work().then(
      () => setState({ busy: false }),
      (error: ApiError) => setState({ busy: false, error }),
    )
  }
  return { ...state, run }
}
