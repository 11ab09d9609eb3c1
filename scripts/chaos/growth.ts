import type { Sample } from './probe.js'

export interface Trend {
  readonly early: number
  readonly late: number
  readonly hasGrown: boolean
}

const MB = 2 ** 20

/** How far a measure may move without a leak. The heap is measured after a full collection, so it moves little. */
const SLACK: Record<keyof Sample, number> = { rss: 24 * MB, heap: 2 * MB, buffers: 4 * MB, descriptors: 4, handles: 4 }

/** The lower quartile, which work in flight does not raise, and a leak does. */
function floorOf(values: number[]): number {
  return values.sort((a, b) => a - b)[Math.floor(values.length / 4)]!
}

/** Compares the last quarter of the samples with the second. The first is warm-up. */
export function trendsOf(samples: readonly Sample[]): Record<keyof Sample, Trend> {
  const quarter = Math.floor(samples.length / 4)
  if (quarter < 2) throw new Error(`${samples.length} samples are too few to show a trend`)
  const trend = (measure: keyof Sample): [string, Trend] => {
    const values = samples.map((sample) => sample[measure])
    const [early, late] = [floorOf(values.slice(quarter, 2 * quarter)), floorOf(values.slice(-quarter))]
    return [measure, { early, late, hasGrown: late - early > SLACK[measure] }]
  }
  return Object.fromEntries((Object.keys(SLACK) as (keyof Sample)[]).map(trend)) as Record<keyof Sample, Trend>
}
