import type { Sample } from './workload.js'

/** The medians of one contender's runs. */
export interface Result {
  readonly name: string
  readonly records: number
  readonly records_per_cpu_second: number
  /** The slowest and the fastest run, in records per CPU-second. */
  readonly range: readonly [number, number]
  readonly cpu_seconds: number
  readonly wall_seconds: number
  readonly peak_rss_bytes: number
  readonly figures: Readonly<Record<string, number>>
  readonly against?: string
}

export interface Report {
  readonly workload: string
  readonly description: string
  readonly repeats: number
  readonly results: readonly Result[]
  /** Records per CPU-second, under keys such as `lazaret / rsyslog`. */
  readonly ratios: Readonly<Record<string, number>>
}

function median(values: readonly number[]): number {
  const sorted = values.toSorted((a, b) => a - b)
  return (sorted[(sorted.length - 1) >> 1]! + sorted[sorted.length >> 1]!) / 2
}

export function summarise(name: string, samples: readonly Sample[]): Result {
  const rates = samples.map((sample) => Math.round(sample.records / sample.cpuSeconds))
  const figures = Object.keys(samples[0]!.figures ?? {})
  return {
    name,
    records: samples[0]!.records,
    records_per_cpu_second: median(rates),
    range: [Math.min(...rates), Math.max(...rates)],
    cpu_seconds: median(samples.map((sample) => sample.cpuSeconds)),
    wall_seconds: median(samples.map((sample) => sample.wallSeconds)),
    peak_rss_bytes: median(samples.map((sample) => sample.peakRssBytes)),
    figures: Object.fromEntries(figures.map((key) => [key, median(samples.map((sample) => sample.figures![key]!))])),
    against: samples[0]!.against,
  }
}

/** Beyond this many pairs, their median and the lowest say more than the list does. */
const FEW_PAIRS = 5

function ratioOf(one: Result, other: Result): [pair: string, ratio: number] {
  return [`${one.name} / ${other.name}`, one.records_per_cpu_second / other.records_per_cpu_second]
}

/** Compares the pairs that the workload names, or else the first contender with each other one. */
export function ratiosOf(results: readonly Result[]): Report['ratios'] {
  const pairs = results.flatMap((one) =>
    results.filter(({ name }) => name === one.against).map((other) => ratioOf(one, other)),
  )
  if (pairs.length === 0) return Object.fromEntries(results.slice(1).map((other) => ratioOf(results[0]!, other)))
  if (pairs.length <= FEW_PAIRS) return Object.fromEntries(pairs)
  const [pair, lowest] = pairs.reduce((low, next) => (next[1] < low[1] ? next : low))
  return { ...Object.fromEntries(pairs), median: median(pairs.map(([, ratio]) => ratio)), [`lowest, ${pair}`]: lowest }
}

const whole = (value: number): string => Math.round(value).toLocaleString('en-US')

function aligned(rows: readonly string[][]): string[] {
  const widths = rows[0]!.map((_, column) => Math.max(...rows.map((row) => row[column]!.length)))
  return rows.map((row) =>
    row.map((cell, column) => (column === 0 ? cell.padEnd(widths[0]!) : cell.padStart(widths[column]!))).join('  '),
  )
}

export function formatReport({ workload, description, repeats, results, ratios }: Report): string {
  const table = aligned([
    [`median of ${repeats}`, 'records', 'per CPU-second', 'range', 'CPU s', 'wall s', 'peak MiB'],
    ...results.map((result) => [
      result.name,
      whole(result.records),
      whole(result.records_per_cpu_second),
      result.range.map(whole).join('–'),
      result.cpu_seconds.toFixed(2),
      result.wall_seconds.toFixed(2),
      whole(result.peak_rss_bytes / 2 ** 20),
    ]),
  ])
  const figures = results.flatMap(({ name, figures }) =>
    Object.entries(figures).map(([key, value]) => `${name}, ${key}: ${Number(value.toPrecision(3))}`),
  )
  const comparisons = Object.entries(ratios).map(([pair, ratio]) => `${pair}: ${ratio.toFixed(2)}x per CPU-second`)
  return [`${workload}: ${description}`, '', ...table, '', ...figures, ...comparisons, ''].join('\n')
}
