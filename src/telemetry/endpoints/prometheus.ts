import type { Histogram, Labels, Metric } from '../metrics/metric.js'

export const PROMETHEUS_TYPE = 'text/plain; version=0.0.4; charset=utf-8'

function prometheusName({ name, kind }: Metric): string {
  return name.replaceAll('.', '_') + (kind === 'counter' ? '_total' : '')
}

function sample(name: string, value: number, labels: Labels = {}): string {
  const pairs = Object.entries(labels).map(
    ([label, text]) => `${label}="${text.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`,
  )
  return `${name}${pairs.length === 0 ? '' : `{${pairs.join(',')}}`} ${value}\n`
}

function histogramSamples(name: string, { distribution }: Histogram): string[] {
  let total = 0
  const buckets = distribution.counts.map((count, at) => {
    total += count
    return sample(`${name}_bucket`, total, { le: String(distribution.bounds[at] ?? '+Inf') })
  })
  return [...buckets, sample(`${name}_sum`, distribution.sum), sample(`${name}_count`, total)]
}

/** The SDK is not used for this: it is slow to load, and it goes on reporting series that have gone. */
export function prometheusText(metrics: readonly Metric[]): string {
  const families = metrics.map((metric) => {
    const name = prometheusName(metric)
    const samples =
      metric.kind === 'histogram'
        ? histogramSamples(name, metric)
        : metric.read().map(([value, labels]) => sample(name, value, labels))
    return `# HELP ${name} ${metric.help}\n# TYPE ${name} ${metric.kind}\n${samples.join('')}`
  })
  return families.join('')
}
