export const SHORTCUTS: [keys: string, does: string][] = [
  ['g o', 'Go to the overview'],
  ['g g', 'Go to the groups'],
  ['g r', 'Go to the records'],
  ['g p', 'Go to the replays'],
  ['j k', 'Next and previous row'],
  ['Enter', 'Open the row'],
  ['x', 'Select the row'],
  ['/', 'Filter'],
  ['r', 'Replay'],
  ['d', 'Discard'],
  ['v', 'Reveal the raw payload'],
  ['e', 'Correct the payload'],
  ['?', 'Show these shortcuts'],
]

const CHORD_MILLIS = 1500

function currentRow(): Element | null | undefined {
  return document.activeElement?.closest('tr')
}

function moveFocus(by: number): void {
  const links = [...document.querySelectorAll<HTMLElement>('a.row-link')]
  const at = links.findIndex((link) => link.closest('tr') === currentRow())
  links[Math.max(0, Math.min(links.length - 1, at + by))]?.focus()
}

/** A shortcut presses the control that carries it as `data-key`, so it can do only what that control can. */
function press(keys: string): boolean {
  const scope = keys === 'x' ? currentRow() : document
  const control = scope?.querySelector<HTMLElement>(`[data-key="${CSS.escape(keys)}"]`)
  if (keys !== 'x') control?.focus()
  control?.click()
  return Boolean(control)
}

export function listenForShortcuts(): void {
  let chordUntil = 0
  addEventListener('keydown', (event) => {
    const { key, target, timeStamp } = event
    const isTyping = (target as Element).matches('textarea, select, input:not([type=checkbox])')
    if (isTyping && key === 'Escape' && !(target as Element).closest('dialog')) (target as HTMLElement).blur()
    if (isTyping || event.ctrlKey || event.metaKey || event.altKey || document.querySelector('dialog[open]')) return
    const keys = timeStamp < chordUntil ? `g ${key}` : key
    chordUntil = keys === 'g' ? timeStamp + CHORD_MILLIS : 0
    if (keys === 'j' || keys === 'k') moveFocus(keys === 'j' ? 1 : -1)
    else if (press(keys)) event.preventDefault()
  })
}
