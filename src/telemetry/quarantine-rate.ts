import type { Source } from '../flow/source.js'
import type { Ledger } from '../record/ledger.js'
import type { SloOptions } from './options.js'
import { percent } from './slo.js'
import { Window } from './window.js'

/** The share of recent records that were quarantined, from the moment that it is made. */
export class QuarantineRate {
  private readonly window: Window

  constructor(
    private readonly ledger: Ledger,
    private readonly options: SloOptions,
  ) {
    this.window = new Window(options.window, performance.now(), this.counts(), options.min_records)
  }

  /** `share` is 0 until there are enough records to tell. */
  read(now: number): { share: number; text: string } {
    const [settled, quarantined] = this.window.growth(now, this.counts()) as [number, number]
    // Bad records settle first, and alone while the sink is down, so those in flight count as good until they fail.
    const records = settled + this.ledger.inFlight
    const share = records < this.options.min_records ? 0 : quarantined / records
    return { share, text: `${quarantined} of the last ${records} records (${percent(share)}) were quarantined` }
  }

  private counts(): number[] {
    const { delivered, dropped, quarantined } = this.ledger.totals
    return [delivered + dropped + quarantined, quarantined]
  }
}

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
