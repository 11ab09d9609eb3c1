import type { ComponentChildren, InputHTMLAttributes, VNode } from 'preact'
import { useIsOperator } from '../session.js'
import { Icon, type IconName } from './icon.js'

interface OperatorButtonProps {
  icon: IconName
  shortcut: string
  primary?: boolean
  /** Why it cannot be used just now. */
  obstacle?: string | false
  onClick(): void
  children: ComponentChildren
}

/** A viewer sees it greyed out, with the reason. */
export function OperatorButton({ icon, shortcut, primary, obstacle, onClick, children }: OperatorButtonProps): VNode {
  const reason = useIsOperator() ? obstacle : 'This needs an operator token'
  return (
    <button
      type="button"
      class={primary ? 'button primary' : 'button'}
      data-key={shortcut}
      disabled={Boolean(reason)}
      title={reason || `Shortcut: ${shortcut}`}
      onClick={onClick}
    >
      <Icon name={icon} />
      {children}
    </button>
  )
}

interface FieldProps
  extends Pick<InputHTMLAttributes<HTMLInputElement>, 'placeholder' | 'required' | 'autofocus' | 'pattern'> {
  label: string
  hint?: string
  value: string
  onValue(value: string): void
}

export function Field({ label, hint, onValue, ...input }: FieldProps): VNode {
  return (
    <label class="field">
      <span>
        {label} {hint && <small>{hint}</small>}
      </span>
      <input type="text" autocomplete="off" onInput={(event) => onValue(event.currentTarget.value)} {...input} />
    </label>
  )
}

interface Tab {
  title: string
  href: string
  current: boolean
}

export function Tabs({ label, tabs }: { label: string; tabs: Tab[] }): VNode {
  return (
    <nav class="segments" aria-label={label}>
      {tabs.map(({ title, href, current }) => (
        <a key={title} href={href} aria-current={current || undefined}>
          {title}
        </a>
      ))}
    </nav>
  )
}

interface CardProps {
  title: string
  aside?: ComponentChildren
  children: ComponentChildren
}

export function Card({ title, aside, children }: CardProps): VNode {
  return (
    <section class="card" aria-label={title}>
      <header>
        <h2>{title}</h2>
        {aside}
      </header>
      {children}
    </section>
  )
}

interface PageHeaderProps {
  title: ComponentChildren
  summary?: ComponentChildren
  trail?: { title: string; href: string }[]
  children?: ComponentChildren
}

export function PageHeader({ title, summary, trail, children }: PageHeaderProps): VNode {
  return (
    <header class="page-header">
      <div>
        {trail && (
          <nav class="trail" aria-label="Breadcrumbs">
            {trail.map((crumb) => (
              <a key={crumb.href} href={crumb.href}>
                {crumb.title}
                <Icon name="next" />
              </a>
            ))}
          </nav>
        )}
        <h1>{title}</h1>
        {summary && <p>{summary}</p>}
      </div>
      <div class="actions">{children}</div>
    </header>
  )
}
