import { hostname } from 'node:os'
import type { OtlpOptions } from '../../config/telemetry.js'
import type { Ledger } from '../../record/ledger.js'
import { codeOf } from '../../support/errors.js'
import { lazyPackage } from '../../support/lazy.js'
import type { Logger } from '../../support/log.js'
import type { Metric } from '../metrics/metric.js'
import { publish } from './publish.js'
import { traceBatches } from './spans.js'

// Loading these is most of what OTLP costs a short run, so each signal loads only its own.
const resources = lazyPackage<typeof import('@opentelemetry/resources')>('@opentelemetry/resources')
const metricSdk = lazyPackage<typeof import('@opentelemetry/sdk-metrics')>('@opentelemetry/sdk-metrics')
const traceSdk = lazyPackage<typeof import('@opentelemetry/sdk-trace-base')>('@opentelemetry/sdk-trace-base')
const metricExport = lazyPackage<typeof import('@opentelemetry/exporter-metrics-otlp-proto')>(
  '@opentelemetry/exporter-metrics-otlp-proto',
)
const traceExport = lazyPackage<typeof import('@opentelemetry/exporter-trace-otlp-proto')>(
  '@opentelemetry/exporter-trace-otlp-proto',
)

/** A receiver that is down delays the exit by no more than this. */
const EXPORT_MILLIS = 3000

type Done = (result: { code: number; error?: Error }) => void

/** The SDK keeps quiet about a failed export. This logs the first of each run of failures. */
function reporting<Exporter extends { export(items: never, done: Done): void }>(
  signal: string,
  exporter: Exporter,
  log: Logger,
): Exporter {
  const send = exporter.export.bind(exporter)
  let isFailing = false
  exporter.export = (items, done) =>
    send(items, (result) => {
      const problem = codeOf(result.error) ?? result.error?.message
      if (result.code !== 0 && !isFailing)
        log.warn({ problem }, `the OTLP receiver did not take ${signal} (${problem}); check otlp.endpoint`)
      isFailing = result.code !== 0
      done(result)
    })
  return exporter
}

export interface OtlpExport {
  /** Sends what is left. It never rejects. */
  close(): Promise<void>
}

/** Sends metrics, and the spans of a ledger's batches, as OTLP over HTTP. */
export function exportOtlp(
  options: OtlpOptions,
  log: Logger,
  { metrics, ledger }: { metrics?: readonly Metric[]; ledger?: Ledger },
): OtlpExport {
  const { endpoint, headers, interval, trace_ratio, service_name } = options
  const target = (signal: string): { url: string; headers: Record<string, string>; timeoutMillis: number } => {
    const url = new URL(endpoint)
    url.pathname = url.pathname.replace(/(\/v1\/(metrics|traces))?\/*$/, `/v1/${signal}`)
    return { url: url.href, headers, timeoutMillis: EXPORT_MILLIS }
  }
  const { detectResources, envDetector, resourceFromAttributes } = resources()
  const resource = resourceFromAttributes({
    'service.name': service_name,
    'service.instance.id': `${hostname()}-${process.pid}`,
  }).merge(detectResources({ detectors: [envDetector] }))
  const closers: (() => Promise<void>)[] = []
  if (metrics !== undefined) {
    const { MeterProvider, PeriodicExportingMetricReader } = metricSdk()
    const exporter = reporting('metrics', new (metricExport().OTLPMetricExporter)(target('metrics')), log)
    const reader = new PeriodicExportingMetricReader({ exporter, exportIntervalMillis: interval })
    const provider = new MeterProvider({ resource, readers: [reader] })
    publish(metrics, provider.getMeter('lazaret'))
    closers.push(() => provider.shutdown())
  }
  if (ledger !== undefined && trace_ratio > 0) {
    const { BasicTracerProvider, BatchSpanProcessor, TraceIdRatioBasedSampler } = traceSdk()
    const exporter = reporting('traces', new (traceExport().OTLPTraceExporter)(target('traces')), log)
    const sampler = new TraceIdRatioBasedSampler(trace_ratio)
    const provider = new BasicTracerProvider({ resource, sampler, spanProcessors: [new BatchSpanProcessor(exporter)] })
    const endTracing = traceBatches(ledger, provider.getTracer('lazaret'))
    closers.push(() => {
      endTracing()
      return provider.shutdown()
    })
  }
  return { close: async () => void (await Promise.allSettled(closers.map((close) => close()))) }
}
