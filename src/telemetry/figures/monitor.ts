import type { Transform, Writable } from 'node:stream'
import type { Source } from '../../flow/source.js'
import type { Governance } from '../../governance/options.js'
import { tenantOwnerOf } from '../../governance/owners.js'
import type { Redactor } from '../../governance/redactor.js'
import { WorkStage } from '../../stages/work-stage.js'
import { FailureCounts } from './failures.js'
import { Latency } from './latency.js'
import { StepTallies } from './steps.js'

/** The streams of one topology. */
export interface Streams {
  readonly source: Source
  readonly stages?: readonly Transform[]
  readonly sink?: Writable
}

const TICK_MILLIS = 1000

/** Keeps the figures that the ledger does not. It works once per batch and once per tick, and lasts as long as the source. */
export class Monitor {
  readonly failures: FailureCounts
  readonly latency: Latency
  readonly steps: StepTallies
  /** Called after each tick, and once more when the source has closed. */
  onTick: (() => void) | undefined

  constructor(
    readonly streams: Streams,
    private readonly windowMillis: number,
    redactor: Redactor,
    owners: Pick<Governance, 'owner'> = {},
  ) {
    const { source, stages = [] } = streams
    this.failures = new FailureCounts((name) => ({ tenant: redactor.tenant(name), owner: tenantOwnerOf(owners, name) }))
    this.latency = new Latency(windowMillis, performance.now())
    this.steps = new StepTallies(stages.filter((stage) => stage instanceof WorkStage))
    source.ledger
      .on('opened', (receipt) => this.latency.open(receipt))
      .on('closed', (receipt) => this.latency.close(receipt, performance.now()))
      .on('quarantined', (letters) => this.failures.add(letters))
    const timer = setInterval(() => this.tick(), TICK_MILLIS).unref()
    source.once('close', () => {
      clearInterval(timer)
      this.tick()
    })
  }

  private tick(): void {
    this.latency.sweep(performance.now())
    this.failures.fade(Math.exp((-2 * TICK_MILLIS) / this.windowMillis))
    this.steps.follow()
    this.onTick?.()
  }
}
