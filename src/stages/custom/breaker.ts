import { backoff, type Health } from '../../support/health.js'

/** Offering a record again costs nothing. Trying a new one may cost that record, so those trials grow rare. */
const LONGEST_WAIT_TO_OFFER_AGAIN = 5000
const LONGEST_WAIT_TO_TRY_ANOTHER = 30_000

/** Tells an outage of a stage's dependency from bad records, and paces the trial calls that find its end. */
export class Breaker {
  /** While it is open, one call at a time may start, at this `performance.now()` or later. */
  trialAt: number | undefined = undefined
  /** The next trial would be of a new record, and not of one that the stage asked to be offered again. */
  trialRisksRecord = true
  /**
   * The calls that failed with no later call answered. "In a row" goes by the order of starting: stalled calls pile up
   * and then time out together, although many records between them went through.
   */
  private unanswered: number[] = []
  private lastAnswered = -1
  private lastStartedBeforeWait = -1
  private waits = 0

  constructor(
    private readonly component: string,
    private readonly threshold: number,
    private readonly health: Health,
  ) {}

  get failuresInARow(): number {
    return this.unanswered.length
  }

  answered(turn: number): void {
    this.lastAnswered = Math.max(this.lastAnswered, turn)
    if (this.unanswered.length > 0) this.unanswered = this.unanswered.filter((failed) => failed > turn)
    if (this.trialAt !== undefined && turn > this.lastStartedBeforeWait) this.close()
  }

  failed(turn: number, lastStarted: number): void {
    if (turn < this.lastAnswered) return
    if (this.unanswered.length < this.threshold) this.unanswered.push(turn)
    if (this.unanswered.length < this.threshold && this.trialAt === undefined) return
    this.trialRisksRecord = true
    this.wait(turn, lastStarted, LONGEST_WAIT_TO_TRY_ANOTHER, 'record after record has failed in it')
  }

  unavailable(turn: number, lastStarted: number): void {
    this.trialRisksRecord = false
    this.wait(turn, lastStarted, LONGEST_WAIT_TO_OFFER_AGAIN, 'it says that its dependency is down')
  }

  /** The stage's own check has spoken, in place of a trial call. */
  checked(isHealthy: boolean): void {
    if (isHealthy) this.close()
    else this.postpone(LONGEST_WAIT_TO_OFFER_AGAIN, 'its health check fails')
  }

  private close(): void {
    this.trialAt = undefined
    this.unanswered = []
    this.waits = 0
    this.health.up(this.component)
  }

  private wait(turn: number, lastStarted: number, longest: number, reason: string): void {
    // Calls that were under way when the wait began tell nothing new.
    if (this.trialAt !== undefined && turn <= this.lastStartedBeforeWait) return
    this.lastStartedBeforeWait = lastStarted
    this.postpone(longest, reason)
  }

  private postpone(longest: number, reason: string): void {
    this.trialAt = performance.now() + backoff(++this.waits, longest / 50, longest)
    this.health.down(this.component, reason)
  }
}
