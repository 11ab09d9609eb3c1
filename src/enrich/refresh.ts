import type { Stats } from 'node:fs'
import { messageOf } from '../support/errors.js'
import type { Logger } from '../support/log.js'

/** Changes when a file is written or replaced. */
export function fileVersion({ ino, size, mtimeMs, ctimeMs }: Stats): string {
  return `${ino} ${size} ${mtimeMs} ${ctimeMs}`
}

/** A longer delay would make Node's timer fire at once. */
const LONGEST_DELAY = 2 ** 31 - 1

/** Calls `refresh` after each pause until the returned function is called. It never keeps the process alive. */
export function keepFresh(
  pause: number,
  log: Logger,
  subject: Record<string, string>,
  refresh: () => Promise<void>,
): () => void {
  let isStopped = false
  const timer = setTimeout(
    async () => {
      try {
        await refresh()
      } catch (error) {
        if (!isStopped)
          log.warn({ ...subject, reason: messageOf(error) }, 'a refresh failed, so the last good copy stays in use')
      }
      if (!isStopped) timer.refresh()
    },
    Math.min(pause, LONGEST_DELAY),
  ).unref()
  return () => {
    isStopped = true
    clearTimeout(timer)
  }
}
