import type { Transform } from 'node:stream'
import { connect, UnreachableError } from '../../cluster/client.js'
import { redactedJson } from '../../fixtures/redaction.js'
import { type Outcome, runTrial } from '../../fixtures/trial.js'
import type { FailureClass } from '../../record/failure.js'
import { jsonText } from '../../record/json-writer.js'
import type { Value } from '../../record/value.js'
import { textOf } from '../../record/value-text.js'
import type { EvidenceSource } from '../../sources/evidence.js'
import { under } from '../../support/errors.js'
import { type Filter, inStates } from '../filter.js'
import type { Recovery } from '../recovery.js'
import { checkCorrection } from '../resolve.js'
import { findRecord } from '../review.js'
import { currentLetter, scan } from '../store/records.js'
import { countRecords } from '../store/summaries.js'
import { requireTopology } from '../triage-only.js'
import { Attempt, attemptsAt, withBlobRead } from './attempt.js'
import { type Address, Documents, type Sighting } from './documents.js'
import { type Gate, gateOf } from './gate.js'
import { IdGuard, RescueGuard } from './guard.js'
import type { ReplayOptions } from './replay.js'
import { type CauseCount, type Counts, HELD, Tally } from './tally.js'

type DryRunOptions = Pick<ReplayOptions, 'overwrite' | 'onProgress' | 'signal'> & { filter: Filter }

/** `replayed` and `failed` are what a replay would now give. */
export interface DryRunResult extends Counts {
  /** Of `replayed`: the sink refused these last time, and only a write can tell whether it still would. */
  unproven: number
  causes: CauseCount[]
  gate: Gate
}

/** A trial with a replay's guards. It reads the cluster to see who holds each id, and goes on without it. */
async function rehearse(
  { config, log, store }: Recovery,
  items: () => AsyncIterable<Attempt[]> | Attempt[][],
  settled: (attempt: Attempt, outcome: Outcome) => void,
  { overwrite = false, signal }: Pick<ReplayOptions, 'overwrite' | 'signal'>,
): Promise<void> {
  requireTopology(config)
  const { sink } = config
  const documents = 'index' in sink ? new Documents(under(['sink'], () => connect(sink))) : undefined
  let isReachable = true
  const look = async (addresses: Address[], stopping: AbortSignal): Promise<Sighting[]> => {
    try {
      if (isReachable) return await documents!.look(addresses, stopping)
    } catch (error) {
      if (!(error instanceof UnreachableError) || stopping.aborted) throw error
      isReachable = false
      log.warn({}, `${error.message}, so ids that other documents hold are not counted`)
    }
    return addresses.map(({ target }) => ({ index: target, isDataStream: false, isUnknown: true }))
  }
  const beforeSink = (source: EvidenceSource<Attempt>): Transform[] => {
    if (!('index' in sink)) return [new RescueGuard()]
    const attemptOf = source.itemOf.bind(source)
    return [new RescueGuard(), new IdGuard({ store, sink, overwrite, isDryRun: true, attemptOf, look })]
  }
  const feed = { items, settled, evidenceOf: ({ letter }: Attempt) => letter }
  await runTrial(config, log, feed, { signal, beforeSink }).finally(() => documents?.close())
}

const RECORDS_PER_REPORT = 1000

/** Runs every pending record that matches, and writes nothing. It needs no open gate. It rejects if `signal` aborts. */
export async function dryRun(recovery: Recovery, options: DryRunOptions): Promise<DryRunResult> {
  const { store, protection } = recovery
  const filter = inStates(options.filter, ['PENDING_REVIEW'])
  const gate = await gateOf(recovery, options.filter, options)
  const tally = new Tally(await countRecords(store, filter), protection.redactor)
  const { counts } = tally
  let unproven = 0
  async function* items(): AsyncGenerator<Attempt[]> {
    for await (const records of scan(store, filter, { order: 'source' }))
      yield* attemptsAt(recovery, records, ({ id }, problem) => tally.addUnreadable(id, problem))
  }
  const settled = (attempt: Attempt, { fate }: Outcome): void => {
    tally.add(attempt, fate)
    if (fate === 'delivered' && attempt.letter.failureClass === 'REJECTED') unproven++
    if ((counts.replayed + counts.failed) % RECORDS_PER_REPORT === 0) options.onProgress?.({ ...counts })
  }
  await rehearse(recovery, items, settled, options)
  return { ...counts, total: counts.replayed + counts.failed, unproven, causes: tally.causes, gate }
}

/** All its text is redacted. `document` is JSON text. */
export type Preview =
  | { outcome: 'delivered'; index: string | null; id: string; document: string }
  | { outcome: 'dropped' | 'already there' | 'superseded' }
  | { outcome: 'held'; message: string }
  | {
      outcome: 'quarantined'
      failure_class: FailureClass
      code: string
      message: string
      stage: string | null
      tag: string | null
      step: string | null
    }

/** What a replay would now do with one record, or with `corrected` in place of its bytes. It writes nothing. */
export async function preview(
  recovery: Recovery,
  id: string,
  corrected?: Buffer,
  signal?: AbortSignal,
): Promise<Preview> {
  const { redactor } = recovery.protection
  if (corrected !== undefined) checkCorrection(recovery, corrected)
  const record = await findRecord(recovery, id)
  const current = currentLetter(record, recovery.protection)
  const letter = corrected ? { ...current, payload: corrected, blob: undefined } : await withBlobRead(recovery, current)
  const attempt = new Attempt(record, letter)
  const outcomes: Outcome[] = []
  await rehearse(
    recovery,
    () => [[attempt]],
    (_, outcome) => outcomes.push(outcome),
    { signal },
  )
  const { fate, written } = outcomes[0]!
  if (typeof fate !== 'string') {
    const { failureClass, code, stage = null, tag = null, step = null } = fate
    const message = redactor.messages([fate])[0]!
    return { outcome: 'quarantined', failure_class: failureClass, code, message, stage, tag, step }
  }
  const { ruling } = attempt
  if (ruling === 'held') return { outcome: 'held', message: HELD }
  if (ruling === 'already there' || ruling === 'superseded') return { outcome: ruling }
  if (written === undefined) return { outcome: 'dropped' }
  const shown = (value: Value): string => redactedJson(redactor, String(jsonText(value)), letter.payload)
  const name = (value: Value): string => redactor.messages([{ message: textOf(value), payload: letter.payload }])[0]!
  const { _index, _id, _source } = written
  return { outcome: 'delivered', index: _index ? name(_index) : null, id: name(_id), document: shown(_source) }
}
