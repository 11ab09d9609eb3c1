import type { Source } from '../flow/source.js'
import type { Totals } from '../record/ledger.js'
import type { Logger } from '../support/log.js'
import { CLEAR_LINE, formatCount } from './terminal.js'

const REDRAW_MILLIS = 250
const LOG_MILLIS = 60_000
const PAUSED_AFTER_MILLIS = 2000
/** The weight of the latest reading in the rate that is shown. */
const SMOOTHING = 0.4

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
    rate += SMOOTHING * (((now.read - last.read) * 1000) / (now.at - last.at) - rate)
    last = now
    const { progress } = source.readings()
    const share = progress === undefined ? '' : `${Math.floor(progress * 100)}%  `
    const pace = source.pausedFor > PAUSED_AFTER_MILLIS ? 'paused' : `${formatCount(Math.max(0, rate))}/s`
    const line = `${share}${totalsText(source.totals)}  ${pace}`
    stderr.write(CLEAR_LINE + line.slice(0, (stderr.columns || 80) - 1))
  }, REDRAW_MILLIS).unref()
  return () => {
    clearInterval(timer)
    stderr.write(CLEAR_LINE)
  }
}
