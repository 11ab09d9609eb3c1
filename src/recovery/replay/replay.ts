import { connect } from '../../cluster/client.js'
import { unstoredDeadLetters } from '../../fixtures/trial.js'
import { customSink } from '../../flow/sink.js'
import type { Work } from '../../pipeline/work.js'
import type { Copy } from '../../record/dead-letter.js'
import { EvidenceSource } from '../../sources/evidence.js'
import { AuthError, UsageError, under } from '../../support/errors.js'
import { sourceSettingsOf } from '../../topology/ends.js'
import { loadProcessing } from '../../topology/processing.js'
import { buildTopology } from '../../topology/topology.js'
import { type Filter, inStates } from '../filter.js'
import type { Recovery } from '../recovery.js'
import { Claim, LostLeaseError } from '../store/claims.js'
import { type Actor, audit } from '../store/journal.js'
import { reclaimFromDead } from '../store/leases.js'
import { forgetNotes } from '../store/notes.js'
import { countRecords } from '../store/summaries.js'
import { requireTopology } from '../triage-only.js'
import type { Attempt } from './attempt.js'
import { Documents } from './documents.js'
import { FileWriter } from './file-writer.js'
import { GateError, gateOf } from './gate.js'
import { IdGuard, RescueGuard } from './guard.js'
import { type CauseCount, type Counts, Tally } from './tally.js'
import { WorkList } from './work-list.js'

export interface ReplayOptions {
  filter: Filter
  actor: Actor
  /** Records a second. Without it, the sink's backpressure sets the pace. */
  rate?: number
  /** The reason for replaying although the fixtures fail or are missing. */
  override?: string
  /** Replace documents of others that hold the records' ids. */
  overwrite?: boolean
  /** Called once the gate has been passed, and then as results reach the store. */
  onProgress?(counts: Counts): void
  /** Cancels: what has been sent settles, and the rest stays pending. */
  signal?: AbortSignal
}

export interface ReplayResult extends Counts {
  cancelled: boolean
  causes: CauseCount[]
}

const RENEWAL_MILLIS = 2000
const BATCHES_PER_APPEND = 8
const CLUSTER = 'the cluster'

/** Passes the gate, or throws a `GateError`. Gives the records that it lets through, and the actor for their audit. */
async function admit(recovery: Recovery, options: ReplayOptions, processing: Work): Promise<[Filter, Actor]> {
  const { filter, override, signal } = options
  const version = recovery.config.pipeline === undefined ? undefined : processing.pipelines?.[0]?.version
  const actor = { ...options.actor, pipelineVersion: version }
  const gate = await gateOf(recovery, filter, { processing, signal })
  if (gate.state === 'passed') return [filter, actor]
  // Records of other classes that arrive from now on must not slip in.
  if (gate.open)
    return [{ ...filter, classes: (filter.classes ?? ['TRANSIENT']).filter((name) => name === 'TRANSIENT') }, actor]
  if (override === undefined)
    throw new GateError(`replay refused: ${gate.message} (or replay anyway with --override REASON)`)
  await audit(recovery.store, { ...actor, reason: override }, 'override', [null], `fixtures ${gate.state}`)
  return [filter, { ...actor, reason: [actor.reason, `override: ${override}`].filter(Boolean).join('; ') }]
}

/** Keeps the lease, and calls `lost` if another process has taken the records for abandoned. */
function keepAlive(claim: Claim, lost: (error: Error) => void): () => void {
  const renew = async (): Promise<void> => {
    if (!(await claim.renew())) throw new LostLeaseError()
  }
  const timer = setInterval(() => renew().catch(lost), RENEWAL_MILLIS)
  return () => clearInterval(timer)
}

