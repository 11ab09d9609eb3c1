import { useEffect, useState } from 'preact/hooks'

/** The page and its filters are in the URL's fragment, so the console works under any path behind a proxy. */
export interface Place {
  page: string
  query: URLSearchParams
}

const FILTER_KEYS = ['id', 'group', 'class', 'tenant', 'event_id', 'state', 'since', 'until']

type Changes = Record<string, string | number | null | undefined>

function here(): Place {
  const [, page = '', query = ''] = /^#?\/?([^?]*)\??(.*)$/.exec(location.hash) ?? []
  return { page, query: new URLSearchParams(query) }
}

export function usePlace(): Place {
  const [place, setPlace] = useState(here)
  useEffect(() => {
    const update = (): void => setPlace(here())
    addEventListener('hashchange', update)
    update()
    return () => removeEventListener('hashchange', update)
  }, [])
  return place
}

/** `query` with some keys set, and the empty ones removed. */
export function changed(query: URLSearchParams | undefined, changes: Changes): URLSearchParams {
  const next = new URLSearchParams(query)
  for (const [key, value] of Object.entries(changes)) {
    if (value === null || value === undefined || value === '') next.delete(key)
    else next.set(key, String(value))
  }
  return next
}

export function href(page: string, changes: Changes = {}, query?: URLSearchParams): string {
  const text = changed(query, changes).toString()
  return `#/${page}${text && `?${text}`}`
}

export function filterIn(query: URLSearchParams): URLSearchParams {
  return new URLSearchParams([...query].filter(([key, value]) => FILTER_KEYS.includes(key) && value !== ''))
}
