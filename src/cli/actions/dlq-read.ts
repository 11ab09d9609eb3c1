import { StringDecoder } from 'node:string_decoder'
import { isEverything, UNRESOLVED } from '../../recovery/filter.js'
import { exportRecords, revealPayload } from '../../recovery/raw.js'
import { findRecord, listGroups, listRecords, showRecord, statsOf } from '../../recovery/review.js'
import { countRecords } from '../../recovery/store/summaries.js'
import { nextCommand } from '../command.js'
import type { DlqFlags } from '../commands/recovery.js'
import { print, printable, printLine } from '../terminal.js'
import { detailLines, groupLines, listLines, plural, statsLines } from './dlq-text.js'
import { actorOf, filterOf, printJson, withRecovery } from './triage.js'

const PAGE = 1000

function printableLines(text: string): string {
  return text.split('\n').map(printable).join('\n')
}

export function groups(flags: DlqFlags): Promise<void> {
  const filter = filterOf(flags)
  return withRecovery(flags, async (recovery) => {
    const found = await listGroups(recovery, filter, flags.limit)
    if (found.length === flags.limit) {
      const total = await countRecords(recovery.store, { ...filter, states: filter.states ?? UNRESOLVED })
      const rest = found.reduce((left, { count }) => left - count, total)
      if (rest > 0) recovery.log.info({ rest }, `smaller groups hold ${plural(rest, 'more record')}; raise --limit`)
    }
    if (flags.json) {
      for (const group of found) await printJson(group)
      return
    }
    if (found.length === 0)
      return printLine(isEverything(filter) ? 'Nothing is waiting for review.' : 'No records match.')
    const hints = [
      `Look at one:     ${nextCommand(flags, `dlq show ${found[0]!.sample.id}`)}`,
      `Try out a fix:   ${nextCommand(flags, `replay --group ${found[0]!.group} --dry-run`)}`,
    ]
    return printLine([...found.map(groupLines), hints].map((lines) => lines.join('\n')).join('\n\n'))
  })
}

export function list(flags: DlqFlags): Promise<void> {
  const filter = filterOf(flags)
  return withRecovery(flags, async (recovery) => {
    let after = flags.after === undefined ? undefined : (await findRecord(recovery, flags.after)).seq
    for (let left = flags.limit!; ; ) {
      const { records, next } = await listRecords(recovery, filter, { limit: Math.min(PAGE, left), after })
      if (records.length === 0) return void (flags.json || (await printLine('No records match.')))
      const lines = flags.json ? records.map((record) => printable(JSON.stringify(record))) : listLines(records)
      if (!(await printLine(lines.join('\n'))) || next === null) return
      left -= records.length
      after = next
      if (left === 0) return recovery.log.info({}, `there are more; go on with --after ${records.at(-1)!.id}`)
    }
  })
}

export function show(id: string, flags: DlqFlags): Promise<void> {
  return withRecovery(flags, async (recovery) => {
    if (!flags.raw) {
      const record = await showRecord(recovery, id)
      return flags.json ? printJson(record) : printLine(detailLines(record).join('\n'))
    }
    const { chunks } = await revealPayload(recovery, id, await actorOf(recovery, flags), flags)
    const decoder = process.stdout.isTTY ? new StringDecoder() : undefined
    for await (const chunk of chunks) if (!(await print(decoder ? printableLines(decoder.write(chunk)) : chunk))) return
    return decoder && printLine(decoder.end())
  })
}

export function exportAll(flags: DlqFlags): Promise<void> {
  const filter = filterOf(flags)
  return withRecovery(flags, async (recovery) => {
    for await (const piece of exportRecords(recovery, filter, await actorOf(recovery, flags)))
      if (!(await print(printableLines(piece)))) return
  })
}

export function stats(flags: DlqFlags): Promise<void> {
  const filter = filterOf(flags)
  return withRecovery(flags, async (recovery, unread) => {
    const counted = await statsOf(recovery, filter)
    return flags.json ? printJson({ ...counted, not_imported: unread }) : printLine(statsLines(counted).join('\n'))
  })
}