async function run(recovery: Recovery, options: ReplayOptions, processing: Work, tally: Tally): Promise<void> {
  const { config, log, store } = recovery
  const { filter, actor, rate, overwrite = false, signal } = options
  const { sink } = config
  const claim = new Claim(store, filter, actor)
  const documents = 'index' in sink ? new Documents(under(['sink'], () => connect(sink))) : undefined
  const givingUp = new AbortController()
  const fail = (error: Error): void => void source.destroy(error)
  const removeCopies = async (copies: Copy[]): Promise<boolean[]> => {
    const { signal } = givingUp
    const areGone = await source.ledger.health.persist(CLUSTER, signal, () => documents!.remove(copies, signal))
    const left = areGone.filter((isGone) => !isGone).length
    if (left > 0) log.warn({ left }, `the cluster refused to delete ${left} rescued copies; dlq show gives their place`)
    return areGone
  }
  const work = new WorkList({
    recovery,
    claim,
    filter,
    rate,
    tally,
    removeCopies: documents && removeCopies,
    retries: () => source.ledger.retries,
    cameOut: (attempt) => guard?.release(attempt),
    saved: () => options.onProgress?.({ ...tally.counts }),
    failed: fail,
  })
  const source: EvidenceSource<Attempt> = new EvidenceSource(work, sourceSettingsOf(config, log))
  const attemptOf = source.itemOf.bind(source)
  const guard =
    'index' in sink
      ? new IdGuard({
          store,
          sink,
          overwrite,
          attemptOf,
          isDryRun: false,
          look: (addresses, signal) =>
            source.ledger.health.persist(CLUSTER, signal, () => documents!.look(addresses, signal)),
          beforeOverwrite: (attempts) => {
            const ids = attempts.map(({ record }) => record.id)
            return audit(store, actor, 'overwrite', ids, 'replacing the document that holds its _id')
          },
        })
      : undefined
  const topology = await buildTopology(config, {
    log,
    source,
    sink:
      sink.type === 'file'
        ? customSink(new FileWriter(sink, store, claim.holder, attemptOf), BATCHES_PER_APPEND)
        : undefined,
    processing: { ...processing, close: undefined },
    deadLetters: unstoredDeadLetters(),
    beforeSink: guard ? [new RescueGuard(), guard] : [new RescueGuard()],
  })
  const { otlp } = config
  const tracing =
    otlp && (await import('../../telemetry/otel/otlp.js')).exportOtlp(otlp, log, { ledger: source.ledger })
  const cancel = (): void => {
    topology.drain()
    setTimeout(() => givingUp.abort(), config.drain_timeout).unref()
  }
  const stopRenewing = keepAlive(claim, fail)
  signal?.addEventListener('abort', cancel)
  if (signal?.aborted) cancel()
  try {
    await topology.run()
    await work.flushed()
  } finally {
    signal?.removeEventListener('abort', cancel)
    givingUp.abort()
    await work.flushed().catch(() => {})
    stopRenewing()
    await documents?.close()
    await tracing?.close()
    await claim.release()
  }
}

/**
 * Replays the pending records that match, in source order, and resolves when each has an outcome in the store. It
 * imports nothing: call `catchUp` first. It rejects with a `GateError` before it has changed anything.
 */
export async function replay(recovery: Recovery, options: ReplayOptions): Promise<ReplayResult> {
  const { config, log, store, protection } = recovery
  const { rate, override, signal, onProgress } = options
  requireTopology(config)
  if (rate !== undefined && !(rate > 0)) throw new UsageError('the rate must be a number of records a second, above 0')
  if (override?.trim() === '') throw new UsageError('an override needs a reason, for the audit trail')
  await reclaimFromDead(store)
  const total = await countRecords(store, inStates(options.filter, ['PENDING_REVIEW']))
  const tally = new Tally(total, protection.redactor)
  // The pipeline that passes the gate is the one that runs, even if its file changes in between.
  const processing = await loadProcessing(config, log)
  try {
    const [filter, actor] = await admit(recovery, options, processing)
    onProgress?.({ ...tally.counts })
    await run(recovery, { ...options, filter, actor }, processing, tally)
    if (!signal?.aborted) await forgetNotes(store)
  } catch (error) {
    // A cancelled replay that could not drain has given its records back, which is all that was asked.
    if (!signal?.aborted || error instanceof AuthError) throw error
  } finally {
    processing.close?.()
  }
  return { ...tally.counts, cancelled: signal?.aborted ?? false, causes: tally.causes }
}
