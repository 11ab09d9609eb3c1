import type { Copy } from '../../record/dead-letter.js'
import { Failure, type FailureClass } from '../../record/failure.js'
import type { IngestRecord } from '../../record/record.js'
import { AuthError, UsageError } from '../../support/errors.js'
import type { Encoder } from './encoder.js'
import type { Ordering } from './ordering.js'
import { type BulkRequest, targetOf, type Write } from './request.js'
import { type ItemResult, reasonOf, typeOf } from './response.js'
import type { RetryBuffer } from './retry-buffer.js'
import { codeFor, holdsSameVersion, namesIndex, setupProblem, type Verdict, verdictOf } from './verdict.js'

interface Refusal {
  readonly item: ItemResult
  readonly verdict: Verdict
}

export function sinkFailure(failureClass: FailureClass, code: string, message: string): Failure {
  const failure = new Failure(failureClass, code, message)
  failure.stage = 'sink'
  return failure
}

function itemFailure(failureClass: FailureClass, { status, error }: ItemResult): Failure {
  if (status < 300)
    return sinkFailure(failureClass, 'FailureStore', 'the cluster put the document in its failure store')
  return sinkFailure(failureClass, codeFor(status, typeOf(error)), reasonOf(error) || `the server answered ${status}`)
}

function copyOf(record: IngestRecord, item: ItemResult): Copy {
  return {
    index: item._index ?? targetOf(record),
    id: item._id ?? (record.id as string | undefined) ?? record.receipt.origin.derivedId(record.slot),
    routing: record.routing as string | undefined,
    seqNo: item._seq_no,
    primaryTerm: item._primary_term,
  }
}

/** Turns the result of each item into its record's fate: delivered, quarantined, or kept for a retry. */
export class Settlement {
  constructor(
    private readonly configuredIndex: string,
    private readonly encoder: Encoder,
    private readonly ordering: Ordering,
    private readonly retries: RetryBuffer,
    /** Puts writes into the next request, together. */
    private readonly send: (writes: readonly Write[]) => void,
  ) {}

  acceptAll(request: BulkRequest): void {
    for (const name of request.targets) this.retries.targets.accepted(name, request.number)
    const isRetrying = this.retries.count > 0
    for (const record of request.records) {
      if (isRetrying) this.retries.accepted(record)
      record.receipt.deliver(record)
      if (record.id !== undefined) this.release(record)
    }
  }

  /**
   * Returns why nothing got through to an index, if that is so. What ends the run is thrown once the rest has settled.
   * `isLast` says that no more records will come to show whether the index works.
   */
  settle(request: BulkRequest, items: readonly ItemResult[], isLast: boolean): string | undefined {
    const { records } = request
    const verdicts = items.map((item, i) =>
      item.status === 409 && this.conflictsWithItself(item, records[i]!, request.mayHaveLanded(i))
        ? 'accepted'
        : verdictOf(item, records[i]!, this.configuredIndex),
    )
    if (verdicts.some((verdict) => verdict !== 'accepted')) this.supersede(records, verdicts)
    const failed = new Map<Write, Refusal>()
    verdicts.forEach((verdict, i) => {
      const record = records[i]!
      if (verdict === 'accepted') this.accept(record, items[i]!, request.number)
      else if (verdict === 'rejected') this.quarantine(record, itemFailure('REJECTED', items[i]!))
      else if (verdict !== 'auth' && verdict !== 'bad-name')
        failed.set(request.writeAt(i), { item: items[i]!, verdict })
    })
    const denial = items[verdicts.indexOf('auth')]
    if (denial !== undefined) {
      throw new AuthError(
        `the cluster refused writes to ${this.configuredIndex} (${denial.status}); check the credentials and their roles (create_doc alone needs action: create)`,
      )
    }
    if (verdicts.includes('bad-name'))
      throw new UsageError(
        `the cluster refuses the index name ${this.configuredIndex}; use lower case, and 255 bytes at most`,
      )
    return failed.size === 0 ? undefined : this.retry(request.number, failed, isLast)
  }

  quarantine(record: IngestRecord, failure: Failure): void {
    record.receipt.quarantine(record, failure)
    this.release(record)
  }

  release(record: IngestRecord): void {
    const next = this.ordering.release(record)
    if (next !== undefined) this.send(next)
  }

  /** Whether what holds the id is an earlier delivery of the same record. */
  private conflictsWithItself(item: ItemResult, record: IngestRecord, mayHaveLanded: boolean): boolean {
    if (record.action === 'create') return mayHaveLanded || this.encoder.usesDerivedId(record)
    return mayHaveLanded && holdsSameVersion(item)
  }

  private accept(record: IngestRecord, item: ItemResult, request: number): void {
    if (record.rescued === undefined) {
      this.retries.targets.accepted(targetOf(record), request)
      if (this.retries.count > 0) this.retries.accepted(record)
    }
    record.receipt.deliver(record, record.rescued && copyOf(record, item))
    this.release(record)
  }

  /** In a run of writes to one hot id, sending a failed one again would undo a later one that has landed. */
  private supersede(records: readonly IngestRecord[], verdicts: Verdict[]): void {
    const landed = new Set<string>()
    for (let i = records.length - 1; i >= 0; i--) {
      if (!this.ordering.isInRun(records[i]!)) continue
      const key = JSON.stringify([records[i]!.index, records[i]!.id])
      if (verdicts[i] === 'accepted') landed.add(key)
      else if (landed.has(key) && (verdicts[i] === 'unavailable' || verdicts[i] === 'transient'))
        verdicts[i] = 'accepted'
    }
  }

  private retry(request: number, failed: Map<Write, Refusal>, isLast: boolean): string | undefined {
    const { retries } = this
    const writes: Write[] = []
    for (const write of this.ordering.firstOfEach([...failed.keys()])) {
      const { verdict } = failed.get(write)!
      const isDemand = verdict === 'needs-create' || verdict === 'needs-no-id'
      if (isDemand && this.encoder.comply(write, verdict)) this.send([write])
      else writes.push(write)
    }
    for (const write of writes) retries.targets.of(write).refused(write, request)
    const jitter = Math.random()
    let outage: string | undefined
    for (const write of writes) {
      const { record } = write
      const { item, verdict } = failed.get(write)!
      const target = retries.targets.of(write)
      const isUp =
        target.downSince === undefined ? target.hasPassed(write) : isLast && target.hasLoneFailure && !namesIndex(item)
      // A rescued record is bound for quarantine anyway, so a failure index that is down must not hold it for ever.
      const isToBlame = record.rescued !== undefined || isUp
      write.isSuspect = false
      // A shard that timed out may have applied the write all the same.
      if (item.status >= 500) write.mayHaveLanded = true
      if (retries.exhausts(write, isToBlame, verdict === 'unavailable') || retries.overflows(write))
        this.quarantine(record, itemFailure('TRANSIENT', item))
      else retries.park(write, jitter)
      if (target.downSince !== undefined && !isToBlame) outage ??= this.describeOutage(record, item)
    }
    return outage
  }

  /** It reaches the log, so it holds neither the server's words nor an index name that came from a record. */
  private describeOutage({ index }: IngestRecord, item: ItemResult): string {
    const name = index === this.configuredIndex ? `index ${this.configuredIndex}` : 'an index that records chose'
    return `${name} accepts nothing (${setupProblem(item) ?? `${item.status} ${typeOf(item.error) ?? 'error'}`})`
  }
}
