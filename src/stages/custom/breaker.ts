import { backoff, type Health } from '../../support/health.js'
import type { Blame } from './blame.js'

const LONGEST_WAIT = 5000
/** In a clear outage each trial costs a record, so trials grow rare. */
const LONGEST_WAIT_IN_OUTAGE = 30_000
/** Rounds of 1 to 32 records are simply quarantined, so that a short run of bad records has none that runs twice. */
const ROUNDS_BEFORE_DOUBT = 6
const IN_A_ROW = 'record after record has failed in it'

type Tenant = string | undefined

/** Tells an outage of a stage's dependency from bad records, and paces the trial calls that find its end. */
export class Breaker {
  /** While it is open, a round of trial calls may start at this `performance.now()`. */
  trialAt: number | undefined = undefined
  /** The stage's own check is to be asked, in place of a trial. */
  wantsCheck = false
  /**
   * The calls that failed with no later call answered. "In a row" goes by the order of starting: stalled calls pile up
   * and then time out together, although many records between them went through.
   */
  private unanswered: number[] = []
  /** Two of each are enough to tell one tenant from several. */
  private readonly servedTenants = new Set<Tenant>()
  private readonly failingTenants = new Set<Tenant>()
  private lastStarted = -1
  private lastAnswered = -1
  private lastStartedBeforeWait = -1
  private waits = 0
  private roundSize = 0
  private trialsLeft = 0

  constructor(
    private readonly component: string,
    private readonly threshold: number,
    private readonly hasCheck: boolean,
    private readonly health: Health,
  ) {}

  get failuresInARow(): number {
    return this.unanswered.length
  }

  /** How many calls may start now. */
  get allowance(): number {
    if (this.trialAt === undefined) return Number.POSITIVE_INFINITY
    return this.wantsCheck || performance.now() < this.trialAt ? 0 : this.trialsLeft
  }

  /** Whether a failure now is too deep in the growing rounds to be taken for the record's own. */
  doubts(tenant: Tenant, blame: Blame): boolean {
    if (this.hasCheck || this.waits <= ROUNDS_BEFORE_DOUBT) return false
    return blame !== 'record' && !this.isClearOutage(tenant, blame)
  }

  /** Gives the call its turn. */
  started(): number {
    if (this.trialAt !== undefined) this.trialsLeft--
    return ++this.lastStarted
  }

  answered(turn: number, tenant: Tenant): void {
    if (this.servedTenants.size < 2) this.servedTenants.add(tenant)
    this.lastAnswered = Math.max(this.lastAnswered, turn)
    if (this.unanswered.length > 0) this.unanswered = this.unanswered.filter((failed) => failed > turn)
    if (this.trialAt !== undefined && !this.isStale(turn)) this.close()
  }

  failed(turn: number, tenant: Tenant, blame: Blame): void {
    if (turn < this.lastAnswered || this.isStale(turn)) return
    if (blame === 'record') {
      // It tells nothing of the dependency, so it does not count as a trial.
      this.trialsLeft++
      return
    }
    if (this.unanswered.length === 0) this.failingTenants.clear()
    if (this.failingTenants.size < 2) this.failingTenants.add(tenant)
    if (this.unanswered.length < this.threshold) this.unanswered.push(turn)
    const isOpen = this.trialAt !== undefined
    if (!isOpen && this.unanswered.length < this.threshold) return
    if (this.hasCheck) {
      this.wantsCheck = true
      this.lastStartedBeforeWait = this.lastStarted
      this.trialAt = performance.now()
    } else if (this.isClearOutage(tenant, blame)) this.wait(1, LONGEST_WAIT_IN_OUTAGE, IN_A_ROW)
    // These may just be bad records. Rounds that double get past a run of any length in a few waits.
    else if (!isOpen || this.trialsLeft === 0) this.wait(Math.max(1, 2 * this.roundSize), LONGEST_WAIT, IN_A_ROW)
  }

  unavailable(turn: number): void {
    if (this.isStale(turn)) return
    this.wantsCheck = false
    this.wait(1, LONGEST_WAIT, 'it says that its dependency is down')
  }

  checked(isHealthy: boolean): void {
    if (isHealthy) this.close()
    else this.wait(1, LONGEST_WAIT, 'its health check fails')
  }

  /** Calls that were under way when the wait began tell nothing new. */
  private isStale(turn: number): boolean {
    return this.trialAt !== undefined && turn <= this.lastStartedBeforeWait
  }

  /** One tenant's trouble must not hold back the others. */
  private isClearOutage(tenant: Tenant, blame: Blame): boolean {
    const hasServedAnother = this.servedTenants.size > (this.servedTenants.has(tenant) ? 1 : 0)
    const isConfined = this.failingTenants.size === 1 && hasServedAnother
    return blame === 'dependency' && !isConfined
  }

  private close(): void {
    this.trialAt = undefined
    this.wantsCheck = false
    this.unanswered = []
    this.waits = 0
    this.roundSize = 0
    this.health.up(this.component)
  }

  private wait(trials: number, longest: number, reason: string): void {
    this.lastStartedBeforeWait = this.lastStarted
    this.roundSize = trials
    this.trialsLeft = trials
    this.trialAt = performance.now() + backoff(++this.waits, longest / 50, longest)
    this.health.down(this.component, reason)
  }
}
