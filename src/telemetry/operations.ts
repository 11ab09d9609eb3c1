import type { Config } from '../config/schema.js'
import { Redactor } from '../governance/redactor.js'
import type { Listener } from '../listener/listener.js'
import { under } from '../support/errors.js'
import type { Logger } from '../support/log.js'
import { Monitor, type Streams } from './figures/monitor.js'
import { counter, gauge, type Metric, pointsBy } from './metrics/metric.js'
import type { OtlpExport } from './otel/otlp.js'
import type { Alerts } from './slo/alerts.js'
import type { SloBoard } from './slo/board.js'
import type { Brake } from './slo/brake.js'
import { watchFlow } from './slo/flow.js'

/** All that watches one configured run. It loads the listener and the SDK only where the config asks for them. */
export class Operations {
  isDraining = false
  private isStarting: boolean
  private readonly monitor: Monitor
  private readonly board: SloBoard
  private readonly brake: Brake
  private readonly reloads = { applied: 0, refused: 0 }
  private wasRefused = false
  private listener: Listener | undefined
  private otlp: OtlpExport | undefined

  constructor(
    streams: Streams,
    private readonly config: Config,
    private readonly alerts: Alerts,
    private readonly log: Logger,
  ) {
    this.monitor = new Monitor(streams, config.slo.window, new Redactor(config.redact, config), config)
    const { board, brake } = watchFlow(this.monitor, config.slo, alerts.sloChanged)
    this.board = board
    this.brake = brake
    this.isStarting = config.source.type === 'http'
    streams.source.once('listening', () => {
      this.isStarting = false
    })
    alerts.pipeline = streams.source.ledger.pipeline?.name
  }

  async open(): Promise<void> {
    const { config, log, board, brake } = this
    const { admin, otlp } = config
    if (admin === undefined && otlp === undefined) return
    const { steps, streams } = this.monitor
    const metrics = await this.metrics()
    if (admin !== undefined) {
      const { adminListener } = await import('./endpoints/admin.js')
      const unready = (): string | undefined =>
        this.isDraining ? 'draining' : this.isStarting ? 'starting' : undefined
      this.listener = under(['admin'], () => adminListener(admin, { metrics, board, brake, steps, unready }, log))
      await this.listener.open()
    }
    if (otlp !== undefined)
      this.otlp = (await import('./otel/otlp.js')).exportOtlp(otlp, log, { metrics, ledger: streams.source.ledger })
  }

  /** A reload that is applied also ends a pause for the quarantine rate, since it is how a fix arrives. */
  reloaded(result: 'applied' | 'refused'): void {
    this.reloads[result]++
    this.wasRefused = result === 'refused'
    if (this.wasRefused) return
    this.monitor.steps.follow()
    this.alerts.pipeline = this.monitor.streams.source.ledger.pipeline?.name
    this.brake.resume()
  }

  async close(): Promise<void> {
    this.isDraining = true
    await Promise.all([this.listener?.close(), this.otlp?.close()])
  }

  private async metrics(): Promise<Metric[]> {
    const [{ flowMetrics }, { processMetrics }] = await Promise.all([
      import('./metrics/flow.js'),
      import('./metrics/process.js'),
    ])
    return [
      ...flowMetrics(this.monitor),
      this.board.metric,
      counter('reloads', 'Reloads, by result.', () => pointsBy('result', this.reloads)),
      gauge('reload.refused', '1 if the last reload was refused, and 0 otherwise.', () => Number(this.wasRefused)),
      ...processMetrics(this.alerts),
    ]
  }
}
