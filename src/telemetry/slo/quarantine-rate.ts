import type { SloOptions } from '../../config/telemetry.js'
import type { Ledger } from '../../record/ledger.js'
import { Window } from '../figures/window.js'
import { percent } from './wording.js'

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
