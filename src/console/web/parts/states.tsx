import type { ComponentChildren, VNode } from 'preact'
import { type ApiError, type Loaded, refresh } from '../api.js'
import { sentence } from '../format.js'
import { Icon, type IconName } from './icon.js'
import { Text } from './text.js'

type Tone = 'good' | 'bad' | 'warning' | 'info'

const TONE_ICONS: Record<Tone, IconName> = { good: 'good', bad: 'alert', warning: 'alert', info: 'info' }

export function Notice({ tone, children }: { tone: Tone; children: ComponentChildren }): VNode {
  return (
    <div class={`notice ${tone}`} role={tone === 'bad' ? 'alert' : 'status'}>
      <Icon name={TONE_ICONS[tone]} />
      <div>{children}</div>
    </div>
  )
}

export function Problem({ error }: { error: ApiError | undefined }): VNode | null {
  return error ? (
    <Notice tone="bad">
      <Text>{sentence(error.message)}</Text>
    </Notice>
  ) : null
}

interface EmptyProps {
  icon: IconName
  title: string
  tone?: Tone
  children?: ComponentChildren
}

export function Empty({ icon, title, tone = 'info', children }: EmptyProps): VNode {
  return (
    <div class={`empty ${tone}`} role={tone === 'bad' ? 'alert' : undefined}>
      <span class="emblem">
        <Icon name={icon} />
      </span>
      <h2>{title}</h2>
      {children}
    </div>
  )
}

export function Busy({ children }: { children: ComponentChildren }): VNode {
  return (
    <p class="busy" role="status">
      <span class="spinner" />
      {children}
    </p>
  )
}

const ERROR_TITLES: Record<number, string> = {
  0: 'The server is out of reach',
  400: 'That request cannot be read',
  404: 'Not found',
  503: 'The recovery store is unavailable',
}

/** A page's content once it has loaded, and until then its loading or error state. */
export function Await<T>({ loaded, children }: { loaded: Loaded<T>; children(data: T): ComponentChildren }): VNode {
  const { data, error } = loaded
  if (data !== undefined)
    return (
      <>
        {error && <Notice tone="bad">{sentence(error.message)} What you see may be out of date.</Notice>}
        {children(data)}
      </>
    )
  if (error === undefined)
    return (
      <div class="card skeleton" role="status" aria-label="Loading">
        {Array.from({ length: 6 }, () => (
          <span />
        ))}
      </div>
    )
  return (
    <div class="card">
      <Empty icon="alert" tone="bad" title={ERROR_TITLES[error.status] ?? 'This page could not be loaded'}>
        <p>{sentence(error.message)}</p>
        {error.status === 503 && <p>Dead letters wait safely until it is back, and this page keeps trying.</p>}
        <button type="button" class="button" onClick={refresh}>
          Try again
        </button>
      </Empty>
    </div>
  )
}
