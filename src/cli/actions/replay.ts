import type { Filter } from '../../recovery/filter.js'
import type { Recovery } from '../../recovery/recovery.js'
import { type DryRunResult, dryRun } from '../../recovery/replay/dry-run.js'
import { type ReplayResult, replay } from '../../recovery/replay/replay.js'
import type { CauseCount, Counts } from '../../recovery/replay/tally.js'
import { LazaretError } from '../../support/errors.js'
import type { Logger } from '../../support/log.js'
import type { ReplayFlags } from '../commands/replay.js'
import { onStopSignal } from '../signals.js'
import { clipped, table } from '../table.js'
import { CLEAR_LINE, formatCount, printable, printLine } from '../terminal.js'
import { plural } from './dlq-text.js'
import { actorOf, printJson, selectionOf, withIdsFound, withRecovery } from './triage.js'

const REDRAW_MILLIS = 200
const LOG_MILLIS = 5000
const CAUSES_SHOWN = 20
const CAUSE_WIDTH = 110

/** A live line on a terminal, and a log line now and then anywhere else. */
function progressTo(log: Logger): (counts: Counts) => void {
  const { stderr } = process
  const startedAt = performance.now()
  let shownAt = startedAt
  return ({ total, replayed, failed }) => {
    const now = performance.now()
    if (now - shownAt < (stderr.isTTY ? REDRAW_MILLIS : LOG_MILLIS)) return
    shownAt = now
    const done = replayed + failed
    const pace = formatCount((done * 1000) / (now - startedAt))
    const text = `${formatCount(done)} of ${formatCount(Math.max(total, done))}, ${formatCount(failed)} failed, ${pace}/s`
    if (stderr.isTTY) stderr.write(CLEAR_LINE + text)
    else log.info({ total, replayed, failed }, text)
  }
}

function causeLines(causes: readonly CauseCount[]): string[] {
  const rows = causes
    .slice(0, CAUSES_SHOWN)
    .map(({ count, failure_class, code, cause }) => [
      '',
      formatCount(count),
      failure_class,
      code,
      clipped(cause, CAUSE_WIDTH),
    ])
  const more = causes.length - rows.length
  return [...table(rows, [1]), ...(more > 0 ? [`  and ${plural(more, 'more cause')}`] : [])]
}

function detailsOf({ dropped, overwritten }: Counts): string {
  const details = [
    dropped > 0 && `${formatCount(dropped)} dropped by the pipeline`,
    overwritten > 0 && `${formatCount(overwritten)} in place of another document`,
  ].filter(Boolean)
  return details.length === 0 ? '' : ` (${details.join(', ')})`
}

function dryRunLines(result: DryRunResult): string[] {
  const { total, replayed, failed, unproven, causes, gate } = result
  if (total === 0) return ['No pending record matches.']
  const share = `${formatCount(replayed)} of ${plural(total, 'record')} would now pass${detailsOf(result)}.`
  return [
    `Dry run: ${share}${failed > 0 ? ` ${formatCount(failed)} would not:` : ''}`,
    ...causeLines(causes),
    ...(unproven > 0
      ? [`The sink refused ${formatCount(unproven)} of those that pass; only a replay can ask it again.`]
      : []),
    printable(gate.open ? `A replay is allowed: ${gate.message}.` : `A replay would be refused: ${gate.message}`),
  ]
}

function replayLines(result: ReplayResult): string[] {
  const { total, replayed, failed, cancelled, causes } = result
  if (total + replayed + failed === 0) return ['No pending record matches.']
  const rest = failed > 0 ? ` ${formatCount(failed)} still pending:` : ''
  return [
    `Replayed ${plural(replayed, 'record')}${detailsOf(result)}.${rest}`,
    ...causeLines(causes),
    ...(cancelled ? ['Cancelled. The rest are still pending; run the same command to go on.'] : []),
  ]
}

async function perform(
  recovery: Recovery,
  filter: Filter,
  flags: ReplayFlags,
  signal: AbortSignal,
): Promise<[object, string[]]> {
  const options = { filter, overwrite: flags.overwrite, signal, onProgress: progressTo(recovery.log) }
  if (flags.dryRun) {
    const result = await dryRun(recovery, options)
    const { state, open, message } = result.gate
    return [{ dry_run: true, ...result, gate: { state, open, message } }, dryRunLines(result)]
  }
  const actor = await actorOf(recovery, flags)
  const result = await replay(recovery, { ...options, actor, rate: flags.rate, override: flags.override })
  return [result, replayLines(result)]
}

export function replayRecords(names: string[], flags: ReplayFlags): Promise<void> {
  const filter = selectionOf('replay', names, flags)
  const stopper = new AbortController()
  return withRecovery(flags, async (recovery) => {
    const found = await withIdsFound(recovery, filter)
    const stopListening = onStopSignal(() => {
      recovery.log.info({}, 'cancelling; a second signal stops at once')
      stopper.abort(new LazaretError('cancelled'))
    })
    const [result, lines] = await perform(recovery, found, flags, stopper.signal).finally(() => {
      stopListening()
      if (process.stderr.isTTY) process.stderr.write(CLEAR_LINE)
    })
    if (flags.json) await printJson(result)
    else if (recovery.config.sink.type === 'stdout' && !flags.dryRun) console.error(lines.join('\n'))
    else await printLine(lines.join('\n'))
  })
}
