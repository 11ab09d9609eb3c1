export type Labels = Readonly<Record<string, string>>

export type Point = readonly [value: number, labels?: Labels]

interface Named {
  /** The OpenTelemetry name. It ends in its unit, so that each route to Prometheus gives the same name. */
  readonly name: string
  readonly help: string
}

/** A value that is read when someone asks, and costs nothing until then. */
export interface Observed extends Named {
  readonly kind: 'counter' | 'gauge'
  read(): readonly Point[]
}

export interface Histogram extends Named {
  readonly kind: 'histogram'
  readonly distribution: Distribution
}

/** Declared apart from OpenTelemetry, so that a run which only serves Prometheus text loads none of it. */
export type Metric = Observed | Histogram

/** One number, a number for each set of labels, or nothing to report. */
type Reading = () => number | readonly Point[] | undefined

function observed(kind: Observed['kind'], name: string, help: string, reading: Reading): Observed {
  const read = (): readonly Point[] => {
    const value = reading()
    return typeof value === 'number' ? [[value]] : (value ?? [])
  }
  return { kind, name: `lazaret.${name}`, help, read }
}

export function counter(name: string, help: string, reading: Reading): Observed {
  return observed('counter', name, help, reading)
}

export function gauge(name: string, help: string, reading: Reading): Observed {
  return observed('gauge', name, help, reading)
}

export function histogram(name: string, help: string, distribution: Distribution): Histogram {
  return { kind: 'histogram', name: `lazaret.${name}`, help, distribution }
}

export function pointsBy(label: string, values: Readonly<Record<string, number>>): Point[] {
  return Object.entries(values).map(([name, value]) => [value, { [label]: name }])
}

/** Counts values by bucket. The last count is for values past the last bound. */
export class Distribution {
  readonly counts: number[]
  readonly listeners = new Set<(value: number) => void>()
  sum = 0

  constructor(readonly bounds: readonly number[]) {
    this.counts = new Array<number>(bounds.length + 1).fill(0)
  }

  record(value: number): void {
    const at = this.bounds.findIndex((bound) => value <= bound)
    this.counts[at === -1 ? this.bounds.length : at]!++
    this.sum += value
    for (const listener of this.listeners) listener(value)
  }
}
