import type { Meter, ObservableResult } from '@opentelemetry/api'
import type { Histogram, Labels, Metric, Observed } from '../metrics/metric.js'

function publishHistogram({ name, help, distribution }: Histogram, meter: Meter, common: Labels): () => void {
  const advice = { explicitBucketBoundaries: [...distribution.bounds] }
  const instrument = meter.createHistogram(name, { description: help, advice })
  const record = (value: number): void => instrument.record(value, common)
  distribution.listeners.add(record)
  return () => distribution.listeners.delete(record)
}

function publishObserved({ kind, name, help, read }: Observed, meter: Meter, common: Labels): () => void {
  const options = { description: help }
  const instrument =
    kind === 'counter' ? meter.createObservableCounter(name, options) : meter.createObservableGauge(name, options)
  let last = new Map<string, Labels>()
  const observe = (result: ObservableResult): void => {
    const gone = last
    last = new Map()
    for (const [value, own] of read()) {
      const labels = { ...common, ...own }
      result.observe(value, labels)
      if (kind === 'counter') continue
      const key = JSON.stringify(labels)
      last.set(key, labels)
      gone.delete(key)
    }
    // An SDK repeats a gauge's last value for good, which would be the lag of a partition that has moved away.
    for (const labels of gone.values()) result.observe(0, labels)
  }
  instrument.addCallback(observe)
  return () => instrument.removeCallback(observe)
}

/** Makes an OpenTelemetry instrument of each metric. Returns a function that withdraws them. */
export function publish(metrics: readonly Metric[], meter: Meter, common: Labels = {}): () => void {
  const withdrawals = metrics.map((metric) =>
    metric.kind === 'histogram' ? publishHistogram(metric, meter, common) : publishObserved(metric, meter, common),
  )
  return () => {
    for (const withdraw of withdrawals) withdraw()
  }
}
