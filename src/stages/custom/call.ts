import { ownCode } from '../../flow/own-code.js'
import { Failure, invalid, quoted } from '../../record/failure.js'
import type { Coordinates } from '../../record/origin.js'
import { plainCopy } from '../../record/plain.js'
import type { IngestRecord } from '../../record/record.js'
import type { Fields } from '../../record/value.js'
import { type Blame, blameFor, looksLikeBug } from './blame.js'
import { adopt } from './document.js'
import { type Owner, runAs } from './strays.js'

export interface StageContext {
  /** Aborts at the record's deadline. Pass it to each remote call. */
  readonly signal: AbortSignal
  /** The same for each delivery of this record, so it can serve as an idempotency key. */
  readonly id: string
  readonly tenant: string | undefined
  readonly source: Coordinates
  readonly options: Readonly<Record<string, unknown>>
  /** Drops the record on purpose. */
  drop(): undefined
  /** Quarantines the record. `code` is a name from a small set of your own, such as `CardExpired`. */
  reject(message: string, code?: string): undefined
  /** Says that a dependency is down. The source pauses, and this record is offered again. */
  unavailable(): undefined
}

/** Changes `doc`, or returns another in its place. */
export type StageFunction<Doc = Record<string, unknown>> = (doc: Doc, context: StageContext) => unknown

/** `failed` may be the fault of a dependency, where `rejected` is the stage's judgement of the record. */
export type Outcome =
  | { kind: 'passed'; doc: Fields }
  | { kind: 'dropped' | 'unavailable' }
  | { kind: 'rejected'; failure: Failure }
  | { kind: 'failed'; failure: Failure; blame: Blame; isBug?: boolean }

function outcomeOfThrow(thrown: unknown, isAsync = false): Outcome {
  // A copy, because the stage may throw one object for many records.
  if (thrown instanceof Failure)
    return { kind: 'rejected', failure: new Failure(thrown.failureClass, thrown.code, thrown.message) }
  const text = thrown instanceof Error ? thrown.message : thrown
  const message = `the stage threw ${quoted(typeof text === 'string' ? text : typeof text)}`
  const failure = new Failure('UNKNOWN', 'StageError', message)
  return { kind: 'failed', failure, blame: blameFor(thrown, isAsync), isBug: looksLikeBug(thrown) }
}

function isThenable(value: unknown): value is PromiseLike<unknown> {
  return typeof (value as PromiseLike<unknown> | null | undefined)?.then === 'function'
}

/** One offer of one record to the user's code. That code gets a copy, so a call that is given up can touch nothing. */
export class Call implements Owner {
  /** Set once. */
  outcome: Outcome | undefined = undefined
  isPending = false
  /** What the code has asked for through its context. */
  verdict: Outcome | undefined = undefined
  private aborter: AbortController | undefined = undefined

  constructor(
    readonly record: IngestRecord,
    /** Called only where the code returns a promise, and only if the outcome comes in time. */
    private readonly onLateOutcome: () => void,
  ) {}

  get signal(): AbortSignal {
    this.aborter ??= new AbortController()
    return this.aborter.signal
  }

  start(run: StageFunction, options: StageContext['options']): void {
    try {
      const doc = plainCopy(this.record.doc) as Fields
      const result = runAs(this, () => run(doc, new Context(this, options)))
      if (!isThenable(result)) {
        this.outcome = this.outcomeOf(result, doc)
        return
      }
      Promise.resolve(result).then(
        (value) => this.finishLate(() => this.outcomeOf(value, doc)),
        (thrown) => this.onStray(thrown),
      )
      this.isPending = true
    } catch (thrown) {
      this.outcome = this.verdict ?? outcomeOfThrow(thrown)
    }
  }

  /** A throw in one of the call's own timers or callbacks counts as its promise failing. */
  onStray(thrown: unknown): void {
    this.finishLate(() => this.verdict ?? outcomeOfThrow(thrown, true))
  }

  giveUp(code: string, message: string, blame: Blame): void {
    this.outcome = { kind: 'failed', failure: new Failure('TIMEOUT', code, message), blame }
    this.aborter ??= new AbortController()
    const { aborter } = this
    runAs(this, () => aborter.abort(new DOMException(message, 'TimeoutError')))
  }

  private finishLate(decide: () => Outcome): void {
    if (this.outcome !== undefined) return
    this.outcome = decide()
    this.onLateOutcome()
  }

  private outcomeOf(result: unknown, doc: Fields): Outcome {
    if (this.verdict !== undefined) return this.verdict
    if (result instanceof Failure) return outcomeOfThrow(result)
    try {
      return { kind: 'passed', doc: adopt(result === undefined ? doc : result, this.record.doc) }
    } catch (thrown) {
      return thrown instanceof Failure ? { kind: 'failed', failure: thrown, blame: 'record' } : outcomeOfThrow(thrown)
    }
  }
}

/** Its methods are properties, so that they can be destructured. */
class Context implements StageContext {
  readonly #call: Call

  constructor(
    call: Call,
    readonly options: StageContext['options'],
  ) {
    this.#call = call
  }

  get signal(): AbortSignal {
    return this.#call.signal
  }

  get id(): string {
    const { record } = this.#call
    // The stage may yet change `id_field`, so the record itself is left unidentified.
    const view: IngestRecord = Object.create(record)
    record.receipt.ledger.identity.identify(view)
    return typeof view.id === 'string' ? view.id : record.receipt.origin.derivedId(record.slot)
  }

  get tenant(): string | undefined {
    const { record } = this.#call
    return record.receipt.ledger.identity.tenantOf(record)
  }

  get source(): Coordinates {
    const { receipt, slot } = this.#call.record
    return { ...receipt.origin.coordinates(slot) }
  }

  get drop(): StageContext['drop'] {
    return () => this.#decide({ kind: 'dropped' })
  }

  get reject(): StageContext['reject'] {
    return (message, code) =>
      this.#decide({ kind: 'rejected', failure: invalid(ownCode(code, 'RejectedByStage'), String(message)) })
  }

  get unavailable(): StageContext['unavailable'] {
    return () => this.#decide({ kind: 'unavailable' })
  }

  #decide(verdict: Outcome): undefined {
    this.#call.verdict ??= verdict
  }
}
