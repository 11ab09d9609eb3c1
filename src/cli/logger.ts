import pino from 'pino'
import { lazy } from '../support/lazy.js'
import type { Logger } from '../support/log.js'
import { CLEAR_LINE, printable } from './terminal.js'

const LEVELS = ['debug', 'info', 'warn', 'error'] as const

/** A log that cannot be written, as on a full disk, must not end the run. */
const jsonLog = lazy(() =>
  pino(
    { level: 'debug' },
    pino.destination({ fd: 2, sync: true }).on('error', () => {}),
  ),
)

/** Sentences on a terminal, and pino's JSON anywhere else. Both go to stderr. `LAZARET_LOG` sets the lowest level. */
export function cliLogger(): Logger {
  const lowest = LEVELS.find((level) => level === process.env.LAZARET_LOG?.toLowerCase()) ?? 'info'
  const method =
    (level: (typeof LEVELS)[number]): Logger['info'] =>
    (fields, message) => {
      if (LEVELS.indexOf(level) < LEVELS.indexOf(lowest)) return
      if (!process.stderr.isTTY) jsonLog()[level](fields, message)
      else process.stderr.write(`${CLEAR_LINE}${level === 'info' ? '' : `${level}: `}${printable(message)}\n`)
    }
  return { debug: method('debug'), info: method('info'), warn: method('warn'), error: method('error') }
}
