import { type MeterProvider, metrics, type TracerProvider, trace } from '@opentelemetry/api'
import type { z } from 'zod'
import { sloOptions } from '../config/telemetry.js'
import type { governanceSection } from '../governance/options.js'
import { protectionOf } from '../governance/protection.js'
import { under } from '../support/errors.js'
import { parseOptions } from '../support/parse-options.js'
import { ingestStats } from './endpoints/ingest-stats.js'
import { Monitor, type Streams } from './figures/monitor.js'
import { flowMetrics } from './metrics/flow.js'
import type { Labels } from './metrics/metric.js'
import { publish } from './otel/publish.js'
import { traceBatches } from './otel/spans.js'
import { Alerts } from './slo/alerts.js'
import type { SloState } from './slo/board.js'
import { watchFlow } from './slo/flow.js'

export interface InstrumentOptions {
  /** By default the global one, which must be set before this call. */
  meterProvider?: MeterProvider
  tracerProvider?: TracerProvider
  /** For each metric and span, to tell one topology from another. */
  attributes?: Labels
  /** The `slo` section of a config. Breaches go to the source's log. */
  slo?: z.input<typeof sloOptions>
  /** The `redact` section of a config, which applies to tenants' names. */
  redact?: z.input<typeof governanceSection>['redact']
}

export interface Instrumentation {
  slos(): SloState[]
  /** The body of `GET /_nodes/stats/ingest`. */
  ingestStats(): object
  /** Ends a pause that `slo.pause_above` began, and says whether there was one. */
  resume(): boolean
  /** Withdraws the instruments. Call it after the SDK's last collection. */
  close(): void
}

/** Reports a topology through the application's own OpenTelemetry SDK. Call it before the topology starts. */
export function instrument(streams: Streams, options: InstrumentOptions = {}): Instrumentation {
  const { meterProvider = metrics, tracerProvider = trace, attributes } = options
  const { source } = streams
  const slo = under(['slo'], () => parseOptions(sloOptions, options.slo ?? {}))
  const { redactor } = protectionOf({ redact: options.redact, tenant_field: source.ledger.identity.tenantField })
  const monitor = new Monitor(streams, slo.window, redactor)
  const { board, brake } = watchFlow(monitor, slo, new Alerts({}, source.ledger.log).sloChanged)
  const withdraw = publish([...flowMetrics(monitor), board.metric], meterProvider.getMeter('lazaret'), attributes)
  const endTracing = traceBatches(source.ledger, tracerProvider.getTracer('lazaret'), attributes)
  source.once('close', endTracing)
  return {
    slos: () => board.states,
    ingestStats: () => ingestStats(monitor.steps),
    resume: () => brake.resume(),
    close(): void {
      withdraw()
      endTracing()
    },
  }
}
