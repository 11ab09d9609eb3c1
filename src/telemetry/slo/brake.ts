import type { SloOptions } from '../../config/telemetry.js'
import type { Source } from '../../flow/source.js'
import { QuarantineRate } from './quarantine-rate.js'
import { percent } from './wording.js'

const HOLD = 'slo.pause_above'

/** Pauses the source above a quarantine rate. A paused source brings no new evidence, so only a person resumes it. */
export class Brake {
  /** Why the source is paused, while it is. */
  reason: string | undefined
  /** The rate at the last check. */
  share = 0
  private rate: QuarantineRate
  private keepAlive: NodeJS.Timeout | undefined

  constructor(
    private readonly source: Source,
    private readonly options: SloOptions,
  ) {
    this.rate = new QuarantineRate(source.ledger, options)
    if (!Number.isFinite(options.pause_above)) return
    // A tick is too late, at hundreds of thousands of records a second. The totals change just after this event.
    source.ledger.on('quarantined', () => queueMicrotask(() => this.check()))
    source.once('close', () => clearInterval(this.keepAlive))
  }

  check(): void {
    const { pause_above } = this.options
    if (this.reason !== undefined || this.source.destroyed) return
    const { share, text } = this.rate.read(performance.now())
    this.share = share
    if (share <= pause_above) return
    this.source.hold(HOLD)
    this.reason = `the source is paused because ${text}, above pause_above of ${percent(pause_above)}; reload with SIGHUP or POST /resume to go on`
    // A paused file source leaves the event loop nothing else to wait for.
    this.keepAlive = setInterval(() => {}, 60_000)
  }

  /** Says whether the source was paused. The rate starts afresh. */
  resume(): boolean {
    if (this.reason === undefined) return false
    this.reason = undefined
    this.rate = new QuarantineRate(this.source.ledger, this.options)
    clearInterval(this.keepAlive)
    this.source.release(HOLD)
    this.source.ledger.log.info({}, 'the source is resumed')
    return true
  }
}
