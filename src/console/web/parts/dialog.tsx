import type { ComponentChildren, VNode } from 'preact'
import { useLayoutEffect, useRef } from 'preact/hooks'
import { Icon } from './icon.js'
import { Text } from './text.js'

interface DialogProps {
  title: string
  subtitle?: string
  wide?: boolean
  footer?: ComponentChildren
  onSubmit?(): void
  onClose(): void
  children: ComponentChildren
}

/** The browser's own modal, which holds the focus and closes on Escape. */
export function Dialog({ title, subtitle, wide, footer, onSubmit, onClose, children }: DialogProps): VNode {
  const dialog = useRef<HTMLDialogElement>(null)
  useLayoutEffect(() => {
    const opener = document.activeElement as HTMLElement | null
    dialog.current!.showModal()
    return () => queueMicrotask(() => opener?.focus())
  }, [])
  const submit = (event: Event): void => {
    event.preventDefault()
    onSubmit?.()
  }
  return (
    <dialog ref={dialog} class={wide ? 'wide' : undefined} aria-label={title} onClose={onClose}>
      <form onSubmit={submit}>
        <header>
          <div>
            <h2>{title}</h2>
            {subtitle && (
              <p>
                <Text>{subtitle}</Text>
              </p>
            )}
          </div>
          <button type="button" class="button quiet" aria-label="Dismiss" onClick={onClose}>
            <Icon name="cross" />
          </button>
        </header>
        <div class="dialog-body">{children}</div>
        {footer && <footer>{footer}</footer>}
      </form>
    </dialog>
  )
}

export function Part({ title, aside, children }: { title: string; aside?: VNode; children: ComponentChildren }): VNode {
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

interface ConfirmProps {
  danger?: boolean
  disabled: boolean
  onClose(): void
  children: ComponentChildren
}

/** The two buttons that end a dialog. `children` names the deed. */
export function Confirm({ danger, disabled, onClose, children }: ConfirmProps): VNode {
  return (
    <div class="actions">
      <button type="button" class="button" onClick={onClose}>
        Not now
      </button>
      <button type="submit" class={danger ? 'button danger' : 'button primary'} disabled={disabled}>
        {children}
      </button>
    </div>
  )
}
