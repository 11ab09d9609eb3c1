import { removeAbandonedBlobs, removeBlob } from '../dead-letters/blob.js'
import { UsageError } from '../support/errors.js'
import { type Filter, RESOLVED } from './filter.js'
import { type Recovery, reclaimFiles } from './recovery.js'
import { purgeRecords } from './store/changes.js'
import type { Actor } from './store/journal.js'
import { trimTimeline } from './store/timeline.js'

/** Removes matching records for good, with their blobs. It takes pending ones only where the filter names that state. */
export async function purge(recovery: Recovery, filter: Filter, actor: Actor, signal?: AbortSignal): Promise<number> {
  const { config, store } = recovery
  const states = filter.states ?? RESOLVED
  if (states.includes('PENDING_REVIEW') && !actor.reason?.trim())
    throw new UsageError('purging pending records needs a reason, for the audit trail')
  const count = await purgeRecords(
    store,
    { ...filter, states },
    actor,
    (blob) => removeBlob(config.data_dir, blob),
    signal,
  )
  if (count > 0) {
    await reclaimFiles(recovery)
    await store.scrub()
  }
  return count
}

/** Purges what `recovery.retention` no longer keeps, and says how many records that was. */
export async function applyRetention(recovery: Recovery, actor: Actor, signal?: AbortSignal): Promise<number> {
  const { resolved, pending } = recovery.config.recovery.retention
  const keeper = { ...actor, reason: actor.reason ?? 'retention' }
  let count = 0
  if (resolved !== 'never') count += await purge(recovery, { changedBefore: Date.now() - resolved }, keeper, signal)
  if (pending !== 'never')
    count += await purge(recovery, { states: ['PENDING_REVIEW'], until: Date.now() - pending }, keeper, signal)
  await trimTimeline(recovery.store)
  await removeAbandonedBlobs(recovery.config.data_dir)
  return count
}
