import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import { refresh } from '../api.js'
import { OperatorButton } from '../parts/controls.js'
import { DiscardDialog } from './discard.js'
import { ReplayDialog } from './replay.js'

interface ResolveProps {
  filter: URLSearchParams
  /** Follows the verb on each button, such as `group` or `3 selected`. */
  what: string
  /** There is nothing to act on, with the reason if it needs one. */
  idle: boolean | string
  onDone?(): void
}

/** The replay and discard buttons. A dialog keeps the filter that it was opened with. */
export function Resolve({ filter, what, idle, onDone }: ResolveProps): VNode {
  const [open, setOpen] = useState<{ flow: 'replay' | 'discard'; filter: string }>()
  const areResolved = /^(REPLAYED|DISCARDED)$/.test(filter.get('state') ?? '')
  const obstacle = idle === true || areResolved ? 'No record here is pending' : idle
  const opener =
    (flow: 'replay' | 'discard'): (() => void) =>
    (): void =>
      setOpen({ flow, filter: filter.toString() })
  const close = (acted: boolean): void => {
    setOpen(undefined)
    if (acted) onDone?.()
    refresh()
  }
  return (
    <>
      <OperatorButton icon="trash" shortcut="d" obstacle={obstacle} onClick={opener('discard')}>
        Discard {what}
      </OperatorButton>
      <OperatorButton icon="replay" shortcut="r" primary obstacle={obstacle} onClick={opener('replay')}>
        Replay {what}
      </OperatorButton>
      {open?.flow === 'replay' && <ReplayDialog filter={open.filter} onClose={close} />}
      {open?.flow === 'discard' && <DiscardDialog filter={open.filter} onClose={close} />}
    </>
  )
}
