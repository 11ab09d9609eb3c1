import { LazaretError } from '../../src/support/errors.js'
import type { Bench } from './bench.js'

/** What one run of one contender cost. */
export interface Sample {
  readonly records: number
  /** User and system time of the whole process, on all its threads. */
  readonly cpuSeconds: number
  readonly wallSeconds: number
  readonly peakRssBytes: number
  /** Further measurements, each named with its unit, such as `p99 ms`. */
  readonly figures?: Readonly<Record<string, number>>
  /** The contender to compare this one with, in a workload where they come in pairs. */
  readonly against?: string
}

export interface Contender {
  readonly name: string
  /** Does the whole job once from a clean state, and throws if the output is not what it should be. */
  run(): Promise<Sample>
}

/** The default export of each file in `bench/workloads`. */
export interface Workload {
  /** `false` where its contenders do different jobs, so that comparing their rates means nothing. */
  readonly hasRatios?: false
  readonly description: string
  /** Writes the input and returns the contenders. The first is the one that the others are compared with. */
  prepare(bench: Bench): Promise<Contender[]>
}

export function expectCount(what: string, actual: number, expected: number): void {
  if (actual !== expected) throw new LazaretError(`Expected ${expected} ${what}, but counted ${actual}.`)
}

/** A contender under another name, and compared with the one named by `against`. */
export function renamed(name: string, contender: Contender, against?: string): Contender {
  return { name, run: async () => ({ ...(await contender.run()), against }) }
}
