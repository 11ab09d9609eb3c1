import { actorName } from '../../recovery/actor.js'
import { type Filter, filterOptions, isEverything } from '../../recovery/filter.js'
import { catchUp, openRecovery, type Recovery } from '../../recovery/recovery.js'
import { findRecord } from '../../recovery/review.js'
import type { Actor } from '../../recovery/store/journal.js'
import { UsageError } from '../../support/errors.js'
import type { CommonFlags } from '../command.js'
import { withConfig } from '../context.js'
import type { FilterFlags } from '../filter-flags.js'
import { printable, printLine } from '../terminal.js'
import { recoveryConfig } from './triage-config.js'

/** Opens the store and catches up. `unread` counts the dead letters that could not be imported. */
export function withRecovery(
  flags: CommonFlags,
  work: (recovery: Recovery, unread: number | null) => Promise<unknown>,
): Promise<void> {
  return withConfig(recoveryConfig(flags), async (config, log) => {
    const recovery = await openRecovery(config, log)
    const notice = setTimeout(() => log.info({}, 'importing dead letters'), 3000)
    try {
      const { unread } = await catchUp(recovery).finally(() => clearTimeout(notice))
      await work(recovery, unread)
    } finally {
      await recovery.close()
    }
  })
}

export function filterOf(flags: FilterFlags): Filter {
  const { data, error } = filterOptions.safeParse({ ...flags, event_id: flags.eventId })
  if (data === undefined) {
    const { path, message } = error.issues[0]!
    throw new UsageError(`--${String(path[0]).replace('_', '-')}: ${message}`)
  }
  if (data.since !== undefined && data.until !== undefined && data.since >= data.until)
    throw new UsageError('--since must be an earlier time than --until, as in --since 2h --until 1h')
  return data
}

/** The records that a command is to change. Taking every one needs `--all`. */
export function selectionOf(verb: string, names: string[], flags: FilterFlags & { all?: boolean }): Filter {
  const filter = filterOf({ ...flags, id: names.length > 0 ? [...names, ...(flags.id ?? [])] : flags.id })
  if (isEverything(filter) && !flags.all)
    throw new UsageError(`name the records to ${verb}: give ids, filters or --all`)
  return filter
}

/** Puts records' own ids in place of event ids. One that is not found stops the command before it changes any. */
export async function withIdsFound(recovery: Recovery, filter: Filter): Promise<Filter> {
  if (filter.ids === undefined) return filter
  const ids: string[] = []
  for (const name of filter.ids) ids.push((await findRecord(recovery, name)).id)
  return { ...filter, ids }
}

export async function actorOf(recovery: Recovery, { reason }: { reason?: string }): Promise<Actor> {
  const version =
    recovery.config.pipeline && (await import('../../recovery/pipeline-version.js')).pipelineVersion(recovery)
  return { name: actorName(), reason, pipelineVersion: version }
}

export function printJson(value: unknown): Promise<boolean> {
  return printLine(printable(JSON.stringify(value)))
}
