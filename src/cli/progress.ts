import type { Source } from '../flow/source.js'
import type { Totals } from '../record/ledger.js'
import type { Logger } from '../support/log.js'
import { formatCount } from './terminal.js'

const REDRAW_MILLIS = 250
const LOG_MILLIS = 60_000

export function totalsText({ read, delivered, dropped, quarantined }: Totals): string {
  return `${formatCount(read)} read: ${formatCount(delivered)} delivered, ${formatCount(dropped)} dropped, ${formatCount(quarantined)} quarantined`
}

/** A live line on a terminal, and a log line each minute anywhere else. Returns a function that ends it. */
export function showProgress(source: Source, log: Logger): () => void {
  const { stderr } = process
  if (!stderr.isTTY) {
    const timer = setInterval(() => log.info({ ...source.totals }, 'progress'), LOG_MILLIS).unref()
    return () => clearInterval(timer)
  }
  let last = { read: 0, at: performance.now() }
  let rate = 0
  const timer = setInterval(() => {
    const now = { read: source.totals.read, at: performance.now() }
    rate += 0.4 * (((now.read - last.read) * 1000) / (now.at - last.at) - rate)
    last = now
    const { progress } = source.readings()
    const share = progress === undefined ? '' : `${Math.floor(progress * 100)}%  `
    const pace = source.pausedFor > 2000 ? 'paused' : `${formatCount(Math.max(0, rate))}/s`
    stderr.write(`\r\x1b[K${`${share}${totalsText(source.totals)}  ${pace}`.slice(0, (stderr.columns || 80) - 1)}`)
  }, REDRAW_MILLIS).unref()
  return () => {
    clearInterval(timer)
    stderr.write('\r\x1b[K')
  }
}
