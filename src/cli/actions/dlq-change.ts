import { createReadStream } from 'node:fs'
import { FailureIndex } from '../../recovery/failure-index.js'
import { type Filter, isEverything } from '../../recovery/filter.js'
import { applyRetention, purge } from '../../recovery/purge.js'
import type { Recovery } from '../../recovery/recovery.js'
import { rekey } from '../../recovery/rekey.js'
import { asSaved, correctRecord, discard, EDITOR_BYTES } from '../../recovery/resolve.js'
import { findRecord } from '../../recovery/review.js'
import { codeOf, LazaretError, messageOf, UsageError } from '../../support/errors.js'
import { duration } from '../../support/options.js'
import { nextCommand } from '../command.js'
import type { DlqFlags } from '../commands/recovery.js'
import { printLine } from '../terminal.js'
import { plural } from './dlq-text.js'
import { actorOf, filterOf, printJson, selectionOf, withIdsFound, withRecovery } from './triage.js'

function report(flags: DlqFlags, result: object, sentence: string): Promise<boolean> {
  return flags.json ? printJson(result) : printLine(sentence)
}

async function readCorrection(path: string, limit: number): Promise<Buffer> {
  const chunks: Buffer[] = []
  let size = 0
  try {
    for await (const chunk of path === '-' ? process.stdin : createReadStream(path)) {
      chunks.push(chunk)
      size += chunk.length
      if (size > limit + EDITOR_BYTES) break
    }
  } catch (error) {
    throw new UsageError(`cannot read ${path} (${codeOf(error)}); give --file the corrected record`)
  }
  return Buffer.concat(chunks)
}

export function correct(id: string, flags: DlqFlags): Promise<void> {
  return withRecovery(flags, async (recovery) => {
    const record = await findRecord(recovery, id)
    const file = await readCorrection(flags.file!, recovery.config.source.max_record_size)
    const payload = asSaved(recovery, record.original.format, file)
    const result = await correctRecord(recovery, record.id, payload, await actorOf(recovery, flags))
    const replay = nextCommand(flags, `replay --id ${result.id}`)
    return report(flags, result, `Saved revision ${result.revision}. Send it with: ${replay}`)
  })
}

export function discardRecords(names: string[], flags: DlqFlags): Promise<void> {
  const filter = selectionOf('discard', names, flags)
  return withRecovery(flags, async (recovery) => {
    const discarded = await discard(recovery, await withIdsFound(recovery, filter), await actorOf(recovery, flags))
    return report(flags, { discarded }, `Discarded ${plural(discarded, 'pending record')}.`)
  })
}

function purgeFilter(flags: DlqFlags): Filter {
  if (flags.olderThan === undefined) return filterOf(flags)
  const age = flags.olderThan === '0' ? 0 : duration.safeParse(flags.olderThan).data
  if (age === undefined) throw new UsageError('--older-than: expected a number with a unit, such as 12h or 7d')
  return { ...filterOf(flags), changedBefore: Date.now() + 1 - age }
}

async function purgeCopies(recovery: Recovery): Promise<void> {
  const index = new FailureIndex(recovery)
  try {
    await index.sync({ changesOnly: true })
  } catch (error) {
    throw new LazaretError(
      `the failure index may still hold copies (${messageOf(error)}); \`recover\` or the next purge removes them`,
    )
  } finally {
    await index.close()
  }
}

export function purgeRecords(flags: DlqFlags): Promise<void> {
  const filter = purgeFilter(flags)
  const byRetention = isEverything(filter) && !flags.all
  return withRecovery(flags, async (recovery) => {
    const actor = await actorOf(recovery, flags)
    const purged = byRetention
      ? await applyRetention(recovery, actor)
      : await purge(recovery, await withIdsFound(recovery, filter), actor)
    const scope = byRetention ? ' past retention' : ''
    const note =
      filter.states === undefined && !byRetention ? ' Pending records are kept unless --state names them.' : ''
    await report(flags, { purged }, `Purged ${plural(purged, 'record')}${scope}.${note}`)
    if (recovery.config.recovery.failure_index !== undefined) await purgeCopies(recovery)
  })
}

export function rekeyRecords(flags: DlqFlags): Promise<void> {
  return withRecovery(flags, async (recovery) => {
    const result = await rekey(recovery, await actorOf(recovery, flags))
    const sentence = `Encrypted ${plural(result.rekeyed, 'record')} again. All in the store now use key ${result.key_id}.`
    return report(flags, result, sentence)
  })
}
