import { spawn } from 'node:child_process'
import type { Logger } from '../support/log.js'

const OPENERS: Partial<Record<NodeJS.Platform, string>> = { darwin: 'open', win32: 'explorer' }

/** `BROWSER` names a program other than the system's choice. */
export function openInBrowser(url: string, log: Logger): void {
  const local = url.replace(/\/\/(0\.0\.0\.0|\[::\]):/, '//localhost:')
  spawn(process.env.BROWSER || (OPENERS[process.platform] ?? 'xdg-open'), [local], { stdio: 'ignore', detached: true })
    .on('error', () => log.warn({}, `no browser could be started; open ${local} yourself`))
    .unref()
}
